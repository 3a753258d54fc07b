import { MemoryAccess, SpvOp, StorageClass } from "@spv2gen/headers";
import { Flag, Op, Type, TypeKind, type Value, elementType } from "@spv2gen/ir";
import type { Handlers, Translated, Translator } from "../translator.ts";
import { readBuiltIn } from "./built-ins.ts";
import { ignore } from "./elementwise.ts";
import { copiedType, load, store, writablePointer } from "./memory-access.ts";

const widePointerBytes = 8;
const accessesWithParameter = [
  MemoryAccess.Aligned,
  MemoryAccess.MakePointerAvailable,
  MemoryAccess.MakePointerVisible,
  MemoryAccess.AliasScopeINTELMask,
  MemoryAccess.NoAliasINTELMask,
];

/** The optional memory operands start at `operand`. */
const accessAt = (translator: Translator, operand: number): MemoryAccess =>
  operand < translator.count ? translator.word(operand) : MemoryAccess.None;

const flagsAt = (translator: Translator, operand: number): Flag =>
  accessAt(translator, operand) & MemoryAccess.Volatile ? Flag.Volatile : Flag.None;

function alignmentFrom(translator: Translator, operand: number, natural: number): number {
  return accessAt(translator, operand) & MemoryAccess.Aligned
    ? translator.unit.checkAlignment(translator.word(operand + 1), translator.at)
    : natural;
}

/** The parameter of one bit of the memory operands. A copy with two sets of them has none for the whole. */
export function memoryOperandOf(translator: Translator, operand: number, wanted: MemoryAccess): number | undefined {
  const present = accessesWithParameter.filter((bit) => accessAt(translator, operand) & bit);
  const isGiven = present.includes(wanted) && operand + 1 + present.length === translator.count;
  return isGiven ? translator.word(operand + 1 + present.indexOf(wanted)) : undefined;
}

function variable(translator: Translator): Value {
  const { unit, builder } = translator;
  const storage: StorageClass = translator.word(0);
  if (storage !== StorageClass.Function || translator.type.shape !== (Type.PrivatePointer as number))
    translator.invalid("a variable within a function must point to the Function storage class");
  const id = translator.words[translator.at + 2]!;
  const type = unit.types.heldBy(translator.at);
  const isWide = translator.wideVariables?.has(id) === true;
  const alignment = Math.max(isWide ? widePointerBytes : type.alignment, unit.alignmentOf(id));
  const memory = translator.temporary(isWide ? widePointerBytes : type.bytes, alignment);
  if (unit.types.initializerOf(translator.at) === 0) return memory;
  const last = translator.count - 1;
  const initializer = translator.word(last);
  if (isWide) builder.store(translator.value(last, type.ir), memory, alignment);
  else if (type.isAggregate && unit.spirv.opcode(unit.spirv.definitions[initializer]!) === SpvOp.ConstantNull)
    builder.emit(
      Op.MemorySet,
      Type.Void,
      memory,
      builder.integer(Type.I8, 0),
      builder.integer(Type.I64, type.bytes),
      alignment,
    );
  else store(translator, type, translator.translated(last, type), memory, alignment);
  return memory;
}

function translateLoad(translator: Translator): Translated {
  const { unit, type } = translator;
  const id = translator.word(0);
  const builtIn = unit.spirv.definitions[id]! < unit.globalsEnd ? unit.builtIns.get(id) : undefined;
  if (builtIn !== undefined) return readBuiltIn(translator, builtIn, type);
  const pointer = translator.pointer(0);
  if (translator.pointeeOf(0, type).shape !== type.shape)
    translator.invalid("the pointer does not point to the result type", id);
  if (translator.wideVariables?.has(id))
    return translator.builder.load(type.ir, pointer, widePointerBytes, flagsAt(translator, 1));
  return load(translator, type, pointer, alignmentFrom(translator, 1, type.alignment), flagsAt(translator, 1));
}

function translateStore(translator: Translator): void {
  const pointer = writablePointer(translator, 0);
  const type = translator.pointeeOf(0, translator.typeOf(1));
  const value = translator.translated(1, type);
  if (translator.wideVariables?.has(translator.word(0)))
    translator.builder.store(value as Value, pointer, widePointerBytes, flagsAt(translator, 2));
  else store(translator, type, value, pointer, alignmentFrom(translator, 2, type.alignment), flagsAt(translator, 2));
}

/** A second set of memory operands, if there is one, is the source's. */
function copy(translator: Translator, bytes: Value, targetAccess: number, natural: number): void {
  const parameters = accessesWithParameter.filter((bit) => accessAt(translator, targetAccess) & bit).length;
  const sourceAccess = targetAccess + 1 + parameters < translator.count ? targetAccess + 1 + parameters : targetAccess;
  const alignment = Math.min(
    alignmentFrom(translator, targetAccess, natural),
    alignmentFrom(translator, sourceAccess, natural),
  );
  const flags = flagsAt(translator, targetAccess) | flagsAt(translator, sourceAccess);
  translator.builder.emit(
    Op.MemoryCopy,
    Type.Void,
    writablePointer(translator, 0),
    translator.pointer(1),
    bytes,
    alignment,
    flags,
  );
}

export const memoryHandlers: Handlers = {
  [SpvOp.Variable]: variable,
  [SpvOp.Load]: translateLoad,
  [SpvOp.Store]: translateStore,
  [SpvOp.CopyMemory](translator) {
    const type = copiedType(translator, 0);
    copy(translator, translator.builder.integer(Type.I64, type.bytes), 2, type.alignment);
  },
  [SpvOp.CopyMemorySized]: (translator) =>
    copy(translator, translator.integer(2, elementType(translator.func.type(translator.integers(2)))), 3, 1),
  [SpvOp.SizeOf](translator) {
    if (translator.typeOf(0).isUntyped) translator.invalid("an untyped pointer points to nothing with a size");
    return translator.builder.integer(translator.resultOf(TypeKind.Integer), translator.pointeeOf(0).bytes);
  },
  [SpvOp.LifetimeStart]: ignore,
  [SpvOp.LifetimeStop]: ignore,
};
