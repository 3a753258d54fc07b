/** The sampler rows that no SPIR-V reaches, and pushed data. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import { loadProgram } from "@spv2gen/simulator";
import { kernelText } from "../../../../packages/compiler/test/ir-kernel.ts";
import type { RowCase } from "../case.ts";
import { runWords, scatteredWords, wordsText } from "../words.ts";

const items = 32;
const samples = 16;
/** One row of pixels, of which every third is green. */
const pixels = Array.from({ length: items }, (_, x) => [x % 3 === 0 ? 0 : 255, 255, 0, 255]).flat();
const green = [0, 1, 0, 1];
const oneBits = 0x3f800000;

/** The first quad of each eight lanes is off, and must not cost the others their mask. */
const keyedSample = `
    %descriptor = call PTR @GenISA_GetBufferPtr.2(i32 0)
    %texture = ptrtoint PTR %descriptor to i64
    %x = uitofp i32 %id to float
    %middle = fadd float %x, 0.5
    %u = fmul float %middle, ${1 / items}
    %place = and i32 %id, 7
    %on = icmp ugt i32 %place, 3
    br i1 %on, label %inside, label %after
  inside:
    %texel = call <5 x float> @GenISA_sampleKillPix.Plane(i64 %texture, i64 %texture, float %u, float 0.5, float 0.0)
    %pair = shufflevector <5 x float> %texel, <5 x float> undef, <2 x i32> <i32 0, i32 4>
    store <2 x float> %pair, PTR %own
    br label %after
  after:`;

const keyedCase = (simd: number): RowCase => ({
  name: `a chroma key in ${simd} lanes`,
  rows: [Op.SampleKillPix],
  source: () => wordsText("shader", items, keyedSample, { more: ["combined-image-sampler"] }),
  options: { simd },
  evidence: "values",
  restsOn: "IGC's `emitSampleInstruction` and vISA's `sample+killpix`; no peer emits it",
  check(binary) {
    const image = {
      type: "image_2d",
      size: [items, 1],
      order: "rgba",
      channelType: "unorm_int8",
      data: Uint8Array.from(pixels),
    } as const;
    const sampler = {
      addressing: "clamp_edge",
      filter: "nearest",
      normalized: true,
      chromaKey: [green, green],
    } as const;
    const results = runWords(binary, "shader", items, new Uint32Array(1), [
      { kind: "image", set: 0, binding: 2, image, sampler },
    ]);
    results.forEach((words, item) =>
      assert.deepEqual(words.slice(0, 2), item % 8 < 4 || item % 3 === 0 ? [0, 0] : [oneBits, 0xffffffff]),
    );
  },
});

/** As OpenCL numbers them. */
const [floatChannels, redGreen] = [0x10de, 0x10b2];

export const cases: RowCase[] = [
  keyedCase(16),
  keyedCase(32),
  {
    name: "a front end reads the control words itself",
    rows: [Op.SamplerLoadMcs, Op.SamplerLoadMultisample16],
    source: () =>
      wordsText(
        "shader",
        samples,
        `%descriptor = call PTR @GenISA_GetBufferPtr.2(i32 0)
         %image = ptrtoint PTR %descriptor to i64
         %control = call <4 x i32> @GenISA_ldmcsptr.Multisampled(i64 %image, i32 0, i32 0, i32 0)
         %low = extractelement <4 x i32> %control, i32 0
         %high = extractelement <4 x i32> %control, i32 1
         %second = lshr i32 %low, 16
         %fourth = lshr i32 %high, 16
         %texel = call <4 x i32> @GenISA_ldmsptr16bit.Multisampled(i64 %image, i32 0, i32 0, i32 0, i32 %id, i32 %low, i32 %second, i32 %high, i32 %fourth)
         store <4 x i32> %texel, PTR %own`,
        { more: ["sampled-image"] },
      ),
    evidence: "values",
    check(binary) {
      const data = scatteredWords(samples);
      const image = {
        type: "image_2d",
        size: [1, 1],
        order: "r",
        channelType: "unsigned_int32",
        samples,
        data,
      } as const;
      const results = runWords(binary, "shader", samples, new Uint32Array(1), [
        { kind: "image", set: 0, binding: 2, image },
      ]);
      assert.deepEqual(
        results.map(([red]) => red),
        [...data],
      );
    },
  },
  {
    name: "an image's size and format",
    rows: [Op.ReadSurfaceInfo],
    source: kernelText(
      { "%image": "image2d_t", "%out": "int*" },
      `%info = call <8 x i32> @GenISA_readsurfaceinfoptr.Plane(i64 %image)
       %known = shufflevector <8 x i32> %info, <8 x i32> undef, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
       store <4 x i32> %known, ptr addrspace(1) %out, align 4`,
    ),
    evidence: "values",
    check(binary) {
      const data = new Uint32Array(4);
      const image = {
        kind: "image",
        type: "image_2d",
        size: [5, 3],
        order: "rg",
        channelType: "float",
        data: new Float32Array(30),
      } as const;
      loadProgram(binary).run({ global: [1], arguments: [image, { kind: "buffer", data }] });
      assert.deepEqual([...data], [5, 3, floatChannels, redGreen]);
    },
  },
  {
    name: "a word of a uniform buffer arrives in a register",
    rows: [Op.RuntimeValue, Op.GetBufferPtr],
    source: () =>
      wordsText(
        "shader",
        1,
        `%uniforms = call PTR @GenISA_GetBufferPtr.2(i32 0)
         %x = call i32 @GenISA_ldraw_indexed.4(PTR %uniforms, i32 8)
         store i32 %x, PTR %own`,
        { more: ["uniform-buffer"] },
      ),
    evidence: "values",
    check(binary) {
      const uniforms = { kind: "buffer", set: 0, binding: 2, data: Uint32Array.of(5, 6, 7, 8) } as const;
      assert.equal(runWords(binary, "shader", 1, new Uint32Array(1), [uniforms])[0]![0], 7);
    },
  },
];
