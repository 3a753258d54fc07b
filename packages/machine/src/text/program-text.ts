import { printable } from "@spv2gen/stage";
import { deviceOfIpVersion } from "../device.ts";
import type { Program } from "../program.ts";
import { disassemble } from "./assembly-text.ts";

/** The assembly text of every kernel, and of the functions outside them. */
export function programText({ ipVersion, kernels, functions }: Program): string {
  const device = deviceOfIpVersion(ipVersion);
  const parts = [...kernels, ...(functions ? [{ ...functions, name: "shared functions" }] : [])];
  const texts = parts.map(
    ({ name, simdWidth, registerCount, code }) =>
      `// ${printable(name)}: SIMD${simdWidth}, ${registerCount} registers\n${disassemble(code, device)}`,
  );
  return texts.join("\n");
}
