/** Where Mesa's code does what the simulator does not let any code do. Each holds only for the fault that it names. */
const excuses: readonly (readonly [pipeline: RegExp, fault: RegExp, reason: string])[] = [
  [
    /./,
    /missing scoreboard wait \$\d+\.src: writes a0/,
    "Mesa writes a0 while a send may still read it, which IGC waits for on this device",
  ],
  [
    /^scenes\/long-strips$/,
    /in no URB entry; primitive 1,/,
    "for a primitive that emits no vertex, Mesa writes the control data of vertex -1",
  ],
];

export const excuseFor = (name: string, problem: string): string | undefined =>
  excuses.find(([pipeline, fault]) => pipeline.test(name) && fault.test(problem))?.[2];
