import fc from "fast-check";
import { expect, test } from "vitest";
import { assemble, disassemble, readModule } from "../src/index.ts";
import { bytesOf, refusalOf, rich, wordsOf } from "./samples.ts";

const settings = { seed: 2, numRuns: 3000 };

/** Copies of `items` with a few replaced, dropped, inserted or cut off. */
function mutantsOf(items, replacement) {
  const edit = fc.tuple(
    fc.nat(items.length - 1),
    fc.constantFrom(0, 1, 1, 1, 2, 9999),
    fc.array(replacement, { maxLength: 1 }),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((mutant, [at, dropped, added]) => mutant.toSpliced(at, dropped, ...added), items));
}

/** Runs a property that returns a diagnostic or nothing, and requires that both happen. */
function expectBothOutcomes(inputs, attempt) {
  const refused = new Set();
  fc.assert(
    fc.property(inputs, (input) => void refused.add(attempt(input) !== undefined)),
    settings,
  );
  expect(refused.size).toBe(2);
}

function readEverything(bytes) {
  const module = readModule(bytes);
  for (let id = 1; id < Math.min(module.bound, 100); id++) {
    module.name(id);
    module.decorations(id);
    if (module.definitions[id] !== 0) module.position(module.definitions[id]);
  }
}

test("a damaged binary is read and shown, or gets a diagnostic", () => {
  const words = [...wordsOf(assemble(rich))];
  const firstWord = fc
    .tuple(fc.nat(6), fc.oneof(fc.nat(400), fc.nat(7000)))
    .map(([count, opcode]) => (count << 16) | opcode);
  const mutants = mutantsOf(words, fc.oneof(fc.nat(40), fc.integer(), fc.constantFrom(...words), firstWord));
  expectBothOutcomes(mutants, (mutant) => refusalOf(() => readEverything(bytesOf(mutant))));
  expectBothOutcomes(mutants, (mutant) => refusalOf(() => disassemble(bytesOf(mutant))));
});

test("damaged text is assembled and read, or gets a diagnostic", () => {
  const tokens = rich.split(/\s+/);
  const odd = fc.constantFrom("!0", "!4294967295", "-1", "1e999", "0x1p-999999999", '"', "\\", "OpUnknown(", "%", "=");
  const mutants = mutantsOf(tokens, fc.oneof(fc.constantFrom(...tokens), odd, fc.string({ unit: "binary" })));
  expectBothOutcomes(mutants, (mutant) => refusalOf(() => readEverything(assemble(mutant.join(" ")))));
});
