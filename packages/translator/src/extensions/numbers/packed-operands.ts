/** The operands and results of instructions that keep another kind of number in an integer. */
import { type SpvOp, opcodeName } from "@spv2gen/headers";
import { Op, Type, TypeKind, type Value, bitsOf, isVector, lengthOf } from "@spv2gen/ir";
import { type Term, integerOfWidth, numberBuilder, zeroExtend } from "../../numbers/builder.ts";
import type { Translator } from "../../translator.ts";

/** `OpFixedSinPiALTERA` is `sinpi`. */
export const functionName = (opcode: SpvOp): string =>
  opcodeName(opcode)
    .replace(/^Op(ArbitraryFloat|Fixed)|INTEL$|ALTERA$/g, "")
    .toLowerCase();

export function scalarOperand(translator: Translator, operand: number): Value {
  const value = translator.integers(operand);
  if (isVector(translator.func.type(value)))
    translator.invalid("the operand is not a scalar", translator.word(operand));
  return value;
}

/** The width of the result, which is an integer, or a pair of them for a sine and a cosine. */
export function resultWidth(translator: Translator, isPair: boolean): number {
  const type = translator.resultOf(TypeKind.Integer);
  if (lengthOf(type) !== (isPair ? 2 : 1))
    translator.invalid(`the result type must be ${isPair ? "a vector of two integers" : "a scalar"}`);
  return bitsOf(type);
}

/** A literal that chooses among `count` things. */
export function choice(translator: Translator, operand: number, count: number, what: string): number {
  const word = translator.word(operand);
  if (word >= count) translator.invalid(`${word} is not ${what}`);
  return word;
}

/**
 * Computes the instruction's results in a function that all like it share. `settings` has whatever else the function's
 * body depends on, beside the widths of its operands and result.
 */
export function shared(
  translator: Translator,
  name: string,
  settings: readonly number[],
  operands: readonly Value[],
  body: (...operands: Term[]) => readonly Term[],
): Value {
  const builder = numberBuilder(translator);
  translator.unit.linker.hasOddNumbers = true;
  const type: Type = translator.type.ir;
  const width = bitsOf(type) * lengthOf(type);
  const packed = builder.call(
    [name, ...settings, bitsOf(type)].join("."),
    type === Type.I1 ? type : integerOfWidth(width),
    operands.map((operand) => builder.term(operand)),
    (...parameters) => {
      const [first, second] = body(...parameters) as [Term, Term?];
      return second ? zeroExtend(first, width).or(zeroExtend(second, width).shl(bitsOf(type))) : first;
    },
  );
  return builder.cast(Op.BitCast, type, packed.value);
}
