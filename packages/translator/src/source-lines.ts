import { ShaderDebug, SpvOp } from "@spv2gen/headers";
import type { Module } from "@spv2gen/ir";
import type { Handlers, Translator } from "./translator.ts";

/** Numbers the distinct source positions of a program. */
export class SourceLines {
  readonly #module: Module;
  /** By file, then by line and column. */
  readonly #locations = new Map<string, Map<number, number>>();
  readonly #files = new WeakMap<object, Map<number, string>>();

  constructor(module: Module) {
    this.#module = module;
  }

  /** Gives the instructions that follow a position. Debug information that names no `OpString` is passed over. */
  moveTo(translator: Translator, fileId: number, line: number, column: number): void {
    const file = this.#fileName(translator, fileId);
    if (file === undefined) return clearSourceLine(translator);
    let locations = this.#locations.get(file);
    if (locations === undefined) this.#locations.set(file, (locations = new Map()));
    const key = column * 2 ** 32 + line;
    let location = locations.get(key);
    if (location === undefined) locations.set(key, (location = this.#module.sourceLines.push({ file, line, column })));
    translator.builder.location = location;
    translator.unit.source = this.#module.sourceLines[location - 1];
  }

  #fileName({ unit: { spirv } }: Translator, id: number): string | undefined {
    let names = this.#files.get(spirv);
    if (names === undefined) this.#files.set(spirv, (names = new Map()));
    const at = spirv.definitions[id] ?? 0;
    if (!names.has(id) && at !== 0 && spirv.opcode(at) === SpvOp.String) names.set(id, spirv.string(at + 2));
    return names.get(id);
  }
}

export function clearSourceLine(translator: Translator): void {
  translator.builder.location = 0;
  translator.unit.source = undefined;
}

export const lineHandlers: Handlers = {
  [SpvOp.Line]: (translator) =>
    translator.unit.linker.sourceLines.moveTo(translator, translator.word(0), translator.word(1), translator.word(2)),
  [SpvOp.NoLine]: clearSourceLine,
};

/** The word `offset` of the instruction that defines an id, if it has the opcode. The reader leaves these ids unchecked. */
function wordOf({ unit: { spirv } }: Translator, id: number, opcode: SpvOp, offset: number): number {
  const at = spirv.definitions[id] ?? 0;
  return at !== 0 && spirv.opcode(at) === opcode && at + offset < spirv.next(at) ? spirv.words[at + offset]! : 0;
}

/** `NonSemantic.Shader.DebugInfo` has its own form of `OpLine`. The other debug sets use the core's. */
export const debugLineHandlers: Handlers<ShaderDebug> = {
  [ShaderDebug.DebugLine](translator) {
    if (translator.count < 4) return clearSourceLine(translator);
    const number = (operand: number): number => wordOf(translator, translator.word(operand), SpvOp.Constant, 3);
    translator.unit.linker.sourceLines.moveTo(
      translator,
      wordOf(translator, translator.word(0), SpvOp.ExtInst, 5),
      number(1),
      number(3),
    );
  },
  [ShaderDebug.DebugNoLine]: clearSourceLine,
};
