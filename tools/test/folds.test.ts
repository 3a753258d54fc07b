import { compile } from "@spv2gen/compiler";
import { Op, Trait, describeOpcodes, hasTrait, isPure } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { foldCases, foldClaims } from "../conformance/rows/folds.ts";
import { canProbe, lanesWhenUniform, probeOf, repeatedText } from "../conformance/rows/probes.ts";
import { requiredRows } from "../conformance/rows/required.ts";
import { quickDevicesOf, runCase } from "../conformance/rows/run.ts";
import { wordsText } from "../conformance/rows/words.ts";

const device = findDevice("bmg");

for (const { op, name, flag, folds } of foldClaims) {
  const probe = canProbe(op) ? probeOf(op, flag) : undefined;
  if (folds) test(`${name} folds ${flag}`, () => expect(new Set(probe?.tryOn(device).folded)).toEqual(new Set([true])));
  else if (probe)
    test(`${name} does not fold ${flag}`, () => {
      const { folded, isReplaced } = probe.tryOn(device);
      expect(folded.includes(true) && !isReplaced).toBe(false);
    });
}

for (const subject of foldCases())
  test(`${subject.name} keeps the results`, () => {
    for (const each of quickDevicesOf(subject)) runCase(subject, each);
  });

test("a reason is stated only for a flag that is set", () => {
  const stray = describeOpcodes().filter((row) => Object.keys(row.limits).some((flag) => !row[flag as "sat"]));
  expect(stray).toEqual([]);
});

const rowsWith = (flag: string) => requiredRows.filter(({ flags }) => flags.includes(flag));

test.each(rowsWith("mathIntrinsic"))("$name may move, and runs in one lane on uniform operands", ({ op }) => {
  expect(isPure(op)).toBe(true);
  expect(lanesWhenUniform(op, device)).toBe(1);
});

test.each(rowsWith("atomicIntrinsic"))("$name is neither shared nor dropped", ({ op }) => {
  for (const trait of [Trait.Reads, Trait.Writes, Trait.Divergent]) expect(hasTrait(op, trait)).toBe(true);
  if (!canProbe(op)) return expect([Op.AtomicTyped, Op.CompareExchangeTyped]).toContain(op);
  const messages = (times: number) => compile(repeatedText(op, times), { device: "bmg" }).kernels[0]!.messages;
  expect(messages(2)).toBe(messages(1) + 1);
});

describe("what could wrap is not folded", () => {
  test.each([
    ["%n = sub i32 0, %x\n%f = sitofp i32 %n to float\n%r = bitcast float %f to i32", /:f +-r/],
    ["%n = sub i32 0, %x\n%r = ashr i32 %n, %id", /asr .* -r/],
    ["%s = add i32 %x, %id\n%r = call i32 @llvm.smax.i32(i32 %s, i32 0)", /\(sat\)/],
    ["%s = shl i32 %x, %id\n%c = icmp eq i32 %s, 0\n%r = select i1 %c, i32 %x, i32 %id", /shl .*\(eq\)/],
  ])("%s", (body, fold) => {
    const assembly = (text: string) => {
      const source = wordsText("kernel", 1, `%x = load i32, PTR %own\n${text}\nstore i32 %r, PTR %own`);
      return new TextDecoder().decode(compile(source, { device: "bmg", emit: "asm", optimize: false }).output);
    };
    expect(assembly(body)).not.toMatch(fold);
    expect(assembly(body.replace(/= (sub|add|shl)/, "$& nsw"))).toMatch(fold);
  });
});
