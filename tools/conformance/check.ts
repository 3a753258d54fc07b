export interface Outcome {
  readonly name: string;
  /** `excused` and `pending` need a reason in `detail`, as `failed` does. */
  readonly status: "passed" | "failed" | "excused" | "pending";
  readonly detail?: string;
}

/** Thrown by a job whose subject cannot be had on the checked device. The message says why. */
export class Excused extends Error {}

/** One independent piece of a check, usually a module. */
export interface Job {
  readonly name: string;
  /** Slow jobs are left out of the bounded run. */
  readonly slow?: boolean;
  readonly run: () => Promise<readonly Outcome[]>;
}

/** One row of the conformance table. */
export interface Check {
  readonly claim: string;
  readonly jobs: () => readonly Job[];
  /** Prints what the jobs measured and frees what they shared, once they have run. */
  readonly report?: () => void | Promise<void>;
}

/** The same jobs, with a word or two before each name. */
export const titled = (title: string, jobs: readonly Job[]): Job[] =>
  jobs.map((job) => ({
    ...job,
    name: `${title} ${job.name}`,
    run: async () => (await job.run()).map((outcome) => ({ ...outcome, name: `${title} ${outcome.name}` })),
  }));
