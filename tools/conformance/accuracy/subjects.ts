/** What is swept: each instruction, the error that OpenCL's SPIR-V environment allows it, and its exact meaning. */
import { type Exact, call, exact, exponentOf, lgamma, pi, remainderQuotient, root, scaled, toNumber } from "./exact.ts";
import { type Precision, neighbour } from "./inputs.ts";

/** In ulp, for half, float and double. 0 asks for correct rounding; a precision that has none is not swept. */
export type Bounds = readonly [half: number | undefined, float: number, double?: number];

export interface Subject {
  readonly name: string;
  /** An instruction of OpenCL.std, or an opcode. */
  readonly instruction: string;
  readonly second?: "float" | "int";
  readonly hasThird?: boolean;
  /** The instruction also stores through a pointer to this type; `checks` says whether that is the result swept. */
  readonly stores?: "float" | "int";
  readonly checks?: "stored";
  readonly returns?: "int";
  readonly bounds: Bounds;
  /** Undefined where OpenCL leaves the result open. */
  readonly meaning: (x: number, y: number, precision: Precision, z: number) => Exact | number | undefined;
  /** Errors count in units of at least the last place of this. */
  readonly leastScale?: (x: number) => number;
}

type Meaning = Subject["meaning"];
type Name = Parameters<typeof call>[0];

const exactly: Bounds = [0, 0, 0];
const within = (ulp: number, half = 2): Bounds => [half, ulp, ulp];
const isNegative = (x: number): boolean => x < 0 || Object.is(x, -0);
const withSign = (size: number, of: number): number => (isNegative(of) ? -size : size);
const isOrdinary = (x: number): boolean => Number.isFinite(x) && x !== 0;
const inHalfTurns = (radians: Exact): Exact => call("div", radians, pi());

function row(instruction: string, bounds: Bounds, meaning: Meaning, more: Partial<Subject> = {}): Subject {
  return { name: instruction, instruction, bounds, meaning, ...more };
}
const unary = (instruction: string, bounds: Bounds, name = instruction as Name): Subject =>
  row(instruction, bounds, (x) => call(name, x));
const binary = (instruction: string, bounds: Bounds, meaning: Meaning | Name): Subject =>
  row(instruction, bounds, typeof meaning === "string" ? (x, y) => call(meaning, x, y) : meaning, { second: "float" });

function withPointer(instruction: string, stores: "float" | "int", returned: Subject, stored: Meaning): Subject[] {
  const subject = { ...returned, name: instruction, instruction, stores };
  const bounds = stores === "int" ? exactly : returned.bounds;
  return [subject, { ...subject, name: `${instruction}, stored`, checks: "stored", bounds, meaning: stored }];
}

const sinpi = (x: number): Exact | number => (x % 1 === 0 ? withSign(0, x) : call("sin", call("mul", x % 2, pi())));
const cospi = (x: number): Exact | number => (Math.abs(x % 1) === 0.5 ? 0 : call("cos", call("mul", x % 2, pi())));

function powr(x: number, y: number): Exact | number {
  const hasNoLimit = (y === 0 && !isOrdinary(x)) || (x === 1 && !Number.isFinite(y));
  return !(x >= 0) || Number.isNaN(y) || hasNoLimit ? NaN : call("pow", Math.abs(x), y);
}

function rootn(x: number, n: number): Exact | number {
  return n === 0 ? NaN : n > 0 ? root(x, n) : call("div", 1, root(x, -n));
}

function fract(x: number, _: number, precision: Precision): Exact | number {
  if (!isOrdinary(x)) return Number.isNaN(x) ? x : withSign(0, x);
  return call("min", call("sub", x, Math.floor(x)), neighbour(precision, 1, -1));
}

function nextafter(x: number, y: number, precision: Precision): number {
  if (Number.isNaN(x) || Number.isNaN(y) || x === y) return Number.isNaN(x) ? x : y;
  if (x === 0) return withSign(neighbour(precision, 0, 1), y);
  return neighbour(precision, x, x < y === x > 0 ? 1 : -1);
}

/** `fmax` and `fmin` may give either of two zeros. */
const unlessZeros =
  (meaning: Meaning): Meaning =>
  (x, y, ...rest) =>
    x === 0 && y === 0 ? undefined : meaning(x, y, ...rest);
const byMagnitude = (name: "max" | "min", sign: number): Meaning =>
  unlessZeros((x, y) => {
    const order = sign * (Math.abs(x) - Math.abs(y));
    return order > 0 ? x : order < 0 ? y : call(name, x, y);
  });

const octavesOf = (x: number): number => exponentOf(exact(x));

/** OpenCL sets no bound. These are ours; near its zeros below 0, it is the difference of two larger terms. */
const logGamma = row("lgamma", [4, 16, 16], (x) => lgamma(x).value, {
  leastScale: (x) => (x < 0 && x > -20 ? Math.max(1, toNumber(lgamma(1 - x).value)) : 0),
});

