/** Each case of each row, and each fold that a flag allows, on the checked device. */
import { device } from "../binaries.ts";
import type { Check, Job, Outcome } from "../check.ts";
import { problemOfInstructions } from "../machine/soundness.ts";
import type { RowCase } from "../rows/case.ts";
import { foldCases } from "../rows/folds.ts";
import { allowsRow, requiredRows } from "../rows/required.ts";
import { appliesTo, loadRowCases, runCase } from "../rows/run.ts";

const cases = (await loadRowCases()).filter((subject) => appliesTo(subject, device));

function jobOf(subject: RowCase): Job {
  const { name } = subject;
  return {
    name,
    async run() {
      const detail = await problemOfInstructions(runCase(subject, device));
      return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
    },
  };
}

function uncovered(): Outcome[] {
  return requiredRows
    .filter(({ op }) => allowsRow(device, op) && !cases.some((subject) => subject.rows.includes(op)))
    .map(({ name }) => ({
      name,
      status: "failed",
      detail: `it has no case on ${device.name}`,
    }));
}

export const check: Check = {
  claim: "every row of the opcode table becomes legal code that does its work, and round-trips through iga64",
  jobs: () => [...[...cases, ...foldCases()].map(jobOf), { name: "coverage", run: async () => uncovered() }],
};
