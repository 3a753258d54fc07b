import { expect, test } from "vitest";
import { type Options, kernelText, loaded } from "./ir-kernel.ts";

const lanes = 16;

function results(functions: string, body: string, options: Options = {}): number[] {
  const text = kernelText(
    { "%out": "int*" },
    `${body}
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %mine, align 4`,
  );
  const data = new Uint32Array(lanes);
  loaded(functions + text, { optimize: false, ...options }).run({
    kernel: "k0",
    global: [lanes],
    arguments: [{ kind: "buffer", data }],
  });
  return [...data];
}

/** Adds the numbers up to `%n`, each of which waits for the rest in a variable or in a register. */
const sum = (kept: "variable" | "register") => `
define i32 @sum(i32 %n) {
entry:
  ${kept === "variable" ? "%slot = alloca i32, align 4\n  store volatile i32 %n, ptr %slot, align 4" : ""}
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less)
  %kept = ${kept === "variable" ? "load volatile i32, ptr %slot, align 4" : "add i32 %n, 0"}
  %total = add i32 %rest, %kept
  ret i32 %total
end:
  ret i32 0
}`;

const misalignment = `
define i32 @misalignment() {
  %slot = alloca i8, i32 4, align 256
  %address = ptrtoint ptr %slot to i32
  %low = and i32 %address, 255
  ret i32 %low
}
define i32 @between() {
  %slot = alloca i32, align 4
  store volatile i32 1, ptr %slot, align 4
  %low = call i32 @misalignment()
  ret i32 %low
}`;

const sumsFrom = (depth: number) => Array.from({ length: lanes }, (_, id) => ((depth + id) * (depth + id + 1)) / 2);

test("an aligned variable elsewhere keeps its alignment, and takes no stack from a recursion", () => {
  const body = `
  %depth = add i32 %id, 100
  %total = call i32 @sum(i32 %depth)
  %low = call i32 @between()
  %result = add i32 %total, %low`;
  expect(results(sum("variable") + misalignment, body)).toEqual(sumsFrom(100));
});

test("a recursion that keeps one register goes 600 calls deep", () => {
  const body = `
  %depth = add i32 %id, 600
  %result = call i32 @sum(i32 %depth)`;
  expect(results(sum("register"), body)).toEqual(sumsFrom(600));
});

test("a call takes more arguments than there are registers", () => {
  const longs = Array.from({ length: 150 }, (_, index) => index);
  const weigh = `
define i32 @weigh(${longs.map((index) => `i64 %a${index}`).join(", ")}, i1 %odd, <3 x i8> %bytes, ptr %at, i64 %s0) {
  ${longs.map((index) => `%m${index} = mul i64 %a${index}, ${index}\n%s${index + 1} = add i64 %s${index}, %m${index}`).join("\n")}
  %high = lshr i64 %s${longs.length}, 32
  %weight = trunc i64 %high to i32
  %byte = extractelement <3 x i8> %bytes, i32 2
  %small = zext i8 %byte to i32
  %large = load i32, ptr %at, align 4
  %extra = select i1 %odd, i32 %small, i32 %large
  %total = add i32 %weight, %extra
  ret i32 %total
}`;
  const body = `
  %slot = alloca i32, align 4
  store i32 1000, ptr %slot, align 4
  %odd = trunc i32 %id to i1
  %wide = zext i32 %id to i64
  %own = shl i64 %wide, 32
  %result = call i32 @weigh(${longs.map((index) => `i64 ${index * 2 ** 32}`).join(", ")}, i1 %odd, <3 x i8> <i8 1, i8 2, i8 200>, ptr %slot, i64 %own)`;
  const weight = longs.reduce((total, index) => total + index * index);
  expect(results(weigh, body)).toEqual(Array.from({ length: lanes }, (_, id) => weight + id + (id % 2 ? 200 : 1000)));
});

test.each([
  ["skl", 32],
  ["tgllp", 32],
  ["tgllp", 16],
  ["dg2", 32],
])("long arguments and results leave room on %s at SIMD%i", (device, simd) => {
  const reverse = `
define <16 x i64> @reverse(i32 %step, <16 x i64> %values) {
  %reversed = shufflevector <16 x i64> %values, <16 x i64> undef, <16 x i32> <${Array.from({ length: 16 }, (_, index) => `i32 ${15 - index}`).join(", ")}>
  %wide = zext i32 %step to i64
  %marked = insertelement <16 x i64> %reversed, i64 %wide, i32 15
  ret <16 x i64> %marked
}`;
  const body = `
  %values = call <16 x i64> @reverse(i32 %id, <16 x i64> <${Array.from({ length: 16 }, (_, index) => `i64 ${100 * index}`).join(", ")}>)
  %second = extractelement <16 x i64> %values, i32 1
  %last = extractelement <16 x i64> %values, i32 15
  %total = add i64 %second, %last
  %result = trunc i64 %total to i32`;
  expect(results(reverse, body, { device, simd })).toEqual(Array.from({ length: lanes }, (_, id) => 1400 + id));
});
