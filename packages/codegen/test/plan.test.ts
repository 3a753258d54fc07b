import { expect, test } from "vitest";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

const items = 20;
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

/** Loads `count` values, per lane or shared, before it uses the first. */
function crowded(count: number, shared: boolean, type = "i32") {
  return kernelOf(`
    %id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 8
    %own = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    %from = getelementptr i8, ptr addrspace(1) ${shared ? "%out" : "%own"}, i64 ${items * 8}
    ${lines(count, (index) => `%p${index} = getelementptr i8, ptr addrspace(1) %from, i64 ${index * 8}\n%v${index} = load volatile ${type}, ptr addrspace(1) %p${index}, align 8`)}
    %s${count} = add ${type} 0, 0
    ${lines(count, (step) => `%s${count - step - 1} = sub ${type} %v${count - step - 1}, %s${count - step}`)}
    store ${type} %s0, ptr addrspace(1) %own, align 8
    ret void`);
}

test.each([
  { count: 50, shared: false, simdWidth: 32, registers: 128, spills: false },
  { count: 100, shared: false, simdWidth: 16, registers: 128, spills: false },
  { count: 200, shared: false, simdWidth: 16, registers: 256, spills: false },
  { count: 400, shared: false, simdWidth: 16, registers: 256, spills: true },
  // Spill offsets here are too large for a message to add.
  { count: 800, shared: false, type: "i64", simdWidth: 16, registers: 256, spills: true },
  { count: 1000, shared: true, simdWidth: 32, registers: 128, spills: false },
  { count: 4000, shared: true, simdWidth: 16, registers: 256, spills: true },
])(
  "$count live values, shared: $shared, take SIMD$simdWidth and $registers registers",
  ({ count, shared, type, spills, ...plan }) => {
    const words = () =>
      Uint32Array.from({ length: (count + 2 * items) * 2 }, (_, index) => Math.imul(index, 0x9e3779b1));
    const [expected, actual] = [words(), words()];
    interpret(crowded(count, shared, type), items, [expected]);
    const program = generateCode(crowded(count, shared, type), {}, false);
    simulate(program, items, [actual]);
    expect(actual).toEqual(expected);
    expect(program.statistics[0]).toMatchObject(plan);
    expect(program.statistics[0].spillBytes > 0).toBe(spills);
  },
);
