import { expect, test } from "vitest";
import { type Sampler, gather, levelBetween, sample } from "../src/images/sampling.ts";
import { Surface } from "../src/images/surface.ts";
import type { Image } from "../src/index.ts";

const linear: Sampler = { addressing: "repeat", filter: "linear", mipFilter: "linear", normalized: true };
const reds = (type: Image["type"], size: number[], values: number[], levels = 1) =>
  new Surface({ type, size, levels, order: "r", channelType: "float", data: Float32Array.from(values) }, "it");

function red(surface: Surface, sampler: Partial<Sampler>, coordinates: number[], level = 0, reference?: number) {
  const color = new Float64Array(4);
  sample(surface, { ...linear, ...sampler }, { coordinates, offsets: [0, 0, 0], reference }, level, 0, color);
  return color[0];
}

/** Each face's four pixels hold a power of ten. */
const cube = reds(
  "image_cube",
  [2, 2],
  [0, 1, 2, 3, 4, 5].flatMap((face) => Array<number>(4).fill(10 ** face)),
);
const line = reds("image_1d", [4], [1, 2, 3, 4, 10, 20, 100], 3);

test("a cube is filtered across its edges and corners", () => {
  expect(red(cube, {}, [0, -1, 0])).toBe(1000);
  expect(red(cube, {}, [1, 0, 1])).toBe((1 + 10_000) / 2);
  expect(red(cube, {}, [-1, 1, -1])).toBeCloseTo((10 + 100 + 100_000) / 3);
});

test("levels are blended, biased and bounded", () => {
  const nearest = { filter: "nearest" } as const;
  expect(red(line, nearest, [0.9], 0.25)).toBe(0.75 * 4 + 0.25 * 20);
  expect(red(line, { ...nearest, bias: 1 }, [0.9])).toBe(20);
  expect(red(line, { ...nearest, maxLevel: 1 }, [0.9], 9)).toBe(20);
  expect(red(line, { ...nearest, mipFilter: "nearest" }, [0.9], 1.6)).toBe(100);
  expect(levelBetween(line, [[0], [0.25], [-1]])).toBe(2);
});

test.each([
  ["repeat", 3],
  ["mirror", 2],
  ["mirror_once", 2],
  ["clamp_edge", 1],
  ["clamp_border", 7],
] as const)("%s, left of the image", (addressing, expected) => {
  expect(red(line, { addressing, border: [7, 0, 0, 0] }, [-0.375])).toBe(expected);
});

test("comparisons are filtered, and a gather goes round from the far row", () => {
  expect(red(line, { compare: "less" }, [0.5], 0, 2.5)).toBe(0.5);
  const color = new Float64Array(4);
  const lookup = { coordinates: [0.5, 0.5], offsets: [0, 0], reference: undefined };
  gather(reds("image_2d", [2, 2], [1, 2, 3, 4]), linear, lookup, 0, color);
  expect([...color]).toEqual([3, 4, 2, 1]);
});

test.each([
  ["unorm_short_565", "bgra", 0xf81f, [1, 0, 1, 1]],
  ["unsigned_int_2_101010", "rgba", 0xc0300801, [1, 2, 3, 3]],
  ["float_101111", "rgba", 0x801c03c0, [1, 0.5, 2, 1]],
] as const)("%s is read and written", (channelType, order, word, expected) => {
  const data = channelType === "unorm_short_565" ? new Uint16Array(1) : new Uint32Array(1);
  const surface = new Surface({ type: "image_1d", size: [1], order, channelType, data }, "it");
  const color = new Float64Array(4);
  surface.write([0], Float64Array.from(expected));
  surface.read([0], color);
  expect([data[0], ...color]).toEqual([word, ...expected]);
});

test("an image cannot have more levels than its size allows", () => {
  expect(() => reds("image_1d", [4], [], 4)).toThrow("can have 1 to 3 levels");
});
