export interface StageContext {
  /** Check each stage's and pass's output, so that a bug is blamed on the step that has it. */
  readonly verify?: boolean;
  /** Called when a stage has finished, with its output. */
  readonly afterStage?: (name: string, output: unknown) => void;
  /** Called before a pass runs on a function of an IR module. What it returns is called after the pass. */
  readonly aroundPass?: (name: string, func: unknown, module: unknown) => () => void;
}

/** One step of the pipeline. It may consume its input, and throws `CompileError` for input that it refuses. */
export interface Stage<In, Out> {
  readonly name: string;
  readonly run: (input: In, context?: StageContext) => Out;
}

export function defineStage<In, Out>(name: string, work: (input: In, context: StageContext) => Out): Stage<In, Out> {
  return {
    name,
    run(input, context = {}) {
      const output = work(input, context);
      context.afterStage?.(name, output);
      return output;
    },
  };
}

/** Joins two stages. Stages whose types do not fit do not compile. */
export function chain<In, Middle, Out>(first: Stage<In, Middle>, second: Stage<Middle, Out>): Stage<In, Out> {
  return {
    name: `${first.name}, ${second.name}`,
    run: (input, context) => second.run(first.run(input, context), context),
  };
}
