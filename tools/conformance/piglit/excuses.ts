import { stringsOnHost } from "../igc-faults.ts";
import type { Repair } from "./run.ts";

export interface Excuse {
  /** Matches `GROUP/MODULE "CASE"`. */
  readonly test: RegExp;
  /** Every wrong value, or the fault, must match this. */
  readonly outcome: RegExp;
  readonly reason: string;
  /** The excuse is only for IGC's binaries for this device. */
  readonly igcOn?: string;
  /** The case must then pass with this change. */
  readonly repair?: Repair;
}

const sameAsPocl = (test: RegExp, outcome: RegExp, fact: string): Excuse => ({
  test,
  outcome,
  reason: `piglit's value is wrong: ${fact}, as PoCL also gives`,
});

/** A case is excused only if PoCL or Oclgrind gives the same wrong value, or OpenCL leaves its result open. */
export const excuses: readonly Excuse[] = [
  sameAsPocl(/-(lgamma|lgamma_r|tgamma)-1/, /^argument 0\S+ is Infinity, not NaN$/, "the function of 0 is infinity"),
  sameAsPocl(/-pow-1/, / is 0, not Infinity$/, "pow(2147483647, -inf) is 0"),
  sameAsPocl(/-fmod-1/, / is 3, not NaN$/, "fmod(3, inf) is 3"),
  sameAsPocl(/-copysign-1/, / is 4, not NaN$/, "copysign(-4, nan) is 4"),
  sameAsPocl(/fdiv-modifiers-f(32|64) "fdiv 4.0, y"/, /\[10\] is Infinity, not NaN$/, "4 / 0 is infinity"),
  sameAsPocl(
    /f32-inline-immediates "add integer 64"/,
    /\[0\] is 8.96831017167883e-44, not 0$/,
    "adding 0 keeps a denormal (the test's -cl-denorms-are-zero is only a hint)",
  ),
  {
    test: /^execute\/(clz-optimizations "v_(clz|firstbit)_u16"|bswap "v_bswap_v2u16"|pyrit-wpa-psk "Full"|constant-load "constant load global write int")/,
    outcome: /^fault: out of bounds: .* of argument \d/,
    reason: "the kernel's source reaches past the test's buffer, which OpenCL leaves undefined",
    repair: "longer buffers",
  },
  {
    test: /^vload\/vload\S+-(local|private) "vector load\S* \w+ offset \w+3"/,
    outcome: /^fault: out of bounds: load .* of argument 0/,
    reason: "the kernel copies 8 elements from a buffer of 7, which OpenCL leaves undefined",
    repair: "longer buffers",
  },
  {
    test: /^math\/\S+ "(fract|frexp|modf|remquo|sincos|lgamma_r)_local /,
    outcome: /^argument /,
    reason: "all work-items of a group write one local variable, a data race",
    repair: "one work-item to a group",
  },
  {
    test: /^execute\/calls-struct "small struct in regs"/,
    outcome: /^argument 0\S+ is 1[34]\d, not /,
    reason: "IGC 22.43 makes no copy of a struct that is passed by value, and the callee changes the caller's",
    igcOn: "skl",
  },
  {
    test: /^execute\/calls-(large-)?struct "(struct_smallregs|sret) struct"/,
    outcome: /^argument 0\[\d*[13579]\] /,
    reason: "IGC 22.43 spaces the lanes' private structs by 20 bytes, and takes each to be aligned to 8",
    igcOn: "skl",
  },
  {
    test: /^execute\/program-scope-arrays "\S+-char"/,
    outcome: /^fault: out of bounds: load of 1 bytes at 0x2f00/,
    reason: stringsOnHost,
    igcOn: "skl",
  },
];
