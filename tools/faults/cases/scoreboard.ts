import type { Fault } from "../fault.ts";

export const cases: Fault[] = [
  {
    name: "a write does not wait for a message that reads its register",
    file: "codegen/src/emit/scoreboard.ts",
    from: "reading |= this.#readingTokens[cell]!;",
    to: "",
    tests: { "packages/compiler/test/calls.test.ts": /aligned variable/ },
  },
  {
    name: "a write does not wait for readers in other pipes",
    file: "codegen/src/emit/scoreboard.ts",
    from: "if (other !== pipe)",
    to: "if (false)",
    tests: { "packages/compiler/test/calls.test.ts": /aligned variable/ },
  },
  {
    name: "a write does not wait for a writer in another pipe",
    file: "codegen/src/emit/scoreboard.ts",
    from: "!writes || writerPipe !== pipe || writesBytes",
    to: "!writes || writesBytes",
    tests: { "packages/codegen/test/random.test.ts": /kernel 110 / },
  },
  {
    name: "a byte write does not wait for its own pipe",
    file: "codegen/src/emit/scoreboard.ts",
    from: "writerPipe !== pipe || writesBytes",
    to: "writerPipe !== pipe",
    tests: { "packages/compiler/test/groups.test.ts": /^i8 Add$/ },
  },
  {
    name: "the oldest instruction of a pipe counts as done",
    file: "codegen/src/emit/scoreboard.ts",
    from: "back <= pipeDepth(pipe)",
    to: "back < pipeDepth(pipe)",
    tests: { "packages/codegen/test/scoreboard.test.ts": /depth/ },
  },
  {
    name: "a wait for two pipes names one",
    file: "codegen/src/emit/scoreboard.ts",
    from: "awaited === Pipe.Inferred ? pipe : Pipe.All",
    to: "pipe",
    tests: { "packages/codegen/test/selection.test.ts": /fused-product/ },
  },
  {
    name: "messages in flight are lost at a jump's target",
    file: "codegen/src/emit/scoreboard.ts",
    from: "if (index < 0) this.#record(packed);",
    to: "if (index < 0) continue;",
    tests: { "packages/compiler/test/calls.test.ts": /aligned variable/ },
  },
  {
    name: "a backward jump does not wait for stores' sources",
    file: "codegen/src/emit/scoreboard.ts",
    from: "else reading |= 1 << tokenOf(packed);",
    to: "",
    tests: { "packages/compiler/test/calls.test.ts": /more arguments/ },
  },
  {
    name: "a jump does not wait for in-order work",
    file: "codegen/src/emit/scoreboard.ts",
    from: "this.#needed[pipe] = this.#issued[pipe]!",
    to: "this.#needed[pipe] = 0",
    tests: { "packages/codegen/test/scoreboard.test.ts": /a jump waits/ },
  },
  {
    name: "the instruction after a control register's write does not wait",
    file: "codegen/src/emit/scoreboard.ts",
    from: "this.#drainsNext = touchesControl",
    to: "this.#drainsNext = false",
    tests: { "packages/codegen/test/selection.test.ts": /fused-product/ },
  },
];
