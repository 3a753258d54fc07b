/** The operands of the image rows, by name. Those past a row's signature are optional, and 0 when left out. */
import type { Builder } from "./builder.ts";
import type { Func, Value } from "./func.ts";
import type { ImageShape } from "./immediates.ts";
import { isZero } from "./constants.ts";
import { Op } from "./op.ts";
import { signatureFor } from "./signature.ts";
import { Type } from "./types.ts";

export const coordinateNames = ["u", "v", "r"] as const;
export const slopeNames = [
  ["dudx", "dvdx", "drdx"],
  ["dudy", "dvdy", "drdy"],
] as const;
export const offsetNames = ["offsetU", "offsetV", "offsetR"] as const;
export const dataNames = ["x", "y", "z", "w"] as const;
/** What the multisample control surface holds for a pixel: two words, or four half words. */
const controlNames = ["control0", "control1", "control2", "control3"] as const;

export type ImageOperandName =
  | (typeof coordinateNames | (typeof slopeNames)[number] | typeof offsetNames)[number]
  | (typeof dataNames | typeof controlNames)[number]
  | "image"
  | "sampler"
  /** A level, a bias, or on a multisampled image a sample's number. */
  | "level"
  | "minLevel"
  /** Of a cube array. Any other array's layer follows its last coordinate. */
  | "layer"
  | "reference"
  | "component"
  /** The offsets as a message's header holds them, equal in all lanes. Lowering makes it. */
  | "headerOffsets"
  /** Or as a parameter holds them, on a device with `hasLaneOffsets`. */
  | "laneOffsets"
  /** A `TexelFormat`. */
  | "format"
  /** Not 0 if other work-groups may use the texel meanwhile. */
  | "isShared"
  /** An `AtomicOperation`. */
  | "operation";

export type ImageOperands = Partial<Record<ImageOperandName, Value>>;

/** What a shader declares of a storage image's format, as far as some devices cannot convert it when they read. */
export enum TexelFormat {
  Other,
  Unorm8,
  Unorm16,
  Snorm8,
  Snorm16,
  Rgb10A2Unorm,
  Rgb10A2Uint,
  Rg11B10Float,
}

type Names = readonly ImageOperandName[];

const located = (...more: Names): Names => ["image", ...coordinateNames, "level", ...more];
const sampled = (...more: Names): Names => [
  "image",
  "sampler",
  ...coordinateNames,
  ...more,
  "layer",
  ...offsetNames,
  "minLevel",
  "headerOffsets",
  "laneOffsets",
];

let namesByOp: Partial<Record<Op, Names>> | undefined;

function namesOf(op: Op): Names {
  namesByOp ??= {
    [Op.TypedRead]: located("format", "isShared"),
    [Op.TypedWrite]: located(...dataNames, "isShared"),
    [Op.AtomicTyped]: located("operation", "x"),
    [Op.CompareExchangeTyped]: located("x", "y"),
    [Op.SamplerLoad]: located(),
    [Op.SamplerLoadMultisample]: located("control0", "control1"),
    [Op.SamplerLoadMultisample16]: located(...controlNames),
    [Op.SamplerLoadMcs]: ["image", ...coordinateNames],
    [Op.QueryLod]: sampled(),
    [Op.Sample]: sampled(),
    [Op.SampleKillPix]: sampled(),
    [Op.SampleB]: sampled("level"),
    [Op.SampleL]: sampled("level"),
    [Op.SampleD]: sampled(...slopeNames.flat()),
    [Op.SampleC]: sampled("reference"),
    [Op.SampleBC]: sampled("level", "reference"),
    [Op.SampleLC]: sampled("level", "reference"),
    [Op.SampleDC]: sampled(...slopeNames.flat(), "reference"),
    [Op.Gather4]: sampled("component"),
    [Op.Gather4PO]: sampled("component"),
    [Op.Gather4C]: sampled("reference"),
    [Op.Gather4POC]: sampled("reference"),
    [Op.QuerySize]: ["image", "level"],
    [Op.QuerySamples]: ["image"],
    [Op.ImageProperty]: ["image"],
  };
  return namesByOp[op]!;
}

export const isSamplerRow = (op: Op): boolean =>
  op >= Op.SampleKillPix && op <= Op.QuerySamples && op !== Op.ReadSurfaceInfo;
/** Whether the row finds its level from the other pixels of a quad. */
export const takesDerivatives = (op: Op): boolean =>
  (op >= Op.QueryLod && op <= Op.SampleC) || op === Op.SampleBC || op === Op.SampleKillPix;
export const isGather = (op: Op): boolean => op >= Op.Gather4 && op <= Op.Gather4POC;
export const takesSampler = (op: Op): boolean => (op >= Op.QueryLod && op <= Op.Gather4POC) || op === Op.SampleKillPix;

const optionalType = (name: ImageOperandName): Type => (name === "layer" || name === "minLevel" ? Type.F32 : Type.I32);

/** Whether the operands past the signature, which it cannot describe, are ones that the row has. */
export function hasValidImageOperands(func: Func, value: Value): boolean {
  const names = namesOf(func.op(value));
  for (let index = signatureFor(func.op(value), 0)!.operands.length; index < func.argCount(value); index++)
    if (index >= names.length || func.type(func.arg(value, index)) !== optionalType(names[index]!)) return false;
  return true;
}

/** An optional operand that is 0 is left out. */
export function imageOperandsOf(func: Func, value: Value): ImageOperands {
  const names = namesOf(func.op(value));
  const required = signatureFor(func.op(value), 0)!.operands.length;
  const operands: ImageOperands = {};
  for (let index = 0; index < func.argCount(value); index++)
    if (index < required || !isZero(func, func.arg(value, index))) operands[names[index]!] = func.arg(value, index);
  return operands;
}

/** Operands that the row does not have are ignored, and those that are missing are 0. */
export function emitImageRow(builder: Builder, op: Op, type: Type, shape: ImageShape, operands: ImageOperands): Value {
  const patterns = signatureFor(op, 0)!.operands;
  const names = namesOf(op);
  const count = Math.max(patterns.length, names.findLastIndex((name) => operands[name] !== undefined) + 1);
  const args = names
    .slice(0, count)
    .map((name, index) => operands[name] ?? builder.func.constant(patterns[index]?.fixed ?? optionalType(name), 0));
  return builder.emitList(op, type, args, shape);
}
