/** Operations on odd integers that are written in terms of other operations, at whatever width suits them. */
import { Builtin, Combiner, Op, Type, bitsOf, integerRoutines as routines, noValue } from "@spv2gen/ir";
import { roundingOf } from "../bfloat.ts";
import {
  type Term,
  countDown,
  integerOfWidth,
  negatedIf,
  shiftBy,
  wordBits,
  wordCount,
  zeroExtend,
} from "../builder.ts";
import { floatToWideInteger, wideIntegerToFloat } from "../reals/formats.ts";

/** The narrowest type of the IR's own that has arithmetic and holds a width, if there is one. */
const holderOf = (bits: number): Type | undefined => (bits <= 32 ? Type.I32 : bits <= 64 ? Type.I64 : undefined);

/** Takes a step for each bit that the quotient can have. A divisor of 0 gives some value. */
function divideInLoop(op: Op, dividend: Term, divisor: Term): Term {
  const zeros = (x: Term): Term => x.unary(Op.LeadingZeros).resize(Type.I32, false);
  const places = zeros(divisor)
    .sub(zeros(dividend))
    .clamp(0, divisor.width - 1);
  const [rest, quotient] = countDown(
    places.add(1),
    [dividend, dividend.like(0), shiftBy(divisor, Op.Shl, places)],
    (_, left, bits, part) => {
      const isShort = left.below(part);
      return [
        left.sub(part).unless(isShort, left),
        bits.shl(1).or(isShort.not().resize(bits.type, false)),
        part.lshr(1),
      ];
    },
  );
  return op === Op.UDiv ? quotient : rest;
}

function divide(op: Op, x: Term, y: Term): Term {
  const signed = op === Op.SDiv || op === Op.SRem;
  const holder = holderOf(x.width);
  if (holder !== undefined) return x.resize(holder, signed).binary(op, y.resize(holder, signed)).resize(x.type, false);
  if (op === Op.SDiv) return negatedIf(x.abs().binary(Op.UDiv, y.abs()), x.xor(y).lt(0));
  if (op === Op.SRem) return negatedIf(x.abs().binary(Op.URem, y.abs()), x.lt(0));
  return x.emitter.call(op === Op.UDiv ? "udiv" : "urem", x.type, [x, y], (a, b) => divideInLoop(op, a, b));
}

/** One row of the product in each step, so that the code grows with the width and not with its square. */
export function multiplyInLoop(x: Term, y: Term): Term {
  return x.emitter.call("mul", x.type, [x, y], (a, b) => {
    const rows = a.emitter.number(Type.I32, wordCount(a.width));
    return countDown(rows, [a.like(0), a, b], (_, sum, left, right) => {
      const factor = right.resize(Type.I32, false).resize(left.type, false);
      return [sum.add(left.mul(factor)), left.shl(wordBits), right.lshr(wordBits)];
    })[0];
  });
}

function highProduct(x: Term, y: Term, signed: boolean): Term {
  const double = integerOfWidth(2 * x.width);
  return x.resize(double, signed).mul(y.resize(double, signed)).lshr(x.width).resize(x.type, false);
}

function signedSaturating(op: Op, x: Term, y: Term): Term {
  const wider = integerOfWidth(x.width + 1);
  return routines.saturate(x.resize(wider, true).binary(op, y.resize(wider, true)), true, x.type, true);
}

function funnelShiftLeft(high: Term, low: Term, count: Term): Term {
  const { width } = high;
  const both = zeroExtend(high, 2 * width)
    .shl(width)
    .or(zeroExtend(low, 2 * width));
  const places = (width & (width - 1)) === 0 ? count.and(width - 1) : count.binary(Op.URem, width);
  return shiftBy(both, Op.Shl, places).lshr(width).resize(high.type, false);
}

