/** OpenCL C that dwells on one feature, in any length. Another seed gives a kernel that shares no constant with it. */
import { randomFrom } from "../conformance/random.ts";

export interface Feature {
  /** Where it matters, if not on the chosen device. */
  readonly device?: string;
  /** What ocloc needs in order to take it. */
  readonly oclocOptions?: readonly string[];
  readonly head: string;
  /** Each is a statement, given a constant. */
  readonly statements: readonly ((constant: number) => string)[];
}

const functions = ["sin", "exp", "log", "tanh", "erf", "cbrt", "atan", "tgamma", "asinh", "cospi"];
const product = "intel_sub_group_f16_f16_matrix_mad_k16";

export const features: Readonly<Record<string, Feature>> = {
  math: {
    head: "kernel void k(global float *out) { int i = get_global_id(0); float x = out[i];",
    statements: [
      ...functions.map((name) => (constant: number) => `x = ${name}(fabs(x) + ${constant}.5f) / ${constant}.25f;`),
      (constant) => `x = pow(fabs(x), 1.${constant}f) + atan2(x, ${constant}.f);`,
    ],
  },
  images: {
    head: `kernel void k(global float4 *out, read_only image2d_t in, read_only image3d_t volume, sampler_t s,
      write_only image2d_t to) { int i = get_global_id(0); float4 x = out[i];`,
    statements: [
      (constant) => `x += read_imagef(in, s, x.xy + ${constant}.5f);`,
      (constant) => `x *= read_imagef(volume, (int4)(i, ${constant}, i + 1, 0));`,
      (constant) => `write_imagef(to, (int2)(i, ${constant}), x);`,
    ],
  },
  "emulated doubles": {
    device: "dg2",
    oclocOptions: ["-options", "-cl-fp64-gen-emu"],
    head: "kernel void k(global double *out) { int i = get_global_id(0); double x = out[i];",
    statements: [
      (constant) => `x = fma(x, x, ${constant}.5);`,
      (constant) => `x = ${constant}.25 / x;`,
      (constant) => `x = sqrt(x * x + ${constant}.0);`,
    ],
  },
  matrices: {
    device: "bmg",
    head: `float8 __attribute__((overloadable)) ${product}(short8, int8, float8);
      __attribute__((intel_reqd_sub_group_size(16))) kernel void k(global float8 *out, global short8 *a, global int8 *b) {
      int i = get_global_id(0); float8 x = out[i];`,
    statements: [(constant) => `x = ${product}(a[i + ${16 * constant}], b[i + ${32 * constant}], x);`],
  },
};

export function sourceOf({ head, statements }: Feature, length: number, seed: number): string {
  const random = randomFrom(seed);
  const below = (bound: number): number => Math.floor(random() * bound);
  const body = Array.from({ length }, () => statements[below(statements.length)]!(1 + below(9999)));
  return `${head}\n${body.join("\n")}\nout[i] = x; }`;
}
