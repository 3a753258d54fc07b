import { CompileError, InternalError } from "@spv2gen/stage";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  DataType,
  Footprint,
  type Instruction,
  InstructionOption,
  Opcode,
  Pipe,
  TokenUse,
  canCarry,
  decodeAt,
  encode,
  findDevice,
  indirect,
  inferredPipeOf,
  isOutOfOrder,
  pipeOf,
  scalarRegion,
} from "../src/index.ts";
import { parseAssembly } from "../src/parse.ts";
import { linesOf, sampleOf, textOf } from "./samples.ts";

const samples = linesOf("xe-encodings.txt").map((line) => {
  const [, name, rest] = /^(\w+) +(.*)$/.exec(line)!;
  return { name: name!, device: findDevice(name!), ...sampleOf(rest!) };
});

const parsed = (name: string, text: string) => parseAssembly(text, findDevice(name))[0]!;

test.each(samples)("$name: $text", ({ device, bytes, text }) => {
  const instruction = decodeAt(bytes, 0, device);
  expect(textOf(instruction, device)).toBe(text);
  expect(encode([instruction], device)).toEqual(bytes);
});

test.each(["tgllp", "dg2", "mtl", "pvc", "ptl"])("on %s, damaged code is refused or survives encoding", (name) => {
  const device = findDevice(name);
  const near = fc.constantFrom(...samples.filter((sample) => sample.name === name));
  let decoded = 0;
  const survives = fc.property(near, fc.array(fc.nat(127), { maxLength: 4 }), ({ bytes }, flips) => {
    const damaged = Uint8Array.from({ length: 16 }, (_, index) => bytes[index] ?? 0);
    for (const bit of flips) damaged[bit >> 3]! ^= 1 << (bit & 7);
    let instruction: Instruction;
    try {
      instruction = decodeAt(damaged, 0, device);
    } catch (error) {
      return error instanceof CompileError;
    }
    decoded++;
    instruction.options &= ~InstructionOption.Compacted;
    return textOf(decodeAt(encode([instruction], device), 0, device), device) === textOf(instruction, device);
  });
  fc.assert(survives, { seed: 1, numRuns: 1500 });
  expect(decoded).toBeGreaterThan(500);
});

test("an indirect offset has ten bits where registers have 32 bytes", () => {
  const move = parsed("dg2", "mov (1|M0) r2.0<1>:d r[a0.0]<0;1,0>:d");
  move.src0 = indirect(0, 512, DataType.D, scalarRegion);
  expect(() => encode([move], findDevice("dg2"))).toThrow(InternalError);
  expect(encode([move], findDevice("pvc"))).toHaveLength(16);
});

describe("the scoreboard", () => {
  const float = "add (8|M0) r2.0<1>:f r3.0<1;1,0>:f 1.0:f";
  const math = "math.inv (8|M0) r2.0<1>:f r3.0<1;1,0>:f";
  const narrowing = "mov (8|M0) r2.0<2>:f r4.0<1;1,0>:df";
  const send = "send.gtwy (1|M0) null r2 null 0x0 0x02000004";

  test.each([
    ["tgllp", float, Pipe.Integer, Pipe.Integer],
    ["tgllp", math, undefined, Pipe.Integer],
    ["tgllp", send, undefined, Pipe.Integer],
    ["dg2", float, Pipe.Float, Pipe.Float],
    ["dg2", math, undefined, Pipe.Float],
    ["mtl", narrowing, undefined, undefined],
    ["pvc", narrowing, Pipe.Float, Pipe.Long],
    ["pvc", math, Pipe.Math, Pipe.Float],
    ["ptl", "(W) mov (1|M0) s0.0<1>:uq 0x201:uq", Pipe.Scalar, Pipe.Integer],
  ])("on %s, the pipes of %s", (name, text, pipe, inferred) => {
    const [instruction, device] = [parsed(name, text), findDevice(name)];
    expect([pipeOf(instruction, device), inferredPipeOf(instruction, device)]).toEqual([pipe, inferred]);
    expect(isOutOfOrder(instruction, device)).toBe(pipe === undefined);
  });

  test.each([
    ["tgllp", float, TokenUse.None, [Pipe.Inferred]],
    ["tgllp", send, TokenUse.Set, [Pipe.Inferred]],
    ["dg2", float, TokenUse.WaitForDestination, [Pipe.Inferred]],
    ["dg2", float, TokenUse.WaitForSources, []],
    ["dg2", math, TokenUse.Set, [Pipe.Inferred]],
    ["dg2", send, TokenUse.Set, [Pipe.All]],
    ["mtl", narrowing, TokenUse.Set, []],
  ])("on %s, the distances that %s carries with token use %i", (name, text, use, pipes) => {
    const all = [Pipe.Inferred, Pipe.All, Pipe.Integer, Pipe.Float, Pipe.Long, Pipe.Math, Pipe.Scalar];
    expect(all.filter((pipe) => canCarry(findDevice(name), parsed(name, text), pipe, use))).toEqual(pipes);
  });
});

describe("footprints", () => {
  const firstRange = ({ start, end }: Footprint, base: number) => [start[0]! - base, end[0]! - base];

  test("a predicate reads its whole group of flag bits", () => {
    const guarded = parsed("tgllp", "(W&f1.0.any32h) mov (1|M0) r2.0<1>:d 0:w");
    const footprint = new Footprint(findDevice("tgllp")).of(guarded);
    expect(firstRange(footprint, footprint.flagBase)).toEqual([4, 8]);
  });

  test("a gathering send reads its list in s0, and registers that it does not name", () => {
    const gather = parsed("ptl", "send.ugm (32|M0) r20 r[s0.4] 0x0 0x10200592 {$6}");
    const footprint = new Footprint(findDevice("ptl")).of(gather);
    expect([gather.opcode, footprint.readsIndirect]).toEqual([Opcode.Send, true]);
    expect(firstRange(footprint, footprint.scalarBase)).toEqual([4, 12]);
  });
});
