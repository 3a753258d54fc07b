/** The limits, tried through the command under a cap on memory. */
import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { limits } from "@spv2gen/stage";
import type { Check, Job } from "../check.ts";
import { commandJob } from "../command.ts";
import { type LimitCase, cases } from "../limits/cases.ts";
import { largeModule } from "../limits/large.ts";
import { measure } from "../limits/measure.ts";

const refusalSeconds = 1;
const compileSeconds = 10;
const compiling = "FILE --device bmg -o out";
const megabytes = 1024;
const shownCharacters = 400;
const seconds: Record<string, { seconds: number }> = {};

function jobOf(name: string, subject: LimitCase): Job {
  const { input, paddedTo, command = compiling, limit } = subject;
  const most = subject.seconds ?? (limit === undefined ? compileSeconds : refusalSeconds);
  return commandJob(name, async (folder) => {
    writeFileSync(join(folder, "FILE"), input());
    if (paddedTo !== undefined) truncateSync(join(folder, "FILE"), paddedTo);
    const { status, stderr, cpuSeconds } = measure(command.split(" "), folder, { megabytes, cpuSeconds: 2 * most });
    seconds[name] = { seconds: Number(cpuSeconds.toFixed(2)) };
    const outcome = `status ${status} after ${cpuSeconds} s: ${stderr.slice(0, shownCharacters)}`;
    const isAsStated = limit === undefined ? status === 0 : status === 1 && stderr.includes(limits[limit].of);
    assert.ok(isAsStated && cpuSeconds < most, outcome);
  });
}

/** The larger module may take this much longer for each byte. */
const linearEnough = 1.5;

function growthJob(name: string, rounds: number): Job {
  const job = commandJob(name, async (folder) => {
    const [small, large] = [10, 100].map((size) => {
      writeFileSync(join(folder, "FILE"), largeModule(size * 1e6, rounds));
      const { status, stderr, cpuSeconds } = measure(compiling.split(" "), folder, { cpuSeconds: 6 * size });
      assert.equal(status, 0, stderr.slice(0, shownCharacters));
      seconds[`${size} MB of ${name}`] = { seconds: Number(cpuSeconds.toFixed(2)) };
      return cpuSeconds / size;
    });
    assert.ok(large! < linearEnough * small!, `a megabyte takes ${small} s in 10, and ${large} s in 100`);
  });
  return { ...job, slow: true };
}

export const check: Check = {
  claim: "input past a limit is refused within a second, a small one cannot explode, and time grows with size",
  jobs: () => [
    ...Object.entries(cases).map(([name, subject]) => jobOf(name, subject)),
    growthJob("small kernels", 50),
    growthJob("large kernels", 20_000),
  ],
  report: () => console.table(seconds),
};
