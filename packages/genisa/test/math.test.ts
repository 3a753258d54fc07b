/** A quick look at each routine, against JavaScript's doubles. The `accuracy` check is the full sweep. */
import { Builtin, Op, Type, bitsFromFloat, bitsOf, floatFromBits, integerType, noValue, typeName } from "@spv2gen/ir";
import { describe, expect, test } from "vitest";
import { loweredFunction } from "./harness.ts";

const { PI } = Math;
const sizes = [0, 1e-40, 1e-9, 0.1, 0.49, 0.75, 0.999, 1, 1.01, 1.9, 3, 9.5, 88.5, 103, 7e4, 4e9, 3e38, Infinity, NaN];
const inputs = sizes.flatMap((size) => [size, -size]);

/** With OpenCL's bound in ulp. */
const meanings: [keyof typeof Builtin, number, (x: number, y: number) => number][] = [
  ["Exp", 3, Math.exp],
  ["Exp2", 3, (x) => 2 ** x],
  ["Exp10", 3, (x) => 10 ** x],
  ["Expm1", 3, Math.expm1],
  ["Log", 3, Math.log],
  ["Log2", 3, Math.log2],
  ["Log10", 3, Math.log10],
  ["Log1p", 2, Math.log1p],
  ["Sqrt", 3, Math.sqrt],
  ["Rsqrt", 2, (x) => 1 / Math.sqrt(x)],
  ["Cbrt", 2, Math.cbrt],
  ["Sin", 4, Math.sin],
  ["Cos", 4, Math.cos],
  ["Tan", 5, Math.tan],
  ["Asin", 4, Math.asin],
  ["Acospi", 5, (x) => Math.acos(x) / PI],
  ["Atan", 5, Math.atan],
  ["Sinh", 4, Math.sinh],
  ["Cosh", 4, Math.cosh],
  ["Tanh", 5, Math.tanh],
  ["Asinh", 4, Math.asinh],
  ["Acosh", 4, Math.acosh],
  ["Atanh", 5, Math.atanh],
  ["Round", 0, (x) => Math.sign(x) * Math.round(Math.abs(x))],
  ["Hypot", 4, (x, y) => Math.hypot(x, y)],
  ["Atan2", 6, Math.atan2],
  ["Pow", 16, (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y)],
];

/** Known values of the functions that JavaScript lacks. */
const values: [keyof typeof Builtin, number, number][] = [
  ["Erf", 0.5, 0.5204998778130465],
  ["Erfc", 3, 0.00002209049699858544],
  ["Tgamma", 8, 5040],
  ["Tgamma", -0.5, -2 * Math.sqrt(PI)],
  ["Lgamma", 0.5, Math.log(PI) / 2],
  ["Lgamma", 11, Math.log(3628800)],
  ["Lgamma", 2, 0],
  ["Sinpi", -3, -0],
  ["Cospi", 1025, -1],
  ["Tanpi", 1.5, -Infinity],
  ["Logb", 0.3, -2],
  ["FrexpMantissa", -12, -0.75],
  ["Fract", -1.25, 0.75],
];

const pairValues: [keyof typeof Builtin, number, number, number][] = [
  ["Remainder", 7, 2, -1],
  ["Remainder", -5, 2, -1],
  ["FloorModulo", -7, 3, 2],
  ["FloorModulo", 7, -3, -2],
  ["FloorModulo", 6, -3, -0],
  ["Powr", -2, 2, NaN],
  ["Powr", 0, -1, Infinity],
  ["Atan2pi", Infinity, -Infinity, 0.75],
  ["Copysign", 3, -0, -3],
  ["Maxmag", -3, 2, -3],
];

describe.each([Type.F16, Type.F32, Type.F64].map((type) => ({ type, name: typeName(type) })))("$name", ({ type }) => {
  const rounded = (value: number) => floatFromBits(type, bitsFromFloat(type, value));

  function expectNear(
    name: keyof typeof Builtin,
    ulp: number,
    cases: number[][],
    meaning: (...args: number[]) => number,
    constant?: number,
  ) {
    const types = cases[0]!.map(() => type);
    const run = loweredFunction(
      types,
      (builder, x, y = constant === undefined ? noValue : builder.float(type, constant)) =>
        builder.emit(Op.Builtin, type, x, y, noValue, Builtin[name]),
    );
    for (const args of cases) {
      const wanted = rounded(meaning(...args.map(rounded)));
      for (const got of run(args.map((value) => bitsFromFloat(type, value)))) {
        if (wanted === 0 || !Number.isFinite(wanted))
          expect(floatFromBits(type, got), `at ${args.join()}`).toBe(wanted);
        else expect(Math.abs(Number(got - bitsFromFloat(type, wanted))), `at ${args.join()}`).toBeLessThanOrEqual(ulp);
      }
    }
  }

  test.each(meanings)("%s", (name, ulp, meaning) => {
    const seconds = [0, -1, 0.5, 3, -Infinity, NaN];
    const cases = inputs.flatMap((x) => (meaning.length === 2 ? seconds.map((y) => [x, y]) : [[x]]));
    expectNear(name, ulp, cases, meaning);
  });
  test.each([1, 2, 5, 8, 9, 0.5])("Pow with the constant exponent %d", (exponent) => {
    expectNear(
      "Pow",
      16,
      inputs.map((x) => [x]),
      (x) => x ** exponent,
      exponent,
    );
  });
  test.each(pairValues)("%s(%d, %d)", (name, x, y, value) => expectNear(name, 0, [[x, y]], () => value));
  test("Nan", () => {
    const code = integerType(bitsOf(type));
    const run = loweredFunction([code], (builder, x) =>
      builder.emit(Op.Builtin, type, x, noValue, noValue, Builtin.Nan),
    );
    for (const bits of [0n, 5n]) expect(floatFromBits(type, run([bits])[0]!)).toBeNaN();
    expect(run([5n])[0]! & 0xffn).toBe(5n);
  });
  test.each(values)("%s(%d)", (name, x, value) => expectNear(name, 8, [[x]], () => value));
});
