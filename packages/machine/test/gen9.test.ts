import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CompileError } from "@spv2gen/stage";
import * as machine from "../src/index.ts";
import { DataType, type Instruction, InstructionOption, Predicate, TokenUse } from "../src/index.ts";
import { parseAssembly } from "../src/parse.ts";
import { linesOf, sampleOf, textOf as textFor } from "./samples.ts";

const skl = machine.findDevice("skl");
const samples = linesOf("gen9-encodings.txt").map(sampleOf);
const parsed = (text: string, changes: Partial<Instruction> = {}) =>
  Object.assign(parseAssembly(text, skl)[0]!, changes);
const textOf = (instruction: Instruction) => textFor(instruction, skl);
const namesOf = (problems: string[]) => problems.map((problem) => problem.split(":")[0]);
const stored = (instruction: Instruction) => machine.decode(machine.assemble([instruction], skl).code, skl)[0]!;

const mad = "mad (8|M0) r2.0<1>:f r4.0<2;1>:f r6.0<2;1>:f r8.0<1>:f";
const doubleMad = mad.replaceAll(":f", ":df");
const move = "mov (8|M0) r1.0<1>:d r2.0<8;8,1>:d";

describe("encoding", () => {
  test.each(samples)("$text", ({ bytes, text }) => {
    const instruction = machine.decodeAt(bytes, 0, skl);
    expect(textOf(instruction)).toBe(text);
    expect(machine.encode([instruction], skl)).toEqual(bytes);
    expect(parsed(text)).toEqual(instruction);
  });

  test("any bytes are refused, or decode to an instruction that survives encoding", () => {
    let decoded = 0;
    const flipped = fc.tuple(fc.constantFrom(...samples), fc.array(fc.nat(127), { maxLength: 6 }));
    const survives = fc.property(flipped, ([{ bytes }, flips]) => {
      const copy = Uint8Array.from({ length: 16 }, (_, index) => bytes[index] ?? 0);
      for (const bit of flips) copy[bit >> 3]! ^= 1 << (bit & 7);
      let instruction: Instruction;
      try {
        instruction = machine.decodeAt(copy, 0, skl);
      } catch (error) {
        expect(error).toBeInstanceOf(CompileError);
        return;
      }
      decoded++;
      instruction.options &= ~InstructionOption.Compacted;
      expect(machine.decodeAt(machine.encode([instruction], skl), 0, skl)).toEqual(instruction);
    });
    fc.assert(survives, { seed: 1, numRuns: 10_000 });
    expect(decoded).toBeGreaterThan(3000);
  });

  test("jmpi counts from its own start, as on every device", () => {
    const { code } = machine.assemble([parsed("nop"), parsed("(W) jmpi 0", { jip: 0 })], skl);
    expect(new DataView(code.buffer).getInt32(28, true)).toBe(-32);
    expect(machine.decode(code, skl)[1]!.jip).toBe(-16);
  });

  test.each(["call (8|M0) r6.2:ud 32", "ret (8|M0) r6.2:ud"])("%s keeps its type, as in IGC's code", (text) => {
    expect(textOf(machine.decode(machine.encode([parsed(text)], skl), skl)[0]!)).toBe(text);
  });

  test("M4 has no compacted form", () => {
    const count = "fbl (4|M0) r84.0<1>:ud r124.0<4;4,1>:ud";
    expect(textOf(stored(parsed(count)))).toBe(`${count} {Compacted}`);
    expect(textOf(stored(parsed(count, { firstLane: 4 })))).toBe(count.replace("M0", "M4"));
  });

  test("one lane of three sources reads the elements that it names", () => {
    const src0 = machine.general(4, 16, DataType.F, machine.region(1, 1, 0));
    const lane = parsed("(W) mad (1|M0) r2.3<1>:f r4.0<0;0>:f r6.0<0;0>:f r8.0<0>:f", { src0, src2: src0 });
    expect(textOf(stored(lane))).toBe("(W) mad (1|M0) r2.3<1>:f r4.4<0;0>:f r6.0<0;0>:f r4.4<0>:f");
  });

  test("what iga64 writes as a scalar double is one of each pair", () => {
    const { src0 } = parsed(doubleMad.replace("r4.0<2;1>", "r4.1<0;0>"));
    expect(src0).toBe(machine.general(4, 8, DataType.DF, machine.region(2, 2, 0)));
  });

  test("a send of the later generations gets types, and a second payload makes it sends", () => {
    const register = (number: number) => machine.general(number, 0, DataType.UB, machine.scalarRegion);
    const send = parsed("send (16|M0) r10 r2 0xC 0x04205E00", { dst: register(10), src0: register(2) });
    expect(textOf(stored(send))).toBe("send (16|M0) r10:uw r2 0xC 0x04205E00");
    Object.assign(send, { src1: register(4), src1Length: 2 });
    expect(textOf(stored(send))).toBe("sends (16|M0) r10:uw r2 r4 0x8C 0x04205E00");
  });

  test("the unit stays in a send whose extended descriptor is in a register", () => {
    const send = parsed("sends (8|M0) r10:ud r2 r5 a0.2 0x02106E00", { subfunction: machine.SharedFunction.Sampler });
    expect(stored(send)).toEqual(send);
  });
});

