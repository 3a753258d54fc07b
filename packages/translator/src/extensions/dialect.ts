import { type Decoration, ExtInstSet, type ExecutionMode, SpvOp, extInstName, isIgnorableSet } from "@spv2gen/headers";
import { translateConstant } from "../constants/materialize.ts";
import { type HandlerTable, coreHandlers, handlerTable } from "../instructions/table.ts";
import { openClHandlers } from "../opencl/table.ts";
import { debugLineHandlers } from "../source-lines.ts";
import type { Handler, Translated, Translator } from "../translator.ts";
import type { Unit } from "../unit.ts";
import type { Hooks, Interceptors, ModeHandler } from "./extension.ts";
import { declaredExtensions } from "./registry.ts";
import { whyUnhandled } from "./undeclared.ts";
import { shaderHooks } from "../shaders/dialect.ts";
import { loopExitHooks } from "../shaders/loop-exits.ts";
import { stageHooks } from "../shaders/stages/hooks.ts";

interface InstructionSet {
  readonly name: string;
  readonly set: ExtInstSet;
  readonly handlers: HandlerTable;
}

/** By a layer and then by the table behind it. Copying the tables would take a tenth of a small shader's time. */
const layeredTables = new WeakMap<object, WeakMap<HandlerTable, HandlerTable>>();
const noGlslHandlers: HandlerTable = [];
const noConstantHandlers: HandlerTable = [];

/** Puts each layer in front of those before it. `last` stands behind a number that the base lacks, and goes with that base. */
function layered(
  base: HandlerTable,
  layers: readonly (Interceptors<number> | undefined)[],
  last: (translator: Translator, number: number) => Translated | void,
): HandlerTable {
  let table = base;
  for (const layer of layers) {
    if (layer === undefined) continue;
    const known = layeredTables.get(layer) ?? layeredTables.set(layer, new WeakMap()).get(layer)!;
    if (known.has(table)) {
      table = known.get(table)!;
      continue;
    }
    const handlers: Record<number, Handler> = {};
    for (const key in layer) {
      const number = Number(key);
      const intercept = layer[number]!;
      const next: Handler = table[number] ?? ((translator) => last(translator, number));
      handlers[number] = (translator) => intercept(translator, next, number);
    }
    table = known.set(table, handlerTable(table, [handlers])).get(table)!;
  }
  return table;
}

function hooksOf(unit: Unit): Hooks[] {
  const makers = new Set(declaredExtensions(unit).flatMap((extension) => [extension, extension.activate ?? []].flat()));
  const hooks = Array.from(makers, (maker) => (typeof maker === "function" ? maker(unit) : maker));
  return unit.isShader ? [...loopExitHooks(unit), shaderHooks(unit), ...stageHooks(unit), ...hooks] : hooks;
}

export function refuseInstruction(translator: Translator, opcode: SpvOp): never {
  const { code, message } = whyUnhandled(translator.unit, opcode);
  translator.unit.refuse(code, message, translator.at);
}

function skipOrRefuse(translator: Translator, name: string, set: ExtInstSet, number: number): Translated | void {
  if (!isIgnorableSet(set))
    translator.unsupported(
      `the instruction ${extInstName(set, number)} of ${name} is not supported in ${translator.unit.programKind}`,
    );
  // Debug information has been given result types other than void, but nothing that runs may use the result.
  return translator.type.hasValues ? translator.dispatch(SpvOp.Undef) : undefined;
}

/** What one module may use: the core, and the extensions that it declares. */
export class Dialect {
  readonly hooks: readonly Hooks[];
  readonly handlers: HandlerTable;
  /** Has an entry only where an extension handles the constant. */
  readonly constants: HandlerTable;
  readonly readsDecorations: boolean;
  /** By the id of the import. */
  readonly #sets = new Map<number, InstructionSet>();

  constructor(unit: Unit) {
    const hooks = (this.hooks = hooksOf(unit));
    this.handlers = layered(
      coreHandlers(),
      hooks.map(({ instructions }) => instructions),
      refuseInstruction,
    );
    this.constants = layered(
      noConstantHandlers,
      hooks.map(({ constants }) => constants),
      translateConstant,
    );
    this.readsDecorations = hooks.some(({ decorations }) => decorations !== undefined);
    for (const [id, { name, set }] of unit.spirv.extInstImports) {
      let base = set === ExtInstSet.OpenClStd ? openClHandlers() : name === "GLSL.std.450" ? noGlslHandlers : [];
      if (set === ExtInstSet.ShaderDebug) base = handlerTable(base, [debugLineHandlers]);
      const layers = hooks.map(({ instructionSets: sets }) =>
        sets && Object.hasOwn(sets, name) ? sets[name] : undefined,
      );
      const handlers = layered(base, layers, (translator, number) => skipOrRefuse(translator, name, set, number));
      this.#sets.set(id, { name, set, handlers });
    }
  }

  /** What the last extension to have one gives. */
  find<Found>(look: (hooks: Hooks) => Found | undefined): Found | undefined {
    return this.hooks.map(look).findLast((found) => found !== undefined);
  }

  modeHandler(mode: ExecutionMode): ModeHandler | undefined {
    return this.find(({ executionModes: modes }) => {
      if (modes === undefined || !("length" in modes)) return modes?.[mode];
      return modes.includes(mode) ? () => undefined : undefined;
    });
  }

  decorate(translator: Translator, id: number, value: Translated): void {
    for (const applied of translator.unit.spirv.decorations(id)) {
      const decoration: Decoration = applied.decoration;
      for (const { decorations } of this.hooks) decorations?.[decoration]?.(translator, applied, value);
    }
  }

  extendedInstruction(translator: Translator): Translated | void {
    const { name, set, handlers } =
      this.#sets.get(translator.word(0)) ??
      translator.invalid("the id is not an extended instruction set", translator.word(0));
    const number = translator.word(1);
    const handler = handlers[number];
    translator.first += 2;
    return handler === undefined ? skipOrRefuse(translator, name, set, number) : handler(translator);
  }
}
