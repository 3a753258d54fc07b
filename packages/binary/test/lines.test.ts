import type { Kernel, LineRow, Program } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeZebin } from "../src/index.ts";
import { readSections } from "../src/read-elf.ts";
import { readLineSequences } from "../src/read-lines.ts";
import { readZebin } from "../src/read.ts";

const codeBytes = 4096;
const code = { code: new Uint8Array(codeBytes).fill(1), simdWidth: 16, registerCount: 128 };
const kernel = (name: string, lines?: LineRow[]): Kernel => ({ ...code, name, payload: [], lines });
const program = (...kernels: Kernel[]): Program => ({ ipVersion: 0x05004000, productFamily: 1274, kernels });
const linesOf = (bytes: Uint8Array) => readZebin(bytes, { lineTable: true }).kernels.map(({ lines }) => lines);
const at = (offset: number, line: number, column = 0, file = "a.cl") => ({ offset, source: { file, line, column } });
const end = { offset: codeBytes };

test("each kernel's rows are read back", () => {
  const word = fc.integer({ min: 1, max: 2 ** 32 - 1 });
  const file = fc.constantFrom("", "a.cl", "/ä b/\n\u{1F600}.h", "C:\\k.cl");
  const row = fc.record({ offset: fc.nat(codeBytes - 1), source: fc.record({ file, line: word, column: word }) });
  const rows = fc
    .uniqueArray(row, { minLength: 1, selector: ({ offset }) => offset })
    .map((list) => list.toSorted((a, b) => a.offset - b.offset));
  fc.assert(
    fc.property(rows, rows, (first, second) => {
      const bytes = writeZebin(program(kernel("a", first), kernel("bare"), kernel("b", second)));
      expect(linesOf(bytes)).toEqual([[...first, end], undefined, [...second, end]]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("shared functions have rows too, and a row may have no position", () => {
  const lines = [{ offset: 0 }, at(16, 3), { offset: 32 }, at(48, 2)];
  const functions = { ...code, lines, symbols: [{ name: "f", offset: 0, size: 64 }] };
  const read = readZebin(writeZebin({ ...program(), functions }), { lineTable: true });
  expect(read.functions?.lines).toEqual([...lines, end]);
});

test("without positions there are no debug sections", () => {
  expect(writeZebin(program(kernel("a", [{ offset: 0 }])))).toEqual(writeZebin(program(kernel("a"))));
});

test("a name that DWARF cannot hold is refused", () => {
  expect(() => writeZebin(program(kernel("a", [at(0, 1, 1, "a\0b")])))).toThrow(/cannot hold the name/);
});

const sample = () => writeZebin(program(kernel("a", [at(0, 1), at(16, 200, 3, "b.h"), at(400, 7)])));
const tableOf = (bytes: Uint8Array) => readSections(bytes).find(({ name }) => name === ".debug_line")!;

test("a table of version 4, with folders and special opcodes", () => {
  const text = (name: string) => [...new TextEncoder().encode(name), 0];
  const sized = (bytes: number[]) => [bytes.length, 0, 0, 0, ...bytes];
  const [lineBase, lineRange, firstSpecial] = [256 - 5, 14, 13];
  const counts = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
  const names = [...text("src"), 0, ...text("k.cl"), 1, 0, 0, 0];
  const header = sized([1, 1, 1, lineBase, lineRange, firstSpecial, ...counts, ...names]);
  // Line + 3; an unused opcode; 17 bytes; 2 bytes and line - 1; 256 bytes; the end.
  const table = sized([4, 0, ...header, 21, 12, 5, 8, 45, 9, 0, 1, 0, 1, 1]);
  const section = tableOf(sample());
  section.content.bytes.set(table);
  const content = section.content.part(0, table.length, "the table");
  expect(readLineSequences(new Map([[section.name, { ...section, content, relocations: [] }]]))).toEqual([
    { table: 0, symbol: "", rows: [at(0, 4, 0, "src/k.cl"), at(19, 3, 0, "src/k.cl"), { offset: 275 }] },
  ]);
});

test("a damaged table is a diagnostic, for those who read it", () => {
  const bytes = sample();
  const table = tableOf(bytes).content.bytes;
  const messages = new Set<string>();
  table.slice().forEach((original, index) => {
    for (const value of [0, 0x7f, 0xff]) {
      table[index] = value;
      try {
        linesOf(bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(CompileError);
        messages.add((error as Error).message);
      }
    }
    table[index] = original;
  });
  for (const part of ["runs past the end", "has no file", "range of lines is 0", "runs past the code", "DWARF version"])
    expect([...messages].join()).toContain(part);
  table.fill(0xff);
  expect(readZebin(bytes).kernels).toHaveLength(1);
});
