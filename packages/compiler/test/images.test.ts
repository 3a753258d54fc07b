import { SamplerBits } from "@spv2gen/ir";
import type { ImageType, SamplerState } from "@spv2gen/machine";
import type { Argument } from "@spv2gen/simulator";
import { describe, expect, test } from "vitest";
import { type Options, assembly, compiled, configurations, kernelText, loaded, output } from "./ir-kernel.ts";

const { Nearest, Linear, Clamp, ClampToEdge, Repeat, Normalized } = SamplerBits;
const floats = "<4 x float>";
const integers = "<4 x i32>";

/** Channel `c` of pixel `p` is `first + 4 * p + c`. */
function image(size: number[], { first = 1, type = "image_2d" as ImageType, integer = false } = {}) {
  const length = size.reduce((count, extent) => count * extent, 4);
  const values = Array.from({ length }, (_, index) => first + index);
  const data = integer ? Int32Array.from(values) : Float32Array.from(values);
  return { kind: "image", type, size, order: "rgba", channelType: integer ? "signed_int32" : "float", data } as const;
}
const pixel = (index: number, first = 1) => [0, 1, 2, 3].map((channel) => first + 4 * index + channel);
const border = [0, 0, 0, 0];

const sampler = (addressing: SamplerState["addressing"], more: Partial<SamplerState> = {}): Argument => ({
  kind: "sampler",
  addressing,
  filter: "nearest",
  normalized: false,
  ...more,
});

const listOf = (type: string, values: string) => values.replaceAll(/(^|, )/g, `$1${type} `);
const sample = (handles: string, at: string, type = floats, shape = "Plane") =>
  `call ${type} @GenISA_sampleLptr.${shape}(${listOf("i64", handles)}, ${listOf("float", at)})`;
const fetch = (handle: string, at: string, row = "ldptr.Plane") =>
  `call ${floats} @GenISA_${row}(i64 ${handle}, ${listOf("i32", at)})`;

/** Each work-item's four numbers. `out` starts as what the kernel may read from it. */
function run(text: string, options: Options, out: Float32Array | Int32Array, rest: Argument[], kernel = "k0") {
  loaded(text, options).run({ kernel, global: [out.length / 4], arguments: [{ kind: "buffer", data: out }, ...rest] });
  return Array.from({ length: out.length / 4 }, (_, item) => [...out.subarray(4 * item, 4 * item + 4)]);
}
const room = (items: number) => new Float32Array(4 * items);

/** Samples `%in` where this work-item's part of `%out` says. */
const sampleAt = (handle: string, type = floats, shape = "Plane", level = "0.0") =>
  kernelText(
    { "%out": "int*", "%in": shape === "Plane" ? "image2d_t" : "image2d_array_t", "%s": "sampler_t" },
    `%index = shl i32 %id, 4
    %from = getelementptr i8, ptr addrspace(1) %out, i32 %index
    %at = load <4 x float>, ptr addrspace(1) %from, align 4
    ${["x", "y", "z", "w"].map((name, axis) => `%${name} = extractelement <4 x float> %at, i32 ${axis}`).join("\n")}
    %texel = ${sample(`%in, ${handle}`, `%x, %y, ${shape === "Plane" ? "0.0" : "%z"}, ${level}`, type, shape)}
    ${output(`${type} %texel`)}`,
  );
const places = (...all: number[][]) => Float32Array.from(all.flatMap((at) => [...at, 0, 0, 0].slice(0, 4)));
const asIntegers = (values: Float32Array) => new Int32Array(values.buffer);

function channelsKernel(channels: number, access: string, row: string) {
  const parts = [0, 1, 2, 3].map((channel) => (channels & (1 << channel) ? `%c${channel}` : "0.0"));
  return kernelText(
    { "%out": "float*", "%in": `${access} image2d_t` },
    `%texel = ${fetch("%in", "%id, 1, 0, 0", row)}
    ${[0, 1, 2, 3].map((channel) => `%c${channel} = extractelement ${floats} %texel, i32 ${channel}`).join("\n")}
    %some = call ${floats} @GenISA_buildVector(${listOf("float", parts.join(", "))})
    ${output(`${floats} %some`)}`,
  );
}

