import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Rounding, double, half, halfBits, halfFromBits, roundToFormat } from "../src/numbers/formats.ts";
import { exactMultiplyAdd, exactOf, fusedMultiplyAdd, roundExact } from "../src/numbers/fused.ts";
import { run } from "./assembly.ts";

const keepDenormals = 0x4c0;
const withMode = (bits: number, text: string) => `(W) mov cr0:ud ${bits}:ud; ${text}`;
const floats = (text: string, ...sources: number[][]) =>
  run(text, {
    registers: Object.fromEntries(sources.map((values, index) => [2 + index, Float32Array.from(values)])),
  }).read(Float32Array, 10, sources[0].length);
const ulp = 2 ** -23;

test.each([
  [Rounding.NearestEven, [1, -1, 1 + 2 * ulp, 0]],
  [Rounding.Up, [1 + ulp, -1, 1 + 2 * ulp, 0]],
  [Rounding.Down, [1, -1 - ulp, 1 + ulp, -0]],
  [Rounding.TowardZero, [1, -1, 1 + ulp, 0]],
])("add rounds in mode %i", (mode, expected) => {
  expect(
    floats(withMode(mode << 4, "add (4) r10:f r2:f r3:f"), [1, -1, 1 + ulp, 1], [2 ** -100, -(2 ** -100), ulp / 2, -1]),
  ).toEqual(expected);
});

test("mad rounds once, where rounding to double first would tie", () => {
  const [x, y] = [2 ** -12 * (1 + ulp), 2 ** -12 * (1 - ulp)];
  expect(floats("mad r10:f r2:f r3:f r4:f", [1 + ulp], [x], [y])).toEqual([1 + ulp]);
});

test("denormals are flushed until cr0 keeps them, but a plain move always copies them", () => {
  const tiny = [2 ** -140, -(2 ** -126)];
  expect(floats("mul (2) r10:f r2:f 0.5:f", tiny)).toEqual([0, -0]);
  expect(floats(withMode(keepDenormals, "mul (2) r10:f r2:f 0.5:f"), tiny)).toEqual([2 ** -141, -(2 ** -127)]);
  expect(floats("mov (2) r10:f r2:f", tiny)).toEqual(tiny);
  expect(run("mov r10:f r2:f", { registers: { 2: Int32Array.of(0x7f800001) } }).read(Int32Array, 10, 1)).toEqual([
    0x7f800001,
  ]);
});

test.each([
  ["mov (4) (sat) r10:f r2:f", [1, 0, 0, 0.5]],
  ["rnde (4) r10:f r2:f", [2, -2, NaN, 0]],
  ["rndu (4) r10:f r2:f", [3, -1, NaN, 1]],
  ["frc (4) r10:f r2:f", [0.5, 0.5, NaN, 0.5]],
  ["sel (4) (ge)f0 r10:f r2:f 1:f", [2.5, 1, 1, 1]],
  ["cmp (4) (ne)f0 null:f r2:f r2:f; (f0) sel (4) r10:f r2:f 9:f", [9, 9, NaN, 9]],
  ["mov (4) acc0:f 1:f; mac (4) r10:f r2:f -(abs)r2:f", [-5.25, 3.25, NaN, 0.75]],
  ["math.exp (4) r10:f r2:f", [2 ** 2.5, 2 ** -1.5, NaN, Math.SQRT2].map(Math.fround)],
])("%s", (text, expected) => {
  expect(floats(text, [2.5, -1.5, NaN, 0.5])).toEqual(expected);
});

