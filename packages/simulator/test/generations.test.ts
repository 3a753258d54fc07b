import * as machine from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { loadProgram } from "../src/index.ts";
import { laneNumbers, lsc, poisonWord, programOf, run } from "./assembly.ts";

describe("launching", () => {
  const value = { kind: "value", index: 0, offset: 32, size: 4 } as const;
  const given = [{ kind: "value", data: Int32Array.of(77) }] as const;

  test.each([
    [8, 0, 3],
    [8, 96, 5],
    [32, 192, 8],
  ])("at %i lanes with %i bytes of ids, hardware loads an argument into r%i", (simdWidth, localIdBytes, register) => {
    const metadata = { simdWidth, localIdBytes, payload: [value] };
    const { read } = run("nop", { device: "tgllp", global: [4, 4], local: [4, 4], metadata, arguments: given });
    expect(read(Int32Array, register, 1)).toEqual([77]);
    if (localIdBytes > 0) expect(read(Uint16Array, simdWidth === 8 ? 2 : 3, 8)).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  });

  test("a kernel with images and no buffers gets its work-items in tiles", () => {
    const payload = [{ kind: "image", index: 0, imageType: "image_1d", access: "readonly" }] as const;
    const program = programOf("nop", { device: "skl", metadata: { simdWidth: 8, localIdBytes: 96, payload } });
    const image = { type: "image_1d", size: [1], order: "r", channelType: "float", data: new Float32Array(1) } as const;
    const [{ localIds }] = loadProgram(program).dispatches({
      global: [4, 8],
      local: [4, 8],
      arguments: [{ kind: "image", ...image }],
    });
    expect([0, 1, 2, 7, 8, 16].map((lane) => localIds[lane].join(""))).toEqual([
      "000",
      "100",
      "010",
      "130",
      "200",
      "040",
    ]);
  });

  // Each is the sum that IGC's code makes.
  test.each([
    ["skl", "r0.5", (word) => word & 0x1ff],
    ["tgllp", "r0.5", (word) => word & 0x3ff],
    ["dg2", "sr0", (word) => (word & 7) | ((word >> 1) & 0x18) | ((word >> 2) & 0xfe0)],
    ["pvc", "sr0", (word) => (word & 7) | ((word >> 1) & 0x18) | ((word >> 3) & 0xfe0)],
    ["ptl", "sr0", (word) => (word & 15) + 10 * ((word >> 4) & 7)],
  ])("on %s, %s numbers a group's threads apart", (device, register, numberOf) => {
    const { maxGroupSize, hasSoftwareScoreboard, inOrderPipes } = machine.findDevice(device);
    const wait = hasSoftwareScoreboard ? `{${inOrderPipes > 1 ? "A" : ""}@1}` : "";
    const { read } = run(`(W) mov r10:ud ${register}:ud ${wait}`, {
      device,
      global: [maxGroupSize],
      local: [maxGroupSize],
    });
    const numbers = Array.from({ length: maxGroupSize / 16 }, (_, thread) =>
      numberOf(read(Int32Array, 10, 1, thread)[0]),
    );
    expect(new Set(numbers).size).toBe(numbers.length);
    expect(Math.max(...numbers)).toBeLessThan(384);
  });
});