const precise: Subject[] = [
  binary("OpFDiv", [0, 2.5, 0], "div"),
  unary("sqrt", [0, 3, 0]),
  row("rsqrt", within(2, 1), (x) => call("div", 1, call("sqrt", x))),
  ...["cbrt", "log1p"].map((name) => unary(name, within(2))),
  ...["exp", "exp2", "exp10", "expm1", "log", "log2", "log10"].map((name) => unary(name, within(3))),
  ...["sin", "cos", "asin", "acos", "sinh", "cosh", "asinh", "acosh"].map((name) => unary(name, within(4))),
  ...["tan", "atan", "tanh", "atanh"].map((name) => unary(name, within(5))),
  ...withPointer("sincos", "float", unary("sin", within(4)), (x) => call("cos", x)),
  row("sinpi", within(4), sinpi),
  row("cospi", within(4), cospi),
  row("tanpi", within(6), (x) => call("div", sinpi(x), cospi(x))),
  ...(["asin", "acos", "atan"] as const).map((name) => row(`${name}pi`, within(5), (x) => inHalfTurns(call(name, x)))),
  binary("atan2", within(6), "atan2"),
  binary("atan2pi", within(6), (y, x) => inHalfTurns(call("atan2", y, x))),
  binary("hypot", within(4), "hypot"),
  binary("pow", within(16, 4), "pow"),
  binary("powr", within(16, 4), powr),
  row("pown", within(16, 4), (x, n) => call("pow", x, n), { second: "int" }),
  row("rootn", within(16, 4), rootn, { second: "int" }),
  ...["erf", "erfc"].map((name) => unary(name, within(16, 4))),
  unary("tgamma", within(16, 4), "gamma"),
  logGamma,
  ...withPointer("lgamma_r", "int", logGamma, (x) => {
    if (!Number.isFinite(x)) return undefined;
    return x <= 0 && Number.isInteger(x) ? 0 : lgamma(x).sign;
  }),
  row("degrees", within(2), (x) => inHalfTurns(call("mul", x, 180))),
  row("radians", within(2), (x) => call("div", call("mul", x, pi()), 180)),
];

const exactOnes: Subject[] = [
  ...(["ceil", "floor", "trunc", "round"] as const).map((name) => unary(name, exactly, `rint_${name}`)),
  unary("rint", exactly),
  unary("fabs", exactly, "abs"),
  binary("copysign", exactly, (x, y) => (Number.isNaN(y) ? undefined : withSign(Math.abs(x), y))),
  ...["fma", "mad"].map((name) =>
    row(name, exactly, (x, y, _, z) => call("fma", x, y, z), { second: "float", hasThird: true }),
  ),
  binary("fdim", exactly, "dim"),
  binary("fmax", exactly, byMagnitude("max", 0)),
  binary("fmin", exactly, byMagnitude("min", 0)),
  binary("maxmag", exactly, byMagnitude("max", 1)),
  binary("minmag", exactly, byMagnitude("min", -1)),
  binary("nextafter", exactly, nextafter),
  binary("step", exactly, (edge, x) => Number(!(x < edge))),
  row("sign", exactly, (x) => (Number.isNaN(x) ? 0 : Math.sign(x))),
  binary("fmod", exactly, "fmod"),
  binary("remainder", exactly, "remainder"),
  ...withPointer("remquo", "int", binary("remainder", exactly, "remainder"), (x, y) =>
    Number.isFinite(x) && Math.abs(y) > 0 ? (remainderQuotient(x, y) % 128) + 0 : 0,
  ),
  ...withPointer("fract", "float", row("fract", exactly, fract), Math.floor),
  ...withPointer("modf", "float", unary("frac", exactly), Math.trunc),
  ...withPointer(
    "frexp",
    "int",
    row("frexp", exactly, (x) => (isOrdinary(x) ? scaled(x, -octavesOf(x) - 1) : x)),
    (x) => (isOrdinary(x) ? octavesOf(x) + 1 : 0),
  ),
  row("ldexp", exactly, (x, n) => scaled(x, Math.max(-1e4, Math.min(n, 1e4))), { second: "int" }),
  row("logb", exactly, (x) => (isOrdinary(x) ? octavesOf(x) : x === 0 ? -Infinity : Math.abs(x))),
  row("ilogb", exactly, (x) => (isOrdinary(x) ? octavesOf(x) : x === 0 ? -(2 ** 31) : 2 ** 31 - 1), { returns: "int" }),
];

const halfBounds: Bounds = [undefined, 8192];
const halfNames = ["cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sqrt"];
const halfForms: Subject[] = [
  ...precise
    .filter(({ name }) => halfNames.includes(name))
    .map(({ name, meaning, second }) => row(`half_${name}`, halfBounds, meaning, { second })),
  binary("half_divide", halfBounds, "div"),
  row("half_recip", halfBounds, (x) => call("div", 1, x)),
];

export const subjects: readonly Subject[] = [...precise, ...exactOnes, ...halfForms];