function fromFloat(op: Op, x: Term, type: Type): Term {
  const signed = op === Op.FPToSI;
  const holder = holderOf(bitsOf(type));
  if (holder === undefined) return floatToWideInteger(x, type, signed);
  return routines.saturate(x.cast(op, holder), signed, type, signed);
}

function toFloat(op: Op, x: Term, type: Type, immediate: number): Term {
  const signed = op === Op.SIToFP || op === Op.SIToFPRounded;
  const holder = holderOf(x.width);
  if (holder === undefined) return wideIntegerToFloat(x, signed, type, roundingOf(op, immediate));
  return x.emitter.term(x.emitter.emit(op, type, x.resize(holder, signed).value, noValue, noValue, immediate));
}

/** At the top of a holder, values keep their order, and the holder's identities become their own. */
function acrossLanes(op: Op, x: Term, clusterSize: Term, combiner: Combiner): Term | undefined {
  const holder = holderOf(x.width);
  if (holder === undefined) return undefined;
  const places = combiner === Combiner.Mul ? 0 : bitsOf(holder) - x.width;
  const held = x.resize(holder, false).shl(places);
  const combined = x.emitter.emit(op, holder, held.value, clusterSize.value, noValue, combiner);
  return x.emitter.term(combined).lshr(places).resize(x.type, false);
}

function routine(builtin: Builtin, type: Type, x: Term, y: Term, z: Term): Term | undefined {
  switch (builtin) {
    case Builtin.SAbsDiff:
    case Builtin.UAbsDiff:
      return routines.distance(x, y, builtin === Builtin.SAbsDiff);
    case Builtin.SHadd:
    case Builtin.UHadd:
      return routines.average(x, y, builtin === Builtin.SHadd, false);
    case Builtin.SRhadd:
    case Builtin.URhadd:
      return routines.average(x, y, builtin === Builtin.SRhadd, true);
    case Builtin.SMadSat:
      return routines.signedMadSaturated(x, y, z);
    case Builtin.UMadSat:
      return routines.unsignedMadSaturated(x, y, z);
    case Builtin.SMul24:
    case Builtin.UMul24:
      return x.mul(y);
    case Builtin.TrailingZeros:
      return routines.trailingZeros(x);
    case Builtin.SModulo:
      return routines.signedModulo(x, y);
    case Builtin.SaturateSToS:
    case Builtin.SaturateSToU:
      return routines.saturate(x, true, type, builtin === Builtin.SaturateSToS);
    case Builtin.SaturateUToS:
    case Builtin.SaturateUToU:
      return routines.saturate(x, false, type, builtin === Builtin.SaturateUToS);
    default:
      return undefined;
  }
}

/** Of scalars. Undefined for an operation that has no meaning here. */
export function derive(op: Op, type: Type, x: Term, y: Term, z: Term, immediate: number): Term | undefined {
  switch (op) {
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
      return divide(op, x, y);
    case Op.SMulHigh:
    case Op.UMulHigh:
      return highProduct(x, y, op === Op.SMulHigh);
    case Op.Abs:
      return negatedIf(x, x.lt(0));
    case Op.SAddSaturate:
      return signedSaturating(Op.Add, x, y);
    case Op.SSubSaturate:
      return signedSaturating(Op.Sub, x, y);
    case Op.FunnelShiftLeft:
      return funnelShiftLeft(x, y, z);
    case Op.FPToSI:
    case Op.FPToUI:
      return fromFloat(op, x, type);
    case Op.SIToFP:
    case Op.UIToFP:
    case Op.SIToFPRounded:
    case Op.UIToFPRounded:
      return toFloat(op, x, type, immediate);
    case Op.WaveAll:
    case Op.WaveClustered:
    case Op.WavePrefix:
    case Op.WorkgroupAll:
    case Op.WorkgroupPrefix:
      return acrossLanes(op, x, y, immediate);
    case Op.Builtin:
      return routine(immediate, type, x, y, z);
    default:
      return routines.byComparison(op, x, y);
  }
}
