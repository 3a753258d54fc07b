import { printable } from "@spv2gen/stage";
import { deviceOfIpVersion } from "../devices/find.ts";
import { decode } from "../encoding/decode.ts";
import type { LineRow, Program } from "../program.ts";
import { printAssembly } from "./assembly-text.ts";

/** By byte offset, where the source position changes. */
export function positionComments(lines: readonly LineRow[] = []): Map<number, string> {
  const comments = new Map<number, string>();
  const unknown = "no source position";
  let last = unknown;
  for (const { offset, source } of lines) {
    const comment = source ? `${printable(source.file)}:${source.line}:${source.column}` : unknown;
    if (comment !== last) comments.set(offset, (last = comment));
  }
  return comments;
}

/** The assembly text of every kernel, and of the functions outside them. */
export function programText({ ipVersion, kernels, functions }: Program): string {
  const device = deviceOfIpVersion(ipVersion);
  const parts = [...kernels, ...(functions ? [{ ...functions, name: "shared functions" }] : [])];
  const texts = parts.map(
    ({ name, simdWidth, registerCount, code, lines }) =>
      `// ${printable(name)}: SIMD${simdWidth}, ${registerCount} registers\n` +
      printAssembly(decode(code, device), device, positionComments(lines)),
  );
  return texts.join("\n");
}