describe.each(configurations)("with %j", (options) => {
  // Levels of 4, 2 and 1 pixels a side.
  const chain = { ...image([21, 1]), size: [4, 4], levels: 3 };

  test("a level is sampled, or found from gradients", () => {
    const normalized = sampler("clamp_edge", { normalized: true });
    const at = places([0.6, 0.6, 0, 0], [0.6, 0.6, 0, 1], [0.6, 0.6, 0, 2]);
    const expected = [pixel(10), pixel(19), pixel(20)];
    const text = sampleAt("%s", floats, "Plane", "%w");
    expect(run(text, options, at, [chain, normalized])).toEqual(expected);
    const sloped = text
      .replace("sampleLptr", "sampleDptr")
      .replace("float %w)", `${listOf("float", "0.0, 0.0, 0.0, 0.0, %w, 0.0")})`);
    const slopes = places([0.6, 0.6, 0, 0.25], [0.6, 0.6, 0, 0.5], [0.6, 0.6, 0, 1]);
    expect(run(sloped, options, slopes, [chain, normalized])).toEqual(expected);
  });

  test.each([
    ["read", "ldptr.Plane"],
    ["readwrite", "typedread.Plane"],
  ])("a level of a %s image is fetched", (access, row) => {
    const body = `%texel = ${fetch("%in", "0, 0, 0, %id", row)}\n${output(`${floats} %texel`)}`;
    const text = kernelText({ "%out": "float*", "%in": `${access} image2d_t` }, body);
    expect(run(text, options, room(3), [chain])).toEqual([pixel(0), pixel(16), pixel(20)]);
  });

  test.each([
    ["read", "ldptr.Plane"],
    ["readwrite", "typedread.Plane"],
  ])("any set of channels of a %s image", (access, row) => {
    for (let channels = 0; channels < 16; channels++) {
      const some = (values: number[]) => values.map((value, channel) => (channels & (1 << channel) ? value : 0));
      const actual = run(channelsKernel(channels, access, row), options, room(3), [image([2, 2])]);
      expect(actual).toEqual([some(pixel(2)), some(pixel(3)), border]);
    }
  });

  test("a tiny negative coordinate reads the border, and only if there is one", () => {
    const read = (handle: string | number, given: Argument) =>
      run(sampleAt(String(handle)), options, places([-1e-6, 0], [1.5, -1e-6], [1.5, 1.5]), [image([2, 2]), given]);
    expect(read("%s", sampler("clamp_border"))).toEqual([border, border, pixel(3)]);
    expect(read(Nearest | Clamp, sampler("none"))).toEqual([border, border, pixel(3)]);
    expect(read("%s", sampler("repeat", { normalized: true }))).toEqual([pixel(1), pixel(3), pixel(3)]);
    expect(read(Nearest | Repeat | Normalized, sampler("none"))).toEqual([pixel(1), pixel(3), pixel(3)]);
    expect(read(Linear | Clamp, sampler("none"))[0]).toEqual(pixel(0).map((value) => value / 4));
  });

  test("an integer array has a border, and its layer is rounded to even and clamped", () => {
    const read = (handle: string | number, given: Argument, scale = 1) => {
      const at = places([-1e-6, 0, 0], [1.9 * scale, 0, 1.5], [0, scale, 0.5], [0, 0, 9], [0, 0, -3], [2 * scale, 0]);
      const layers = image([2, 2, 3], { type: "image_2d_array", integer: true });
      return run(sampleAt(String(handle), integers, "PlaneArray"), options, asIntegers(at), [layers, given]);
    };
    const inside = [pixel(9), pixel(2), pixel(8), pixel(0)];
    expect(read("%s", sampler("clamp_border"))).toEqual([border, ...inside, border]);
    expect(read("%s", sampler("clamp_border", { normalized: true }), 0.5)).toEqual([border, ...inside, border]);
    expect(read(Nearest | Clamp | Normalized, sampler("none"), 0.5)).toEqual([border, ...inside, border]);
    expect(read("%s", sampler("clamp_edge"))).toEqual([pixel(0), ...inside, pixel(1)]);
  });

  test.each([
    [Nearest | Clamp, [border, pixel(2), pixel(3), border]],
    [Nearest | ClampToEdge, [pixel(2), pixel(2), pixel(3), pixel(3)]],
  ])("whole coordinates with the inline sampler %i", (bits, expected) => {
    const text = kernelText(
      { "%out": "float*", "%in": "image2d_t" },
      `%x = sub i32 %id, 1
      %u = sitofp i32 %x to float
      %texel = ${sample(`%in, ${bits}`, "%u, 1.0, 0.0, 0.0")}
      ${output(`${floats} %texel`)}`,
    );
    expect(run(text, options, room(4), [image([2, 2])])).toEqual(expected);
  });

  test("a read with uniform operands reaches every lane, where only some run", () => {
    const text = kernelText(
      { "%out": "float*", "%a": "image2d_t", "%b": "readwrite image2d_t" },
      `%late = icmp ugt i32 %id, 19
      br i1 %late, label %read, label %done
    read:
      %first = ${sample(`%a, ${Nearest | ClampToEdge}`, "1.0, 0.0, 0.0, 0.0")}
      %second = ${fetch("%b", "0, 1, 0, 0", "typedread.Plane")}
      %sum = fadd ${floats} %first, %second
      ${output(`${floats} %sum`)}
      br label %done
    done:`,
    );
    const actual = run(text, options, room(40), [image([2, 2]), image([2, 2], { first: 100 })]);
    expect(actual).toEqual(actual.map((_, item) => (item > 19 ? [113, 115, 117, 119] : border)));
  });

  test("a level and gradients leave the coordinates in their places", () => {
    const rest = [image([2, 2, 3], { type: "image_2d_array" }), sampler("clamp_edge")];
    const level = sampleAt("%s", floats, "PlaneArray", "%w");
    const gradients = sampleAt("%s", floats, "PlaneArray", "%w, %w, 0.0, %w, %w, 0.0").replace("sampleL", "sampleD");
    for (const text of [level, gradients]) expect(run(text, options, places([1, 0, 2]), rest)).toEqual([pixel(9)]);
  });

  test("a level that is not a constant, in a fetch, a typed read and a query", () => {
    const text = kernelText(
      { "%out": "float*", "%a": "image3d_t", "%b": "readwrite image3d_t" },
      `%first = ${fetch("%a", "1, 0, 2, %id", "ldptr.Volume")}
      %second = ${fetch("%b", "0, 1, 1, %id", "typedread.Volume")}
      %sizes = call ${integers} @GenISA_resinfoptr.Volume(i64 %a, i32 %id)
      %third = sitofp ${integers} %sizes to ${floats}
      %two = fadd ${floats} %first, %second
      %sum = fadd ${floats} %two, %third
      ${output(`${floats} %sum`)}`,
    );
    const volume = () => image([2, 2, 3], { type: "image_3d" });
    const expected = [2, 2, 3, 1].map((size, channel) => size + pixel(9)[channel]! + pixel(6)[channel]!);
    expect(run(text, options, room(1), [volume(), volume()])).toEqual([expected]);
  });

  test("each lane chooses its own image and sampler", () => {
    const text = kernelText(
      { "%out": "float*", "%unused": "image1d_t", "%a": "image2d_t", "%s": "sampler_t", "%b": "image2d_t" },
      `%odd = trunc i32 %id to i1
      %late = icmp ugt i32 %id, 1
      %in = select i1 %odd, i64 %b, i64 %a
      %with = select i1 %late, i64 ${Nearest | Clamp}, i64 %s
      %texel = ${sample("%in, %with", "7.0, 0.0, 0.0, 0.0")}
      %width = call i32 @GenISA_imageProperty.Width(i64 %in)
      %wide = sitofp i32 %width to float
      %all = insertelement ${floats} %texel, float %wide, i32 3
      ${output(`${floats} %all`)}`,
    );
    const rest = [image([1], { type: "image_1d" }), image([2, 1]), sampler("clamp_edge"), image([3, 1], { first: 50 })];
    expect(run(text, options, room(4), rest)).toEqual([
      [5, 6, 7, 2],
      [58, 59, 60, 3],
      [0, 0, 0, 2],
      [0, 0, 0, 3],
    ]);
  });

  test("a recursive function takes the images and samplers of two kernels", () => {
    const call = (handles: string) => `%texel = call ${floats} @swap(${listOf("i64", handles)}, i32 %id)`;
    const text = `
      define internal ${floats} @swap(i64 %a, i64 %b, i64 %s, i32 %times) {
      entry:
        %stop = icmp eq i32 %times, 0
        br i1 %stop, label %read, label %again
      read:
        %texel = ${sample("%a, %s", "5.0, 0.0, 0.0, 0.0")}
        ret ${floats} %texel
      again:
        %fewer = sub i32 %times, 1
        %deeper = call ${floats} @swap(i64 %b, i64 %a, i64 %s, i32 %fewer)
        ret ${floats} %deeper
      }
      ${kernelText({ "%out": "float*", "%a": "image2d_t", "%b": "image2d_t", "%s": "sampler_t" }, call("%a, %b, %s") + output(`${floats} %texel`))}
      ${kernelText({ "%out": "float*", "%a": "image2d_t" }, call(`%a, %a, ${Nearest | ClampToEdge}`) + output(`${floats} %texel`), 1)}`;
    const rest = [image([2, 1]), image([2, 1], { first: 50 }), sampler("clamp_edge")];
    expect(run(text, options, room(3), rest)).toEqual([pixel(1), pixel(1, 50), pixel(1)]);
    expect(run(text, options, room(2), [image([3, 1])], "k1")).toEqual([pixel(2), pixel(2)]);
  });

  test("samplers past the sixteenth", () => {
    const names = Array.from({ length: 35 }, (_, index) => `%s${index}`);
    const read = (handle: string | number, clamping: number) => {
      const text = kernelText(
        { "%out": "float*", "%in": "image2d_t", ...Object.fromEntries(names.map((name) => [name, "sampler_t"])) },
        `%texel = ${sample(`%in, ${handle}`, "5.5, 0.0, 0.0, 0.0")} ${output(`${floats} %texel`)}`,
      );
      const samplers = names.map((_, index) => sampler(index === clamping ? "clamp_edge" : "clamp_border"));
      return run(text, options, room(1), [image([2, 1]), ...samplers])[0];
    };
    for (const index of [15, 16, 34])
      expect([read(names[index]!, index), read(names[index]!, 2)]).toEqual([pixel(1), border]);
    expect(read(Nearest | ClampToEdge, -1)).toEqual(pixel(1));
  });

  test("a write is read back after a fence", () => {
    const text = kernelText(
      { "%out": "float*", "%both": "readwrite image1d_array_t" },
      `%x = sitofp i32 %id to float
      call void @GenISA_typedwrite.LineArray(i64 %both, i32 %id, i32 1, i32 0, i32 0, float %x, float 7.0, float %x, float 7.0)
      call void @GenISA_memoryfence.Subgroup_Acquire_Release_Image()
      %texel = ${fetch("%both", "%id, 1, 0, 0", "typedread.LineArray")}
      ${output(`${floats} %texel`)}`,
    );
    const both = image([2, 2], { type: "image_1d_array" });
    const written = [0, 1].map((x) => [x, 7, x, 7]);
    expect(run(text, options, room(2), [both])).toEqual(written);
    expect([...both.data]).toEqual([pixel(0), pixel(1), ...written].flat());
  });
});

