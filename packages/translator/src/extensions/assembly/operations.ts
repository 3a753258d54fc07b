/** What vISA's arithmetic instructions compute. */
import { IntPredicate, Op, Type } from "@spv2gen/ir";
import type { Word } from "../../term-builder.ts";
import type { VisaType } from "./numbers.ts";

export interface Inputs {
  /** The sources, all of the type in which the instruction computes. */
  readonly words: readonly [Word, Word, Word, Word];
  readonly isSigned: boolean;
  readonly isReal: boolean;
  /** As they were declared. */
  readonly types: readonly VisaType[];
  readonly result: VisaType;
  readonly suffixes: readonly string[];
}

export interface Operation {
  readonly sources: number;
  /** `words` are integers of up to 32 bits. Without this, it takes any numbers. */
  readonly takes?: "integers" | "words" | "reals";
  /** The result depends on the sources' whole values, and not only on their low bits. */
  readonly isOrdered?: boolean;
  readonly compute: (inputs: Inputs) => Word;
}

const chosen = (signed: Op, unsigned: Op, real = signed): Operation => ({
  sources: 2,
  isOrdered: true,
  compute: ({ words: [a, b], isSigned, isReal }) => a.binary(isReal ? real : isSigned ? signed : unsigned, b),
});
const bitwise = (op: Op): Operation => ({
  sources: 2,
  takes: "integers",
  compute: ({ words: [a, b] }) => a.binary(op, b),
});
const ofWord = (op: Op): Operation => ({ sources: 1, takes: "words", compute: ({ words: [a] }) => a.unary(op) });
const math = (op: Op): Operation => ({ ...ofWord(op), takes: "reals" });

const shift = (op: Op): Operation => ({
  sources: 2,
  takes: "integers",
  compute: ({ words: [a, b], types, result }) =>
    a.binary(op, b.and(Math.max(types[0]!.bytes, result.bytes) === 8 ? 63 : 31)),
});

const rotation = (isLeft: boolean): Operation => ({
  sources: 2,
  takes: "integers",
  compute({ words: [a, b], types }) {
    const [value, count] = [a, isLeft ? b : b.neg()].map((word) => word.resize(types[0]!.ir, false));
    return value!.ternary(Op.FunnelShiftLeft, value!, count!).resize(a.type, false);
  },
});

/** The suffix is the truth table, with source 0 as the lowest bit of the index. */
function booleanFunction({ words, suffixes }: Inputs): Word {
  const table = Number(`0${suffixes[0]}`);
  const of = (source: number, rows: number): Word =>
    source < 0
      ? words[0].like(-(rows & 1))
      : of(source - 1, rows).blend(of(source - 1, rows >> (1 << source)), words[source]!);
  return of(2, table);
}

function dotProduct({ words: [sum, a, b], types }: Inputs): Word {
  const byteOf = (word: Word, source: number, index: number): Word =>
    word
      .lshr(8 * index)
      .resize(Type.I8, false)
      .resize(word.type, types[source]!.kind === "signed");
  return [0, 1, 2, 3].reduce((total, index) => total.add(byteOf(a, 1, index).mul(byteOf(b, 2, index))), sum);
}

const fieldMask = (width: Word): Word => width.like(1).shl(width.and(31)).sub(1);

function extractField({ words: [width, offset, source], result }: Inputs): Word {
  const field = source.binary(result.kind === "signed" ? Op.AShr : Op.LShr, offset.and(31)).and(fieldMask(width));
  const sign = fieldMask(width).add(1).lshr(1);
  return result.kind === "signed" ? field.xor(sign).sub(sign) : field;
}

function compare({ words: [a, b], isSigned, isReal, suffixes: [relation] }: Inputs): Word {
  const { Ult, Ule, Ugt, Uge } = IntPredicate;
  const unsigned = [Ult, Ule, Ugt, Uge][["lt", "le", "gt", "ge"].indexOf(relation!)];
  return isSigned || isReal || unsigned === undefined ? a[relation as "eq"](b) : a.compare(unsigned, b);
}

export function operationTable(): ReadonlyMap<string, Operation> {
  return new Map(
    Object.entries<Operation>({
      mov: { sources: 1, isOrdered: true, compute: ({ words: [a] }) => a },
      add: { sources: 2, compute: ({ words: [a, b] }) => a.add(b) },
      add3: { sources: 3, takes: "integers", compute: ({ words: [a, b, c] }) => a.add(b).add(c) },
      mul: { sources: 2, compute: ({ words: [a, b] }) => a.mul(b) },
      mad: { sources: 3, compute: ({ words: [a, b, c], isReal }) => (isReal ? a.fma(b, c) : a.mul(b).add(c)) },
      mulh: {
        sources: 2,
        takes: "words",
        compute: ({ words: [a, b], types }) => a.binary(types[0]!.kind === "signed" ? Op.SMulHigh : Op.UMulHigh, b),
      },
      avg: { ...chosen(Op.SAverage, Op.UAverage), takes: "integers" },
      div: chosen(Op.SDiv, Op.UDiv, Op.FDiv),
      divm: { ...chosen(Op.IeeeDivide, Op.IeeeDivide), takes: "reals" },
      mod: { ...chosen(Op.SRem, Op.URem), takes: "integers" },
      min: chosen(Op.SMin, Op.UMin, Op.FMin),
      max: chosen(Op.SMax, Op.UMax, Op.FMax),
      cmp: { sources: 2, isOrdered: true, compute: compare },
      dp4a: { sources: 3, takes: "integers", compute: dotProduct },
      and: bitwise(Op.And),
      or: bitwise(Op.Or),
      xor: bitwise(Op.Xor),
      not: { sources: 1, takes: "integers", compute: ({ words: [a] }) => a.not() },
      bfn: { sources: 3, takes: "words", compute: booleanFunction },
      shl: shift(Op.Shl),
      shr: shift(Op.LShr),
      asr: shift(Op.AShr),
      rol: rotation(true),
      ror: rotation(false),
      bfe: { sources: 3, takes: "words", compute: extractField },
      bfi: {
        sources: 4,
        takes: "words",
        compute: ({ words: [width, offset, field, base] }) =>
          base.blend(field.shl(offset.and(31)), fieldMask(width).shl(offset.and(31))),
      },
      bfrev: ofWord(Op.BitReverse),
      cbit: ofWord(Op.BitCount),
      lzd: ofWord(Op.LeadingZeros),
      fbl: ofWord(Op.FirstBitLow),
      fbh: {
        sources: 1,
        takes: "words",
        compute: ({ words: [a], types }) =>
          a.unary(types[0]!.kind === "signed" ? Op.FirstBitSignedHigh : Op.FirstBitHigh),
      },
      rndd: math(Op.Floor),
      rndu: math(Op.Ceil),
      rnde: math(Op.RoundEven),
      rndz: math(Op.RoundTowardZero),
      frc: math(Op.Fraction),
      inv: math(Op.Reciprocal),
      sqrt: math(Op.Sqrt),
      sqrtm: math(Op.IeeeSqrt),
      rsqrt: math(Op.Rsq),
      exp: math(Op.Exp2),
      log: math(Op.Log2),
      sin: math(Op.Sin),
      cos: math(Op.Cos),
      pow: { ...chosen(Op.Pow, Op.Pow), takes: "reals" },
    }),
  );
}