describe("conversions", () => {
  const registers = {
    2: Float32Array.of(-2.9, 3e9, NaN, -Infinity),
    3: BigUint64Array.of(2n ** 63n + 2n ** 39n + 1n, 2n ** 64n - 1n),
  };

  test("floats truncate and clamp to integers", () => {
    expect(run("mov (4) r10:d r2:f", { registers }).read(Int32Array, 10, 4)).toEqual([-2, 2 ** 31 - 1, 0, -(2 ** 31)]);
    const { read } = run("mov (4) r11<2>:ud r2:ud; mov (4) r10:q r11<2;1,0>:f", { registers });
    expect(read(BigInt64Array, 10, 4)).toEqual([-2n, 3000000000n, 0n, -(2n ** 63n)]);
  });

  test("64-bit integers round once", () => {
    expect(run("mov r10<2>:f r3:uq", { registers }).read(Float32Array, 10, 1)).toEqual([2 ** 63 + 2 ** 40]);
    expect(
      run(withMode(Rounding.TowardZero << 4, "mov r10:df r3.1:uq"), { registers }).read(Float64Array, 10, 1),
    ).toEqual([2 ** 64 - 2048]);
  });

  test("half has its own range", () => {
    const { read } = run(withMode(keepDenormals, "mov (4) r10:hf r2:f"), {
      registers: { 2: Float32Array.of(65519, 65520, 2 ** -25, 1.5 * 2 ** -24) },
    });
    expect(read(Uint16Array, 10, 4)).toEqual([0x7bff, 0x7c00, 0, 2]);
  });

  test("every half that is a number survives a trip through a double", () => {
    const all = Array.from({ length: 0x10000 }, (_, bits) => bits).filter((bits) => (bits & 0x7fff) <= 0x7c00);
    expect(all.filter((bits) => halfBits(roundToFormat(halfFromBits(bits), half, Rounding.Up)) !== bits)).toEqual([]);
  });
});

describe("doubles", () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
  const moderate = fc.double({ min: -1e6, max: 1e6, noNaN: true }).filter((value) => Math.abs(value) > 1e-6);

  test("the exact path agrees with the host's sums and products", () => {
    fc.assert(
      fc.property(finite, finite, (x, y) => {
        expect(roundExact(exactMultiplyAdd(exactOf(x), exactOf(y), exactOf(0)), double, Rounding.NearestEven)).toBe(
          x * y,
        );
        expect(fusedMultiplyAdd(x, 1, y, Rounding.NearestEven)).toBe(x + y);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  test("the fast multiply-add agrees with the exact one, under cancellation too", () => {
    fc.assert(
      fc.property(moderate, moderate, fc.option(moderate), (x, y, z) => {
        const addend = z ?? -x * y;
        const exact = exactMultiplyAdd(exactOf(x), exactOf(y), exactOf(addend));
        expect(fusedMultiplyAdd(x, y, addend, Rounding.NearestEven)).toBe(
          exact.significand === 0n ? 0 : roundExact(exact, double, Rounding.NearestEven),
        );
      }),
      { seed: 3, numRuns: 500 },
    );
  });

  test("the macros keep exponents that a double cannot", () => {
    const { read } = run(
      withMode(
        keepDenormals,
        `math.invm (2) (eo)f0 r5.mme0:df r2:df r3:df; (~f0) madm (2) r5:df r4:df r2:df r5.mme0:df`,
      ),
      { registers: { 2: Float64Array.of(2 ** -1060, 1), 3: Float64Array.of(2 ** -1070, 0), 4: Float64Array.of(0, 0) } },
    );
    expect(read(Float64Array, 5, 2)).toEqual([1024, Infinity]);
  });
});

test("the math unit errs on request, by nearly its bound and no more", () => {
  const inputs = Float32Array.from({ length: 16 }, (_, lane) => 4.5 + lane / 2);
  const { read } = run("math.sqrt (16) r10:f r2:f", { registers: { 2: inputs }, mathErrorSeed: 1 });
  const errors = read(Float32Array, 10, 16).map((root, lane) => (root - Math.sqrt(inputs[lane])) / (2 * ulp));
  expect(errors.filter((error) => Math.abs(error) < 3 || Math.abs(error) > 4)).toEqual([]);
  expect(new Set(errors.map(Math.sign)).size).toBe(2);
});

test("srnd adds its random bits, then truncates", () => {
  const registers = { 2: Float32Array.of(1 + 2 ** -11, 1 + 2 ** -11), 3: Uint32Array.of(0xfff, 0x1000) };
  const { read } = run("srnd (2) r10<2>:hf r2:f r3:f", { registers });
  expect(read(Uint16Array, 10, 4).filter((_, word) => word % 2 === 0)).toEqual([0x3c00, 0x3c01]);
});

test("dpas multiplies a row by each lane's column", () => {
  const shape = 8 | (1 << 8);
  const columns = Int8Array.from({ length: 512 }, (_, byte) => ((byte >> 2) % 16) - 8);
  const { read } = run(`dpas.${shape} (16) r10:d r2:d r20:b r3:ub`, {
    registers: { 2: new Int32Array(16).fill(5), 3: new Uint8Array(32).fill(200), 20: columns },
  });
  expect(read(Int32Array, 10, 16)).toEqual(Array.from({ length: 16 }, (_, lane) => 5 + 32 * 200 * (lane - 8)));
});
