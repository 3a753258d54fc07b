import { expect, test } from "vitest";
import { analyzeFlow } from "../src/flow/flow.ts";
import { nowhere } from "../src/flow/layout.ts";
import { LoopNest } from "../src/flow/loop-nest.ts";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

/** Nested loops, each with a value that lives through those within it. Only every ninth goes round, and for some lanes. */
const nest = (depth: number) =>
  kernelOf(`
    %id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 4
    %own = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    br label %head0
    ${lines(
      depth,
      (loop) => `head${loop}:
        %count${loop} = phi i32 [0, ${loop === 0 ? "%entry" : `%head${loop - 1}`}], [%next${loop}, %latch${loop}]
        %kept${loop} = load volatile i32, ptr addrspace(1) %own, align 4
        br label ${loop + 1 < depth ? `%head${loop + 1}` : `%latch${loop}`}
      latch${loop}:
        %seen${loop} = load volatile i32, ptr addrspace(1) %own, align 4
        %mixed${loop} = mul i32 %kept${loop}, ${2 * loop + 3}
        %sum${loop} = add i32 %mixed${loop}, %seen${loop}
        store volatile i32 %sum${loop}, ptr addrspace(1) %own, align 4
        %next${loop} = add i32 %count${loop}, 1
        %bound${loop} = and i32 %id, ${loop % 9 === 0 ? 2 : 0}
        %again${loop} = icmp ult i32 %next${loop}, %bound${loop}
        br i1 %again${loop}, label %head${loop}, label ${loop === 0 ? "%exit" : `%latch${loop - 1}`}`,
    )}
    exit:
    ret void`);

test("a nest finds the loop that climbing one at a time does", () => {
  const { layout } = analyzeFlow(nest(40).functions[0], false);
  const included = layout.loopDiverges.map((_, block) => Number(block % 3 !== 1));
  const loops = new LoopNest(layout, included);
  const climbed = (held, other) => {
    let found = nowhere;
    for (
      let loop = layout.loopOf[held];
      loop !== nowhere && !layout.inLoop(loop, other);
      loop = layout.parentLoop[loop]
    )
      if (included[loop]) found = loop;
    return found;
  };
  const table = (find) => layout.blocks.map((_, held) => layout.blocks.map((_, other) => find(held, other)));
  expect(table((held, other) => loops.outermostWithout(held, other))).toEqual(table(climbed));
});

test("a deep nest that spills gives the right results", () => {
  const [expected, actual] = [0, 1].map(() => Uint32Array.from({ length: 20 }, (_, index) => 7 * index + 1));
  interpret(nest(45), 20, [expected]);
  const program = generateCode(nest(45), { simd: 16, registerBudget: 18 }, false);
  simulate(program, 20, [actual]);
  expect(actual).toEqual(expected);
  expect(program.statistics[0].spillBytes).toBeGreaterThan(0);
});
