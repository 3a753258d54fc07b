/** Results that OpenCL wants correctly rounded, which JavaScript's own arithmetic therefore gives too. */
import { ok } from "node:assert/strict";
import { Float16Array, f16round } from "@petamoriken/float16";
import { randomFrom } from "../random.ts";
import { type Scenario, buffer } from "./scenario.ts";

const count = 4096;
const specials = [
  0,
  -0,
  1,
  -1,
  Infinity,
  -Infinity,
  NaN,
  Number.MIN_VALUE,
  Number.MAX_VALUE,
  2 ** -1022,
  2 ** -149,
  2 ** -24,
  65504,
  3,
];

const arrays = { half: Float16Array, float: Float32Array, double: Float64Array };
type TypeName = keyof typeof arrays;

/** Every pair of special values, then random bits, which cover all exponents. */
function inputs(
  type: TypeName,
  operand: number,
): { readonly buffer: ArrayBufferLike; readonly [index: number]: number } {
  const random = randomFrom(operand + 1);
  const values = new (arrays[type] as Float64ArrayConstructor)(
    Uint8Array.from({ length: count * arrays[type].BYTES_PER_ELEMENT }, () => random() * 256).buffer,
  );
  for (let index = 0; index < specials.length ** 2; index++)
    values[index] = specials[Math.floor(index / specials.length ** operand) % specials.length]!;
  return values;
}

/** The float next to `Math.fround(value)` if that lies on the wrong side of `value`. */
function directed(value: number, up: boolean): number {
  const nearest = Float32Array.of(value);
  if (up ? nearest[0]! < value : nearest[0]! > value) new Int32Array(nearest.buffer)[0]! += up === value > 0 ? 1 : -1;
  return nearest[0]!;
}

const rows: Readonly<
  Record<
    string,
    readonly [from: TypeName, to: TypeName, expression: string, expected: (x: number, y: number) => number]
  >
> = {
  divide: ["double", "double", "x / y", (x, y) => x / y],
  reciprocal: ["double", "double", "1 / x", (x) => 1 / x],
  root: ["double", "double", "sqrt(x)", Math.sqrt],
  product_error: ["float", "double", "fma((double)x, (double)y, 1.0)", (x, y) => x * y + 1],
  half_sum: ["half", "half", "x + y", (x, y) => f16round(x + y)],
  half_product: ["half", "half", "x * y", (x, y) => f16round(x * y)],
  to_half: ["float", "half", "(half)x", f16round],
  from_half: ["half", "float", "(float)x", (x) => x],
  to_float: ["double", "float", "(float)x", Math.fround],
  to_float_up: ["double", "float", "convert_float_rtp(x)", (x) => directed(x, true)],
  to_float_down: ["double", "float", "convert_float_rtn(x)", (x) => directed(x, false)],
  to_float_inward: ["double", "float", "convert_float_rtz(x)", (x) => directed(x, x < 0)],
};

export const arithmetic: Scenario = {
  source: `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    ${Object.entries(rows)
      .map(
        ([name, [from, to, expression]]) => `
        kernel void ${name}_kernel(global ${to} *out, global ${from} *xs, global ${from} *ys) {
          ${from} x = xs[get_global_id(0)], y = ys[get_global_id(0)];
          out[get_global_id(0)] = ${expression};
        }`,
      )
      .join("")}`,
  cases: Object.fromEntries(
    Object.entries(rows).map(([name, [from, to, , expected]]) => [
      name,
      (loaded) => {
        const [out, xs, ys] = [new arrays[to](count), inputs(from, 0), inputs(from, 1)];
        loaded.run({
          kernel: `${name}_kernel`,
          global: [count],
          arguments: [out, xs, ys].map((array) => buffer(new Uint8Array(array.buffer))),
        });
        for (let index = 0; index < count; index++) {
          const wanted = expected(xs[index]!, ys[index]!);
          ok(Object.is(out[index], wanted), `of ${xs[index]} and ${ys[index]} it gives ${out[index]}, not ${wanted}`);
        }
      },
    ]),
  ),
};
