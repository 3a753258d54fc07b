/** Expected values follow the formulas of the OpenCL specification's "Image Addressing and Filtering". */
import { deepStrictEqual, ok } from "node:assert/strict";
import { type ImageType, type SamplerState, addressingModes, filterModes } from "@spv2gen/machine";
import type { Argument, Image } from "@spv2gen/simulator";
import { randomFrom } from "../random.ts";
import { type Scenario, buffer } from "./scenario.ts";

interface Shape {
  readonly type: ImageType;
  readonly name: string;
  readonly size: readonly number[];
  /** The coordinates that are filtered; any other is a layer's number. */
  readonly dimensions: number;
}

const plane: Shape = { type: "image_2d", name: "image2d_t", size: [5, 3], dimensions: 2 };
const shapes: readonly Shape[] = [
  { type: "image_1d", name: "image1d_t", size: [7], dimensions: 1 },
  { type: "image_1d_array", name: "image1d_array_t", size: [7, 3], dimensions: 1 },
  plane,
  { type: "image_2d_array", name: "image2d_array_t", size: [5, 3, 4], dimensions: 2 },
  { type: "image_3d", name: "image3d_t", size: [5, 3, 4], dimensions: 3 },
  { type: "image_2d_depth", name: "image2d_depth_t", size: [5, 3], dimensions: 2 },
];
const bufferShape: Shape = { type: "image_buffer", name: "image1d_buffer_t", size: [9], dimensions: 1 };

const samplers: readonly SamplerState[] = addressingModes
  .flatMap((addressing) =>
    filterModes.flatMap((filter) => [false, true].map((normalized) => ({ addressing, filter, normalized }))),
  )
  .filter(({ addressing, normalized }) => normalized || (addressing !== "repeat" && addressing !== "mirror"));
const addressingNames = {
  none: "NONE",
  clamp_border: "CLAMP",
  clamp_edge: "CLAMP_TO_EDGE",
  repeat: "REPEAT",
  mirror: "MIRRORED_REPEAT",
};
const samplerText = ({ addressing, filter, normalized }: SamplerState): string =>
  `CLK_ADDRESS_${addressingNames[addressing]} | CLK_FILTER_${filter.toUpperCase()} | CLK_NORMALIZED_COORDS_${normalized ? "TRUE" : "FALSE"}`;

const isDepth = ({ type }: Shape): boolean => type.includes("depth");
const swizzle = ({ size }: Shape): string => ["x", "xy", "xyzw"][size.length - 1]!;
const pixelCount = ({ size }: Shape): number => size.reduce((count, extent) => count * extent);
const coordinatesOf = ({ size }: Shape, pixel: number): number[] =>
  [0, 1, 2, 3].map(
    (axis) => Math.floor(pixel / size.slice(0, axis).reduce((count, extent) => count * extent, 1)) % (size[axis] ?? 1),
  );

function floatImage(
  shape: Shape,
  random: () => number,
): Image & { readonly kind: "image"; readonly data: Float32Array } {
  const data = Float32Array.from({ length: pixelCount(shape) * (isDepth(shape) ? 1 : 4) }, random);
  return {
    kind: "image",
    type: shape.type,
    size: shape.size,
    order: isDepth(shape) ? "depth" : "rgba",
    channelType: "float",
    data,
  };
}

/** The pixels along one axis that a coordinate reads, with their weights. */
function taps(
  coordinate: number,
  extent: number,
  { addressing, filter, normalized }: SamplerState,
): [pixel: number, weight: number][] {
  let u = normalized ? coordinate * extent : coordinate;
  if (addressing === "repeat") u = (coordinate - Math.floor(coordinate)) * extent;
  if (addressing === "mirror") u = Math.abs(coordinate - 2 * Math.round(coordinate / 2)) * extent;
  const address = (pixel: number): number =>
    addressing === "repeat"
      ? (pixel + extent) % extent
      : addressing === "clamp_border"
        ? pixel
        : Math.min(Math.max(pixel, 0), extent - 1);
  if (filter === "nearest") return [[address(Math.floor(u)), 1]];
  const first = Math.floor(u - 0.5);
  return [
    [address(first), 1.5 + first - u],
    [address(first + 1), u - 0.5 - first],
  ];
}

