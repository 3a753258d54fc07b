import { CompileError, InternalError } from "@spv2gen/stage";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  DataType,
  type Instruction,
  InstructionOption,
  Modifier,
  Opcode,
  Pipe,
  TokenUse,
  addressOffsetOf,
  assemble,
  canCarry,
  decode,
  decodeAt,
  destinationRegion,
  disassemble,
  encode,
  general,
  immediate,
  immediatePosition,
  modifierOf,
  region,
  regionOf,
  scalarRegion,
} from "../src/index.ts";
import { bmg, encodings, instructionOf, textOf } from "./samples.ts";

const compactable = () => instructionOf("mov (32|M0) r10.0");
const full = () => instructionOf("addc");

describe.each(encodings)("$text", ({ bytes, text }) => {
  test("decodes to its text and encodes to its bytes", () => {
    const instructions = decode(bytes, bmg);
    expect(instructions.map((instruction) => textOf(instruction))).toEqual([text]);
    expect(encode(instructions, bmg)).toEqual(bytes);
  });
});

describe("decoding", () => {
  test("gives the fields that the text implies", () => {
    const compare = instructionOf("cmp");
    expect(compare).toMatchObject({ lanes: 16, firstLane: 16, flag: 6, distance: 2, token: 17 });
    expect([compare.src0, compare.src1].map(modifierOf)).toEqual([Modifier.Absolute, Modifier.Negate]);
    const { src0, src1, src2 } = instructionOf("add3");
    expect([src0, src1, src2].map(regionOf)).toEqual([region(8, 2, 4), region(4, 4, 0), region(2, 1, 0)]);
    expect(instructionOf("mad (16")).toMatchObject({ immediate: 0xfffb, immediateHigh: 0x8003 });
    expect(instructionOf("mov (16|M0) r2.0<1>:uq")).toMatchObject({ immediate: 0x55667788, immediateHigh: 0x11223344 });
    const indirect = instructionOf("mov (16|M0) r[a0.3");
    expect([indirect.dst, indirect.src0].map(addressOffsetOf)).toEqual([-1024, 1020]);
  });

  test("reads zero padding as illegal instructions, and drops a last half", () => {
    const code = Uint8Array.from([...encode([compactable()], bmg), ...new Uint8Array(24)]);
    expect(decode(code, bmg).map(({ opcode }) => opcode)).toEqual([Opcode.Mov, Opcode.Illegal]);
  });

  test.each([
    ["opcode 127 is reserved (byte 16)", [0x7f, ...new Uint8Array(15)]],
    ["the code ends inside it (byte 16)", [0x61, ...new Uint8Array(11)]],
    ["it has no compacted form (byte 16)", [0x31, 0, 0, 0x20, 0, 0, 0, 0]],
    ["its scoreboard field is reserved (byte 16)", [0x60, 0x40, ...new Uint8Array(14)]],
  ])("refuses: %s", (message, tail) => {
    const run = () => decode(Uint8Array.from([...encode([full()], bmg), ...tail]), bmg);
    expect(run).toThrow(CompileError);
    expect(run).toThrow(message);
  });

  test("any bytes are refused, or decode to an instruction that survives encoding", () => {
    const near = fc
      .tuple(fc.constantFrom(...encodings), fc.array(fc.nat(127), { maxLength: 6 }))
      .map(([{ bytes }, flips]) => {
        const copy = Uint8Array.from({ length: 16 }, (_, index) => bytes[index] ?? 0);
        for (const bit of flips) copy[bit >> 3]! ^= 1 << (bit & 7);
        return copy;
      });
    let decoded = 0;
    const survives = fc.property(fc.oneof(near, fc.uint8Array({ minLength: 16, maxLength: 16 })), (bytes) => {
      let instruction: Instruction;
      try {
        instruction = decodeAt(bytes, 0, bmg);
      } catch (error) {
        expect(error).toBeInstanceOf(CompileError);
        return;
      }
      decoded++;
      // A compacted form may set bits that its opcode ignores, and which the tables do not have clear.
      instruction.options &= ~InstructionOption.Compacted;
      const again = decodeAt(encode([instruction], bmg), 0, bmg);
      expect(instruction.opcode === Opcode.Madm ? textOf(again) : again).toEqual(
        instruction.opcode === Opcode.Madm ? textOf(instruction) : instruction,
      );
    });
    fc.assert(survives, { seed: 1, numRuns: 10_000 });
    expect(decoded).toBeGreaterThan(3000);
  });
});

