/** Floats of any format, held in integers. */
import { FPRoundingMode, OverflowModes, SpvOp } from "@spv2gen/headers";
import { type Builtin, IntPredicate, Rounding, Type, type Value, bitsOf } from "@spv2gen/ir";
import { roundings } from "../../instructions/conversions.ts";
import type { Term } from "../../numbers/builder.ts";
import {
  type FloatFormat,
  type RoundingRule,
  biasOf,
  formatOf,
  fromNative,
  packFixed,
  packFloat,
  roundingBits,
  ruleOf,
  toNative,
  unpackFloat,
} from "../../numbers/reals/formats.ts";
import { type Real, Reals } from "../../numbers/reals/real.ts";
import type { Translator } from "../../translator.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { choice, functionName, resultWidth, scalarOperand, shared } from "./packed-operands.ts";
import { type RealFunction, precisionFor, realFunctions, within } from "./real-functions.ts";

/** The library errs by at most 16 units, so with this many bits to spare its rounded result is faithful. */
const librarySpareBits = 8;

interface Operand {
  readonly value: Value;
  readonly width: number;
  /** None for an integer. */
  readonly format: FloatFormat | undefined;
  readonly signed: boolean;
}

interface Controls {
  readonly keepsSubnormals: boolean;
  readonly rounding: Rounding;
  readonly rule: RoundingRule;
  readonly isFaithful: boolean;
}

function formatAt(translator: Translator, operand: number, width: number): FloatFormat {
  const mantissaBits = translator.word(operand);
  if (mantissaBits >= width)
    translator.invalid(`a mantissa of ${mantissaBits} bits does not fit in ${width} with a sign`);
  const exponentBits = within(translator, "floatExponentBits", width - 1 - mantissaBits);
  if (exponentBits === 0 || mantissaBits === 0)
    translator.unsupported("an arbitrary float needs at least 1 bit of exponent and 1 of mantissa");
  return { exponentBits, mantissaBits };
}

/** Its mantissa's width follows it. */
function floatAt(translator: Translator, operand: number): Operand {
  const value = scalarOperand(translator, operand);
  const width = bitsOf(translator.func.type(value));
  return { value, width, format: formatAt(translator, operand + 1, width), signed: true };
}

function integerAt(translator: Translator, operand: number, signOperand: number): Operand {
  const value = scalarOperand(translator, operand);
  const signed = choice(translator, signOperand, 2, "a signedness") === 1;
  return { value, width: bitsOf(translator.func.type(value)), format: undefined, signed };
}

/** They are the last three operands. A faithful result is rounded to nearest. */
function controlsOf(translator: Translator): Controls {
  const first = translator.count - 3;
  const mode: FPRoundingMode = choice(translator, first + 1, 4, "a rounding mode");
  const isFaithful = choice(translator, first + 2, 2, "an accuracy") === 1;
  const { rounding } = roundings[isFaithful ? FPRoundingMode.RTE : mode];
  const keepsSubnormals = choice(translator, first, 2, "a subnormal mode") === 1;
  return { keepsSubnormals, rounding, rule: ruleOf(rounding), isFaithful };
}

const significandOf = ({ format, width }: Operand): number => (format ? format.mantissaBits + 1 : width);

const toReal = (reals: Reals, bits: Term, { format, signed }: Operand, keepsSubnormals: boolean): Real =>
  format ? unpackFloat(reals, bits, format, keepsSubnormals) : reals.fromInteger(bits, signed);

/** Runs `body` on the operands as reals, in a function that is named for the instruction and its literals. */
function onReals(
  translator: Translator,
  operands: readonly Operand[],
  { precision, exponentBits, keepsSubnormals }: { precision: number; exponentBits: number; keepsSubnormals: boolean },
  body: (x: Real, y: Real) => readonly Term[],
): Value {
  const literals = Array.from(translator.words.subarray(translator.first, translator.end)).filter(
    (_, index) => index % 2 === 1 || index >= 2 * operands.length,
  );
  const name = `float.${functionName(translator.unit.spirv.opcode(translator.at))}`;
  const widest = Math.max(exponentBits, ...operands.map(({ format }) => format?.exponentBits ?? 0));
  return shared(
    translator,
    name,
    literals,
    operands.map(({ value }) => value),
    (...bits) => {
      const reals = new Reals(bits[0]!.emitter, precision, widest);
      const [x, y = x] = bits.map((each, index) => toReal(reals, each, operands[index]!, keepsSubnormals)) as [
        Real,
        Real?,
      ];
      return body(x, y);
    },
  );
}

/** The narrowest float that holds the operands, and whose library routines are faithful in the result's format. */
function hostFor(operands: readonly Operand[], result: FloatFormat): Type | undefined {
  return [Type.F32, Type.F64].find((host) => {
    const { exponentBits, mantissaBits } = formatOf(host);
    const holds = (operand: Operand): boolean =>
      significandOf(operand) <= mantissaBits + 1 && (operand.format?.exponentBits ?? 0) <= exponentBits;
    return (
      operands.every(holds) &&
      result.exponentBits <= exponentBits &&
      result.mantissaBits + librarySpareBits <= mantissaBits
    );
  });
}

