import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { laneNumbers, poisonWord, run } from "./assembly.ts";

const [min, max] = [-(2 ** 31), 2 ** 31 - 1];
const registers = {
  2: Int32Array.of(7, -8, max, min),
  3: Int32Array.of(2, 33, 1, -1),
  4: Int32Array.of(0xff00, 0x0ff0, -1, 0),
};
const seeded = { seed: 1, numRuns: 40 };

test.each([
  ["add (4) r10:d r2:d r3:d", [9, 25, min, max]],
  ["add (4) (sat) r10:d r2:d r3:d", [9, 25, max, min]],
  ["add (4) (sat) r10:ud r2:ud -r3:ud", [5, -41, max - 1, 0]],
  ["mov (4) (sat) r10:d (abs)r2:d", [7, 8, max, min]],
  ["add (4) (sat) r10:d r4:d -r2:d", [0xff00 - 7, 0x0ff0 + 8, min, min]],
  ["cmp (4) (lt)f0 r10:d -r2:d 0:w", [-1, 0, -1, -1]],
  ["mov (4) r10:d -(abs)r2:d", [-7, -8, -max, min]],
  ["mov (4) r10:d -r2.1<2;1,0>:w", [0, 1, -0x7fff, 0x8000]],
  ["mov (4) r10:d (abs)r2.3<4;1,0>:b", [0, 1, 0x7f, 0x80]],
  ["mov (4) acc0:d r2:d; mov (4) (sat) r10:d -acc0:d", [-7, 8, -max, max]],
  ["add3 (4) r10:d r2:d -r3:d 5:w", [10, -36, min + 3, min + 6]],
  ["avg (4) r10:d r2:d r3:d", [5, 13, 2 ** 30, -(2 ** 30)]],
  ["mul (4) r10:d r2:d -3:w", [-21, 24, min + 3, min]],
  ["mad (4) r10:d r3:d r2:d 2:w", [16, 17, -1, -1]],
  ["and (4) r10:d r2:d ~r3:d", [5, -40, max - 1, 0]],
  ["shl (4) r10:d r2:d r3:d", [28, -16, -2, 0]],
  ["shr (4) r10:ud r2:ud r3:d", [1, max - 3, 2 ** 30 - 1, 1]],
  ["asr (4) r10:d r2:d r3:d", [1, -4, 2 ** 30 - 1, -1]],
  ["ror (4) r10:ud r2:ud r3:ud", [-(2 ** 30) + 1, max - 3, -(2 ** 30) - 1, 1]],
  ["bfn.0xd8 (4) r10:ud r4:ud r2:ud r3:ud", [2, 0x0ff1, max, -1]],
  ["lzd (4) r10:ud r4:ud", [16, 20, 0, 32]],
  ["fbl (4) r10:ud r4:ud", [8, 4, 0, -1]],
  ["fbl (4) r10:ud r4<2;1,0>:uw", [8, 4, 0, -1]],
  ["fbh (4) r10:ud r2:d", [29, 29, 1, 1]],
  ["cbit (4) r10:ud r4:ud", [8, 8, 32, 0]],
  ["bfrev (4) r10:ud r4:ud", [0xff0000, 0x0ff00000, -1, 0]],
  ["bfi1 (4) r10:ud r3:ud 4:ud", [0x30, 0x10, 0x10, -16]],
  ["bfi2 (4) r10:ud r4:ud r3:ud r2:ud", [0x207, -3560, 1, min]],
  ["bfe (4) r10:d r3:d r3:d r2:d", [1, 0, -1, -1]],
  ["dp4a (4) r10:d r3:d r2:d r3:ud", [16, -231, 0, -32641]],
  ["sel (4) (lt)f0 r10:ud r2:ud r3:ud", [2, 33, 1, min]],
  ["csel (4) (lt)f0 r10:d r3:d r4:d r2:d", [0xff00, 33, -1, -1]],
  ["cmp (4) (gt)f0 r10:d r2:ud r3:d", [-1, -1, -1, -1]],
  ["addc (4) r11:ud r2:ud r3:ud; mov (4) r10:ud acc0:ud", [0, 1, 0, 1]],
  ["subb (4) r11:ud r2:ud r3:ud; mov (4) r10:ud acc0:ud", [0, 0, 0, 1]],
  ["mov (4) r11:w 0xf871:v; mov (4) r10:d r11:w", [1, 7, -8, -1]],
  ["mov (4) r10:d r2.1<4;1,0>:b", [0, -1, -1, 0]],
  ["mov (4) r10:d r2.1<0;2,1>:d", [-8, max, -8, max]],
])("%s", (text, expected) => {
  expect(run(text, { registers }).read(Int32Array, 10, 4)).toEqual(expected);
});

