import { refuse } from "@spv2gen/stage";
import { type Image, bytesOf } from "../launch.ts";
import { type Channel, type Order, channelCount, channels, fromSrgb, orders, toSrgb } from "./formats.ts";
import { packedChannels } from "./packed.ts";

export const cubeFaces = 6;
const sampleCounts = [1, 2, 4, 8, 16];

/** How many coordinates address a pixel within one layer, and whether a number of layers follows them in a size. */
const layouts: Partial<Record<Image["type"], readonly [dimensions: number, layered: boolean]>> = {
  image_buffer: [1, false],
  image_1d: [1, false],
  image_1d_array: [1, true],
  image_2d: [2, false],
  image_2d_depth: [2, false],
  image_2d_array: [2, true],
  image_2d_array_depth: [2, true],
  image_3d: [3, false],
  image_cube: [2, false],
  image_cube_array: [2, true],
};

const layoutOf = (type: Image["type"]): readonly [number, boolean] =>
  layouts[type] ?? refuse("unsupported", `the simulator does not implement ${type}`);
const isCube = (type: Image["type"] | undefined): boolean => type === "image_cube" || type === "image_cube_array";

/** How many numbers the `size` of an image of this type has. */
export function imageRank(type: Image["type"]): number {
  const [dimensions, layered] = layoutOf(type);
  return dimensions + Number(layered);
}

const channelTable: Readonly<Record<Image["channelType"], Channel>> = { ...channels, ...packedChannels };

type Extent = Pick<Image, "size" | "order" | "channelType" | "levels" | "samples"> & Partial<Pick<Image, "type">>;

const pixelBytesOf = ({ order, channelType }: Extent): number =>
  channelTable[channelType].bytes * (channelTable[channelType].packedChannels ? 1 : channelCount(order));

/** Three numbers. A cube's faces count as layers. */
function levelSize({ type, size }: Extent, level: number): number[] {
  const dimensions = type === undefined ? size.length : layoutOf(type)[0];
  const extents = [...size, 1, 1]
    .slice(0, 3)
    .map((extent, axis) => (axis < dimensions ? extent >> level || 1 : extent));
  return isCube(type) ? extents.with(-1, extents.at(-1)! * cubeFaces) : extents;
}

const levelBytes = (image: Extent, level: number): number =>
  levelSize(image, level).reduce((bytes, extent) => bytes * extent, pixelBytesOf(image) * (image.samples ?? 1));

/** Without a type, every number of the size is a dimension. */
export function imageBytes(image: Extent): number {
  let bytes = 0;
  for (let level = 0; level < (image.levels ?? 1); level++) bytes += levelBytes(image, level);
  return bytes;
}

function checkImage(image: Image, name: string): void {
  const { type, size, order, channelType, data, levels = 1, samples = 1 } = image;
  const invalid = (problem: string): never => refuse("invalid", `${name} ${problem}`);
  if (!Object.hasOwn(orders, order) || !Object.hasOwn(channelTable, channelType))
    invalid(`has the unknown format ${order}, ${channelType}`);
  if (size.length !== imageRank(type) || !size.every((extent) => Number.isInteger(extent) && extent > 0))
    invalid(`is an ${type}, whose size is ${imageRank(type)} positive whole numbers`);
  if (isCube(type) && size[0] !== size[1]) invalid("is a cube, whose faces are square");
  const [dimensions] = layoutOf(type);
  const mostLevels =
    samples > 1 || type === "image_buffer" ? 1 : 32 - Math.clz32(Math.max(...size.slice(0, dimensions)));
  if (!Number.isInteger(levels) || levels < 1 || levels > mostLevels) invalid(`can have 1 to ${mostLevels} levels`);
  if (!sampleCounts.includes(samples) || (samples > 1 && (dimensions !== 2 || isCube(type))))
    invalid(`cannot have ${samples} samples`);
  if (data.byteLength !== imageBytes(image))
    invalid(`has ${data.byteLength} bytes; its size and format need ${imageBytes(image)}`);
}

/** A cube's faces, and if they are asked for the samples, as the layers of a plain array. */
export function asLayers(image: Image, withSamples: boolean): Image {
  const samples = withSamples ? (image.samples ?? 1) : 1;
  if (!isCube(image.type) && samples === 1) return image;
  const [width, height, layers] = levelSize(image, 0) as [number, number, number];
  return {
    ...image,
    type: "image_2d_array",
    size: [width, height, layers * samples],
    ...(withSamples && { samples: 1 }),
  };
}