function byLibrary(builtins: readonly Builtin[], host: Type, x: Real, y: Real | undefined): Real[] {
  const [first, second] = [x, y].map((operand) => operand && toNative(operand, host, Rounding.NearestEven));
  return builtins.map((builtin) => fromNative(x.reals, first!.builtin(builtin, second)));
}

/** `resultOperand` is the literal that gives the width of the result's mantissa. */
function compute(
  translator: Translator,
  subject: RealFunction,
  operands: readonly Operand[],
  resultOperand: number,
): Value {
  const { builtins, method } = subject;
  const result = formatAt(translator, resultOperand, resultWidth(translator, builtins?.length === 2));
  const { keepsSubnormals, rounding, rule, isFaithful } = controlsOf(translator);
  const host = builtins && isFaithful ? hostFor(operands, result) : undefined;
  const [first] = operands as [Operand];
  const scale = {
    operandBits: significandOf(first),
    operandExponent: first.format ? biasOf(first.format) : first.width,
    resultBits: result.mantissaBits + 1,
    rangeBits: Math.ceil(Math.log2(biasOf(result) + result.mantissaBits + 8)),
  };
  const operandWidth = operands.reduce((sum, { width }) => sum + width, 0);
  // A cast rounds an integer of any width to odd as it reads it.
  const significands = first.format ? operands.map(significandOf) : [];
  const precision =
    host === undefined
      ? precisionFor(translator, method, scale, significands, operandWidth, isFaithful)
      : formatOf(host).mantissaBits + 1 + roundingBits;
  return onReals(translator, operands, { precision, exponentBits: result.exponentBits, keepsSubnormals }, (x, y) => {
    const values =
      host === undefined
        ? subject.compute(x, y, scale, rounding === Rounding.Down)
        : byLibrary(builtins!, host, x, operands.length > 1 ? y : undefined);
    return values.map((value) => packFloat(value, result, rule, keepsSubnormals));
  });
}

/** `predicate` has a bit for each relation under which the comparison holds. None holds for NaN. */
function comparison(predicate: IntPredicate): Interceptor {
  return (translator) => {
    if (translator.boolResult() !== Type.I1) translator.invalid("the result type must be a scalar");
    const operands = [floatAt(translator, 0), floatAt(translator, 2)];
    const precision = Math.max(...operands.map(significandOf));
    return onReals(translator, operands, { precision, exponentBits: 0, keepsSubnormals: true }, (x, y) => {
      const differInSign = x.negative.xor(y.negative);
      const isEqual = x.hasMagnitudeOf(y).and(differInSign.not().or(x.isZero));
      const isLess = x.isSmallerThan(y).xor(x.negative).unless(differInSign, x.negative);
      const holdsIf = (relation: IntPredicate): Term => isLess.like(Number((predicate & relation) !== 0));
      const holds = holdsIf(IntPredicate.Ugt)
        .unless(isLess, holdsIf(IntPredicate.Ult))
        .unless(isEqual, holdsIf(IntPredicate.Eq));
      return [holds.and(x.isNaN.or(y.isNaN).not())];
    });
  };
}

function castToInteger(translator: Translator): Value {
  const operand = floatAt(translator, 0);
  const signed = choice(translator, 2, 2, "a signedness") === 1;
  const format = { width: resultWidth(translator, false), fractionBits: 0, signed };
  const { keepsSubnormals, rule } = controlsOf(translator);
  return onReals(
    translator,
    [operand],
    { precision: significandOf(operand), exponentBits: 0, keepsSubnormals },
    (x) => [packFixed(x, format, rule, OverflowModes.SAT)],
  );
}

const operandsOfUnary = 6;

export function arbitraryFloats(): Hooks {
  const functions = realFunctions();
  const usual: Interceptor = (translator, _, opcode) => {
    const places = translator.count > operandsOfUnary ? [0, 2] : [0];
    const operands = places.map((operand) => floatAt(translator, operand));
    return compute(translator, functions[functionName(opcode)]!, operands, 2 * operands.length);
  };
  const instructions: Partial<Record<SpvOp, Interceptor>> = {};
  for (let opcode = SpvOp.ArbitraryFloatAddINTEL; opcode < SpvOp.ArbitraryFloatPowNINTEL; opcode++)
    instructions[opcode as SpvOp] = usual;
  return {
    instructions: {
      ...instructions,
      [SpvOp.ArbitraryFloatSinCosPiINTEL]: usual,
      [SpvOp.ArbitraryFloatCastINTEL]: usual,
      [SpvOp.ArbitraryFloatCastFromIntINTEL]: (translator) =>
        compute(translator, functions.cast!, [integerAt(translator, 0, 2)], 1),
      [SpvOp.ArbitraryFloatCastToIntINTEL]: castToInteger,
      [SpvOp.ArbitraryFloatPowNINTEL]: (translator) =>
        compute(translator, functions.pown!, [floatAt(translator, 0), integerAt(translator, 2, 3)], 4),
      [SpvOp.ArbitraryFloatGTINTEL]: comparison(IntPredicate.Ugt),
      [SpvOp.ArbitraryFloatGEINTEL]: comparison(IntPredicate.Uge),
      [SpvOp.ArbitraryFloatLTINTEL]: comparison(IntPredicate.Ult),
      [SpvOp.ArbitraryFloatLEINTEL]: comparison(IntPredicate.Ule),
      [SpvOp.ArbitraryFloatEQINTEL]: comparison(IntPredicate.Eq),
    },
  };
}