describe("instructions of older parts", () => {
  const registers = { 10: Int32Array.of(-7, 7, 2 ** 30, 5), 11: Int32Array.of(2, -2, 12, 0) };
  const results = (device: string, text: string) => run(text, { device, registers }).read(Int32Array, 20, 4);

  test("integer division truncates, and saturates for a divisor of 0", () => {
    expect(results("tgllp", "math.iqot (8) r20:d r10:d r11:d")).toEqual([-3, -3, 89478485, 2 ** 31 - 1]);
    expect(results("skl", "math.irem (8) r20:d r10<8;8,1>:d r11<8;8,1>:d").slice(0, 3)).toEqual([-1, 1, 4]);
  });

  test("mach gives the high half with AccWrEn, and on Xe-LP the low half without", () => {
    const product = "mul (8) acc0:d r10:d r11<2;1,0>:uw; mach (8) r20:d r10:d r11:d";
    expect(results("tgllp", `${product} {AccWrEn}`)).toEqual([-1, -1, 3, 0]);
    expect(results("tgllp", product)).toEqual([-14, -14, 0, 0]);
  });

  test("Gen9 multiplies to, compares and masks 64 bits", () => {
    const { read } = run(
      `mul (4) r20:q r10:d r11:d; cmp (4) (gt)f0 null:q r20:q r30:q; (W) mov r22:ud f0:uw
      sel (4) (lt)f0 r24:q r20:q r30:q; xor (4) r26:q r20:q r30:q`,
      { device: "skl", registers: { ...registers, 30: BigInt64Array.of(-15n, 1n << 32n, 5n, -1n) } },
    );
    expect(read(BigInt64Array, 20, 4)).toEqual([-14n, -14n, 3n << 32n, 0n]);
    expect(read(Int32Array, 22, 1)[0] & 15).toBe(0b1101);
    expect(read(BigInt64Array, 24, 4)).toEqual([-15n, -14n, 5n, -1n]);
    expect(read(BigInt64Array, 26, 2)).toEqual([3n, -14n ^ (1n << 32n)]);
  });

  test.each([
    ["math.fdiv (8) r20:f r10<8;8,1>:f r11<8;8,1>:f", -0.125],
    ["math.pow (8) r20:f r10<8;8,1>:f r11<8;8,1>:f", 0.0625],
    ["lrp (8) r20:f r10<2;2,1>:f r11<2;2,1>:f r12<1;1,1>:f", 10],
  ])("%s", (text, expected) => {
    const floats = { 10: Float32Array.of(-0.5), 11: Float32Array.of(4), 12: Float32Array.of(8) };
    expect(run(text, { device: "skl", registers: floats }).read(Float32Array, 20, 1)).toEqual([expected]);
  });

  test("a vector immediate skips elements for a dword destination", () => {
    expect(results("tgllp", "(W) mov (2) r20:ud 0x400:uv")).toEqual([0, 4, poisonWord, poisonWord]);
  });

  test("smov moves the lanes that its immediate names", () => {
    expect(results("skl", "(W) mov a0:uw 640:uw; smov (8) r[a0.0]:d r10:d 6:uw")).toEqual([
      poisonWord,
      7,
      2 ** 30,
      poisonWord,
    ]);
  });

  test.each([
    ["any4", [1, 1, 1, 1, 1, 1, 1, 1, 0]],
    ["all4", [0, 0, 0, 0, 1, 1, 1, 1, 0]],
    ["any16", [1, 1, 1, 1, 1, 1, 1, 1, 1]],
  ])("the predicate %s joins aligned groups of flags", (kind, expected) => {
    const { read } = run(`(W) mov f0:uw 0xf2:uw; mov (16) r20:w 0:w; (f0.${kind}) mov (16) r20:w 1:w`, {
      device: "dg2",
    });
    expect(read(Int16Array, 20, 9)).toEqual(expected);
  });

  test.each([
    ["skl", [1, 0]],
    ["tgllp", [0, 1]],
  ])("on %s, a forward goto with lane 0's flag set leaves %j", (device, expected) => {
    const text =
      "(W) mov f0:uw 1:uw; mov (16) r20:w 0:w; (f0) goto (16) end end; mov (16) r20:w 1:w; end:; join (16) out; out:";
    expect(run(text, { device }).read(Int16Array, 20, 2)).toEqual(expected);
  });
});

