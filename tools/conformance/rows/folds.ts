/** What the opcode table's flags promise, and the cases that run the code with each fold in it. */
import { type FoldFlag, type Op, describeOpcodes } from "@spv2gen/ir";
import type { RowCase } from "./case.ts";
import { checkCells } from "./cells.ts";
import { isArithmetic } from "./forms.ts";
import { foldFlags, probeOf } from "./probes.ts";
import { requiredRows } from "./required.ts";

export interface FoldClaim {
  readonly op: Op;
  readonly name: string;
  readonly flag: FoldFlag;
  /** The row has the flag, and the table states no reason against it. */
  readonly folds: boolean;
}

const rows = describeOpcodes();
const sharedItem = 2;

export const foldClaims: readonly FoldClaim[] = requiredRows.flatMap(({ op, name }) =>
  foldFlags.map((flag) => ({ op, name, flag, folds: rows[op]![flag] && rows[op]!.limits[flag] === undefined })),
);

export const foldCases = (): RowCase[] =>
  foldClaims
    .filter(({ op, folds }) => folds && isArithmetic(op))
    .flatMap(({ op, name, flag }) => {
      const { text, form } = probeOf(op, flag)!;
      // With one work-item's cells for all, the row runs in one lane.
      const uniform = text.replace(/call i32 @GenISA_DCL_SystemValue.*/, `freeze i32 ${sharedItem}`);
      return [text, uniform].map((source): RowCase => ({
        name: `folds/${name} ${flag}${source === text ? "" : " in one lane"}`,
        rows: [op],
        source,
        options: { optimize: false },
        evidence: "interpreter",
        check: (binary) => checkCells(binary, source, { ...form, mayGiveZeros: source !== text }),
      }));
    });
