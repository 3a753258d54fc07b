import * as machine from "@spv2gen/machine";
import { LscOperation, SamplerOperation, type SamplerState } from "@spv2gen/machine";
import { expect, test } from "vitest";
import type { Image } from "../src/index.ts";
import { device, run } from "./assembly.ts";

const row = (data: ArrayBufferView, order: Image["order"], channelType: Image["channelType"], width: number) =>
  ({ kind: "image", type: "image_2d", size: [width, 1], order, channelType, data }) as const;
const payload = [{ kind: "image", index: 0, imageType: "image_2d", access: "readwrite", binding: 3 }] as const;

function sampled(coordinates: number[], sampler: Partial<SamplerState>) {
  const descriptor = machine.withLengths(
    machine.samplerDescriptor(device, SamplerOperation.SampleLevelZero, 16, 3, 1, false),
    2,
    4,
  );
  const inlineSamplers = [
    { samplerIndex: 1, addressing: "clamp_edge", filter: "nearest", normalized: false, ...sampler } as const,
  ];
  return run(`send.sampler (16) r10 r2 null ${descriptor}`, {
    registers: { 2: Float32Array.from(coordinates), 3: new Float32Array(16).fill(0.5) },
    metadata: { payload, inlineSamplers },
    arguments: [row(Float32Array.of(10, 20, 30, 40), "r", "float", 4)],
  }).read(Float32Array, 10, coordinates.length);
}

test.each<[Partial<SamplerState>, number[], number[]]>([
  [{}, [-3, 1.99, 9, NaN], [10, 20, 40, 10]],
  [{ addressing: "clamp_border" }, [-0.5, 0, 4, -1e-6], [0, 10, 0, 10]],
  [{ addressing: "repeat", normalized: true }, [-0.1, 1.3, 2], [40, 20, 10]],
  [{ addressing: "mirror", normalized: true }, [-0.1, 1.3, 2.6], [10, 30, 30]],
  [{ filter: "linear" }, [0, 0.75, 2, 3.5], [10, 12.5, 25, 40]],
  [{ filter: "linear", addressing: "clamp_border" }, [0, 4.25], [5, 10]],
])("sampling with %j", (sampler, coordinates, expected) => {
  expect(sampled(coordinates, sampler)).toEqual(expected);
});

/** Writes one colour at x, and reads it back. */
function written(image: ReturnType<typeof row>, color: Float32Array | Int32Array, x = 0) {
  const binding = machine.lscExtendedDescriptor(machine.AddressModel.BindingTable, 3, 0);
  const store = machine.withLengths(machine.lscTypedDescriptor(LscOperation.StoreQuad, 15), 1, 0);
  const load = machine.withLengths(machine.lscTypedDescriptor(LscOperation.LoadQuad, 15), 1, 4);
  const { read } = run(`(W) send.tgm null r2 r4 ${store} ${binding} 4; (W) send.tgm r10 r2 null ${load} ${binding}`, {
    registers: {
      2: Int32Array.of(x),
      ...Object.fromEntries([0, 1, 2, 3].map((channel) => [4 + channel, color.slice(channel, channel + 1)])),
    },
    metadata: { payload },
    arguments: [image],
  });
  return [
    [...(image.data as Uint8Array)],
    [10, 11, 12, 13].flatMap((register) => read(color.constructor, register, 1)),
  ];
}

test("formats convert, clamp and fill in missing channels", () => {
  const color = Float32Array.of(0.2, -2, 1.5, NaN);
  expect(written(row(new Uint8Array(4), "bgra", "unorm_int8", 1), color)).toEqual([
    [255, 0, 51, 0],
    [Math.fround(0.2), 0, 1, 0],
  ]);
  expect(written(row(new Int8Array(2), "rg", "snorm_int8", 1), color)).toEqual([
    [25, -127],
    [Math.fround(25 / 127), -1, 0, 1],
  ]);
  expect(written(row(new Uint16Array(1), "luminance", "half_float", 1), Float32Array.of(1.5, 0, 0, 0))).toEqual([
    [0x3e00],
    [1.5, 1.5, 1.5, 1],
  ]);
  expect(written(row(new Uint8Array(4), "srgba", "unorm_int8", 1), Float32Array.of(0.5, 0, 1, 0.5))[0]).toEqual([
    188, 0, 255, 128,
  ]);
  expect(written(row(new Int16Array(2), "rg", "signed_int16", 1), Int32Array.of(-70000, 5, 6, 7))).toEqual([
    [-32768, 5],
    [-32768, 5, 0, 1],
  ]);
});

test("outside the image, writes are dropped and reads give 0", () => {
  expect(written(row(new Float32Array(1), "r", "float", 1), Float32Array.of(5, 5, 5, 5), 1)).toEqual([
    [0],
    [0, 0, 0, 1],
  ]);
});

test("an image whose data does not fit its size is refused", () => {
  expect(() => written(row(new Float32Array(3), "rgba", "float", 1), new Float32Array(4))).toThrow(
    "has 12 bytes; its size and format need 16",
  );
});
