import { print } from "./terminal.ts";

export type Cell = string | number | boolean | null | undefined | readonly (string | number)[];

function cellText(cell: Cell): string {
  if (typeof cell === "boolean") return cell ? "yes" : "-";
  return Array.isArray(cell) ? cell.join(",") : String(cell ?? "-");
}

/** Prints whole rows as JSON, or the given columns as a table. */
export function printRows<Column extends string>(
  rows: readonly Readonly<Record<Column, Cell>>[],
  columns: readonly Column[],
  json: boolean | undefined,
): void {
  if (json) return print(`${JSON.stringify(rows, undefined, 2)}\n`);
  const lines = [columns, ...rows.map((row) => columns.map((column) => cellText(row[column])))];
  const widths = columns.map((_, index) => Math.max(...lines.map((cells) => cells[index]!.length)));
  const padded = lines.map((cells) =>
    cells
      .map((cell, index) => cell.padEnd(widths[index]!))
      .join("  ")
      .trimEnd(),
  );
  print(`${padded.join("\n")}\n`);
}
