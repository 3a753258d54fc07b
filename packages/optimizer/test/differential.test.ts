import { Cfg, Dominators, type Func, Loops, printModule } from "@spv2gen/ir";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkPasses } from "./differential.ts";
import { passes } from "./passes.ts";
import { randomProgram } from "./random-program.ts";

const seeds = (count: number, first = 0) => Array.from({ length: count }, (_, index) => first + index);

function isIrreducible(func: Func): boolean {
  const cfg = new Cfg(func);
  return new Loops(cfg, new Dominators(cfg)).irreducible;
}

test.each(Object.keys(passes).map((name, index) => [name, index] as const))(
  "%s keeps what random programs do",
  (name, index) => {
    // Most passes find more to do once variables are values.
    for (const seed of seeds(8, 100 * index)) checkPasses(seed, seed % 4 === 0 ? [name] : ["promote-allocas", name]);
  },
);

test("so does any sequence of passes", () => {
  const sequences = fc.array(fc.constantFrom(...Object.keys(passes)), { minLength: 4, maxLength: 6 });
  fc.assert(
    fc.property(fc.nat(), sequences, (seed, names) => void checkPasses(seed, names)),
    { seed: 1, numRuns: 40, endOnFailure: true },
  );
});

test("irreducible programs become reducible, and stay so", () => {
  const tangled = seeds(80).filter((seed) => randomProgram(seed).functions.some(isIrreducible));
  expect(tangled.length).toBeGreaterThan(10);
  for (const seed of tangled) {
    const module = checkPasses(seed, ["promote-allocas", "make-reducible", "clean-control-flow"]);
    expect(module.functions.some(isIrreducible)).toBe(false);
  }
});

test("optimized programs have vectors only at their borders", () => {
  for (const seed of seeds(30)) {
    const lines = printModule(checkPasses(seed, ["optimize"])).split("\n");
    expect(
      lines.filter((line) => /^ .*<\d+ x/.test(line) && !/ (load|store|call) |extractelement .*, i32 \d+$/.test(line)),
    ).toEqual([]);
  }
});
