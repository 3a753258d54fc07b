import { expect, test } from "vitest";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

/** More than one thread at any width. */
const items = 35;
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

/** Keeps `count` values alive across `middle`, which defines `%middle`. */
const crowd = (count: number, middle: string) => `
  ${lines(count, (index) => `%p${index} = getelementptr i8, ptr addrspace(1) %from, i64 ${(index % 61) * 8}\n%v${index} = load volatile i64, ptr addrspace(1) %p${index}, align 8`)}
  ${middle}
  %s${count} = add i64 %middle, 0
  ${lines(count, (index) => `%s${count - index - 1} = sub i64 %v${count - index - 1}, %s${count - index}`)}`;

const crowdedKernel = (count: number, middle: string, others = "") =>
  kernelOf(
    `%id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 8
    %own = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    %from = getelementptr i8, ptr addrspace(1) %own, i64 ${items * 8}
    %uniform = getelementptr i8, ptr addrspace(1) %out, i64 ${items * 8}
    ${crowd(count, middle)}
    store i64 %s0, ptr addrspace(1) %own, align 8
    ret void`,
    others,
  );

const privateArray = (bytes: number) => `
  %array = alloca i8, i32 ${bytes}, align 8
  %cell = getelementptr i8, ptr %array, i32 %offset
  store volatile i64 %v1, ptr %cell, align 8
  %middle = load volatile i64, ptr %cell, align 8`;

const uniformValues = `
  ${lines(700, (index) => `%u${index} = load volatile i64, ptr addrspace(1) %uniform, align 8`)}
  %t700 = add i64 0, 0
  ${lines(700, (index) => `%t${699 - index} = sub i64 %u${699 - index}, %t${700 - index}`)}
  %middle = xor i64 %t0, %u3`;

const callee = `define internal i64 @callee(ptr addrspace(1) %from) {
  ${crowd(1300, "%middle = add i64 1, 2")}
  ret i64 %s0
}`;

test.each([
  { name: "alone, past a message's offset", count: 4500, middle: "%middle = add i64 1, 2" },
  { name: "with uniform values, at SIMD32", count: 1200, middle: uniformValues, simd: 32 },
  { name: "beside frames in scratch", count: 1800, middle: privateArray(4096) },
  { name: "beside frames in the buffer", count: 2300, middle: privateArray(20_000) },
  { name: "of a callee", count: 1300, middle: "%middle = call i64 @callee(ptr addrspace(1) %from)", others: callee },
])("spills that scratch cannot hold: $name", ({ count, middle, others, simd }) => {
  const words = () => Uint32Array.from({ length: (2 * items + 61) * 2 }, (_, index) => Math.imul(index, 0x9e3779b1));
  const [expected, actual] = [words(), words()];
  interpret(crowdedKernel(count, middle, others), items, [expected]);
  const program = generateCode(crowdedKernel(count, middle, others), { simd }, false);
  simulate(program, items, [actual]);
  expect(actual).toEqual(expected);
  expect(program.kernels[0].privateBytes).toBeGreaterThanOrEqual(program.statistics[0].spillBytes);
  expect(program.kernels[0].scratchBytes).toBeLessThan(program.statistics[0].spillBytes);
});
