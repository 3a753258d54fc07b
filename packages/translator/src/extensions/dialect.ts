import { ExtInstSet, SpvOp, extInstName, isIgnorableSet } from "@spv2gen/headers";
import { type HandlerTable, coreHandlers, handlerTable } from "../instructions/table.ts";
import { openClHandlers } from "../opencl/table.ts";
import { debugLineHandlers } from "../source-lines.ts";
import type { Translated, Translator } from "../translator.ts";
import type { Unit } from "../unit.ts";
import type { Extension } from "./extension.ts";
import { declaredExtensions } from "./registry.ts";

interface InstructionSet {
  readonly name: string;
  readonly set: ExtInstSet;
  readonly handlers: HandlerTable;
}

/** The instructions that one module may use: the core's, and those of the extensions that it declares. */
export class Dialect {
  readonly extensions: readonly Extension[];
  readonly handlers: HandlerTable;
  /** By the id of the import. */
  readonly #sets = new Map<number, InstructionSet>();

  constructor(unit: Unit) {
    this.extensions = declaredExtensions(unit);
    const added = this.extensions.flatMap(({ instructions }) => (instructions ? [instructions] : []));
    this.handlers = added.length === 0 ? coreHandlers() : handlerTable(coreHandlers(), added);
    for (const [id, { name, set }] of unit.spirv.extInstImports) {
      const base = set === ExtInstSet.OpenClStd ? openClHandlers() : [];
      const families = this.extensions.flatMap(({ instructionSets: sets }) =>
        sets && Object.hasOwn(sets, name) ? [sets[name]!] : [],
      );
      if (set === ExtInstSet.ShaderDebug) families.unshift(debugLineHandlers);
      this.#sets.set(id, { name, set, handlers: families.length === 0 ? base : handlerTable(base, families) });
    }
  }

  extendedInstruction(translator: Translator): Translated | void {
    const { name, set, handlers } =
      this.#sets.get(translator.word(0)) ??
      translator.invalid("the id is not an extended instruction set", translator.word(0));
    const number = translator.word(1);
    const handler = handlers[number];
    translator.first += 2;
    if (handler !== undefined) return handler(translator);
    if (!isIgnorableSet(set))
      translator.unsupported(`the instruction ${extInstName(set, number)} of ${name} is not supported in kernels`);
    // Debug information has been given result types other than void, but nothing that runs may use the result.
    return translator.type.hasValues ? translator.dispatch(SpvOp.Undef) : undefined;
  }
}
