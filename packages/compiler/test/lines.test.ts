import { readZebin } from "@spv2gen/binary/read";
import { programText } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { type Options, compiled, configurations, kernelText } from "./ir-kernel.ts";

/** Each instruction of the body is on its own line of the file, from 1. */
function located(body: readonly string[], file = "k.cl"): string {
  const lines = body.map((text, index) => (text.endsWith(":") ? text : `${text}, !line !${index + 1}`));
  const nodes = body.map((_, index) => `!${index + 1} = !{!"${file}", i64 ${index + 1}, i64 2}`);
  return kernelText({ "%out": "int*" }, lines.join("\n")) + nodes.join("\n");
}

const body = [
  "%mine = getelementptr i32, ptr addrspace(1) %out, i32 %id",
  "%x = load i32, ptr addrspace(1) %mine, align 4",
  "%isLarge = icmp ugt i32 %x, 9",
  "br i1 %isLarge, label %large, label %done",
  "large:",
  "%bits = call i32 @llvm.ctpop.i32(i32 %x)",
  "%quotient = udiv i32 %bits, %x",
  "store i32 %quotient, ptr addrspace(1) %mine, align 4",
  "br label %done",
  "done:",
];

const textOf = (input: string, options: Options) =>
  programText(readZebin(compiled(input, { ...options, lineTable: true }), { lineTable: true }));

function linesWith(text: string, instruction: RegExp): number[] {
  const parts = text.split(/^\/\/ (?=k\.cl|no source)/m).filter((part) => instruction.test(part));
  return [...new Set(parts.map((part) => Number(/^k\.cl:(\d+):2$/m.exec(part)?.[1])))];
}

test.each(configurations)("instructions keep their lines with %o", (options) => {
  const text = textOf(located(body), options);
  const instructions = [/\/\/ load, d32, a64/, /goto/, /cbit/, /math\.inv/, /\/\/ store, d32, a64/];
  expect(instructions.map((instruction) => linesWith(text, instruction))).toEqual([[2], [4], [6], [7], [8]]);
});

test.each(configurations)("the code is the same with %o", (options) => {
  const [described, plain] = [true, false].map((lineTable) => compiled(located(body), { ...options, lineTable }));
  expect(described!.length).toBeGreaterThan(plain!.length);
  expect(readZebin(described!)).toEqual(readZebin(plain!));
});

test("a file's name stays within its comment", () => {
  const text = textOf(located(body, "a\\0Anop\\1B[2J"), {});
  expect(text).toContain("// a\\u{a}nop\\u{1b}[2J:2:2\n");
});

test("a refusal of a whole kernel names its first position", () => {
  const text = located(body).replace('!"pieces:"', '!"requiredSubgroupSize:", i64 4, $&');
  expect(() => compiled(text)).toThrow(/subgroup size of 4.*\(k\.cl:1:2, in k0\)/);
});
