import type { Kernel, LineRow } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { codePrefix } from "./format.ts";
import type { LineSequence } from "./read-lines.ts";

/** Gives each kernel the rows of the sequences that are relocated to it. */
export function attachLines(kernels: readonly Kernel[], sequences: readonly LineSequence[]): Kernel[] {
  const bySymbol = new Map<string, Kernel>();
  for (const kernel of kernels) bySymbol.set(kernel.name, kernel).set(codePrefix + kernel.name, kernel);
  const found = new Map<Kernel, LineRow[]>();
  for (const { table, symbol, rows } of sequences.toSorted((a, b) => a.rows[0]!.offset - b.rows[0]!.offset)) {
    // IGC writes a table for each kernel, in their order, but leaves the symbols of the later ones without names.
    const kernel = symbol === "" ? kernels[table] : bySymbol.get(symbol);
    if (!kernel) refuse("invalid", `the line table is damaged: it describes ${symbol || "code"} that is not there`);
    if (rows.at(-1)!.offset > kernel.code.length)
      refuse("invalid", "the line table is damaged: it runs past the code", { function: kernel.name });
    if (!found.has(kernel)) found.set(kernel, []);
    const lines = found.get(kernel)!;
    for (const row of rows) lines.push(row);
  }
  return kernels.map((kernel) => (found.has(kernel) ? { ...kernel, lines: found.get(kernel) } : kernel));
}
