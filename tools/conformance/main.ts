import { availableParallelism } from "node:os";
import { program } from "commander";
import pMap from "p-map";
import { Excused, type Job, type Outcome } from "./check.ts";
import { checks } from "./checks/index.ts";

interface Options {
  readonly only?: string;
  readonly every: string;
  readonly quick?: boolean;
  readonly list?: boolean;
}

program
  .description("Checks spv2gen against the peers, and prints a table.")
  .argument("[check...]", `any of: ${Object.keys(checks).join(", ")}`)
  .option("--only <pattern>", "only the jobs whose name matches")
  .option("--every <n>", "only every nth job", "1")
  .option("--quick", "leave out the slow jobs")
  .option("--list", "also list what is excused or pending")
  .parse();
const options = program.opts<Options>();

async function outcomesOf(job: Job): Promise<readonly Outcome[]> {
  try {
    return await job.run();
  } catch (error) {
    if (error instanceof Excused) return [{ name: job.name, status: "excused", detail: error.message }];
    return [{ name: job.name, status: "failed", detail: error instanceof Error ? error.stack : String(error) }];
  }
}

const table: Record<string, Record<string, string | number>> = {};
let passed = 0;
let failed = 0;
for (const name of program.args.length > 0 ? program.args : Object.keys(checks)) {
  const { check } = await (checks[name] ?? program.error(`there is no check named ${name}`))();
  const allJobs = check.jobs();
  const jobs = allJobs
    .filter((job) => new RegExp(options.only ?? "").test(job.name) && !(options.quick && job.slow))
    .filter((_, index) => index % Number(options.every) === 0);
  const started = performance.now();
  const outcomes = (await pMap(jobs, outcomesOf, { concurrency: availableParallelism() })).flat();
  const counts = { passed: 0, failed: 0, excused: 0, pending: 0 };
  for (const { name: subject, status, detail } of outcomes) {
    counts[status]++;
    if (status === "failed" || (options.list && status !== "passed"))
      console.log(`${status} ${name} ${subject}: ${detail}`);
  }
  await check.report?.();
  passed += counts.passed;
  failed += counts.failed;
  table[name] = {
    claim: check.claim,
    jobs: `${jobs.length} of ${allJobs.length}`,
    ...counts,
    seconds: Math.round((performance.now() - started) / 1000),
  };
}
console.table(table);
console.log(`conformance: ${passed} passed, ${failed} failed`);
// A run in which nothing passed has shown nothing.
if (failed > 0 || passed === 0) process.exitCode = 1;
