import { Decoration, type FunctionParameterAttribute, SpvOp } from "@spv2gen/headers";
import type { SpirvFunction } from "@spv2gen/reader";
import type { SpirvType } from "./types.ts";
import type { Unit } from "./unit.ts";

export interface Signature {
  readonly result: SpirvType;
  readonly parameters: readonly SpirvType[];
}

/** Also checks that the function agrees with its function type. */
export function signatureOf(unit: Unit, source: SpirvFunction): Signature {
  const { spirv, types } = unit;
  const { words } = spirv;
  const declared = types.get(words[source.start + 4]!, source.start);
  if (declared.opcode !== SpvOp.TypeFunction)
    unit.refuse("invalid", "the id is not a function type", source.start, words[source.start + 4]);
  if (spirv.next(declared.at) - declared.at - 3 !== source.parameters.length)
    unit.refuse("invalid", "the function and its type differ in their number of parameters", source.start);
  const typeAt = (at: number, offset: number): SpirvType => {
    const type = types.get(words[at + 1]!, at);
    const isVoidResult = type.opcode === SpvOp.TypeVoid && at === source.start;
    if (type.shape !== types.get(words[declared.at + offset]!, at).shape || !(type.hasValues || isVoidResult))
      unit.refuse("invalid", "the type does not fit the function's type", at);
    return type;
  };
  return { result: typeAt(source.start, 2), parameters: source.parameters.map((at, index) => typeAt(at, 3 + index)) };
}

export function hasAttribute({ spirv }: Unit, id: number, attribute: FunctionParameterAttribute): boolean {
  for (const { decoration, parameters } of spirv.decorations(id))
    if (decoration === Decoration.FuncParamAttr && spirv.words[parameters] === attribute) return true;
  return false;
}
