/** The extension's types, and its numbers as 32-bit words. */
import { SpvOp } from "@spv2gen/headers";
import { Op, Type, TypeKind, type Value, bitsOf, byteSizeOf, isVector, lengthOf, vectorType } from "@spv2gen/ir";
import type { TermBuilder, Word } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import { flatten } from "../../values.ts";
import { Block, wordBits } from "./block.ts";

/** The types that are blocks of phases. */
export const Kind = {
  McePayload: SpvOp.TypeAvcMcePayloadINTEL,
  ImePayload: SpvOp.TypeAvcImePayloadINTEL,
  RefPayload: SpvOp.TypeAvcRefPayloadINTEL,
  SicPayload: SpvOp.TypeAvcSicPayloadINTEL,
  MceResult: SpvOp.TypeAvcMceResultINTEL,
  ImeResult: SpvOp.TypeAvcImeResultINTEL,
  RefResult: SpvOp.TypeAvcRefResultINTEL,
  SicResult: SpvOp.TypeAvcSicResultINTEL,
  SingleStreamOut: SpvOp.TypeAvcImeResultSingleReferenceStreamoutINTEL,
  DualStreamOut: SpvOp.TypeAvcImeResultDualReferenceStreamoutINTEL,
  SingleStreamIn: SpvOp.TypeAvcImeSingleReferenceStreaminINTEL,
  DualStreamIn: SpvOp.TypeAvcImeDualReferenceStreaminINTEL,
} as const;

const plainElements = 4;

/** A stream has an element for each reference. */
export function elementsIn(kind: SpvOp): number {
  if (kind === Kind.SingleStreamIn || kind === Kind.DualStreamIn) return kind === Kind.SingleStreamIn ? 1 : 2;
  return plainElements + (kind === Kind.SingleStreamOut ? 1 : kind === Kind.DualStreamOut ? 2 : 0);
}

/**
 * A letter for each operand: `n` is an integer of up to 32 bits and `p` a pair of 16-bit ones, which each give a word;
 * `q` is a 64-bit integer and `v` a pair of 32-bit ones, which each give two.
 */
export type Letters = string;

export function wordsOf(translator: Translator, terms: TermBuilder, letters: Letters, first = 0): Word[] {
  return letters.split("").flatMap((letter, index): Word[] => {
    const operand = first + index;
    if (letter === "n") return [widened(terms, scalarOf(translator, operand))];
    if (letter === "q") {
      const whole = terms.term(translator.value(operand, Type.I64));
      return [whole, whole.lshr(wordBits)].map((half) => half.resize(Type.I32, false));
    }
    const pair = translator.value(operand, vectorType(letter === "p" ? Type.I16 : Type.I32, 2));
    const [x, y] = [0, 1].map((axis) => widened(terms, terms.extract(pair, axis)));
    return letter === "p" ? [packPair(x!, y!)] : [x!, y!];
  });
}

function scalarOf(translator: Translator, operand: number): Value {
  const value = translator.integers(operand);
  const type = translator.func.type(value);
  if (isVector(type) || bitsOf(type) > wordBits)
    translator.invalid(`operand ${operand + 1} has the wrong type`, translator.word(operand));
  return value;
}

/** A constant stays one, as it may choose among fields. */
function widened(terms: TermBuilder, value: Value): Word {
  const word = terms.term(value);
  if (!word.isConstant || word.width === wordBits) return word.resize(Type.I32, false);
  return terms.number(Type.I32, terms.func.immediate(value) & (2 ** word.width - 1));
}

const halfBits = 16;

export const packPair = (x: Word, y: Word): Word => x.and(2 ** halfBits - 1).or(y.shl(halfBits));

/** One of a pair, with its sign. */
export const halfOf = (pair: Word, axis: number): Word => (axis === 0 ? pair.shl(halfBits) : pair).ashr(halfBits);

/** The instruction's result, which may be a pair, from its words. */
export function resultFrom(translator: Translator, terms: TermBuilder, words: readonly Word[]): Value {
  const type = translator.resultOf(TypeKind.Integer);
  const [low, high] = words;
  const bytes = byteSizeOf(type);
  const fits =
    lengthOf(type) === 1 ? Math.ceil(bytes / 4) === words.length : lengthOf(type) === 2 && bytes === 4 * words.length;
  if (!fits) translator.invalid("the instruction cannot have this result type");
  if (isVector(type)) {
    const pair = high ? words : [low!, low!.lshr(halfBits)].map((half) => half.resize(Type.I16, false));
    return terms.vector(pair.map(({ value }) => value));
  }
  return (high ? high.cast(Op.ZExt, type).shl(wordBits).or(low!.cast(Op.ZExt, type)) : low!.resize(type, false)).value;
}

export function blockOf(translator: Translator, terms: TermBuilder, operand: number, kind: SpvOp): Block {
  return new Block(terms, terms.vector(flatten(translator.translated(operand, translator.typeOf(operand, kind)))));
}

/** The instruction's result, which must be of a kind. */
export function blockResult(translator: Translator, kind: SpvOp, elements: readonly Value[]): readonly Value[] {
  return translator.type.opcode === kind
    ? elements
    : translator.invalid("the instruction cannot have this result type");
}
