/** The first of the cases that `mutations/main.ts` runs. */
import type { Check, Job, Outcome } from "../check.ts";
import { batchOf, batchSize, runCases } from "../mutations/cases.ts";

const batches = 250;

function jobOf(number: number): Job {
  const [first, end] = [number * batchSize, (number + 1) * batchSize];
  const name = `cases ${first} to ${end - 1}`;
  async function run(): Promise<Outcome[]> {
    const batch = await batchOf(number);
    const { failures } = runCases(batch, first, end);
    if (failures.length === 0) return [{ name, status: "passed" }];
    const subject = `${batch.format} of ${batch.title}`;
    return failures.map(({ case: each, detail }) => ({ name: `case ${each}, ${subject}`, status: "failed", detail }));
  }
  return { name, run };
}

export const check: Check = {
  claim: "a mutated input of any format is accepted or refused, quickly and in little memory",
  jobs: () => Array.from({ length: batches }, (_, number) => jobOf(number)),
};
