import { type Module, parseModule, printModule } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { optimize } from "@spv2gen/optimizer";
import { expect, test } from "vitest";

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const chain = (count: number, step: (previous: string) => string) =>
  `${lines(count, (index) => `%${index + 2} = ${step(`%${index === 0 ? 0 : index + 1}`)}`)}\nret i32 %${count + 1}`;
const define = (name: string, body: string) =>
  `define ${name === "main" ? "" : "internal"} i32 @${name}(i32) {\n${body}\n}\n`;
const work = (size: number) =>
  define(
    "work",
    chain(size, (x) => `mul i32 ${x}, %0`),
  );
const calling = (name: string, callee: string, count: number) =>
  define(
    name,
    chain(count, (x) => `call i32 @${callee}(i32 ${x})`),
  );

const optimized = (text: string) => optimize().run(parseModule(text), { verify: true });
const count = (module: Module, word: string) => printModule(module).split(word).length - 1;

test("a function with one call site is inlined whatever its size", () => {
  expect(optimized(calling("main", "work", 1) + work(30_000)).functions).toHaveLength(1);
});

test("a large function that is called often stays a call", () => {
  expect(count(optimized(calling("main", "work", 20) + work(3_000)), "call i32 @work")).toBe(20);
});

test("a small function is inlined thousands of times", () => {
  expect(count(optimized(calling("main", "work", 5_000) + work(3)), "mul i32")).toBe(15_000);
});

test("a deep chain of calls needs no deep stack", () => {
  const text =
    calling("main", "f0", 1) +
    lines(20_000, (index) => calling(`f${index}`, index < 19_999 ? `f${index + 1}` : "work", 1));
  const module = optimized(text + work(2));
  expect(module.functions).toHaveLength(1);
  expect(new Interpreter(module).call(module.functions[0]!, [3n])).toBe(27n);
});

test("calls that double at each level do not explode", () => {
  const text =
    calling("main", "f0", 2) + lines(40, (index) => calling(`f${index}`, index < 39 ? `f${index + 1}` : "work", 2));
  expect(count(optimized(text + work(4)), "\n")).toBeLessThan(100_000);
});
