/** The names that `clGetKernelArgInfo` gives to the types of a kernel's arguments. */
import { SpvOp } from "@spv2gen/headers";
import { Type, bitsOf, elementType, isVector } from "@spv2gen/ir";
import { isOddInteger } from "./numbers/types.ts";
import type { SpirvType } from "./types.ts";
import type { Unit } from "./unit.ts";

const scalarNames: Partial<Record<Type, string>> = {
  [Type.I1]: "bool",
  [Type.I8]: "char",
  [Type.I16]: "short",
  [Type.I32]: "int",
  [Type.I64]: "long",
  [Type.F16]: "half",
  [Type.BF16]: "bfloat16",
  [Type.F32]: "float",
  [Type.F64]: "double",
};

const otherNames: Partial<Record<SpvOp, string>> = {
  [SpvOp.TypeSampler]: "sampler_t",
  [SpvOp.TypeEvent]: "event_t",
  [SpvOp.TypeDeviceEvent]: "clk_event_t",
  [SpvOp.TypeReserveId]: "reserve_id_t",
  [SpvOp.TypeQueue]: "queue_t",
  [SpvOp.TypePipe]: "pipe",
};

/** SPIR-V's integers have no sign, so only an argument that is extended with zeros is known to be unsigned. */
export function typeNameOf(unit: Unit, type: SpirvType, isUnsigned: boolean): string {
  const { spirv } = unit;
  if (type.opcode === SpvOp.TypeStruct || type.opcode === SpvOp.TypeOpaque) {
    const name = type.opcode === SpvOp.TypeOpaque ? spirv.string(type.at + 2) : spirv.name(spirv.words[type.at + 1]!);
    const match = /^(?:(struct|union|class)\.)?(.*)$/s.exec(name ?? "")!;
    return `${match[1] ?? "struct"} ${match[2]}`.trim();
  }
  if (isOddInteger(type.ir)) return `_BitInt(${bitsOf(type.ir)})${isVector(type.ir) ? type.length : ""}`;
  const scalar = type.shape > 0 ? scalarNames[elementType(type.ir)] : undefined;
  if (scalar === undefined) return otherNames[type.opcode] ?? "void";
  return `${isUnsigned && type.ir !== Type.I1 ? "u" : ""}${scalar}${isVector(type.ir) ? type.length : ""}`;
}

const declaredTexts = new WeakMap<Unit, Map<string, string>>();

/** The source's own words, one text for each argument, which a producer may leave as `OpString "KIND.KERNEL.a,b,"`. */
export function declaredArgumentTexts(unit: Unit, kind: string, kernel: string): string[] | undefined {
  if (unit.strings.length === 0) return undefined;
  let texts = declaredTexts.get(unit);
  if (texts === undefined) {
    declaredTexts.set(unit, (texts = new Map()));
    for (const at of unit.strings) {
      const match = /^(kernel_arg_type(?:_qual)?\.[^.]*)\.(.*)$/s.exec(unit.spirv.string(at + 2));
      if (match !== null) texts.set(match[1]!, match[2]!);
    }
  }
  const list = texts.get(`${kind}.${kernel}`);
  return list === undefined ? undefined : splitOutsideBrackets(list);
}

/** A C++ type may hold commas between its angle brackets. */
function splitOutsideBrackets(list: string): string[] {
  const texts = [""];
  let depth = 0;
  for (const character of list) {
    if (character === "<") depth++;
    else if (character === ">") depth--;
    if (character === "," && depth === 0) texts.push("");
    else texts[texts.length - 1] += character;
  }
  return texts;
}
