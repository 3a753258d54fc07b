/** Makes a module's constants and variable addresses in the function that uses them, at their first use. */
import { SamplerFilterMode, SpvOp, Trait, opcodeName, opcodeTable } from "@spv2gen/headers";
import {
  SamplerBits,
  Type,
  type Value,
  constantFromBits,
  elementType,
  floatConstant,
  isFloat,
  isVector,
} from "@spv2gen/ir";
import { builtInAddress } from "../instructions/built-in-addresses.ts";
import type { Translated, Translator } from "../translator.ts";
import { fromLeaves } from "../values.ts";
import type { Specialized } from "./specialization.ts";

export function materialize(translator: Translator, id: number): void {
  const { spirv, types, dialect } = translator.unit;
  const at = checkedDefinition(translator, id);
  if (spirv.opcode(at) === SpvOp.Constant && dialect.constants.length === 0) {
    // Most constants are scalars, which need no instruction.
    const { builder } = translator;
    const { block } = builder;
    const type = types.get(translator.words[at + 1]!, at);
    builder.block = translator.func.entry;
    translator.define(id, type, literal(translator, type.ir, at));
    builder.block = block;
  } else translator.hoist(() => materializeTree(translator, id));
}

function checkedDefinition(translator: Translator, id: number): number {
  const { spirv, globalsEnd, types } = translator.unit;
  const at = spirv.definitions[id]!;
  const opcode = spirv.opcode(at);
  const isValue = opcodeTable().traits[opcode]! & Trait.HasType && opcode !== SpvOp.Function;
  if (!isValue || !types.get(spirv.typeOf(id), at).hasValues) translator.invalid("the id is not a value", id);
  if (at >= globalsEnd) translator.invalid("the id's definition does not dominate this use", id);
  return at;
}

/** Constants refer only backwards, or to variables, which end the walk. */
function materializeTree(translator: Translator, root: number): void {
  const { words, unit } = translator;
  const pending = [root];
  while (pending.length > 0) {
    const id = pending.at(-1)!;
    if (translator.isDefined(id)) {
      pending.pop();
      continue;
    }
    const at = checkedDefinition(translator, id);
    translator.at = at;
    translator.first = at + (unit.spirv.opcode(at) === SpvOp.SpecConstantOp ? 4 : 3);
    translator.end = unit.spirv.next(at);
    const type = (translator.type = unit.types.get(words[at + 1]!, at));
    const waiting = pending.length;
    const firstValue = unit.spirv.opcode(at) === SpvOp.SpecConstantOp && isUntypedChain(words[at + 3]!) ? 1 : 0;
    for (let operand = idOperands(translator) - 1; operand >= firstValue; operand--)
      if (!translator.isDefined(translator.word(operand))) pending.push(translator.word(operand));
    if (pending.length > waiting) continue;
    const handler = unit.dialect.constants[unit.spirv.opcode(at)] ?? translateConstant;
    translator.define(id, type, handler(translator)!);
  }
}

/** How many of the operands, from the first, are ids of other constants. */
function idOperands(translator: Translator): number {
  const { at, words, count } = translator;
  const opcode = translator.unit.spirv.opcode(at);
  if (opcode === SpvOp.ConstantComposite || opcode === SpvOp.SpecConstantComposite) return count;
  if (opcode !== SpvOp.SpecConstantOp) return 0;
  const operation: SpvOp = words[at + 3]!;
  if (!isConstantOperation(operation)) translator.invalid(`${opcodeName(operation)} cannot make a constant`);
  if (operation === SpvOp.CompositeExtract) return 1;
  return operation === SpvOp.CompositeInsert || operation === SpvOp.VectorShuffle ? 2 : count;
}

/** The first operand of these is a type. */
const isUntypedChain = (opcode: SpvOp): boolean =>
  opcode === SpvOp.UntypedAccessChainKHR ||
  opcode === SpvOp.UntypedInBoundsAccessChainKHR ||
  opcode === SpvOp.UntypedPtrAccessChainKHR ||
  opcode === SpvOp.UntypedInBoundsPtrAccessChainKHR;