function expectedSample(
  shape: Shape,
  data: Float32Array,
  sampler: SamplerState,
  at: ArrayLike<number>,
  channel: number,
): number {
  const sum = (axis: number, pixel: number): number => {
    if (axis < 0) return isDepth(shape) ? data[pixel]! : data[4 * pixel + channel]!;
    const extent = shape.size[axis]!;
    const reads =
      axis < shape.dimensions
        ? taps(at[axis]!, extent, sampler)
        : [[Math.min(Math.max(Math.round(at[axis]!), 0), extent - 1), 1] as const];
    return reads.reduce(
      (total, [index, weight]) =>
        total + (index < 0 || index >= extent ? 0 : weight * sum(axis - 1, pixel * extent + index)),
      0,
    );
  };
  return sum(shape.size.length - 1, 0);
}

const samples = 75;

function samplingCase(kernel: string, shape: Shape, sampler: SamplerState, inline: boolean): Scenario["cases"][string] {
  return (loaded) => {
    const random = randomFrom(1);
    const image = floatImage(shape, random);
    const at = Float32Array.from({ length: 4 * samples }, (_, index) => {
      const axis = index % 4;
      const extent = shape.size[axis] ?? 1;
      // Odd sixteenths of a pixel, so that no rounding moves one to the next pixel; then a tiny negative number.
      const [least, span] = sampler.addressing === "none" ? [0.5, extent - 1] : [-2 * extent, 5 * extent];
      const pixels =
        index === 0 && sampler.addressing === "clamp_border"
          ? -1e-6
          : least + (2 * Math.floor(random() * span * 8) + 1) / 16;
      return sampler.normalized && axis < shape.dimensions ? pixels / extent : pixels;
    });
    const out = new Float32Array(4 * samples);
    const given: Argument[] = inline ? [] : [{ kind: "sampler", ...sampler }];
    loaded.run({ kernel, global: [samples], arguments: [buffer(out), buffer(at), image, ...given] });
    out.forEach((actual, index) => {
      const place = at.subarray(index & ~3, (index & ~3) + 4);
      const expected = expectedSample(shape, image.data, sampler, place, index % 4);
      ok(
        Math.abs(actual - expected) < 1e-5,
        `at ${place.join(", ")}, channel ${index % 4} is ${actual}, not ${expected}`,
      );
    });
  };
}

const samplerName = ({ addressing, filter, normalized }: SamplerState): string =>
  `${addressing} ${filter}${normalized ? " normalized" : ""}`;
const sampleKernel = (name: string, shape: Shape, parameter: string, sampler: string): string => `
  kernel void ${name}(global float4 *out, global const float4 *at, read_only ${shape.name} image${parameter}) {
    ${sampler}
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].${swizzle(shape)});
  }`;

export const sampling: Scenario = {
  source: [
    ...shapes.map((shape) => sampleKernel(shape.type, shape, ", sampler_t sampler", "")),
    ...samplers.map((sampler, index) =>
      sampleKernel(`inline${index}`, plane, "", `const sampler_t sampler = ${samplerText(sampler)};`),
    ),
  ].join(""),
  cases: Object.fromEntries(
    samplers.flatMap((sampler, index) => [
      ...shapes.map((shape) => [
        `${shape.type} ${samplerName(sampler)}`,
        samplingCase(shape.type, shape, sampler, false),
      ]),
      [`inline ${samplerName(sampler)}`, samplingCase(`inline${index}`, plane, sampler, true)],
    ]),
  ),
};

