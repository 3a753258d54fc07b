/** What hardware puts in a thread's registers before it starts. Bits that mean something else hold junk, not zeros. */
import type { Device, ThreadNumberField, Triple } from "@spv2gen/machine";
import { alignUp, refuse } from "@spv2gen/stage";
import { codeAddress } from "../code.ts";
import { maskOf } from "../execute/lanes.ts";
import { fillWithPoison, poison } from "../memory.ts";
import { Place, type Registers } from "../registers.ts";
import type { Thread } from "../thread.ts";
import type { Dispatch } from "./dispatch.ts";
import { localIdRowBytes } from "./local-ids.ts";

/** Where the payload is, for messages with 32-bit addresses and no surface. */
export const heapAddress = 0xffbc0180;
export const samplerTableWord = 3;
export const scratchWord = 5;
/** `sr0.2`. The vector mask follows it. */
export const dispatchMaskWord: number = Place.State / 4 + 2;
export const scratchAddressMask = -1024;
export const samplerTableAddress = 0x00012340;

const scratchSurface = 0x00abc400;
const surfaceStateBytes = 64;
/** What `a0` must hold for each slot of scratch memory. */
export const scratchSurfaceOffsets: readonly number[] = [
  scratchSurface >> 4,
  (scratchSurface >> 4) + surfaceStateBytes,
];

/** Without a scratch surface, each thread's memory is this far from the last one's, in 32-bit addresses. */
const scratchSpacing = 0x200400;

/** Groups take turns on cores 1 and 2, so that a kernel must read which one it is on. */
const cores = 3;
/** Thread numbers leave room for the most threads that a unit can hold, whatever the register count. */
const slotsPerUnit = (device: Device): number => Math.max(...device.threadsPerUnit);
export const hardwareThreadsOf = (device: Device): number => cores * device.unitsPerCore * slotsPerUnit(device);

function threadNumberOf(device: Device, index: number, groupNumber: number): number {
  const { unitsPerCore } = device;
  const core = 1 + (groupNumber % (cores - 1));
  const unit = core * unitsPerCore + ((index + groupNumber) % unitsPerCore);
  return unit * slotsPerUnit(device) + Math.floor(index / unitsPerCore);
}

const numberWords: Readonly<Record<ThreadNumberField["source"], number>> = {
  "r0.5": scratchWord,
  "sr0.0": Place.State / 4,
  "msg0.0": Place.Message / 4,
};

function placeThreadNumber({ i32 }: Registers, { threadNumberFields }: Device, number: number): void {
  for (let index = threadNumberFields.length - 1, rest = number; index >= 0; index--) {
    const { source, shift, width, weight } = threadNumberFields[index]!;
    const word = numberWords[source];
    i32[word] = (i32[word]! & ~(maskOf(width) << shift)) | (Math.floor(rest / weight) << shift);
    rest %= weight;
  }
}

/** The bits of r0.2 that name the group's barrier, on a device whose barrier messages repeat them. */
export const barrierIdOf = (device: Device): number => 0xa5000000 & device.barrierIdMask;

/** The local ids that hardware makes or fetches, and after them the cross-thread data that it loads. */
function loadPayload({ registers: { u8, u16 }, index, group }: Thread, dispatch: Dispatch): void {
  const { device, kernel } = group.resources;
  const { simdWidth } = kernel;
  let next = device.registerBytes;
  if (dispatch.hardwareLocalIds || device.hardwareLoadsPayload)
    for (let axis = 0; axis < dispatch.localIdDimensions; axis++, next += localIdRowBytes(simdWidth, device))
      for (let lane = 0; lane < simdWidth; lane++)
        u16[next / 2 + lane] = dispatch.localIds[index * simdWidth + lane]![axis]!;
  next = alignUp(next, device.registerBytes);
  // The driver has hardware fetch at least one register for each thread.
  if (device.hardwareLoadsPayload) next = Math.max(next, 2 * device.registerBytes);
  const data = device.hardwareLoadsPayload
    ? dispatch.indirectData.subarray(0, dispatch.localIdsOffset)
    : dispatch.inlineData;
  if (next + data.length > kernel.registerCount * device.registerBytes)
    refuse("invalid", "the kernel's arguments do not fit in its registers", { function: kernel.name });
  u8.set(data, next);
}

/** Starts a thread of any stage: its masks, sampler table and scratch memory. Gives its number on the device. */
export function startAnyThread(thread: Thread, entryOffset: number, lanes: number, groupNumber: number): number {
  const { device } = thread.group.resources;
  const { index, registers } = thread;
  const { i32 } = registers;
  thread.start(codeAddress + entryOffset, lanes);
  const number = threadNumberOf(device, index, groupNumber);
  thread.scratchAddress = device.hasScratchSurface ? scratchSurface : (number + 1) * scratchSpacing;
  i32[samplerTableWord] = samplerTableAddress;
  i32[scratchWord] = thread.scratchAddress | 0x355;
  i32[Place.State / 4] = i32[Place.Message / 4] = poison;
  i32[dispatchMaskWord] = i32[dispatchMaskWord + 1] = lanes;
  placeThreadNumber(registers, device, number);
  return number;
}

export function startThread(thread: Thread, dispatch: Dispatch, group: Triple, groupNumber: number): void {
  const { device, kernel, privateMemory } = thread.group.resources;
  const { index } = thread;
  const { i32 } = thread.registers;
  const lanes = index === dispatch.threads - 1 ? dispatch.lastThreadMask : maskOf(kernel.simdWidth);
  // A thread that is one work-item has every channel.
  const number = startAnyThread(thread, dispatch.entryOffset, kernel.simdWidth === 1 ? maskOf(32) : lanes, groupNumber);
  i32[0] = heapAddress | 0x15;
  i32[1] = group[0];
  i32[2] = device.hasNamedBarriers
    ? (dispatch.threads << 24) | 0x5a00 | index
    : barrierIdOf(device) | (poison & ~device.barrierIdMask);
  i32[4] = 0x00c0de00 | (device.hardwareLoadsPayload ? 0xe0 : index);
  i32[6] = group[1];
  i32[7] = group[2];
  loadPayload(thread, dispatch);

  const size = kernel.privateBytes ?? 0;
  const first = alignUp(number * size, 4);
  if (privateMemory) fillWithPoison(privateMemory.bytes.subarray(first, first + size));
}
