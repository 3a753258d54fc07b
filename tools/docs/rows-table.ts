import { type FoldFlag, describeOpcodes } from "@spv2gen/ir";
import { type RowCase, evidenceKinds } from "../conformance/rows/case.ts";
import { requiredRows } from "../conformance/rows/required.ts";
import { withTable } from "./generated-table.ts";

export const rowsPage: URL = new URL("../../docs/rows.md", import.meta.url);

/** The page, with its table as the opcode table and the cases have it now. */
export function withCurrentRows(page: string, cases: readonly RowCase[]): string {
  const described = describeOpcodes();
  const rows = requiredRows
    .toSorted((a, b) => a.op - b.op)
    .map(({ op, name, flags, devices }) => {
      const { signature, limits } = described[op]!;
      const own = cases.filter(({ rows }) => rows.includes(op));
      const evidence = evidenceKinds.filter((kind) => own.some((each) => each.evidence === kind));
      const notes = [
        ...new Set(own.flatMap(({ restsOn }) => (restsOn === undefined ? [] : [`Rests on ${restsOn}.`]))),
        ...Object.keys(limits).map((flag) => `No \`${flag}\`: ${limits[flag as FoldFlag]}.`),
      ];
      return [
        `\`${name}\``,
        `\`${signature}\``,
        flags.join(", "),
        devices,
        evidence.join(", ") || "none",
        notes.join(" "),
      ];
    });
  return withTable(page, ["Row", "Signature", "Flags", "Devices", "Evidence", "Notes"], rows);
}
