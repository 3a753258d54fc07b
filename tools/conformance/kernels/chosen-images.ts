/** Images that clang leaves to be chosen at run time, lone channels, and more samplers than a descriptor names. */
import { deepStrictEqual } from "node:assert/strict";
import type { SamplerState } from "@spv2gen/machine";
import type { Argument, LoadedProgram } from "@spv2gen/simulator";
import { type Scenario, buffer } from "./scenario.ts";

const items = 40;
const samplerNames = Array.from({ length: 18 }, (_, index) => `s${index}`);

/** Two pixels in a row, whose channels count up from `first`. */
function image(first: number, channelType: "float" | "signed_int32" = "float"): Argument {
  const values = Array.from({ length: 8 }, (_, index) => first + index);
  const data = channelType === "float" ? Float32Array.from(values) : Int32Array.from(values);
  return { kind: "image", type: "image_2d", size: [2, 1], order: "rgba", channelType, data };
}

const sampler = (addressing: SamplerState["addressing"], normalized = false): Argument => ({
  kind: "sampler",
  addressing,
  filter: "nearest",
  normalized,
});

function expectRun(loaded: LoadedProgram, kernel: string, rest: Argument[], expected: (item: number) => number): void {
  const out = new Float32Array(items);
  loaded.run({ kernel, global: [items], arguments: [buffer(out), ...rest] });
  deepStrictEqual(
    out,
    out.map((_, item) => expected(item)),
  );
}

export const chosenImages: Scenario = {
  source: `
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    #define ITEM int item = get_global_id(0)
    kernel void merged(global float *out, read_only image2d_t a, read_only image2d_t b) {
      ITEM;
      float4 texel;
      if (item % 3) texel = read_imagef(a, edge, (int2)(item, 0)); else texel = read_imagef(b, edge, (int2)(item, 0));
      out[item] = texel.w;
    }
    kernel void channels(global float *out, read_only image2d_t a, read_write image2d_t b) {
      ITEM;
      int2 at = (int2)(item & 1, 0);
      float4 ends = read_imagef(a, (int2)(1, 0));
      out[item] = read_imagef(a, edge, at).y + 10 * read_imagef(b, at).z + 100 * (ends.x + ends.w);
    }
    kernel void integerBorder(global float *out, read_only image2d_t a, sampler_t sampler) {
      ITEM;
      out[item] = read_imagei(a, sampler, (float2)(item / 16.0f - 1e-6f, 0)).z;
    }
    kernel void many(global float *out, read_only image2d_t a, ${samplerNames.map((name) => `sampler_t ${name}`).join(", ")}) {
      ITEM;
      float2 at = (float2)(item, 0);
      out[item] = ${samplerNames.map((name, index) => `${index + 1} * read_imagef(a, ${name}, at).x`).join(" + ")};
    }`,
  cases: {
    "two images in one read": (loaded) =>
      expectRun(loaded, "merged", [image(1), image(11)], (item) => (item % 3 ? 4 : 14) + (item > 0 ? 4 : 0)),
    "lone channels": (loaded) =>
      expectRun(loaded, "channels", [image(1), image(11)], (item) => (item & 1 ? 6 + 170 : 2 + 130) + 1300),
    "the border of an integer image": (loaded) =>
      expectRun(loaded, "integerBorder", [image(1, "signed_int32"), sampler("clamp_border", true)], (item) =>
        item === 0 || item > 16 ? 0 : item > 8 ? 7 : 3,
      ),
    "eighteen samplers"(loaded) {
      const samplers = samplerNames.map((_, index) => sampler(index === 17 ? "clamp_edge" : "clamp_border"));
      expectRun(loaded, "many", [image(1), ...samplers], (item) => [171, 5 * 171][item] ?? 5 * 18);
    },
  },
};