describe("scoreboards", () => {
  // Each passes as written, and faults once the text in square brackets is taken out.
  test.each([
    ["tgllp", "I@1", "mov (8) r10:f 1:f; mov (8) r11:d r10:d [{@1}]"],
    ["tgllp", "$2.dst", "math.inv (8) r10:f r3:f {$2}; mov (8) r11:f r10:f [{$2.dst}]"],
    ["dg2", "$2.src", "math.inv (8) r10:f r3:f {$2}; mov (8) r3:f 0:f [{$2.src}]"],
    ["mtl", "$2.dst", "mov (4) r10:df r4:df {$2}; mov (8) r11:d r10:d [{$2.dst}]"],
    ["mtl", "I@1", "mov (8) r4:d 1:w; mov (4) r10:df r4<2;1,0>:d {[@1,]$2}"],
    ["pvc", "I@1", "mov r10<2>:b r2:b; mov r10.1<2>:b r3:b [{I@1}]"],
  ])("%s needs %s: %s", (device, wait, text) => {
    run(text.replace(/[[\]]/g, ""), { device, waits: "explicit" });
    expect(() => run(text.replace(/\[.*\]/, ""), { device, waits: "explicit" })).toThrow(`wait ${wait}`);
  });

  test.each([
    ["skl", "math.inv (8) r10:f r3<8;8,1>:f; mov (8) r11:f r10:f"],
    ["tgllp", "math.inv (8) r10:f r3:f {$2}; math.inv (8) r3:f r4:f {$3}"],
    ["dg2", "mov r10<2>:b r2:b; mov r10.1<2>:b r3:b"],
  ])("%s needs no wait in %s", (device, text) => {
    expect(() => run(text, { device, waits: "explicit" })).not.toThrow();
  });

  test("math that sets no token faults", () => {
    expect(() => run("math.inv (8) r10:f r3:f {untracked}", { device: "tgllp" })).toThrow(/token/);
  });

  test("on Gen9, an instruction that needs a result takes longer than one that does not", () => {
    const cycles = (source: string) =>
      run(`math.inv (8) r10:f r3<8;8,1>:f; mov (8) r11:f ${source}:f`, { device: "skl" }).statistics.cycles;
    expect(cycles("r10")).toBeGreaterThan(cycles("r12"));
  });
});

describe("fused threads", () => {
  /** Lanes 0 to 3 enter the outer block, and none the inner one. */
  const nested = (inner: string, outerFlags = "0xfff0") => `(W) mov f0:uw ${outerFlags}:uw; (W) mov f1:uw 0xffff:uw
    (W) mov r20:d 0:w; (f0) goto (16) outer outer; (f1) goto (16) inner inner; ${inner}
    inner:; join (16) outer; outer:; join (16) out; out:`;
  const marked = (device: string, text: string) => run(text, { device }).read(Int32Array, 20, 1)[0];

  test("on Xe-LP, NoMask instructions run in a nested block that has no lanes", () => {
    expect(["tgllp", "dg2"].map((device) => marked(device, nested("(W) mov r20:d 1:w")))).toEqual([1, 0]);
  });

  test("they do not when nothing has diverged, or under a predicate on the lanes that are on", () => {
    expect(marked("tgllp", nested("(W) mov r20:d 1:w", "0"))).toBe(0);
    const guarded = "(W) mov f1:uw 0:uw; cmp (16) (eq)f1 null:w r0<0;1,0>:w r0<0;1,0>:w; (W) (f1.any16) mov r20:d 1:w";
    expect(marked("tgllp", nested(guarded))).toBe(0);
  });

  test("a stray message there is a fault that says so", () => {
    const { unit, descriptor } = machine.dataPortFlatScattered(false, 1, 4, 1);
    expect(() => marked("tgllp", nested(`(W) send.${unit} r30 r40 null ${descriptor}`))).toThrow(
      "as the fused partner runs this block: out of bounds",
    );
  });

  test("a thread that takes one side runs the other's, once some thread has diverged there", () => {
    const text = `(W) mov r20:d 0:w; cmp (16) (lt)f0 null:w r1:uw 4:w; (f0) goto (16) other other; goto (16) other end
      other:; join (16) end; (W) mov r20:d 1:w; end:; join (16) out; out:`;
    const second = (reversed: boolean) =>
      run(text, { device: "tgllp", global: [32], local: [32], reversed, metadata: { localIdBytes: 32 } }).read(
        Int32Array,
        20,
        1,
        1,
      )[0];
    expect([second(false), second(true)]).toEqual([1, 0]);
  });
});

test("a gather send takes its addresses and its data from the registers that s0 names", () => {
  const { Store, Load } = machine.LscOperation;
  const local = (kind) =>
    machine.lscDescriptor(kind, machine.AddressModel.Flat, machine.AddressSize.A32, machine.DataSize.D32);
  const gathered = machine.withLengths(local(Store), 2, 0);
  const { read } = run(
    `(W) mov s0:uw ${(10 << 8) | 30}:uw; send.slm (16) null s0 null ${gathered}; ${lsc("slm", 16, "r20", "r30", "null", local(Load))}`,
    {
      device: "ptl",
      registers: { 10: laneNumbers, 30: laneNumbers.map((lane) => 4 * lane) },
      metadata: { localMemoryBytes: 64 },
    },
  );
  expect(read(Int32Array, 20, 16)).toEqual([...laneNumbers]);
});
