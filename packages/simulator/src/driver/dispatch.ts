/** What the driver hands to hardware for the work-groups of one size. */
import {
  type Device,
  type ImplicitArgument,
  type Kernel,
  type Triple,
  crossThreadOffsetSymbol,
} from "@spv2gen/machine";
import { refuse, alignUp } from "@spv2gen/stage";
import { maskOf } from "../execute/lanes.ts";
import { type AddressSpace } from "../memory.ts";
import type { BoundArguments } from "./arguments.ts";
import { type Block, type Geometry, volumeOf } from "./geometry.ts";
import {
  hardwareWalkOrder,
  localIdDimensionsOf,
  localIdRowBytes,
  localIdTable,
  localIdsOf,
  tiledLocalIds,
  walkOrders,
} from "./local-ids.ts";

export interface Dispatch extends Block, Geometry {
  readonly threads: number;
  readonly lastThreadMask: number;
  readonly localIdDimensions: number;
  readonly hardwareLocalIds: boolean;
  /** As the walker numbers it. */
  readonly walkOrder: number;
  /** Of each lane of each thread. */
  readonly localIds: readonly Triple[];
  /** From the start of the kernel's code. */
  readonly entryOffset: number;
  readonly inlineData: Uint8Array;
  /**
   * Any implicit-argument block, the rest of the cross-thread data, then any local ids. Where hardware loads the
   * payload, the block is elsewhere and the payload holds its address.
   */
  readonly indirectData: Uint8Array;
  /** Where in it the second and the third of those start. */
  readonly payloadOffset: number;
  readonly localIdsOffset: number;
}

/** What a launch's dispatches have in common. */
export interface Setting {
  readonly device: Device;
  readonly kernel: Kernel;
  readonly geometry: Geometry;
  readonly memory: AddressSpace;
  readonly values: BoundArguments["values"];
  readonly addresses: Partial<Record<ImplicitArgument["kind"], bigint>>;
  readonly implicitArgumentsVersion: number;
}

const crossThreadAlignment = 32;
const entryAlignment = 64;
/** For each version of the block: the size that it states, and the room that it takes. */
const implicitBlocks = [
  { size: 112, room: 128 },
  { size: 140, room: 192 },
];

function crossThreadBytes({ payload }: Kernel): number {
  const end = payload.reduce((most, row) => ("offset" in row ? Math.max(most, row.offset + row.size) : most), 0);
  return alignUp(end, crossThreadAlignment);
}

function inlineBytes(kernel: Kernel, device: Device): number {
  return kernel.inlineDataBytes ? Math.min(device.inlineDataBytes, crossThreadBytes(kernel)) : 0;
}

export const perThreadDataOffset = (kernel: Kernel, device: Device): number =>
  crossThreadBytes(kernel) - inlineBytes(kernel, device);

const pointsToImplicitBlock = ({ payload }: Kernel): boolean =>
  payload.some(({ kind }) => kind === "implicit_arg_buffer");

export function implicitBlockRoom(kernel: Kernel, version: number): number {
  const findsPayload =
    pointsToImplicitBlock(kernel) || kernel.relocations?.some(({ symbol }) => symbol === crossThreadOffsetSymbol);
  if (!kernel.needsImplicitArgumentBuffer && !(kernel.usesStackCalls && findsPayload)) return 0;
  return (
    implicitBlocks[version] ??
    refuse("unsupported", `the simulator does not implement version ${version} of the implicit arguments`)
  ).room;
}

const wordsOf = (numbers: readonly number[]): Uint8Array => new Uint8Array(Uint32Array.from(numbers).buffer);
const longsOf = (numbers: readonly (number | bigint)[]): Uint8Array =>
  new Uint8Array(BigUint64Array.from(numbers, BigInt).buffer);

function crossThreadData(
  { kernel, geometry, values }: Setting,
  size: Triple,
  addresses: Setting["addresses"],
): Uint8Array {
  const numbers: Partial<Record<string, readonly number[]>> = {
    global_id_offset: geometry.offset,
    local_size: size,
    enqueued_local_size: geometry.enqueuedSize,
    global_size: geometry.global,
    group_count: geometry.groupCount,
    work_dimensions: [geometry.dimensions],
  };
  const data = new Uint8Array(crossThreadBytes(kernel));
  for (const row of kernel.payload) {
    if (!("offset" in row)) continue;
    // The driver keeps one place for each fact about the launch: the last.
    if (!("index" in row) && kernel.payload.findLast(({ kind }) => kind === row.kind) !== row) continue;
    const value =
      values.get(row) ??
      addresses[row.kind as ImplicitArgument["kind"]] ??
      wordsOf(
        numbers[row.kind] ??
          refuse("unsupported", `the simulator does not implement the payload argument ${row.kind}`, {
            function: kernel.name,
          }),
      );
    data.set((typeof value === "bigint" ? longsOf([value]) : value).subarray(0, row.size), row.offset);
  }
  return data;
}

