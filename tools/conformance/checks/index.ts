import type { Check } from "../check.ts";

/** Loaded on demand, so that one check can run without the packages of the others. */
export const checks: Readonly<Record<string, () => Promise<{ readonly check: Check }>>> = {
  "spirv-text": () => import("./spirv-text.ts"),
  "spirv-tests": () => import("./spirv-tests.ts"),
  "ir-text": () => import("./ir-text.ts"),
  decoder: () => import("./decoder.ts"),
  encoder: () => import("./encoder.ts"),
  code: () => import("./code.ts"),
  forms: () => import("./forms.ts"),
  zebin: () => import("./zebin.ts"),
  piglit: () => import("./piglit.ts"),
  accuracy: () => import("./accuracy.ts"),
  operations: () => import("./operations.ts"),
  "piglit-O0": () => import("./piglit-o0.ts"),
  lines: () => import("./lines.ts"),
  "piglit-igc": () => import("./piglit-igc.ts"),
  hashcat: () => import("./hashcat.ts"),
  "hashcat-igc": () => import("./hashcat-igc.ts"),
  launch: () => import("./launch.ts"),
  "launch-igc": () => import("./launch-igc.ts"),
  waits: () => import("./waits.ts"),
  kernels: () => import("./kernels.ts"),
  "kernels-igc": () => import("./kernels-igc.ts"),
  extensions: () => import("./extensions.ts"),
  apps: () => import("./apps.ts"),
  "apps-igc": () => import("./apps-igc.ts"),
};
