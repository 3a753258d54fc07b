/** V8's optimizing compiler takes much of a run's time, and by default works for a process that lives far longer. */

/** Below this, little is ever optimized, and loading `node:v8` would cost more than the flags save. */
const leastTunedBytes = 20_000;
/** Below this, most functions are done with before their optimized code would repay its making. */
const mostShortRunBytes = 1 << 20;
/** Later versions have no `--interrupt-budget`, and a cheaper tier in its place. */
const lastV8WithBudget = 11;

const costlyPhases = ["escape", "inline-array-builtins", "loop-peeling", "splitting", "store-elimination"];

let isTuned = false;

/** The first call that sets flags decides for the whole process. */
export function tuneFor(inputBytes: number): void {
  if (isTuned || inputBytes < leastTunedBytes) return;
  isTuned = true;
  const flags = ["--max-inlined-bytecode-size-cumulative=200", ...costlyPhases.map((phase) => `--no-turbo-${phase}`)];
  if (inputBytes < mostShortRunBytes && Number.parseInt(process.versions.v8) <= lastV8WithBudget)
    flags.push("--interrupt-budget=300000");
  process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}
