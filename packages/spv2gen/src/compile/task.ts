import { type CompileOptions, type Compiled, type Share, compile, compileShare } from "@spv2gen/compiler";
import { type Failure, failureOf } from "../failure.ts";
import { readInput } from "../files.ts";

export interface Task {
  /** What messages call the input. */
  readonly subject: string;
  /** Several are linked. */
  readonly inputs: readonly Uint8Array[];
  readonly options: CompileOptions & { readonly device: string };
}

export interface SharedTask extends Task {
  /** In shared memory: the first unit of the module that no thread has taken. */
  readonly nextUnit: Int32Array;
}

export type Outcome = Compiled | Failure;

export const subjectOf = (paths: readonly string[]): string => paths.join(" + ");

export function readTask(paths: readonly string[], options: Task["options"]): Task {
  return { subject: subjectOf(paths), inputs: paths.map(readInput), options };
}

function attempt<Result>(
  { subject, inputs }: Task,
  work: (input: Uint8Array | Task["inputs"]) => Result,
): Result | Failure {
  try {
    return work(inputs.length === 1 ? inputs[0]! : inputs);
  } catch (error) {
    return failureOf(error, subject);
  }
}

/** Tasks and results are plain data, so these also run on a worker. */
export const performTask = (task: Task): Outcome => attempt(task, (input) => compile(input, task.options));

export function performShare(task: SharedTask): Share | Failure {
  const takes = (unit: number): boolean => Atomics.compareExchange(task.nextUnit, 0, unit, unit + 1) === unit;
  return attempt(task, (input) => compileShare(input, task.options, takes));
}
