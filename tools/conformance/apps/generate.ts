/** Makes up a launch: seeded buffers and images, sizes that agree with them, and small scalars. */
import type { Kernel } from "@spv2gen/machine";
import { type Argument, type Launch, imageRank } from "@spv2gen/simulator";
import { argumentRows } from "../kernel-arguments.ts";
import { randomFrom } from "../random.ts";
import { type ScalarType, scalarTypes } from "../scalars.ts";
import type { Signature } from "./signature.ts";

/** A launch, and the type of the elements of each argument. Its arguments are never run on, only copied. */
export interface Trial {
  readonly launch: Launch;
  readonly types: readonly ScalarType[];
  /** Which of every four floats the kernel leaves undefined. */
  readonly undefinedChannels?: readonly number[];
}

export interface Recipe {
  readonly width: number;
  readonly height: number;
  /** The value of the integers that are no size; or seeded ones up to 3. */
  readonly integer?: number;
  readonly local?: readonly [number, number];
  /** Integer buffers hold values below this. */
  readonly range: number;
  /** What structures are filled with and compared as; floats by default. */
  readonly structures?: "int";
}

/** They are tried in turn. The first leaves work-items outside the picture, which is not safe in every kernel. */
export const recipes: readonly Recipe[] = [
  { width: 29, height: 27, integer: 1, range: 3 },
  { width: 32, height: 32, integer: 2, range: 3 },
  { width: 32, height: 32, integer: 0, range: 3 },
  { width: 32, height: 32, integer: 1, range: 1 },
  { width: 48, height: 48, range: 2 },
  { width: 16, height: 16, integer: 16, range: 3, local: [16, 16] },
  { width: 32, height: 1, integer: 1, range: 2, local: [32, 1] },
  { width: 32, height: 32, integer: 1, range: 9, structures: "int" },
  { width: 1, height: 1, integer: 1, range: 2, local: [1, 1] },
];

/** Kernels that store a `float4` of which their source sets only a part. */
const partialStores: readonly (readonly [kernel: RegExp, undefinedChannels: readonly number[]])[] = [
  [/^(gauss_expand|gauss_reduce|laplacian_assemble)$/, [1, 2, 3]],
  [/^ppg_demosaic_green$/, [0, 2, 3]],
  [/^(retouch_image_(rgb2lab|lab2rgb)|border_interpolate|lowlight|inpaint_mask|filmic_inpaint_noise)$/, [3]],
];

/**
 * IGC's code for these is right only in lane 0, so they get groups of one. Inserting into a vector at a 64-bit index, it
 * writes the indices 8 bytes apart and reads them 4 bytes apart.
 */
const rightInOneLane = /^border_interpolate$/;

const bufferBytes = 1 << 19;
const localBytes = 1 << 14;
const bayerFilters = 0x94949494;
const xTransFilters = 9;

const pools = new Map<string, Uint8Array>();

/** Each argument starts at its own place in a long seeded run. */
function seeded(typeName: string, range: number, index: number, bytes: number): Uint8Array {
  const type = scalarTypes[typeName]!;
  const key = `${typeName} ${type.float ? "" : range}`;
  if (!pools.has(key)) {
    const random = randomFrom(1);
    const view = new DataView(new ArrayBuffer(2 * bufferBytes));
    for (let at = 0; at < view.byteLength; at += type.bytes)
      type.write(view, at, type.float ? 0.05 + 0.9 * random() : Math.floor(random() * range));
    pools.set(key, new Uint8Array(view.buffer));
  }
  const start = (index * 8 * 997) % bufferBytes;
  return pools.get(key)!.subarray(start, start + bytes);
}

/** A kernel interpolates in a table by hue. Between random entries, the last bit of the hue would show in the result. */
const isHueTable = (name: string): boolean => /^(gamut_lut|LUT_\w+)$/.test(name);
const hueTable = (index: number): Float32Array =>
  Float32Array.from({ length: bufferBytes / 4 }, (_, entry) => 0.5 + 0.4 * Math.sin(index + (entry * Math.PI) / 128));

function integerFor(name: string, kernel: string, recipe: Recipe, random: () => number): number {
  if (/width|^[a-z]?wd?$|_wd?$|stride|pitch|^sizex$/i.test(name)) return recipe.width;
  if (/height|^[a-z]?ht?$|_ht?$|^sizey$/i.test(name)) return recipe.height;
  if (name === "msize") return recipe.width * recipe.height;
  if (name === "filters") return /xtrans|markesteijn/.test(kernel) ? xTransFilters : bayerFilters;
  return recipe.integer ?? Math.floor(random() * 4);
}

export function generateTrial(kernel: Kernel, { parameters, dimensions }: Signature, recipe: Recipe): Trial {
  const random = randomFrom(recipes.indexOf(recipe));
  const types: ScalarType[] = [];
  const made = argumentRows(kernel).map(({ row, size }, index): Argument => {
    const { name, scalar: declared, pixels } = parameters[index]!;
    // A small value of a type with another name is an enumeration.
    const scalar = declared ?? (row.kind === "value" && size === 4 ? "int" : (recipe.structures ?? "float"));
    const type = (types[index] = scalarTypes[row.kind === "image" ? pixels : scalar]!);
    if (row.kind === "local") return { kind: "local", size: localBytes };
    if (row.kind === "sampler")
      return { kind: "sampler", addressing: "clamp_edge", filter: "nearest", normalized: false };
    if (row.kind === "buffer" && isHueTable(name)) return { kind: "buffer", data: hueTable(index) };
    if (row.kind === "buffer") return { kind: "buffer", data: seeded(scalar, recipe.range, index, bufferBytes) };
    if (row.kind === "image") {
      const extents = [recipe.width, recipe.height, 2].slice(0, imageRank(row.imageType));
      const data = seeded(
        pixels,
        256,
        index,
        extents.reduce((bytes, extent) => bytes * extent, 16),
      );
      const channelType = pixels === "float" ? "float" : pixels === "int" ? "signed_int32" : "unsigned_int32";
      return { kind: "image", type: row.imageType, size: extents, order: "rgba", channelType, data };
    }
    const data = new DataView(new ArrayBuffer(size));
    for (let at = 0; at + type.bytes <= size; at += type.bytes)
      type.write(data, at, type.float ? 0.25 + random() : integerFor(name, kernel.name, recipe, random));
    return { kind: "value", data };
  });
  const [across, down] = rightInOneLane.test(kernel.name) ? [1, 1] : (recipe.local ?? [16, 8]);
  const local =
    kernel.requiredGroupSize ??
    [dimensions === 1 ? Math.min(across * down, 2 * across) : across, down, 1].slice(0, dimensions);
  const global = local.map(
    (extent, axis) =>
      Math.ceil(([recipe.width, recipe.height, 1][axis]! * Number(axis < dimensions) || 1) / extent) * extent,
  );
  return {
    launch: { kernel: kernel.name, global, local, arguments: made, instructionBudget: 3_000_000 },
    types,
    undefinedChannels: partialStores.find(([pattern]) => pattern.test(kernel.name))?.[1],
  };
}
