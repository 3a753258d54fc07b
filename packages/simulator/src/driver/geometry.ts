import { type Device, type Kernel, type Triple, maxGroupSizeFor } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import type { Launch } from "../launch.ts";

export interface Geometry {
  readonly dimensions: number;
  readonly global: Triple;
  readonly offset: Triple;
  readonly enqueuedSize: Triple;
  readonly groupCount: Triple;
}

/** Work-groups of one size. */
export interface Block {
  readonly size: Triple;
  readonly firstGroup: Triple;
  /** One past the last. */
  readonly endGroup: Triple;
}

const eachAxis = (compute: (axis: number) => number): Triple => [compute(0), compute(1), compute(2)];
export const volumeOf = ([x, y, z]: Triple): number => x * y * z;

const defaultGroupItems = 256;

function defaultSize(global: Triple, most: number): Triple {
  let room = Math.min(most, defaultGroupItems);
  return eachAxis((axis) => {
    let extent = Math.min(room, global[axis]!);
    while (global[axis]! % extent !== 0) extent--;
    room = Math.floor(room / extent);
    return extent;
  });
}

export function geometryOf(launch: Launch, kernel: Kernel, device: Device): Geometry {
  const invalid = (message: string): never => refuse("invalid", message, { function: kernel.name });
  const dimensions = launch.global.length;
  const triple = (what: string, numbers: readonly number[], least: number): Triple => {
    if (
      numbers.length < 1 ||
      numbers.length > 3 ||
      !numbers.every((value) => Number.isInteger(value) && value >= least && value < 2 ** 32)
    )
      invalid(`the ${what} must be one to three whole numbers from ${least} to 2^32 - 1, not [${numbers.join(", ")}]`);
    if (numbers.slice(dimensions).some((value) => value !== least))
      invalid(`the ${what} has more dimensions than the global size`);
    return eachAxis((axis) => numbers[axis] ?? least);
  };
  const global = triple("global size", launch.global, 1);
  const most = maxGroupSizeFor(device, kernel.simdWidth, kernel.registerCount, kernel.shader !== undefined);
  const required = kernel.requiredGroupSize;
  const enqueuedSize = launch.local ? triple("local size", launch.local, 1) : (required ?? defaultSize(global, most));
  if (required?.some((extent, axis) => extent !== enqueuedSize[axis]))
    invalid(`the kernel requires the local size ${required.join(",")}`);
  if (volumeOf(enqueuedSize) > most || volumeOf(enqueuedSize) === 0)
    invalid(`the local size ${enqueuedSize.join(",")} is not within the kernel's limit of ${most} work-items`);
  const groupCount = eachAxis((axis) => Math.ceil(global[axis]! / enqueuedSize[axis]!));
  return { dimensions, global, offset: triple("global offset", launch.offset ?? [0], 0), enqueuedSize, groupCount };
}

/** The driver launches the smaller groups at the far edges apart from the whole ones. */
export function blocksOf({ global, enqueuedSize }: Geometry): Block[] {
  const whole = eachAxis((axis) => Math.floor(global[axis]! / enqueuedSize[axis]!));
  return Array.from({ length: 8 }, (_, edges): Block => {
    const atEdge = (axis: number): boolean => ((edges >> axis) & 1) === 1;
    return {
      size: eachAxis((axis) => (atEdge(axis) ? global[axis]! % enqueuedSize[axis]! : enqueuedSize[axis]!)),
      firstGroup: eachAxis((axis) => (atEdge(axis) ? whole[axis]! : 0)),
      endGroup: eachAxis((axis) => whole[axis]! + Number(atEdge(axis))),
    };
  }).filter(({ size, endGroup }) => volumeOf(size) > 0 && volumeOf(endGroup) > 0);
}

const extentsOf = ({ firstGroup, endGroup }: Block): Triple => eachAxis((axis) => endGroup[axis]! - firstGroup[axis]!);
export const groupCountOf = (block: Block): number => volumeOf(extentsOf(block));

/** X counts fastest. */
export function groupIdOf(block: Block, number: number): Triple {
  const [width, height] = extentsOf(block);
  const [x, y, z] = block.firstGroup;
  return [x + (number % width), y + (Math.floor(number / width) % height), z + Math.floor(number / width / height)];
}
