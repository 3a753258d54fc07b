import { expect, test } from "vitest";
import { Footprint, Pipe, inferredPipeOf, isOutOfOrder, issueCostOf, latencyOf, pipeOf } from "../src/index.ts";
import { bmg, instructionOf } from "./samples.ts";

test.each([
  ["add (16|M0) r8.0<1>:q", Pipe.Integer, Pipe.Integer],
  ["mov (16|M0) (sat)r1.0<2>:w", Pipe.Integer, Pipe.Float],
  ["mov (16|M0) r2.0<2>:f", Pipe.Float, Pipe.Long],
  ["mov (16|M0) r2.0<1>:df r4", Pipe.Long, Pipe.Integer],
  ["cmp", Pipe.Long, Pipe.Long],
  ["math.sqt", Pipe.Math, Pipe.Float],
  ["join", Pipe.Integer, undefined],
  ["sync.nop", undefined, undefined],
  ["send.ugm", undefined, undefined],
])("the pipes of %s", (start, pipe, inferred) => {
  expect([pipeOf(instructionOf(start), bmg), inferredPipeOf(instructionOf(start), bmg)]).toEqual([pipe, inferred]);
});

test("only sends and dpas are out of order", () => {
  const starts = ["send.ugm", "dpas", "math.sqt", "sync.nop"];
  expect(starts.filter((start) => isOutOfOrder(instructionOf(start), bmg))).toEqual(["send.ugm", "dpas"]);
});

/** Ranges as `FILE first byte+bytes`, reads before the arrow and writes after it. */
function footprintText(start: string) {
  const footprint = new Footprint(bmg).of(instructionOf(start));
  const files = [
    ["a", footprint.addressBase],
    ["f", footprint.flagBase],
    ["acc", footprint.accumulatorBase],
  ] as const;
  const ranges: string[][] = [[], []];
  for (let index = 0; index < footprint.count; index++) {
    const first = footprint.start[index]!;
    const [name, base] = files.find(([, from]) => first >= from) ?? [`r${first >> 6}`, first & ~63];
    ranges[footprint.writes[index]!]!.push(`${name}.${first - base}+${footprint.end[index]! - first}`);
  }
  return ranges.map((list) => list.join(" ")).join(" > ");
}

test.each([
  ["(f1.0) sel", "f.6+2 r4.2+2 r5.0+32 > r2.8+62"],
  ["sel (16", "r4.0+64 > r2.0+64"],
  ["cmp", "r8.0+128 r10.8+8 > f.14+2"],
  ["mul (16|M0) acc0", "r6.0+64 r7.0+62 > acc.0+128"],
  ["mach", "r6.0+64 r7.0+64 acc.0+128 > r5.0+64 acc.0+128"],
  ["addc", "r14.0+64 > r16.0+64 acc.0+128"],
  ["mad (32|M0) acc2", "acc.128+128 r6.12+4 r8.4+4 > acc.128+128"],
  ["madm", "r62.0+128 r20.0+128 r36.0+128 > r44.0+128"],
  ["mov (16|M0) r[a0.3", "a.0+32 a.6+2 > "],
  ["send.ugm (32", "r8.0+256 > r13.0+128"],
  ["send.ugm (1|", "a.8+4 r2.0+64 r3.0+128 > "],
  ["dpas.8x8", "r20.0+512 r30.0+512 r40.0+256 > r10.0+512"],
  ["call ", " > r4.8+8"],
  ["ret", "r4.8+8 > "],
  ["sync.bar f", "f.6+2 > "],
])("the footprint of %s", (start, expected) => {
  expect(footprintText(start)).toBe(expected);
});

test("a footprint tells of what its ranges leave out", () => {
  const footprint = new Footprint(bmg);
  expect(footprint.of(instructionOf("(W) or"))).toMatchObject({ touchesControl: true, count: 0 });
  const indirect = footprint.of(instructionOf("mov (16|M0) r[a0.3"));
  expect(indirect).toMatchObject({ touchesControl: false, readsIndirect: true, writesIndirect: true });
});

test("wider and slower instructions cost more", () => {
  const [narrow, wide, math, load] = ["add (16|M0) r9.0<1>:f", "add (32", "math.sqt", "send.ugm (32"].map((start) =>
    instructionOf(start),
  );
  expect([narrow!, wide!, math!].map((instruction) => issueCostOf(instruction, bmg))).toEqual([1, 2, 8]);
  const latencies = [narrow!, wide!, math!, load!].map((instruction) => latencyOf(instruction, bmg));
  expect(latencies).toEqual([...new Set(latencies)].sort((first, second) => first - second));
});
