/** Cases on every tested device: our binaries with and without optimization, and IGC's. */
import { readFile } from "node:fs/promises";
import { readZebin } from "@spv2gen/binary/read";
import type { Device } from "@spv2gen/machine";
import { igcBinary } from "../../peers/igc.ts";
import { checkedDevice } from "../binaries.ts";
import type { Job, Outcome } from "../check.ts";
import type { ExtensionCase } from "./case.ts";
import { checkLaunches, checkOurs, isShaderCase, devicesOf, spirvOf } from "./run.ts";
import { problemOfBinary, problemOfInstructions } from "../machine/soundness.ts";
import { problemOfValidating } from "../validate.ts";

const longestDetail = 600;

function attempt(name: string, work: () => unknown): Outcome {
  try {
    work();
    return { name, status: "passed" };
  } catch (error) {
    return { name, status: "failed", detail: String(error).slice(0, longestDetail) };
  }
}

async function igcOutcome(name: string, subject: ExtensionCase, device: Device): Promise<Outcome> {
  const built = await igcBinary(spirvOf(subject, device), device.name);
  if ("refusal" in built) {
    const detail = `IGC does not build it: ${built.refusal.replaceAll(/\s+/g, " ").slice(0, longestDetail)}`;
    return { name, status: subject.needsIgc?.(device) ? "failed" : "excused", detail };
  }
  const binary = new Uint8Array(await readFile(built.path));
  const outcome = attempt(name, () => checkLaunches(subject, device, binary));
  const excuse = subject.igcDiffers?.(device);
  if (excuse === undefined) return outcome;
  return outcome.status === "failed"
    ? { name, status: "excused", detail: excuse }
    : { name, status: "failed", detail: `it gives the expected values, but the case says: ${excuse}` };
}

const problemOfLevelZeroBinary = async (binary: Uint8Array): Promise<string | undefined> =>
  (await problemOfInstructions(binary)) ?? problemOfValidating(binary);

async function outcomesOf(name: string, subject: ExtensionCase, device: Device): Promise<Outcome[]> {
  let binary: Uint8Array | undefined;
  const outcomes = [attempt(name, () => (binary = checkOurs(subject, device)))];
  // Neither ocloc nor the OpenCL driver takes a shader.
  const isKernel = !isShaderCase(subject, device);
  if (binary !== undefined && device.name === checkedDevice && isKernel) {
    const detail = await (subject.isForLevelZero
      ? problemOfLevelZeroBinary(binary)
      : problemOfBinary(binary, readZebin(binary).kernels.length));
    outcomes.push({ name: `${name} loads`, status: detail === undefined ? "passed" : "failed", detail });
  }
  if (subject.launch === undefined) return outcomes;
  outcomes.push(attempt(`${name} -O0`, () => checkOurs(subject, device, false)));
  // IGC cannot be given our options, which may change the values.
  if (isKernel && subject.options === undefined && !subject.isOursAlone)
    outcomes.push(await igcOutcome(`${name} IGC`, subject, device));
  return outcomes;
}

export const caseJobs = (cases: readonly ExtensionCase[]): Job[] =>
  cases.flatMap((subject) =>
    devicesOf(subject).map((device) => {
      const name = `${subject.name} ${device.name}`;
      return { name, slow: subject.slow, run: () => outcomesOf(name, subject, device) };
    }),
  );
