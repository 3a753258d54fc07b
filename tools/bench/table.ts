export type Row = Readonly<Record<string, number | string>>;

export interface Table {
  readonly title: string;
  readonly rows: readonly Row[];
}

export const worstCount = 10;

function cellOf(value: number | string | undefined): string {
  if (typeof value !== "number") return (value ?? "").replaceAll("|", "\\|");
  return Number.isFinite(value) ? value.toLocaleString("en-US", { maximumFractionDigits: 4 }) : "-";
}

function tableText({ title, rows }: Table): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))].map((heading) => {
    const cells = [heading, ...rows.map((row) => cellOf(row[heading]))];
    const width = Math.max(3, ...cells.map(({ length }) => length));
    const isNumeric = rows.some((row) => typeof row[heading] === "number");
    const padded = cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
    return padded.toSpliced(1, 0, (isNumeric ? ":" : "").padStart(width, "-"));
  });
  const lines = columns[0]!.map((_, line) => `| ${columns.map((cells) => cells[line]).join(" | ")} |\n`);
  return `### ${title}\n\n${lines.join("")}`;
}

/** Aligned, so that it reads as well in a terminal. A table with no rows is left out. */
export function markdownOf(tables: readonly Table[]): string {
  return tables
    .filter(({ rows }) => rows.length > 0)
    .map(tableText)
    .join("\n");
}

/** The rows of the one table in a text that `markdownOf` wrote. */
export function rowsIn(text: string): Row[] {
  const cellsOf = (line: string): string[] =>
    line
      .slice(2, -2)
      .split(" | ")
      .map((cell) => cell.trim());
  const valueOf = (cell: string): number | string =>
    cell === "-" ? NaN : /^[\d,.]+$/.test(cell) ? Number(cell.replaceAll(",", "")) : cell;
  const [headings = [], , ...rows] = (text.match(/^\|.*\|$/gm) ?? []).map(cellsOf);
  return rows.map((cells) => Object.fromEntries(cells.map((cell, column) => [headings[column]!, valueOf(cell)])));
}
