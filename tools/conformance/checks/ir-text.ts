/** The IR's text after each stage, against LLVM's verifier and our own parser and snapshots. */
import { readFileSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lower } from "@spv2gen/genisa";
import { type Module, parseModule, printModule } from "@spv2gen/ir";
import { loadSnapshot, saveSnapshot } from "@spv2gen/ir/snapshot";
import { findDevice } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { assemble, readModule } from "@spv2gen/reader";
import { CompileError } from "@spv2gen/stage";
import { type TranslateOptions, translate } from "@spv2gen/translator";
import { samples } from "../../../packages/ir/test/samples.ts";
import { corpusModules } from "../../peers/corpus.ts";
import { spirvTests, spirvTestsFolder } from "../../peers/spirv-tests.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { checkedDevice } from "../binaries.ts";
import type { Check, Job, Outcome } from "../check.ts";
import { loadCases } from "../extensions/load.ts";
import { devicesOf, spirvOf } from "../extensions/run.ts";
import { isNamedRefusal } from "../spirv-tests/refusals.ts";

const slowBytes = 200_000;
const device = findDevice(checkedDevice);
const cases = await loadCases();

function firstDifference(what: string, expected: string, actual: string): string | undefined {
  if (actual === expected) return undefined;
  const lines = actual.split("\n");
  const line = expected.split("\n").findIndex((text, index) => text !== lines[index]);
  return `${what} differs at line ${line + 1}: ${lines[line]}`;
}

async function textProblem(module: Module, folder: string): Promise<string | undefined> {
  const text = printModule(module);
  const path = join(folder, "module.ll");
  await writeFile(path, text);
  const { ok, stderr } = await runPeer("opt", ["-passes=verify", "-disable-output", path]);
  if (!ok) return `opt refuses it: ${stderr.slice(0, 500)}`;
  return (
    firstDifference("the parsed text", text, printModule(parseModule(text))) ??
    firstDifference("the snapshot", text, printModule(loadSnapshot(saveSnapshot(module))))
  );
}

/** A stage that refuses a module leaves no text to check. That is a failure unless `isExpected` says so of the message. */
function job(
  name: string,
  read: () => Uint8Array,
  isExpected: (message: string) => boolean,
  options: TranslateOptions = {},
): Job {
  const run = async (folder: string): Promise<Outcome[]> => {
    const binary = read();
    const context = { verify: true };
    let module: Module;
    const stages: Record<string, () => Module> = {
      translated: () => translate({ ...options, target: device }).run(readModule(binary), context),
      optimized: () => optimize().run(module, context),
      lowered: () => lower(device).run(module, context).module,
    };
    const outcomes: Outcome[] = [];
    for (const [stage, work] of Object.entries(stages)) {
      const subject = `${name} ${stage}`;
      try {
        module = work();
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        const status = isExpected(error.message) ? "excused" : "failed";
        return [...outcomes, { name: subject, status, detail: error.message }];
      }
      const detail = await textProblem(module, folder);
      outcomes.push({ name: subject, status: detail === undefined ? "passed" : "failed", detail });
    }
    return outcomes;
  };
  return { name, run: () => inTemporaryFolder(run) };
}

function publicTestJobs(): Job[] {
  const missing: Outcome = { name: "spirv-tests", status: "pending", detail: `there are none in ${spirvTestsFolder}` };
  return (
    spirvTests()
      ?.filter(({ valid }) => valid)
      .map((test) =>
        job(`spirv-tests/${test.name}`, () => assemble(readFileSync(test.path), test), isNamedRefusal),
      ) ?? [{ name: missing.name, run: () => Promise.resolve([missing]) }]
  );
}

function sampleJob([subject, make]: readonly [string, () => Module]): Job {
  const name = `samples/${subject}`;
  const run = async (folder: string): Promise<Outcome[]> => {
    const detail = await textProblem(make(), folder);
    return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
  };
  return { name, run: () => inTemporaryFolder(run) };
}

export const check: Check = {
  claim: "IR text passes LLVM's verifier and parses back; snapshots load",
  jobs: () => [
    ...corpusModules().map(({ suite, name, path }) => ({
      ...job(`${suite}/${name}`, () => readFileSync(path), isNamedRefusal),
      slow: statSync(path).size > slowBytes,
    })),
    ...cases
      .filter((subject) => devicesOf(subject).includes(device))
      .map((subject) => {
        const isExpected = (message: string): boolean => subject.refusal?.test(message) === true;
        const name = `extensions/${subject.name}`;
        return { ...job(name, () => spirvOf(subject, device), isExpected, subject.options), slow: subject.slow };
      }),
    ...publicTestJobs(),
    ...Object.entries(samples).map(sampleJob),
  ],
};