function isConstantOperation(opcode: SpvOp): boolean {
  return (
    isUntypedChain(opcode) ||
    opcode === SpvOp.PtrCastToCrossWorkgroupALTERA ||
    opcode === SpvOp.CrossWorkgroupCastToPtrALTERA ||
    (opcode >= SpvOp.ConvertFToU && opcode <= SpvOp.FMod) ||
    (opcode >= SpvOp.LogicalEqual && opcode <= SpvOp.Not) ||
    (opcode >= SpvOp.AccessChain && opcode <= SpvOp.PtrAccessChain) ||
    opcode === SpvOp.InBoundsPtrAccessChain ||
    (opcode >= SpvOp.VectorShuffle && opcode <= SpvOp.CompositeInsert)
  );
}

export function translateConstant(translator: Translator): Translated {
  const { unit, at, type, func, builder } = translator;
  const id = translator.words[at + 2]!;
  const opcode = unit.spirv.opcode(at);
  const specialized = unit.specialized.get(id);
  if (specialized !== undefined) return specializedValue(translator, specialized);
  switch (opcode) {
    case SpvOp.ConstantTrue:
    case SpvOp.SpecConstantTrue:
      return func.constant(Type.I1, 1);
    case SpvOp.ConstantFalse:
    case SpvOp.SpecConstantFalse:
      return func.constant(Type.I1, 0);
    case SpvOp.Constant:
    case SpvOp.SpecConstant:
      return literal(translator, type.ir, at);
    case SpvOp.ConstantNull:
      return fromLeaves(translator, type, ({ type: { ir } }) => builder.splat(ir, func.constant(elementType(ir), 0)));
    case SpvOp.ConstantSampler:
      return sampler(translator);
    case SpvOp.ConstantComposite:
    case SpvOp.SpecConstantComposite:
      return translator.dispatch(SpvOp.CompositeConstruct)!;
    case SpvOp.SpecConstantOp:
      return translator.dispatch(translator.words[at + 3]!)!;
    case SpvOp.Variable:
    case SpvOp.UntypedVariableKHR: {
      if (type.opcode !== SpvOp.TypePointer) translator.invalid("a variable's type must be a pointer");
      const builtIn = unit.builtIns.get(id);
      if (builtIn !== undefined) return builtInAddress(translator, builtIn);
      return func.globalAddress(type.ir, unit.linker.globalIndex(unit, id));
    }
    case SpvOp.Undef:
    case SpvOp.ConstantPipeStorage:
      return translator.dispatch(opcode)!;
    default:
      return translator.unsupported(`${opcodeName(opcode)} is not supported as a constant`);
  }
}

function literal(translator: Translator, type: Type, at: number): Value {
  const { words, unit } = translator;
  if (isVector(type) || type === Type.Void) unit.refuse("invalid", "the constant's type is not a number", at);
  return translator.func.constant(type, words[at + 3]!, words[at + 4]);
}

function specializedValue({ func, type }: Translator, value: Specialized): Value {
  if (typeof value === "number" && isFloat(type.ir)) return floatConstant(func, type.ir, value);
  return constantFromBits(func, type.ir, BigInt(value));
}

function sampler(translator: Translator): Value {
  if (translator.type.opcode !== SpvOp.TypeSampler) translator.invalid("the result type is not a sampler");
  // SPIR-V's addressing modes are in the order of OpenCL C's.
  const addressing = translator.word(0) * SamplerBits.ClampToEdge;
  const filter: SamplerFilterMode = translator.word(2);
  const filterBits = filter === SamplerFilterMode.Linear ? SamplerBits.Linear : SamplerBits.Nearest;
  return translator.func.constant(
    Type.I64,
    addressing | filterBits | (translator.word(1) === 0 ? 0 : SamplerBits.Normalized),
  );
}
