import {
  type CompileOptions,
  type Compiled,
  type ModuleData,
  type Share,
  compile,
  compileFront,
  compileShare,
} from "@spv2gen/compiler";
import { type Failure, failureOf } from "../failure.ts";
import { readInput } from "../files.ts";

export interface Task {
  /** What messages call the input. */
  readonly subject: string;
  /** Several are linked. */
  readonly inputs: readonly Uint8Array[];
  readonly options: CompileOptions & { readonly device: string };
}

export interface SharedTask extends Omit<Task, "inputs"> {
  readonly front: ModuleData;
  /** In shared memory: the first unit of the module that no thread has taken. */
  readonly nextUnit: Int32Array;
}

export type Outcome = Compiled | Failure;

export const subjectOf = (paths: readonly string[]): string => paths.join(" + ");

export function readTask(paths: readonly string[], options: Task["options"]): Task {
  return { subject: subjectOf(paths), inputs: paths.map(readInput), options };
}

function attempt<Result>(subject: string, work: () => Result): Result | Failure {
  try {
    return work();
  } catch (error) {
    return failureOf(error, subject);
  }
}

const inputOf = ({ inputs }: Task): Uint8Array | Task["inputs"] => (inputs.length === 1 ? inputs[0]! : inputs);

/** Tasks and results are plain data, so these also run on a worker. */
export const performTask = (task: Task): Outcome => attempt(task.subject, () => compile(inputOf(task), task.options));

export const performFront = (task: Task): ModuleData | Failure =>
  attempt(task.subject, () => compileFront(inputOf(task), task.options));

export function performShare({ subject, options, front, nextUnit }: SharedTask): Share | Failure {
  const takes = (unit: number): boolean => Atomics.compareExchange(nextUnit, 0, unit, unit + 1) === unit;
  return attempt(subject, () => compileShare(front, options, takes));
}
