import { readFileSync } from "node:fs";
import { type Module, constantBits, noValue, parseModule, printModule, verifyModule } from "@spv2gen/ir";
import { runFileTest } from "@spv2gen/ir/testing";
import { CompileError } from "@spv2gen/stage";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { oddNames, samples } from "./samples.ts";

const handWritten = readFileSync(new URL("files/hand-written.ll", import.meta.url), "utf8");

function diagnosticOf(text: string) {
  try {
    parseModule(text);
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics[0];
    throw error;
  }
  return undefined;
}

/** Each instruction's fields, read without the printer. */
const fieldsOf = (module: Module) =>
  module.functions.map((func) =>
    func.blocks.map((block) => {
      const rows = [];
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const args = Array.from({ length: func.argCount(value) }, (_, index) => func.arg(value, index));
        const operands = args.map(
          (arg) => `${func.type(arg)} ${func.isConstant(arg) ? constantBits(func, arg) : func.op(arg)}`,
        );
        rows.push([func.op(value), func.type(value), func.flags(value), func.immediate(value), ...operands].join());
      }
      return rows;
    }),
  );

test.each(Object.keys(samples))("the sample of %s parses back", (name) => {
  const module = samples[name]!();
  expect(verifyModule(module)).toEqual([]);
  const text = printModule(module);
  expect(printModule(parseModule(text))).toBe(text);
  expect(fieldsOf(parseModule(text))).toEqual(fieldsOf(module));
});

test("odd names stay text, and the facts around them survive", () => {
  const module = samples.names!();
  const text = printModule(module);
  const parsed = parseModule(text);
  expect(text).toMatch(/^[ -~\n]*$/);
  expect(parsed.functions.map((func) => func.name)).toEqual([...oddNames, "same"]);
  expect(parsed.globals).toEqual(module.globals);
  expect(parsed.sourceLines).toEqual(module.sourceLines);
  expect(parsed.functions.map((func) => [func.kernel, func.attributes])).toEqual(
    module.functions.map((func) => [func.kernel, func.attributes]),
  );
});

test("hand-written LLVM parses and runs", () => {
  expect(runFileTest(handWritten, {})).toEqual([]);
});

test("CRLF, tabs and a byte-order mark change nothing", () => {
  const saved = `\ufeff${handWritten.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`;
  const expected = printModule(parseModule(handWritten));
  expect(printModule(parseModule(saved))).toBe(expected);
  expect(printModule(parseModule(new TextEncoder().encode(saved)))).toBe(expected);
});

describe("diagnostics", () => {
  const inBody = (body: string) => `define i32 @f(i32 %x, ptr %p) {\n${body}\n}\n`;
  test.each([
    [inBody("  ret i32 %y"), "invalid", /%y is not defined/, 2, 11],
    [inBody("  %x = add i32 1, 2\n  ret i32 %x"), "invalid", /defined twice/, 2, 3],
    [inBody("  ret i64 %x"), "invalid", /has type i32, and is used as i64/, 2, 11],
    [inBody("  %a = frobnicate i32 %x"), "invalid", /expected an instruction/, 2, 8],
    [inBody("  %a = add i8 300, 1"), "invalid", /a value of type i8/, 2, 15],
    [inBody("  %a = add i32 %x, 1"), "invalid", /no terminator/, 3, 1],
    [inBody("  br label %nowhere"), "invalid", /%nowhere is not defined/, 2, 12],
    [
      inBody("  %a = add i32 %b, 1\r\n  %b = add i32 %x, 1\r\n  ret i32 %a"),
      "invalid",
      /not defined on every path/,
      2,
      3,
    ],
    [inBody("  %a = add i32 %x, 1\r\n  %b = fadd i32 %x, 1\r\n  ret i32 %a"), "invalid", /signature/, 3, 3],
    [inBody("  %a = call i32 @g()\n  ret i32 %a"), "invalid", /no function @g/, 2, 17],
    [inBody("  %a = call i32 @GenISA_DCL_SystemValue.Nothing()"), "invalid", /no immediate/, 2, 17],
    [inBody("  %a = atomicrmw add ptr %p, i32 1 monotonic"), "unsupported", /atomicrmw/, 2, 8],
    [inBody("  %a = load { i32, i32 }, ptr %p"), "unsupported", /this type/, 2, 13],
    [inBody("  %a = add i128 1, 2"), "unsupported", /this type/, 2, 12],
    [inBody("  %a = call i32 @llvm.bswap.i32(i32 %x)"), "unsupported", /llvm.bswap/, 2, 17],
    ["define void @f(i32* %p) {\n  ret void\n}", "unsupported", /typed pointer/, 1, 16],
    ["define void @f() {\n  ret void", "invalid", /ends too soon/, 2, 11],
    ["hello", "invalid", /expected a function/, 1, 1],
    ['\n@g = global [2 x i8] c"abc"', "invalid", /3 bytes/, 2, 22],
    [
      "define spir_kernel void @k() !kernel !{i32 1} {\n  ret void\n}",
      "invalid",
      /kernel's metadata is missing or wrong/,
      1,
      1,
    ],
    ["%t = type { %t }\n@g = global %t undef", "limit", /nested/, 1, 11],
    ["@g = global [4000000000 x i8] undef", "limit", /bytes in one type/, 1, 31],
  ])("%j", (text, code, message, line, column) => {
    expect(diagnosticOf(text)).toMatchObject({
      code,
      message: expect.stringMatching(message),
      position: { line, column },
    });
  });

  test("text with a token dropped, repeated or swapped parses to valid IR or gets a diagnostic", () => {
    const sources = [handWritten, printModule(parseModule(handWritten))].map((text) =>
      text.split(/(?<=[\s,()[\]{}<>])|(?=[,()[\]{}<>])/),
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(2)), { minLength: 1, maxLength: 2 });
    const property = fc.property(fc.constantFrom(...sources), edits, (source, chosen) => {
      const tokens = [...source];
      for (const [at, from, kind] of chosen)
        tokens.splice(at % tokens.length, kind % 2, ...(kind === 1 && from % 2 ? [] : [source[from % source.length]!]));
      const text = tokens.join("");
      const diagnostic = diagnosticOf(text);
      if (diagnostic !== undefined) return diagnostic.position.line! > 0;
      const printed = printModule(parseModule(text));
      return printModule(parseModule(printed)) === printed;
    });
    fc.assert(property, { seed: 1, numRuns: 600 });
  });
});

test.each([
  ["define void @f() !hints !40 {\n  ret void\n}\n!0 = !{}", (n) => `!${n + 1} = !{!${n}, !${n}}`],
  ["declare void @f() #40\nattributes #0 = { }", (n) => `attributes #${n + 1} = { #${n} #${n} }`],
])("references that double are refused: %j", (start, line) => {
  const text = [start, ...Array.from({ length: 40 }, (_, n) => line(n))].join("\n");
  expect(() => parseModule(text)).toThrow("items of metadata");
});
