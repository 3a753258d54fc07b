import { Bench, type Verdict } from "../../faults/bench.ts";
import { type Fault, faultySource, pathOf } from "../../faults/fault.ts";
import { loadFaults } from "../../faults/load.ts";
import type { Check, Outcome } from "../check.ts";

const faults = await loadFaults();
const bench = new Bench();
/** By the tests that were run with no fault. */
const baselines = new Map<string, Verdict>();
const catches: string[] = [];

async function outcomeOf(fault: Fault): Promise<Outcome> {
  const { name, tests } = fault;
  const planted = new Map([[pathOf(fault), faultySource(fault)]]);
  const key = Object.entries(tests).join();
  const baseline = baselines.get(key) ?? (await bench.run(tests));
  baselines.set(key, baseline);
  if (baseline.kind !== "passed") return { name, status: "failed", detail: `without the fault: ${baseline.detail}` };
  const verdict = await bench.run(tests, planted);
  if (verdict.kind !== "failed")
    return { name, status: "failed", detail: verdict.kind === "passed" ? "it survives" : verdict.detail };
  catches.push(`${name}\n    caught by ${verdict.detail}`);
  return { name, status: "passed" };
}

/** The bench takes one fault at a time. */
let queue: Promise<unknown> = Promise.resolve();

export const check: Check = {
  claim: "a test catches each planted fault",
  jobs: () =>
    faults.map((fault) => ({
      name: fault.name,
      // Other tests load the whole compiler.
      slow: Object.keys(fault.tests).some((file) => !/^packages\/(codegen|machine)\//.test(file)),
      async run() {
        const outcome = queue.then(() => outcomeOf(fault));
        queue = outcome.catch(() => undefined);
        return [await outcome];
      },
    })),
  async report() {
    await bench.close();
    for (const line of catches) console.log(line);
  },
};
