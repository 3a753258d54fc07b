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

export const foldClaims: readonly FoldClaim[] = requiredRows.flatMap(({ op, name }) =>
  foldFlags.map((flag) => ({ op, name, flag, folds: rows[op]![flag] && rows[op]!.limits[flag] === undefined })),
);

export const foldCases = (): RowCase[] =>
  foldClaims
    .filter(({ op, folds }) => folds && isArithmetic(op))
    .map(({ op, name, flag }) => {
      const { text, form } = probeOf(op, flag)!;
      return {
        name: `folds/${name} ${flag}`,
        rows: [op],
        source: text,
        options: { optimize: false },
        evidence: "interpreter",
        check: (binary) => checkCells(binary, text, form),
      };
    });
