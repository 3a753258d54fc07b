import type { Fault } from "../fault.ts";

export const cases: Fault[] = [
  {
    name: "multiplies are not separated",
    file: "codegen/src/emit/workarounds.ts",
    from: "this.#lastInteger = instruction;",
    to: "",
    tests: { "packages/codegen/test/workarounds.test.ts": /two products/ },
  },
  {
    name: "float paths are not separated",
    file: "codegen/src/emit/workarounds.ts",
    from: "this.#lastFloat = instruction;",
    to: "",
    tests: { "packages/codegen/test/workarounds.test.ts": /separateFloatPaths/ },
  },
  {
    name: "an indirect read is not waited for",
    file: "codegen/src/emit/workarounds.ts",
    from: "isIndirect(instruction.src0)",
    to: "isIndirect(instruction.dst)",
    tests: { "packages/compiler/test/subgroups.test.ts": /dg2.*ballot/ },
  },
  {
    name: "a thread with a large register file ends with no flush",
    file: "codegen/src/emit/workarounds.ts",
    from: "this.#plan.registerCount > defaultRegisterCount",
    to: "this.#plan.registerCount < defaultRegisterCount",
    tests: { "packages/codegen/test/workarounds.test.ts": /selectBeforeEnd/ },
  },
  {
    name: "a message is trusted to have read its sources",
    file: "codegen/src/emit/scoreboard.ts",
    from: "if (this.#rereadsSources) writing |= reading;",
    to: "",
    tests: { "packages/codegen/test/launch.test.ts": /\[ 64, 1, 1 \].*pvc/ },
  },
  {
    name: "a uniform store runs in a thread with no lanes",
    file: "codegen/src/emit/fused.ts",
    from: "if (!emitter.mayHaveNoLanes) return mode;",
    to: "return mode;",
    tests: { "packages/codegen/test/workarounds.test.ts": /guardNoMask/ },
  },
  {
    name: "a thread ends with local writes in flight",
    file: "codegen/src/emit/threads.ts",
    from: "if (emitter.writesLocal) fence(localMemorySurface);",
    to: "",
    tests: { "packages/compiler/test/emulation.test.ts": /tgllp.*own turn/ },
  },
  {
    name: "a local fence does not wait for loads",
    file: "codegen/src/emit/threads.ts",
    from: "unit === SharedFunction.Slm &&",
    to: "unit === SharedFunction.Ugm &&",
    tests: { "packages/codegen/test/workarounds.test.ts": /awaitLocalLoads/ },
  },
  {
    name: "a typed fence is sent once",
    file: "codegen/src/select/fences.ts",
    from: "repeatTypedFences ? 2 : 1",
    to: "repeatTypedFences ? 1 : 1",
    tests: { "tools/test/rows.test.ts": /written, fenced and read back bmg/ },
  },
  {
    name: "lanes with another high half of the address are dropped",
    file: "codegen/src/emit/high-halves.ts",
    from: "sendThoseWith(emitFirstHighHalf(emitter, flag, high));",
    to: "emitActiveLanes(emitter, flag);",
    tests: { "packages/codegen/test/workarounds.test.ts": /straddles/ },
  },
];
