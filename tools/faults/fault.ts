import { readFileSync } from "node:fs";
import { join } from "node:path";

export const root: string = join(import.meta.dirname, "../..");

/** By test file, from the repository's root: the names of the tests to run. */
export type Tests = Readonly<Record<string, RegExp>>;

/** A mistake that someone could make: one replacement in one file of the product. */
export interface Fault {
  readonly name: string;
  /** From `packages/`. */
  readonly file: string;
  /** It must occur exactly once, however its lines are broken. */
  readonly from: string;
  readonly to: string;
  readonly tests: Tests;
}

export const pathOf = ({ file }: Fault): string => join(root, "packages", file);

const escaped = (text: string): string => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`);

/** The file's text with the fault in it. The file itself is never written. */
export function faultySource(fault: Fault): string {
  const pattern = new RegExp(
    fault.from
      .split(" ")
      .map(escaped)
      .join(String.raw`\s+`),
  );
  const parts = readFileSync(pathOf(fault), "utf8").split(pattern);
  if (parts.length !== 2)
    throw new Error(`the fault "${fault.name}" matches ${fault.file} ${parts.length - 1} times: ${fault.from}`);
  return parts.join(fault.to);
}
