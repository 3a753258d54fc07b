import { CompileError, chain, checkLimit, defineStage, formatDiagnostic, limits, printable } from "@spv2gen/stage";
import { expect, test } from "vitest";

test("joined stages run in order, and each reports its output", () => {
  const seen = [];
  const pipeline = chain(
    defineStage("parse", (text: string) => Number(text)),
    defineStage("double", (value: number) => value * 2),
  );
  expect(pipeline.run("21", { afterStage: (...report) => seen.push(report) })).toBe(42);
  expect(seen).toEqual([
    ["parse", 21],
    ["double", 42],
  ]);
});

test("a diagnostic names every place that is known, zero included", () => {
  const position = {
    word: 0,
    instruction: "OpIAdd",
    id: 7,
    function: "k",
    source: { file: "k.cl", line: 3, column: 9 },
  };
  expect(formatDiagnostic({ code: "invalid", message: "bad type", position })).toBe(
    "invalid: bad type (k.cl:3:9, in k, word 0, OpIAdd, id %7)",
  );
  expect(formatDiagnostic({ code: "fault", message: "stuck", position: {} })).toBe("fault: stuck");
});

test("names cannot drive a terminal, and keep their letters", () => {
  expect(printable("a\u001b[2J\n\u202eé名")).toBe("a\\u{1b}[2J\\u{a}\\u{202e}é名");
});

test("a limit admits its own value and refuses the next", () => {
  const { most } = limits.typeNesting;
  expect(() => checkLimit("typeNesting", most)).not.toThrow();
  expect(() => checkLimit("typeNesting", most + 1)).toThrow(CompileError);
  expect(() => checkLimit("typeNesting", most + 1)).toThrow(`the limit is ${most}`);
});
