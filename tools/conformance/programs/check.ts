import { Excused, type Job, type Outcome } from "../check.ts";
import { type Program, Undefined } from "./program.ts";
import { type Judge, reduce } from "./reduce.ts";
import { type Case, type Trial, caseOf, oursWith, problemOf } from "./trial.ts";

export interface Subject {
  readonly program: Program;
  readonly judge: Judge;
  /** How it is compiled, for a failure's message. */
  readonly setting: string;
}

const zebinPeriod = 7;

export function oursOn({ program, options }: Trial, seed: number): Subject {
  const build = oursWith(options, seed % zebinPeriod === 0);
  return { program, judge: (subject) => problemOf(subject, build), setting: JSON.stringify(options) };
}

/** The generator takes a uniform loop's counter for uniform even after an early exit, which very rarely splits a barrier. */
function definedCaseOf(program: Program): Case {
  try {
    return caseOf(program);
  } catch (error) {
    throw error instanceof Undefined ? new Excused(`the program breaks the rule that ${error.message}`) : error;
  }
}

/** A job for each seed. Only the first that fails is reduced, as one fault may fail thousands. */
export function jobsOfSeeds(count: number, quickCount: number, subjectOf: (seed: number) => Subject): Job[] {
  let hasReduced = false;
  async function outcomeOf(seed: number): Promise<Outcome> {
    const { program, judge, setting } = subjectOf(seed);
    const problem = await judge(definedCaseOf(program));
    const name = String(seed);
    if (problem === undefined) return { name, status: "passed" };
    const detail = `${setting}, ${program.groups} groups of ${program.local.join(" by ")}: ${problem}`;
    if (hasReduced) return { name, status: "failed", detail };
    hasReduced = true;
    const reduced = await reduce(program, judge, problem);
    return { name, status: "failed", detail: `${detail}\nReduced: ${await judge(reduced)}\n${reduced.text}` };
  }
  return Array.from({ length: count }, (_, seed) => ({
    name: String(seed),
    slow: seed >= quickCount,
    run: async () => [await outcomeOf(seed)],
  }));
}
