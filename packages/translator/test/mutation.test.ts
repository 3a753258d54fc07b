import { verifyModule } from "@spv2gen/ir";
import { type Module, readModule } from "@spv2gen/reader";
import { CompileError } from "@spv2gen/stage";
import fc from "fast-check";
import { expect, test } from "vitest";
import { translate } from "../src/index.ts";
import { binaryOf, fileTests } from "./fragments.ts";

function read(words: Uint32Array): Module | undefined {
  try {
    return readModule(new Uint8Array(words.buffer));
  } catch (error) {
    if (error instanceof CompileError) return undefined;
    throw error;
  }
}

/** Changes an operand to another id or small number, or an opcode to a neighbour, which the reader often accepts. */
function mutated(original: Module, changes: readonly (readonly [number, number])[]): Uint32Array {
  const words = original.words.slice();
  const starts = new Set<number>();
  let first = 0;
  for (let at = 5; at < words.length; at = original.next(at)) {
    starts.add(at);
    if (first === 0 && original.resultId(at) !== 0) first = original.next(at);
  }
  for (const [place, choice] of changes) {
    const at = first + (place % (words.length - first));
    words[at] = starts.has(at) ? words[at]! + (choice % 17) - 8 : choice % original.bound;
  }
  return words;
}

test.each(fileTests)("a damaged $name gives valid IR or a diagnostic with its place", ({ text }) => {
  const original = readModule(binaryOf(text));
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat())), { minLength: 1, maxLength: 2 });
  const seen = { accepted: 0, refused: 0 };
  const property = fc.property(changes, (list) => {
    const module = read(mutated(original, list));
    if (module === undefined) return;
    try {
      expect(verifyModule(translate().run(module))).toEqual([]);
      seen.accepted++;
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      expect(error.diagnostics[0]!.position).toMatchObject({
        word: expect.any(Number),
        instruction: expect.any(String),
      });
      seen.refused++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(0);
});
