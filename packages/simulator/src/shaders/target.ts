/** The attachments, and what hardware does between a fragment and them: the tests, blending and conversion. */
import { checkLimit, refuse } from "@spv2gen/stage";
import { samplePlacesOf } from "./rasteriser.ts";
import { comparisons } from "../images/comparisons.ts";
import type { BlendFactor, ColorTarget, Draw, StencilOperation, Target } from "./requests.ts";

export const channelCount = 4;
export const mostTargets = 8;
const mostExtent = 16384;
const alpha = 3;
const byteMost = 255;

type TargetSize = Pick<Target, "width" | "height" | "layers" | "samples">;

function sampleCountOf(size: TargetSize): number {
  const { width, height, layers = 1, samples = 1 } = size;
  if (![width, height, layers].every((extent) => Number.isInteger(extent) && extent > 0 && extent <= mostExtent))
    refuse("invalid", `a target's width, height and layers must be whole numbers from 1 to ${mostExtent}`);
  if (!samplePlacesOf(size)) refuse("invalid", `a target has 1, 2, 4, 8 or 16 samples, not ${samples}`);
  return width * height * layers * samples;
}

/** Its colours and stencil are 0, and its depth 1. */
export function newTarget(size: TargetSize, formats: readonly ColorTarget["format"][] = ["rgba8"]): Required<Target> {
  const count = sampleCountOf(size);
  const length = count * channelCount;
  checkLimit("simulatedBytes", 4 * (length * formats.length + count));
  const colors = formats.map((format): ColorTarget => {
    if (format === "rgba8") return { format, data: new Uint8Array(length) };
    return format === "float" ? { format, data: new Float32Array(length) } : { format, data: new Int32Array(length) };
  });
  const { width, height, layers = 1, samples = 1 } = size;
  return {
    width,
    height,
    layers,
    samples,
    colors,
    depth: new Float32Array(count).fill(1),
    stencil: new Uint8Array(count),
  };
}

export function checkTarget({ target, depthTest, stencilTest }: Draw): void {
  const count = sampleCountOf(target);
  const check = (name: string, data: ArrayLike<number> | undefined, length: number): void => {
    if (data?.length !== length) refuse("invalid", `the target's ${name} must have ${length} values`);
  };
  target.colors.forEach((color, index) => color && check(`colour ${index}`, color.data, count * channelCount));
  if (depthTest || target.depth) check("depth", target.depth, count);
  if (stencilTest || target.stencil) check("stencil", target.stencil, count);
}

/** Of the pixel's first sample. */
export const sampleIndexOf = ({ width, height, samples = 1 }: Target, layer: number, x: number, y: number): number =>
  ((layer * height + y) * width + x) * samples;

const stencilOperations: Readonly<Record<StencilOperation, (stored: number, reference: number) => number>> = {
  keep: (stored) => stored,
  zero: () => 0,
  replace: (_, reference) => reference,
  increment: (stored) => Math.min(stored + 1, byteMost),
  decrement: (stored) => Math.max(stored - 1, 0),
  invert: (stored) => ~stored,
};

const saturated = (value: number): number => (value > 0 ? Math.min(value, 1) : 0);

/** Tests a sample, and updates its depth and stencil. `exported` is a reference that the shader gave. */
export function testSample(
  { target, depthTest, stencilTest }: Draw,
  at: number,
  exactDepth: number,
  exported?: number,
): boolean {
  const depth = Math.fround(saturated(exactDepth));
  const depthPasses = !depthTest || comparisons[depthTest.compare](depth, target.depth![at]!);
  if (stencilTest) {
    const { compare, pass, fail, depthFail } = stencilTest;
    const reference = exported ?? stencilTest.reference ?? 0;
    const stored = target.stencil![at]!;
    const passes = comparisons[compare](reference, stored);
    target.stencil![at] = stencilOperations[(passes ? (depthPasses ? pass : depthFail) : fail) ?? "keep"](
      stored,
      reference,
    );
    if (!passes) return false;
  }
  if (depthPasses && depthTest?.write) target.depth![at] = depth;
  return depthPasses;
}

/** The same four channels, as bits and as floats. */
export class Color {
  readonly bits: Int32Array = new Int32Array(channelCount);
  readonly floats: Float32Array = new Float32Array(this.bits.buffer);
}

export function readColor({ format, data }: ColorTarget, at: number, into: Color): void {
  const view = format === "int" ? into.bits : into.floats;
  for (let channel = 0; channel < channelCount; channel++)
    view[channel] = data[at * channelCount + channel]! / (format === "rgba8" ? byteMost : 1);
}

const stored = new Color();

function factorOf(factor: BlendFactor, channel: number, source: Color, second: Color): number {
  if (factor === "zero" || factor === "one") return Number(factor === "one");
  const color = factor.includes("src1") ? second : factor.includes("src") ? source : stored;
  const value = color.floats[factor.endsWith("alpha") ? alpha : channel]!;
  return factor.startsWith("one-minus") ? 1 - value : value;
}

/** It may change `source` and `second`. */
export function writeColor(target: ColorTarget, at: number, source: Color, second: Color, blend: Draw["blend"]): void {
  const { format, data } = target;
  if (format === "int") return data.set(source.bits, at * channelCount);
  if (blend) readColor(target, at, stored);
  if (blend && format === "rgba8") for (const { floats } of [source, second]) floats.set(floats.map(saturated));
  for (let channel = 0; channel < channelCount; channel++) {
    let value = source.floats[channel]!;
    if (blend)
      value =
        value * factorOf(blend.source, channel, source, second) +
        stored.floats[channel]! * factorOf(blend.destination, channel, source, second);
    data[at * channelCount + channel] = format === "rgba8" ? Math.round(saturated(value) * byteMost) : value;
  }
}