/** The ids that the driver writes itself are in linear order, whatever order a zebin asks for. */
const orderOf = (hardwareWalk: number | undefined): Triple => walkOrders[hardwareWalk ?? 0]!;

/** Functions that are called through the stack find the launch's facts here. */
function implicitBlock(
  { device, kernel, geometry, memory, addresses, implicitArgumentsVersion: version }: Setting,
  size: Triple,
  lanes: number,
): Uint8Array {
  const block = new Uint8Array(implicitBlockRoom(kernel, version));
  if (block.length === 0) return block;
  const walkOrder = device.hardwareLoadsPayload ? undefined : hardwareWalkOrder(size, 3, kernel.walkOrder);
  const ids = localIdsOf(size, orderOf(walkOrder), lanes);
  const table = memory.map(
    "the table of local ids",
    localIdTable(ids, kernel.simdWidth, 3, Math.max(32, 2 * kernel.simdWidth)),
    false,
  );
  block.set([implicitBlocks[version]!.size, version, geometry.dimensions, kernel.simdWidth]);
  block.set(wordsOf(size), 4);
  block.set(longsOf([...geometry.global, addresses.printf_buffer ?? 0, ...geometry.offset, table.address]), 16);
  block.set(wordsOf(geometry.groupCount), 80);
  if (version > 0) block.set(wordsOf(geometry.enqueuedSize), 128);
  return block;
}

export function dispatchOf(setting: Setting, block: Block): Dispatch {
  const { device, kernel, geometry } = setting;
  const { simdWidth } = kernel;
  const items = volumeOf(block.size);
  const threads = Math.ceil(items / simdWidth);
  const localIdDimensions = localIdDimensionsOf(kernel, device);
  const walkOrder =
    localIdDimensions > 0 && simdWidth > 1 && !device.hardwareLoadsPayload
      ? hardwareWalkOrder(block.size, localIdDimensions, kernel.walkOrder)
      : undefined;
  const hardwareLocalIds = walkOrder !== undefined;
  const lanes = threads * simdWidth;
  const tiled = hardwareLocalIds ? undefined : tiledLocalIds(kernel, device, block.size, lanes);
  const localIds = tiled ?? localIdsOf(block.size, orderOf(walkOrder), lanes);

  const implicitArguments = implicitBlock(setting, block.size, lanes);
  const pointed = pointsToImplicitBlock(kernel);
  const crossThread = crossThreadData(setting, block.size, {
    ...setting.addresses,
    implicit_arg_buffer: pointed ? setting.memory.map("the implicit arguments", implicitArguments, false).address : 0n,
  });
  const inline = inlineBytes(kernel, device);
  const [rows, rowBytes] = [hardwareLocalIds ? 0 : localIdDimensions, localIdRowBytes(simdWidth, device)];
  const perThread = localIdTable(localIds, simdWidth, rows, rowBytes, alignUp(rows * rowBytes, device.registerBytes));
  const secondEntry = Math.floor((kernel.secondEntryOffset ?? 0) / entryAlignment) * entryAlignment;
  const implicit = device.hardwareLoadsPayload ? new Uint8Array() : implicitArguments;
  const localIdsOffset = implicit.length + crossThread.length - inline;
  const indirectData = new Uint8Array(localIdsOffset + perThread.length);
  indirectData.set(implicit);
  indirectData.set(crossThread.subarray(inline), implicit.length);
  indirectData.set(perThread, localIdsOffset);
  return {
    ...geometry,
    ...block,
    threads,
    lastThreadMask: maskOf(items - (threads - 1) * simdWidth),
    localIdDimensions,
    hardwareLocalIds,
    walkOrder: walkOrder ?? 0,
    localIds,
    entryOffset: hardwareLocalIds ? secondEntry : 0,
    payloadOffset: implicit.length,
    localIdsOffset,
    inlineData: crossThread.subarray(0, inline),
    indirectData,
  };
}