test("a message returns no channel after the last one used, and has a header only to skip two", () => {
  const messageFor = (channels: number) => {
    const descriptor = Number(
      /send\.smpl .* (0x\w{8})/.exec(assembly(channelsKernel(channels, "read", "ldptr.Plane")))![1],
    );
    return { channels: ((descriptor >> 20) & 31) / 2, hasHeader: (descriptor & (1 << 19)) !== 0 };
  };
  expect([0b0001, 0b0101, 0b1000].map(messageFor)).toEqual([
    { channels: 1, hasHeader: false },
    { channels: 3, hasHeader: false },
    { channels: 1, hasHeader: true },
  ]);
});

test("unused images and samplers have rows, and only the properties that are read do", () => {
  const text = kernelText(
    { "%s": "sampler_t", "%a": "write image2d_array_depth_t", "%out": "int*", "%b": "image1d_buffer_t" },
    `%width = call i32 @GenISA_imageProperty.Width(i64 %b) ${output("i32 %width")}`,
  );
  const [kernel] = loaded(text).program.kernels;
  expect(kernel!.usesSampling).toBeFalsy();
  expect(kernel!.payload.filter(({ kind }) => /^(image|sampler)/.test(kind))).toEqual([
    { kind: "sampler", index: 0, samplerIndex: 0 },
    { kind: "image", index: 1, imageType: "image_2d_array_depth", access: "writeonly", binding: 0 },
    { kind: "image", index: 3, imageType: "image_buffer", access: "readonly", binding: 1 },
    { kind: "image_width", index: 3, offset: expect.any(Number), size: 4 },
  ]);
});

