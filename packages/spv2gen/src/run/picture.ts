/** Draws a pipeline, and gives the first colour attachment as a PNG. */
import {
  type Bindings,
  type LoadedProgram,
  type Statistics,
  type Target,
  newTarget,
  topologies,
} from "@spv2gen/simulator";
import { encode } from "fast-png";
import { UsageError } from "../failure.ts";
import { choose } from "./arguments.ts";
import { parseAttribute } from "./shader-inputs.ts";

export interface DrawFlags {
  readonly size?: readonly number[];
  readonly vertices?: number;
  readonly instances?: number;
  readonly topology?: string;
  readonly patchSize?: number;
  readonly attribute?: readonly string[];
  readonly samples?: number;
  readonly depthTest?: boolean;
}

const defaultSize = [256, 256];
const channels = 4;

/** A pixel is the mean of its samples, whose colours count by their alpha, as a PNG's do. */
function resolved({ width, height, samples = 1, colors }: Target): Uint8Array {
  const { data } = colors[0]!;
  if (samples === 1) return data as Uint8Array;
  const pixels = new Uint8Array(width * height * channels);
  for (let at = 0; at < pixels.length; at += channels) {
    const sums = [0, 0, 0, 0];
    for (let sample = at * samples; sample < (at + channels) * samples; sample += channels)
      for (let channel = 0; channel < channels; channel++)
        sums[channel]! += data[sample + 3]! * (channel < 3 ? data[sample + channel]! : 1);
    pixels.set(
      sums.map((sum, channel) => Math.round(sum / (channel < 3 ? sums[3]! : samples))),
      at,
    );
  }
  return pixels;
}

export function drawPicture(
  [loaded, ...others]: readonly LoadedProgram[],
  bindings: Bindings,
  flags: DrawFlags,
): { png: Uint8Array; statistics: Statistics } {
  const { size = defaultSize, samples, instances: instanceCount } = flags;
  const [width, height] = size as [number, number];
  if (size.length !== 2) throw new UsageError("--size takes a width and a height, such as 640,480");
  const attributes = (flags.attribute ?? []).map(parseAttribute);
  const counts = attributes.map(({ data, components }) => data.length / components);
  const vertexCount = flags.vertices ?? Math.min(...counts);
  if (vertexCount === Infinity) throw new UsageError("a draw needs --vertices, or an --attribute to count them by");
  const hull = [loaded!, ...others].flatMap(({ program }) => program.kernels).find(({ shader }) => shader?.hull)
    ?.shader!.hull;
  const target = newTarget({ width, height, samples });
  const result = loaded!.draw({
    ...bindings,
    with: others,
    target,
    attributes,
    vertexCount,
    instanceCount,
    topology: flags.topology === undefined ? undefined : choose("topology", flags.topology, topologies),
    patchVertices: flags.patchSize ?? (hull?.inputVertices || undefined),
    depthTest: flags.depthTest ? { compare: "less", write: true } : undefined,
  });
  const sum = (key: keyof Statistics): number =>
    Object.values(result.statistics).reduce((total, stage) => total + stage[key], 0);
  return {
    png: encode({ width, height, data: resolved(target) }),
    statistics: {
      instructions: sum("instructions"),
      slots: sum("slots"),
      messages: sum("messages"),
      cycles: sum("cycles"),
    },
  };
}
