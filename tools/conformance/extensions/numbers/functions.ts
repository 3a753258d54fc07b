/** The true values of elementary functions, to over a thousand bits, with IEEE 754's special values. */
import * as real from "../../../coefficients/real.ts";
import {
  type Exact,
  type Rounding,
  bitLength,
  exactOf,
  infinity,
  isInfinite,
  isNaN,
  isZero,
  nan,
  negated,
  order,
  product,
  quotient,
  signedTop,
  sum,
  withSign,
} from "./exact.ts";

const places = bitLength(real.one) - 1;
/** Rounding these away makes a result that should be exact so. */
const doubtfulBits = 236n;
/** Past this, a power is out of the range of every format that a case has, or lost beside 1. */
const largestPower = 1200n;

const unit = exactOf(1n);
const zero = exactOf(0n);
const fixed = (x: Exact): bigint => (signedTop(x) * real.one) / x.bottom;
const settled = (value: bigint): Exact =>
  exactOf(((value >> (doubtfulBits - 1n)) + 1n) >> 1n, Number(doubtfulBits) - places);
const magnitude = (x: Exact): Exact => withSign(x, false);

function integerRoot(value: bigint, degree: bigint): bigint {
  let root = 1n << BigInt(Math.ceil(bitLength(value) / Number(degree)));
  while (root ** degree > value) root = ((degree - 1n) * root + value / root ** (degree - 1n)) / degree;
  return root;
}

/** An inexact root is given as the middle of its last unit. */
function root(x: Exact, degree: 2n | 3n): Exact {
  if (x.top === 0n || x.bottom === 0n) return x.negative && degree === 2n && !isZero(x) ? nan : x;
  if (x.negative && degree === 2n) return nan;
  const scaled = (x.top * x.bottom ** (degree - 1n)) << (degree * BigInt(places));
  const floor = integerRoot(scaled, degree);
  return {
    negative: x.negative,
    top: 2n * floor + BigInt(floor ** degree !== scaled),
    bottom: 2n * real.one * x.bottom,
  };
}

/** `e` to a fixed-point power. */
function exp(power: bigint): Exact {
  const whole = power / real.ln2;
  if (real.abs(whole) > largestPower) return exactOf(3n, Number(whole < 0n ? -largestPower : largestPower));
  return product(settled(real.exp(power - whole * real.ln2)), exactOf(1n, Number(whole)));
}

const logOf = ({ top, bottom }: Exact): bigint => real.log(top * real.one) - real.log(bottom * real.one);

const exponential =
  (logOfBase: bigint) =>
  (x: Exact): Exact =>
    x.bottom === 0n ? (x.negative ? zero : x) : exp(real.times(fixed(x), logOfBase));

const logarithm =
  (logOfBase: bigint) =>
  (x: Exact): Exact => {
    if (isZero(x)) return negated(infinity);
    return x.negative ? nan : x.bottom === 0n ? x : settled(real.over(logOf(x), logOfBase));
  };

function pow(x: Exact, y: Exact): Exact {
  if (isZero(y) || order(x, unit) === 0 || (order(x, negated(unit)) === 0 && isInfinite(y))) return unit;
  if (isNaN(x) || isNaN(y)) return nan;
  const isWhole = isInfinite(y) || y.top % y.bottom === 0n;
  const negative = x.negative && !isInfinite(y) && isWhole && (y.top / y.bottom) % 2n === 1n;
  if (isZero(x) || isInfinite(x) || isInfinite(y))
    return withSign(order(magnitude(x), unit) > 0 === y.negative ? zero : infinity, negative);
  return x.negative && !isWhole ? nan : withSign(exp(real.times(logOf(x), fixed(y))), negative);
}

/** Of `x` radians or half turns, plus some quarter turns. */
const circular =
  (inHalfTurns: boolean, quarters: bigint) =>
  (x: Exact): Exact => {
    if (x.bottom === 0n) return nan;
    const radians = inHalfTurns ? real.times(fixed(x) % (2n * real.one), real.pi) : fixed(x) % (2n * real.pi);
    const angle = radians + (quarters * real.pi) / 2n;
    const square = real.times(angle, angle);
    const value = settled(
      real.series(angle, (term, index) => -real.times(term, square) / (2n * index * (2n * index + 1n))),
    );
    return isZero(value) ? withSign(value, quarters === 0n && x.negative) : value;
  };

/** Of a slope from 0 to 1, whose angle is first halved three times. */
function arctangent(slope: bigint): bigint {
  let t = slope;
  for (let step = 0; step < 3; step++) t = real.over(t, real.one + integerRoot(real.one ** 2n + t * t, 2n));
  return 8n * real.times(t, real.atanhRatio(-real.times(t, t)));
}

function atan2(y: Exact, x: Exact, inHalfTurns = false): Exact {
  if (isNaN(x) || isNaN(y)) return nan;
  const ratio = isZero(y) ? zero : isInfinite(x) && isInfinite(y) ? unit : magnitude(quotient(y, x));
  const acute =
    order(ratio, unit) > 0 ? real.pi / 2n - arctangent(fixed(quotient(unit, ratio))) : arctangent(fixed(ratio));
  const angle = x.negative ? real.pi - acute : acute;
  return withSign(settled(inHalfTurns ? real.over(angle, real.pi) : angle), y.negative);
}

const otherLeg = (x: Exact): Exact => root(sum(unit, negated(product(x, x))), 2n);
const ln10 = real.log(10n * real.one);

/** By the names in the instructions. */
export const trueFunctions = {
  Cast: (x) => x,
  Add: sum,
  Sub: (x, y, rounding) => sum(x, negated(y), rounding),
  Mul: product,
  Div: quotient,
  Recip: (x) => quotient(unit, x),
  Sqrt: (x) => root(x, 2n),
  RSqrt: (x) => quotient(unit, root(x, 2n)),
  Cbrt: (x) => root(x, 3n),
  Hypot: (x, y) => (isInfinite(x) || isInfinite(y) ? infinity : root(sum(product(x, x), product(y, y)), 2n)),
  Log: logarithm(real.one),
  Log2: logarithm(real.ln2),
  Log10: logarithm(ln10),
  Log1p: (x) => (isZero(x) ? x : logarithm(real.one)(sum(unit, x))),
  Exp: exponential(real.one),
  Exp2: exponential(real.ln2),
  Exp10: exponential(ln10),
  Expm1: (x) => (isZero(x) ? x : sum(exponential(real.one)(x), negated(unit))),
  Sin: circular(false, 0n),
  Cos: circular(false, 1n),
  SinPi: circular(true, 0n),
  CosPi: circular(true, 1n),
  ASin: (x) => atan2(x, otherLeg(x)),
  ASinPi: (x) => atan2(x, otherLeg(x), true),
  ACos: (x) => atan2(otherLeg(x), x),
  ACosPi: (x) => atan2(otherLeg(x), x, true),
  ATan: (x) => atan2(x, unit),
  ATanPi: (x) => atan2(x, unit, true),
  ATan2: (y, x) => atan2(y, x),
  Pow: pow,
  PowR: pow,
  PowN: pow,
} satisfies Record<string, (x: Exact, y: Exact, rounding: Rounding) => Exact>;

export type FunctionName = keyof typeof trueFunctions;

/** The functions of an instruction's results. */
export const partsOf = (name: string): FunctionName[] =>
  name === "SinCos"
    ? ["Sin", "Cos"]
    : name === "SinCosPi"
      ? ["SinPi", "CosPi"]
      : [name.replace("Rsqrt", "RSqrt") as FunctionName];
