/** Private arrays whose length is known at run time. */
import { SpvOp } from "@spv2gen/headers";
import { Builder, type Func, Op, Type, type Value, noValue, unsignedValue } from "@spv2gen/ir";
import { checkLimit, limits } from "@spv2gen/stage";
import type { Linker } from "../../linker.ts";
import { instructionsOf } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import { withConstant } from "../../values.ts";
import type { Hooks } from "../extension.ts";

function checkResult(translator: Translator): void {
  if (translator.type.shape !== (Type.PrivatePointer as number))
    translator.invalid("the result type must be a pointer to the Function storage class");
}

function allocate(translator: Translator, element: SpirvType, operand: number): Value {
  const { builder, func, unit, at } = translator;
  const alignment = Math.max(element.alignment, unit.alignmentOf(translator.words[at + 2]!));
  const given = translator.integers(operand);
  const length = translator.integer(operand, Type.I64);
  // The first block runs once, so an array of constant length there is a plain variable.
  if (builder.block === func.entry && func.isConstant(given)) {
    const bytes = unsignedValue(func, given) * element.bytes;
    checkLimit("privateBytes", bytes, unit.spirv.position(at));
    return translator.temporary(bytes, alignment);
  }
  // A length that no stack holds must not wrap to one that fits.
  const bounded = withConstant(builder, Op.UMin, length, limits.privateBytes.most + 1);
  const bytes = withConstant(builder, Op.Mul, bounded, element.bytes);
  return builder.emit(Op.StackAllocate, Type.PrivatePointer, bytes, noValue, noValue, alignment);
}

/** A function frees its arrays itself, so that it can be inlined like any other. */
function freeOnReturn(func: Func): void {
  const instructions = instructionsOf(func);
  if (!instructions.some((value) => func.op(value) === Op.StackAllocate)) return;
  const builder = new Builder(func);
  const saved = builder.at(func.first(func.entry)).nullary(Op.StackSave, Type.PrivatePointer);
  for (const value of instructions)
    if (func.op(value) === Op.Ret) builder.at(value).emit(Op.StackRestore, Type.Void, saved);
}

const freeAllOnReturn = ({ output }: Linker): void => output.functions.forEach(freeOnReturn);

export const arrayHooks = (): Hooks => ({
  instructions: {
    [SpvOp.VariableLengthArrayINTEL](translator) {
      checkResult(translator);
      return allocate(translator, translator.unit.types.pointee(translator.type, translator.at), 0);
    },
    [SpvOp.UntypedVariableLengthArrayINTEL](translator) {
      checkResult(translator);
      const element = translator.unit.types.get(translator.word(0), translator.at);
      if (!element.hasValues) translator.invalid("the element type has no size", translator.word(0));
      return allocate(translator, element, 1);
    },
    [SpvOp.SaveMemoryINTEL](translator) {
      checkResult(translator);
      return translator.builder.nullary(Op.StackSave, Type.PrivatePointer);
    },
    [SpvOp.RestoreMemoryINTEL]: (translator) =>
      void translator.builder.emit(Op.StackRestore, Type.Void, translator.value(0, Type.PrivatePointer)),
  },
  onLinked: freeAllOnReturn,
});