describe("encoding", () => {
  test.each<[string, string, Partial<Instruction>]>([
    ["three lanes", "rol", { lanes: 3 }],
    ["a first lane of 4", "rol", { firstLane: 4 }],
    ["a distance of 8", "rol", { distance: 8 }],
    ["token 32", "rol", { tokenUse: TokenUse.WaitForSources, token: 32 }],
    ["a named pipe with a token", "rol", { distance: 1, pipe: Pipe.Float, tokenUse: TokenUse.WaitForDestination }],
    ["a send that waits for a token", "send.ugm", { distance: 0, tokenUse: TokenUse.WaitForSources }],
    ["a word immediate of 17 bits", "rol", { immediate: 0x10000 }],
    ["a ternary immediate of 17 bits", "mad (16", { immediateHigh: 0x10000 }],
    ["a byte immediate", "rol", { src1: immediate(DataType.B) }],
    ["an immediate src0 of two", "rol", { src0: immediate(DataType.UD) }],
    ["a src1 at an odd byte", "rol", { src1: general(1, 1, DataType.B, scalarRegion) }],
    ["floats beside integers in a ternary", "add3", { src1: general(1, 0, DataType.F, scalarRegion) }],
    ["a ternary destination stride of 4", "add3", { dst: general(1, 0, DataType.W, destinationRegion(4)) }],
    ["the end of a thread on an add", "rol", { options: InstructionOption.EndOfThread }],
    ["low bits in an extended descriptor", "send.ugm (32", { extendedDescriptor: 1 }],
    ["32 registers of src1", "send.ugm (32", { src1Length: 32 }],
    ["a compacted form that is not in the tables", "addc", { options: InstructionOption.Compacted }],
  ])("%s is an internal error that prints the instruction", (_, start, changes) => {
    const run = () => encode([instructionOf(start, changes)], bmg);
    expect(run).toThrow(InternalError);
    expect(run).toThrow(start.split(" ")[0]);
  });

  test("a ternary source may have any region with the same elements", () => {
    const strided = (shape: ReturnType<typeof region>) =>
      instructionOf("add3", { src0: general(2, 0, DataType.W, shape) });
    for (const shape of [region(4, 1, 0), region(16, 4, 4)])
      expect(encode([strided(shape)], bmg)).toEqual(encode([instructionOf("add3")], bmg));
  });

  test("a negative word immediate may be sign-extended", () => {
    const extended = instructionOf("mov (16|M0) r4.0<1>:d", { immediate: -2048 });
    expect(textOf(decodeAt(encode([extended], bmg), 0, bmg))).toContain("-2048:w");
  });

  test("only some distances share an instruction with a token", () => {
    const carried = (opcode: Opcode, use: TokenUse) =>
      [Pipe.Inferred, Pipe.All, Pipe.Integer, Pipe.Float, Pipe.Long, Pipe.Math].filter((pipe) =>
        canCarry(bmg, instructionOf("rol", { opcode }), pipe, use),
      );
    expect(carried(Opcode.Add, TokenUse.None)).toHaveLength(6);
    expect(carried(Opcode.Add, TokenUse.WaitForDestination)).toEqual([Pipe.Inferred, Pipe.All]);
    expect(carried(Opcode.Add, TokenUse.WaitForSources)).toEqual([Pipe.Inferred]);
    expect(carried(Opcode.Send, TokenUse.Set)).toEqual([Pipe.All, Pipe.Integer, Pipe.Float]);
    expect(carried(Opcode.Send, TokenUse.None)).toEqual([]);
    expect(canCarry(bmg, instructionOf("math"), undefined, TokenUse.Set)).toBe(false);
  });
});

describe("assembling", () => {
  test("turns indices into byte offsets, across compacted instructions", () => {
    const { code, offsets } = assemble(
      [
        compactable(),
        instructionOf("(f2.0) goto", { jip: 4, uip: 0 }),
        compactable(),
        instructionOf("(W&~f0.0) jmpi", { jip: 2 }),
        instructionOf("join", { jip: 5 }),
      ],
      bmg,
    );
    expect([...offsets]).toEqual([0, 8, 24, 32, 48, 64]);
    expect(disassemble(code, bmg).match(/L\d+:?/g)).toEqual(["L0:", "L48", "L0", "L24:", "L24", "L48:", "L64", "L64:"]);
  });

  test("counts the target of calla from the start of the code", () => {
    const call = instructionOf("call ", { opcode: Opcode.Calla, jip: 2 });
    expect(decode(assemble([full(), call, full()], bmg).code, bmg)[1]!.jip).toBe(32);
  });

  test("leaves room for a relocation in an instruction that is never compacted", () => {
    const move = instructionOf("mov (16|M0) r4.0<1>:f");
    expect(assemble([move], bmg).code).toHaveLength(8);
    move.options = InstructionOption.NeverCompact;
    const { code, offsets } = assemble([compactable(), move], bmg);
    new DataView(code.buffer).setFloat32(offsets[1]! + immediatePosition(bmg), 2.5, true);
    expect(textOf(decode(code, bmg)[1]!)).toBe("mov (16|M0) r4.0<1>:f 2.5:f");
  });

  test.each([0, 1, 2, 7, 8, 9])("starts an entry on 64 bytes after %i short instructions", (count) => {
    const { code, offsets } = assemble([...Array.from({ length: count }, compactable), full()], bmg, count);
    expect(offsets[count]).toBe(Math.ceil(count / 8) * 64);
    for (const filler of decode(code, bmg).slice(count, -1)) expect(textOf(filler)).toMatch(/^(sync\.)?nop/);
  });

  test("refuses a target outside the list", () => {
    expect(() => assemble([instructionOf("join", { jip: 2 })], bmg)).toThrow(InternalError);
  });

  test("keeps instructions apart when there are more shapes than it remembers", () => {
    const instructions = Array.from({ length: 10_000 }, (_, index) =>
      instructionOf("send.ugm (32", { descriptor: index * 3, extendedDescriptor: (index % 7) << 12 }),
    );
    const twice = [...instructions, ...instructions];
    expect(decode(assemble(twice, bmg).code, bmg)).toEqual(twice);
  });
});
