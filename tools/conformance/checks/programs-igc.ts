/** Ties the generator and its evaluator to tools that we did not write. */
import { findDevice } from "@spv2gen/machine";
import { assemble } from "@spv2gen/reader";
import { invalidityOf } from "../../peers/producers.ts";
import { igcFor } from "../binaries.ts";
import { type Check, Excused } from "../check.ts";
import { jobsOfSeeds } from "../programs/check.ts";
import { generate } from "../programs/generate/kernel.ts";
import { type Case, problemOf } from "../programs/trial.ts";

const device = findDevice("bmg");

/** IGC's quotients and roots are not exact. It gets the others wrong, or crashes on them. */
const omissions = new Set(["quotient", "root", "initializer", "aggregateSelect", "passedAggregate", "packedStruct"]);

const losesNested = "IGC loses an aggregate that is built by OpCompositeInsert with several indices";
const spreadsBytes = "IGC spreads a private array of two bytes by dwords, past its room";

/** By seed: what IGC's code for the reduced program does. */
const igcFaults: Readonly<Record<number, string>> = {
  66: "IGC drops the store of a 64-bit shift by a 16-bit count of 63",
  69: losesNested,
  109: spreadsBytes,
  145: "IGC extends the sign of an unsigned byte whose remainder is a vector's index",
  198: losesNested,
  202: spreadsBytes,
  234: losesNested,
  298: losesNested,
};

async function judge(subject: Case, igcFault: string | undefined): Promise<string | undefined> {
  const spirv = assemble(subject.text);
  const invalidity = await invalidityOf(spirv);
  if (invalidity !== undefined) return `spirv-val: ${invalidity}`;
  const binary = await igcFor(device.name).binaryOf(spirv);
  const problem = problemOf(subject, () => binary);
  if (problem !== undefined && igcFault !== undefined) throw new Excused(igcFault);
  return problem;
}

export const check: Check = {
  claim: "generated programs are valid, and IGC's binaries of them give the evaluator's values",
  jobs: () =>
    jobsOfSeeds(300, 50, (seed) => ({
      program: generate(seed, device.simdWidths, omissions),
      judge: (subject) => judge(subject, igcFaults[seed]),
      setting: device.name,
    })),
};
