import { Flag } from "@spv2gen/ir";

/** What float arithmetic may be allowed, by LLVM's names. */
const freedomFlags = {
  contract: Flag.Contract,
  nsz: Flag.NoSignedZeros,
  nnan: Flag.NoNaNs,
  ninf: Flag.NoInfinities,
  reassoc: Flag.Reassociate,
  arcp: Flag.Reciprocal,
  afn: Flag.Approximate,
} as const;

export type FloatFreedom = keyof typeof freedomFlags;
export const floatFreedoms = Object.keys(freedomFlags) as readonly FloatFreedom[];

export const flagsOfFreedoms = (freedoms: readonly FloatFreedom[] = []): number =>
  freedoms.reduce<number>((flags, freedom) => flags | freedomFlags[freedom], Flag.None);
