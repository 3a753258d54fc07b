/** The order of each sampler message's parameters. */
import type { Device } from "../device.ts";
import { SamplerOperation } from "./sampler.ts";

export type SamplerParameter =
  | "u"
  | "v"
  | "r"
  /** Of a cube array. Any other array's layer follows its last coordinate. */
  | "layer"
  /** A level, a bias or a sample's number. */
  | "level"
  | "minLevel"
  | "reference"
  | `d${"u" | "v" | "r"}d${"x" | "y"}`
  | "offsetU"
  | "offsetV"
  | "laneOffsets"
  | `control${0 | 1 | 2 | 3}`;

type Parameters = readonly SamplerParameter[];

/** With `Device.packsCubeLayers`, these bits of a level or a bias are a cube array's layer. */
export const packedLayerMask = 0x1ff;
/** A message with more has room for only the narrowest SIMD width. */
const mostWideSamplerParameters = 5;

const place: Parameters = ["u", "v", "r", "layer"];
const planeGradients: Parameters = ["u", "dudx", "dudy", "v", "dvdx", "dvdy", "r"];
const offsetPlace: Parameters = ["u", "v", "offsetU", "offsetV", "r"];

/**
 * A lane's offsets take 4 bits each, with u lowest. They are the low bits of a level or a bias, or a parameter of their
 * own; where that stands in place of r, they lie above a plane's layer.
 */
export const laneOffsetsBits = 12;
const withLaneOffsets: Partial<Record<SamplerOperation, Parameters>> = {
  [SamplerOperation.Sample]: ["u", "v", "r", "laneOffsets", "minLevel"],
  [SamplerOperation.SampleLevelZero]: ["u", "v", "r", "laneOffsets"],
  [SamplerOperation.SampleBias]: ["level", "u", "v", "r", "minLevel"],
  [SamplerOperation.SampleLevel]: ["level", "u", "v", "r"],
  [SamplerOperation.SampleLevelCompare]: ["reference", "level", "u", "v", "r"],
  [SamplerOperation.SampleCompare]: ["reference", "u", "v", "laneOffsets", "minLevel"],
  [SamplerOperation.SampleCompareLevelZero]: ["reference", "u", "v", "laneOffsets"],
  [SamplerOperation.SampleGradients]: [...planeGradients.slice(0, -1), "laneOffsets", "minLevel"],
};

export const withoutLaneOffsets = (operation: SamplerOperation): SamplerOperation =>
  operation & ~SamplerOperation.LaneOffsets;

/** Nothing for a message that is not known here, or that the device lacks. */
export function samplerParameters(device: Device, operation: SamplerOperation): Parameters | undefined {
  if (operation & SamplerOperation.LaneOffsets)
    return device.hasLaneOffsets ? withLaneOffsets[withoutLaneOffsets(operation)] : undefined;
  const leveled: Parameters = device.packsCubeLayers ? ["level", "u", "v", "r"] : ["level", ...place];
  const gradients: Parameters = device.hasVolumeGradients
    ? [...planeGradients, "drdx", "drdy", "layer"]
    : planeGradients;
  switch (operation) {
    case SamplerOperation.Sample:
    case SamplerOperation.SampleKeyed:
      return [...place, "minLevel"];
    case SamplerOperation.SampleBias:
      return [...leveled, "minLevel"];
    case SamplerOperation.SampleLevel:
      return leveled;
    case SamplerOperation.SampleCompare:
      return ["reference", ...place, "minLevel"];
    case SamplerOperation.SampleGradients:
      return [...gradients, "minLevel"];
    case SamplerOperation.SampleBiasCompare:
    case SamplerOperation.SampleLevelCompare:
      return ["reference", ...leveled];
    case SamplerOperation.SampleGradientsCompare:
      return ["reference", ...gradients];
    case SamplerOperation.SampleLevelZero:
    case SamplerOperation.Gather:
    case SamplerOperation.QueryLevel:
      return place;
    case SamplerOperation.SampleCompareLevelZero:
    case SamplerOperation.GatherCompare:
      return ["reference", ...place];
    case SamplerOperation.GatherOffsets:
      return device.hasGatherOffsets ? offsetPlace : undefined;
    case SamplerOperation.GatherOffsetsCompare:
      return device.hasGatherOffsets ? ["reference", ...offsetPlace] : undefined;
    case SamplerOperation.Load:
      return ["u", "v", "level", "r"];
    case SamplerOperation.LoadLevelZero:
    case SamplerOperation.LoadMultisampleControl:
      return ["u", "v", "r"];
    case SamplerOperation.LoadMultisample:
      return device.hasShortMultisampleLoads
        ? ["level", "control0", "control1", "control2", "control3", "u", "v", "r"]
        : ["level", "control0", "control1", "u", "v", "r"];
    case SamplerOperation.QuerySize:
      return ["level"];
    case SamplerOperation.QuerySamples:
      return [];
    default:
      return undefined;
  }
}

/** Whether the message exists only with 16-bit parameters. */
export const needsShortParameters = (device: Device, operation: SamplerOperation): boolean =>
  device.hasShortMultisampleLoads &&
  (operation === SamplerOperation.LoadMultisample || operation === SamplerOperation.LoadMultisampleControl);

/** Whether a message with this many parameters has room for only the narrowest SIMD width. */
export function isNarrowSamplerMessage(device: Device, operation: SamplerOperation, parameters: number): boolean {
  const plain = withoutLaneOffsets(operation);
  if (plain === SamplerOperation.SampleGradients || plain === SamplerOperation.SampleGradientsCompare) return true;
  if (operation === SamplerOperation.SampleKeyed) return true;
  return parameters > mostWideSamplerParameters && !needsShortParameters(device, operation);
}
