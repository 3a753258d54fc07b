import { type CompileOptions, type Compiled, compile } from "@spv2gen/compiler";
import { type Failure, failureOf } from "../failure.ts";
import { readInput } from "../files.ts";

export interface FileJob {
  /** Several are linked. */
  readonly inputs: readonly string[];
  readonly options: CompileOptions;
}

/** Job and result are plain data, so this also serves as a worker's task. */
export function compileFile({ inputs, options }: FileJob): Compiled | Failure {
  try {
    return compile(inputs.length === 1 ? readInput(inputs[0]!) : inputs.map(readInput), options);
  } catch (error) {
    return failureOf(error, inputs.join(" + "));
  }
}