/** With unsigned integers for its channels, or one for a packed pixel. */
export function asBits(image: Image): Image {
  const { bytes, packedChannels: isPacked } = channelTable[image.channelType];
  const channelType = bytes === 1 ? "unsigned_int8" : bytes === 2 ? "unsigned_int16" : "unsigned_int32";
  return { ...image, channelType, order: isPacked ? "r" : image.order };
}

const alpha = 3;
const black: readonly number[] = [0, 0, 0, 0];

/** An image as the sampler and typed messages see it. */
export class Surface {
  readonly dimensions: number;
  /** A cube is, whether or not it is an array. */
  readonly layered: boolean;
  readonly isCube: boolean;
  readonly levels: number;
  readonly samples: number;
  /** Three numbers for each level. */
  readonly sizes: readonly (readonly number[])[];
  readonly order: Order;
  readonly channel: Channel;
  readonly view: DataView;
  readonly pixelBytes: number;
  readonly #isFramebuffer: boolean;
  readonly #levelStarts: readonly number[];

  /** A framebuffer keeps each pixel's samples together, where an image has a plane for each. */
  constructor(image: Image, name: string, isFramebuffer = false) {
    this.#isFramebuffer = isFramebuffer;
    checkImage(image, name);
    const { type, order, channelType, data } = image;
    this.isCube = isCube(type);
    this.dimensions = layoutOf(type)[0];
    this.layered = layoutOf(type)[1] || this.isCube;
    this.levels = image.levels ?? 1;
    this.samples = image.samples ?? 1;
    this.sizes = Array.from({ length: this.levels }, (_, level) => levelSize(image, level));
    this.#levelStarts = this.sizes.map((_, levels) => imageBytes({ ...image, levels }));
    this.order = orders[order];
    this.channel = channelTable[channelType];
    this.view = new DataView(data.buffer, data.byteOffset, data.byteLength);
    this.pixelBytes = pixelBytesOf(image);
  }

  /** Of the first level. */
  get size(): readonly number[] {
    return this.sizes[0]!;
  }

  /** The bytes that a media block moves. */
  get plane(): { readonly pixels: Uint8Array; readonly pixelBytes: number } {
    return { pixels: bytesOf(this.view), pixelBytes: this.pixelBytes };
  }

  /** -1 outside the image. Coordinates that the type does not have are ignored. */
  offsetOf(at: ArrayLike<number>, level = 0, sample = 0): number {
    const size = this.sizes[level];
    if (size === undefined || !(sample >= 0 && sample < this.samples)) return -1;
    let pixel = 0;
    for (let axis = this.dimensions + Number(this.layered) - 1; axis >= 0; axis--) {
      if (!(at[axis]! >= 0 && at[axis]! < size[axis]!)) return -1;
      if (axis === this.dimensions - 1 && !this.#isFramebuffer) pixel = pixel * this.samples + sample;
      pixel = pixel * size[axis]! + at[axis]!;
    }
    if (this.#isFramebuffer) pixel = pixel * this.samples + sample;
    return this.#levelStarts[level]! + pixel * this.pixelBytes;
  }

  /** Which of a pixel's stored channels red, green, blue or alpha is; or -1. */
  #stored(index: number): number {
    const stored = this.order.stored[index]!;
    return stored < (this.channel.packedChannels ?? Infinity) ? stored : -1;
  }
  #byteOf(offset: number, stored: number): number {
    return this.channel.packedChannels ? offset : offset + stored * this.channel.bytes;
  }

  /** Outside the image, the channels that it stores are the border's. */
  read(at: ArrayLike<number>, color: Float64Array, level = 0, sample = 0, border = black): void {
    const offset = this.offsetOf(at, level, sample);
    for (let index = 0; index <= alpha; index++) {
      const stored = this.#stored(index);
      if (stored < 0) color[index] = Number(index === alpha);
      else if (offset < 0) color[index] = border[index]!;
      else {
        const value = this.channel.read(this.view, this.#byteOf(offset, stored), stored);
        color[index] = this.order.isSrgb && index < alpha ? fromSrgb(value) : value;
      }
    }
  }

  /** Hardware drops a write outside the image. Where channels share storage, red wins. */
  write(at: ArrayLike<number>, color: Float64Array, level = 0, sample = 0): void {
    const offset = this.offsetOf(at, level, sample);
    for (let index = alpha; index >= 0 && offset >= 0; index--) {
      const stored = this.#stored(index);
      const value = this.order.isSrgb && index < alpha ? toSrgb(color[index]!) : color[index]!;
      if (stored >= 0) this.channel.write(this.view, this.#byteOf(offset, stored), value, stored);
    }
  }
}