test.each([
  ["mov r10:q -r2:d", BigInt(min)],
  ["mov r10:q (abs)r2:d", BigInt(min)],
  ["mov r10:q -r2:ud", BigInt(min)],
  ["mov (sat) r10:q -r3:q", -(2n ** 63n)],
  ["mov (sat) r10:q (abs)r3:q", -(2n ** 63n)],
])("%s of the sign bit alone", (text, expected) => {
  const { read } = run(text, { registers: { 2: Int32Array.of(min), 3: BigInt64Array.of(-(2n ** 63n)) } });
  expect(read(BigInt64Array, 10, 1)).toEqual([expected]);
});

describe("flags and masks", () => {
  const flags = (text: string) =>
    run(`(W) mov f0:ud 0:ud; ${text}; (W) mov r10:ud f0:ud`, {
      registers,
      global: [32],
      metadata: { simdWidth: 32 },
    }).read(Int32Array, 10, 1)[0];

  test("a condition sees the wrapped result", () => {
    expect(flags("add (4) (lt)f0 null:d r2:d r3:d")).toBe(0b0100);
    expect(flags("add (4) (ov)f0 null:d r2:d r3:d")).toBe(0b1100);
  });

  test("the second half of the lanes has the second half of the flag", () => {
    expect(flags("cmp (16|M16) (eq)f0 null:d r2<0;1,0>:d 7:w")).toBe(0xffff0000 | 0);
  });

  test.each([
    ["(f0)", [1, poisonWord, 1, poisonWord]],
    ["(~f0)", [poisonWord, 1, poisonWord, 1]],
    ["(f0.any)", [1, 1, 1, 1]],
    ["(f0.all)", [poisonWord, poisonWord, poisonWord, poisonWord]],
  ])("%s", (predicate, expected) => {
    expect(run(`(W) mov f0:ud 5:ud; ${predicate} mov (4) r10:d 1:w`).read(Int32Array, 10, 4)).toEqual(expected);
  });

  test("lanes past the group's end are off, unless the mask is ignored", () => {
    const { read } = run("mov (4) r10:d 1:w; (W) mov (4) r11:d 1:w", { global: [3] });
    expect([read(Int32Array, 10, 4), read(Int32Array, 11, 4)]).toEqual([
      [1, 1, 1, poisonWord],
      [1, 1, 1, 1],
    ]);
  });
});

test("mul, then mach or macl, give the halves of any product", () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer(), fc.constantFrom("d", "ud"), (x, y, type) => {
      const multiply = `mul acc0:${type} r2:${type} r3:uw`;
      const { read } = run(
        `${multiply}; mach r10:${type} r2:${type} r3:${type}; ${multiply}; macl r11:${type} r2:${type} r3:${type}`,
        {
          registers: { 2: Int32Array.of(x), 3: Int32Array.of(y) },
        },
      );
      const product = type === "d" ? BigInt(x) * BigInt(y) : BigInt(x >>> 0) * BigInt(y >>> 0);
      expect([...read(Int32Array, 10, 1), ...read(Int32Array, 11, 1)]).toEqual([
        Number(BigInt.asIntN(32, product >> 32n)),
        Math.imul(x, y),
      ]);
    }),
    seeded,
  );
});

test.each<[string, (x: bigint, y: bigint, count: bigint) => bigint]>([
  ["add r10:q r2:q -r3:q", (x, y) => x - y],
  ["add r10:q r2:q r3:d", (x, y) => x + BigInt.asIntN(32, y)],
  ["mov r10:q (abs)r2:q", (x) => (x < 0n ? -x : x)],
  ["mov (sat) r10:uq r2:q", (x) => (x < 0n ? 0n : x)],
  ["shl r10:q r2:q r3:d", (x, _, count) => x << count],
  ["asr r10:q r2:q r3:d", (x, _, count) => x >> count],
  ["shr r10:uq r2:uq r3:ud", (x, _, count) => BigInt.asUintN(64, x) >> count],
  ["rol r10:uq r2:uq r3:uq", (x, _, count) => (x << count) | (BigInt.asUintN(64, x) >> (64n - count))],
])("%s", (text, expected) => {
  const long = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
  fc.assert(
    fc.property(long, long, (x, y) => {
      const { read } = run(text, { registers: { 2: BigInt64Array.of(x), 3: BigInt64Array.of(y) } });
      expect(read(BigInt64Array, 10, 1)).toEqual([BigInt.asIntN(64, expected(x, y, y & 63n))]);
    }),
    seeded,
  );
});

describe("indirect operands", () => {
  test("each lane follows its own address", () => {
    const addresses = Uint16Array.from(laneNumbers, (lane) => 2 * 64 + 4 * (15 - lane));
    const { read } = run("(W) mov (16) a0:uw r3:uw; mov (16) r10:d r[a0.0]<1,0>:d", {
      registers: { 2: laneNumbers, 3: addresses },
    });
    expect(read(Int32Array, 10, 16)).toEqual(Array.from(laneNumbers, (lane) => 15 - lane));
  });

  test("an address past the registers faults", () => {
    expect(() => run("(W) mov a0:uw 8190:uw; mov (4) r[a0.0]:d 1:w")).toThrow(
      "out of bounds: indirect access to byte 8190",
    );
  });
});