const copyKernel = (shape: Shape): string => `
  kernel void ${shape.type}(global const int4 *at, read_only ${shape.name} from, write_only ${shape.name} to, read_write ${shape.name} both, global int *facts) {
    int${["", "2", "4"][shape.size.length - 1]} here = at[get_global_id(0)].${swizzle(shape)};
    write_imagef(to, here, read_imagef(from, here) + read_imagef(both, here));
    write_imagef(both, here, read_imagef(from, here) * 2);
    ${shape.size.map((_, axis) => `facts[${axis}] = get_image_${axis < shape.dimensions ? ["width", "height", "depth"][axis] : "array_size"}(from);`).join(" ")}
  }`;

function copyCase(shape: Shape): Scenario["cases"][string] {
  return (loaded) => {
    const random = randomFrom(2);
    const [from, to, both] = [floatImage(shape, random), floatImage(shape, random), floatImage(shape, random)];
    const sums = from.data.map((component, index) => component + both.data[index]!);
    const at = Int32Array.from(
      Array.from({ length: pixelCount(shape) }, (_, pixel) => coordinatesOf(shape, pixel)).flat(),
    );
    const facts = new Int32Array(shape.size.length);
    loaded.run({
      kernel: shape.type,
      global: [pixelCount(shape)],
      arguments: [buffer(at), from, to, both, buffer(facts)],
    });
    deepStrictEqual([to.data, both.data, [...facts]], [sums, from.data.map((component) => 2 * component), shape.size]);
  };
}

const row = (order: Image["order"], channelType: Image["channelType"], data: ArrayBufferView): Argument => ({
  kind: "image",
  type: "image_2d",
  size: [2, 1],
  order,
  channelType,
  data,
});

export const imageAccess: Scenario = {
  source: `${[...shapes, bufferShape].map(copyKernel).join("")}
    kernel void integers(global int4 *out, read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
      int x = get_global_id(0);
      out[x] = read_imagei(from, sampler, (int2)(x - 1, 0));
      if (x < 2) write_imageui(to, (int2)(x, 0), (uint4)(7, 200, 300, 9) + x);
    }
    kernel void convert(read_only image2d_t from, write_only image2d_t to, global int *facts) {
      int2 here = (int2)(get_global_id(0), 0);
      write_imagef(to, here, read_imagef(from, here));
      facts[0] = get_image_channel_order(from) == CLK_BGRA;
      facts[1] = get_image_channel_data_type(from) == CLK_UNORM_INT8;
    }`,
  cases: {
    ...Object.fromEntries([...shapes, bufferShape].map((shape) => [shape.type, copyCase(shape)])),
    integers(loaded) {
      const [out, written] = [new Int32Array(16), new Uint8Array(8)];
      const images = [row("rg", "signed_int16", Int16Array.of(-5, 6, 7, -8)), row("rgba", "unsigned_int8", written)];
      const sampler = { kind: "sampler", addressing: "clamp_border", filter: "nearest", normalized: false } as const;
      loaded.run({ kernel: "integers", global: [4], arguments: [buffer(out), ...images, sampler] });
      deepStrictEqual([...out], [0, 0, 0, 1, -5, 6, 0, 1, 7, -8, 0, 1, 0, 0, 0, 1]);
      deepStrictEqual([...written], [7, 200, 255, 9, 8, 201, 255, 10]);
    },
    formats(loaded) {
      const [written, facts] = [new Uint16Array(8), new Int32Array(2)];
      const images = [
        row("bgra", "unorm_int8", Uint8Array.of(0, 1, 2, 255, 51, 102, 153, 204)),
        row("rgba", "unorm_int16", written),
      ];
      loaded.run({ kernel: "convert", global: [2], arguments: [...images, buffer(facts)] });
      deepStrictEqual([...written, ...facts], [...[2, 1, 0, 255, 153, 102, 51, 204].map((level) => level * 257), 1, 1]);
    },
  },
};