test.each([
  { simd: 32, green: "LocalId_1", localIdBytes: 192, expected: (item: number) => Math.floor(item / 12) },
  { simd: 16, green: "LocalId_1", localIdBytes: 0, expected: (item: number) => Math.floor(item / 12) },
  { simd: 32, green: "SubgroupId", localIdBytes: 0, expected: (item: number) => item >> 5 },
] as const)("a kernel with only images takes three local ids or none: $simd lanes, $green", (row) => {
  const text = kernelText(
    { "%to": "write image2d_t" },
    `%y = call i32 @GenISA_DCL_SystemValue.LocalId_1.i32()
    %green = call i32 @GenISA_DCL_SystemValue.${row.green}.i32()
    call void @GenISA_typedwrite.Plane(i64 %to, ${listOf("i32", "%id, %y, 0, 0, %id, %green, 0, 0")})`,
  );
  const program = loaded(text, { simd: row.simd });
  const to = image([12, 4], { integer: true });
  program.run({ global: [12, 4], local: [12, 4], arguments: [to] });
  expect(program.program.kernels[0]!.localIdBytes ?? 0).toBe(row.localIdBytes);
  expect([...to.data]).toEqual(Array.from({ length: 48 }, (_, item) => [item % 12, row.expected(item), 0, 0]).flat());
});

test("lowered text compiles to the same binary", () => {
  const text = sampleAt("%s");
  expect(compiled(compiled(text, { emit: "genisa" }))).toEqual(compiled(text));
});

test.each([
  [
    /multisampled image cannot be read/,
    kernelText(
      { "%out": "float*", "%in": "image2d_msaa_t" },
      `%texel = ${fetch("%in", "0, 0, 0, 1", "ldmsptr.Plane")} ${output(`${floats} %texel`)}`,
    ),
  ],
  [/sampler is not one of a kernel's arguments, or a constant/, sampleAt("15")],
  [/has the type "picture"/, kernelText({ "%in": "picture" }, "")],
  [
    /241 image arguments/,
    kernelText(Object.fromEntries(Array.from({ length: 241 }, (_, index) => [`%i${index}`, "image2d_t"])), ""),
  ],
  [
    /library's function can use this sampler only when it is linked/,
    `define ${floats} @corner(i64 %in, i64 %s) {
      %texel = ${sample("%in, %s", "0.0, 0.0, 0.0, 0.0")}
      ret ${floats} %texel
    }`,
  ],
])("refuses with %s", (message, text) => {
  expect(() => compiled(text)).toThrow(message);
});
