import type { ImageType } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import type { Image } from "../launch.ts";
import { type Channel, type Order, channelCount, channels, fromSrgb, orders, toSrgb } from "./formats.ts";

/** How many coordinates address a pixel within one layer, and whether a layer's number follows them. */
const layouts: Partial<Record<ImageType, readonly [dimensions: number, layered: boolean]>> = {
  image_buffer: [1, false],
  image_1d: [1, false],
  image_1d_array: [1, true],
  image_2d: [2, false],
  image_2d_depth: [2, false],
  image_2d_array: [2, true],
  image_2d_array_depth: [2, true],
  image_3d: [3, false],
};

const layoutOf = (type: ImageType): readonly [number, boolean] =>
  layouts[type] ?? refuse("unsupported", `the simulator does not implement ${type}`);

/** How many numbers the `size` of an image of this type has. */
export function imageRank(type: ImageType): number {
  const [dimensions, layered] = layoutOf(type);
  return dimensions + Number(layered);
}

export function imageBytes({ size, order, channelType }: Pick<Image, "size" | "order" | "channelType">): number {
  return size.reduce((bytes, extent) => bytes * extent, channelCount(order) * channels[channelType].bytes);
}

const alpha = 3;

/** An image as the sampler and typed messages see it. */
export class Surface {
  readonly dimensions: number;
  readonly layered: boolean;
  /** Three numbers. */
  readonly size: readonly number[];
  readonly order: Order;
  readonly channel: Channel;
  readonly #view: DataView;
  readonly #pixelBytes: number;

  constructor(image: Image, name: string) {
    const { type, size, order, channelType, data } = image;
    if (!Object.hasOwn(orders, order) || !Object.hasOwn(channels, channelType))
      refuse("invalid", `${name} has the unknown format ${order}, ${channelType}`);
    if (size.length !== imageRank(type) || !size.every((extent) => Number.isInteger(extent) && extent > 0))
      refuse("invalid", `${name} is an ${type}, whose size is ${imageRank(type)} positive whole numbers`);
    if (data.byteLength !== imageBytes(image))
      refuse("invalid", `${name} has ${data.byteLength} bytes; its size and format need ${imageBytes(image)}`);
    [this.dimensions, this.layered] = layoutOf(type);
    this.size = [...size, 1, 1].slice(0, 3);
    this.order = orders[order];
    this.channel = channels[channelType];
    this.#view = new DataView(data.buffer, data.byteOffset, data.byteLength);
    this.#pixelBytes = channelCount(order) * this.channel.bytes;
  }

  /** -1 outside the image. Coordinates that the type does not have are ignored. */
  #offsetOf(at: ArrayLike<number>): number {
    let pixel = 0;
    for (let axis = this.dimensions + Number(this.layered) - 1; axis >= 0; axis--) {
      if (!(at[axis]! >= 0 && at[axis]! < this.size[axis]!)) return -1;
      pixel = pixel * this.size[axis]! + at[axis]!;
    }
    return pixel * this.#pixelBytes;
  }

  /** Outside the image, the channels that it stores are 0. */
  read(at: ArrayLike<number>, color: Float64Array): void {
    const offset = this.#offsetOf(at);
    for (let index = 0; index <= alpha; index++) {
      const stored = this.order.stored[index]!;
      if (stored < 0 || offset < 0) color[index] = Number(stored < 0 && index === alpha);
      else color[index] = this.channel.read(this.#view, offset + stored * this.channel.bytes);
      if (this.order.isSrgb && index < alpha) color[index] = fromSrgb(color[index]!);
    }
  }

  /** Hardware drops a write outside the image. Where channels share storage, red wins. */
  write(at: ArrayLike<number>, color: Float64Array): void {
    const offset = this.#offsetOf(at);
    for (let index = alpha; index >= 0 && offset >= 0; index--) {
      const stored = this.order.stored[index]!;
      const value = this.order.isSrgb && index < alpha ? toSrgb(color[index]!) : color[index]!;
      if (stored >= 0) this.channel.write(this.#view, offset + stored * this.channel.bytes, value);
    }
  }
}