describe("legality", () => {
  const lines = linesOf("gen9-illegal.txt");
  const written = Array.from({ length: lines.length / 3 }, (_, index) => {
    const [rule, device = "skl"] = lines[index * 3]!.split(" ");
    return { rule: rule!, device, illegal: lines[index * 3 + 1]!, legal: lines[index * 3 + 2]! };
  });

  /** These have no text that assembles. */
  const edited: [rule: string, text: string, changes: Partial<Instruction>][] = [
    ["encoding", move, { tokenUse: TokenUse.Set }],
    ["encoding", move, { predicate: Predicate.Any }],
    ["encoding", move, { src0: machine.indirect(0, 512, DataType.D, machine.scalarRegion) }],
    ["encoding", "add (8|M0) r1.0<1>:d r2.0<8;8,1>:d 1:w", { opcode: machine.Opcode.Rol }],
    ["element-alignment", move, { src0: machine.general(2, 2, DataType.D, machine.scalarRegion) }],
    ["ternary-operands", mad, { src0: machine.immediate(DataType.F) }],
    ["ternary-operands", mad, { predicate: Predicate.Any8 }],
    ["ternary-regions", mad, { src0: machine.general(4, 0, DataType.F, machine.region(2, 1, 0)) }],
    ["ternary-double-scalar", doubleMad, { src1: machine.general(6, 0, DataType.DF, machine.scalarRegion) }],
    ["execution-width", "cmp (8|M0) (eq)f0.0 null<1>:q r2.0<0;1,0>:q 0:w", { lanes: 16 }],
  ];

  test.each(written)("$rule: $illegal", ({ rule, device, illegal, legal }) => {
    const broken = [illegal, legal].map((text) => machine.checkLegality(parsed(text), machine.findDevice(device)));
    expect(broken.map(namesOf)).toEqual([[rule], []]);
    if (device !== "skl") expect(machine.checkLegality(parsed(illegal), skl)).toEqual([]);
  });

  test.each(edited)("%s: an edited %s", (rule, text, changes) => {
    expect(machine.checkLegality(parsed(text), skl)).toEqual([]);
    expect(namesOf(machine.checkLegality(parsed(text, changes), skl))).toContain(rule);
  });

  const divide = "math.fdiv (8|M0) r1.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:f";
  const wide = "mov (16|M0) r4.0<1>:d 0:w";
  const turn = "(W) mov (1|M0) null<1>:ud r0.0<0;1,0>:ud {Switch}";
  const clear = "(W) mov (1|M0) n0.0<1>:ud 0x0:ud {Switch}";
  const barrier = "(W) send (1|M0) null r18 0x3 0x02000004";
  const compare = "cmp (8|M0) (eq)f1.0 null<1>:d r2.0<8;8,1>:d 0:w";
  const settle = "(W) mov (1|M0) null<1>:ud f1.0<0;1,0>:ud";
  const end = "(W) send (8|M0) null r127 0x27 0x02000010";
  const call = "call (8|M0) r6.2 function";
  const half = "mov (4|M0) r1.0<1>:d 0:w {NoDDClr}";
  const sequences: [rule: string, illegal: string[], legal: string[]][] = [
    ["nop-after-divide", [divide, wide], [divide, "nop", wide]],
    ["switch-after-call", [call, move, "function:", turn], [call, turn, "function:", turn]],
    ["switch-after-call", [call, turn, "function:", move], [call, turn, "function:", turn]],
    ["barrier-notification", [clear, move, barrier], [move, clear, barrier]],
    ["settled-flags", [compare, end], [compare, `(f1.0) ${move}`, end]],
    ["settled-flags", [compare, "(W) jmpi next", "next:", end], [compare, "(W) jmpi next", "next:", settle, end]],
    ["dependency-chain", [half, move], [half, "mov (4|M4) r1.4<1>:d 1:w {NoDDChk}"]],
  ];

  test.each(sequences)("%s: %s", (rule, ...texts) => {
    const problems = texts.map((text) => machine.checkCode(parseAssembly(text.join("\n"), skl), skl, 128));
    expect(problems.map(namesOf)).toEqual([[rule], []]);
  });

  test("every rule has a case that breaks it", () => {
    const covered = [...written.map(({ rule }) => rule), ...[...edited, ...sequences].map(([rule]) => rule)];
    const rules = [...machine.gen9LegalityRules, ...machine.gen9SequenceRules];
    expect(new Set(covered)).toEqual(new Set(rules.map(({ name }) => name)));
  });
});

test("the estimate of cycles stalls where the hardware would", () => {
  const cycles = (...lines: string[]) => machine.estimateCycles(parseAssembly(lines.join("\n"), skl), skl);
  const load = "send (16|M0) r10:w r2 0xC 0x04205E00";
  expect(cycles(move, "mov (8|M0) r3.0<1>:d r2.0<8;8,1>:d")).toBe(4);
  expect(cycles(move, "mov (8|M0) r3.0<1>:d r1.0<8;8,1>:d")).toBe(16);
  expect(cycles(load, "mov (8|M0) r3.0<1>:d 0:w")).toBe(38);
  expect(cycles(load, "mov (8|M0) r4.0<1>:d r11.0<8;8,1>:d")).toBe(402);
});
