/** What the older IGC, which alone compiles for Gen9, gets wrong. */
import type { Device } from "@spv2gen/machine";

const onGen9 =
  (reason: string) =>
  (device: Device): string | undefined =>
    device.name === "skl" ? reason : undefined;

export const takenForHalf = onGen9("the older IGC ignores a float's encoding, and takes bfloat16 for half");
export const keepsNaN = onGen9("the older IGC's loop stores a NaN that the specification passes over");
export const cutsWideProducts = onGen9("the older IGC keeps only the low 32 bits of a product of 96");
