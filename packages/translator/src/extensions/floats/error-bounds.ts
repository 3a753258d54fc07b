import { Builtin } from "@spv2gen/ir";

/** In ulp, for float and for double. */
export type Bounds = readonly [float: number, double: number];

/** What the library's routines promise: more than the largest errors that the accuracy check finds. */
export function libraryBounds(): ReadonlyMap<Builtin, Bounds> {
  return new Map<Builtin, Bounds>([
    [Builtin.Sqrt, [2, 0.5]],
    [Builtin.Rsqrt, [1.5, 1.5]],
    [Builtin.Cbrt, [1, 1]],
    [Builtin.Log1p, [1, 1]],
    [Builtin.Exp, [2.5, 1]],
    [Builtin.Exp2, [2.5, 1]],
    [Builtin.Exp10, [1.5, 1.5]],
    [Builtin.Expm1, [2, 2.5]],
    [Builtin.Log, [1, 1.5]],
    [Builtin.Log2, [1.5, 1]],
    [Builtin.Log10, [2, 1.5]],
    [Builtin.Sin, [2.5, 2.5]],
    [Builtin.Cos, [2.5, 2]],
    [Builtin.Tan, [3.5, 3]],
    [Builtin.Asin, [2.5, 2.5]],
    [Builtin.Acos, [1.5, 1.5]],
    [Builtin.Atan, [2.5, 2]],
    [Builtin.Atan2, [3, 2]],
    [Builtin.Sinh, [3, 1.5]],
    [Builtin.Cosh, [3, 1.5]],
    [Builtin.Tanh, [2.5, 3]],
    [Builtin.Asinh, [2, 2]],
    [Builtin.Acosh, [3.5, 2]],
    [Builtin.Atanh, [2, 2]],
    [Builtin.Sinpi, [2, 2]],
    [Builtin.Cospi, [2, 2]],
    [Builtin.Tanpi, [3.5, 3.5]],
    [Builtin.Asinpi, [4, 4]],
    [Builtin.Acospi, [3, 2.5]],
    [Builtin.Atanpi, [3, 2.5]],
    [Builtin.Atan2pi, [4, 3]],
    [Builtin.Hypot, [2, 1.5]],
    [Builtin.Pow, [4, 1.5]],
    [Builtin.Powr, [4, 1.5]],
    [Builtin.Pown, [4, 1.5]],
    [Builtin.Rootn, [3, 1.5]],
    [Builtin.Erf, [3, 2]],
    [Builtin.Erfc, [7, 4]],
    [Builtin.Tgamma, [8, 5]],
    [Builtin.Lgamma, [8, 16]],
    [Builtin.Degrees, [1, 1]],
    [Builtin.Radians, [1, 1]],
  ]);
}
