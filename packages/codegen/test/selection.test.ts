/** Each file of `selection/` makes `%result` from `%a`, `%b` and `%id`. It must compute what its IR does, in the shape it states. */
import { readFileSync, readdirSync } from "node:fs";
import { programText } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

const folder = new URL("selection/", import.meta.url);
const items = 40;

/** A callee that uses every flag register. */
const spoiler = `
  define internal i32 @spoil(i32 %x0) noinline {
    ${[0, 1, 2, 3].map((n) => `%c${n} = icmp ult i32 %x${n}, ${7 << (n * 7)}\n%x${n + 1} = select i1 %c${n}, i32 ${n << 20}, i32 %x${n}`).join("\n")}
    ret i32 %x4
  }`;

const kernelAround = (text: string) =>
  kernelOf(
    `
    %id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 8
    %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    %pair = load <2 x i32>, ptr addrspace(1) %at, align 8
    %a = extractelement <2 x i32> %pair, i32 0
    %b = extractelement <2 x i32> %pair, i32 1
    ${text}
    store i32 %result, ptr addrspace(1) %at, align 8
    ret void`,
    spoiler,
  );

const words = () => Uint32Array.from({ length: 256 }, (_, index) => Math.imul(index, 0x9e3779b1) >> (index % 29));

test.each(readdirSync(folder))("%s", (name) => {
  const text = readFileSync(new URL(name, folder), "utf8");
  const [expected, actual] = [words(), words()];
  interpret(kernelAround(text), items, [expected]);
  const program = generateCode(kernelAround(text), {}, false);
  simulate(program, items, [actual]);
  expect(actual).toEqual(expected);
  const assembly = programText(program);
  const checks = [...text.matchAll(/^; check(-not)?: (.*?)\r?$/gm)];
  expect(checks).not.toEqual([]);
  for (const [, negated, pattern] of checks)
    expect(new RegExp(pattern).test(assembly), `${pattern} in\n${assembly}`).toBe(!negated);
});
