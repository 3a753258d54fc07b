/** What hardware puts in a thread's registers before it starts. Bits that mean something else hold junk, not zeros. */
import type { Triple } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { codeAddress } from "../code.ts";
import { maskOf } from "../execute/lanes.ts";
import { fillWithPoison } from "../memory.ts";
import { Place } from "../registers.ts";
import type { Thread } from "../thread.ts";
import type { Dispatch } from "./dispatch.ts";

/** Where the payload is, for messages with 32-bit addresses and no surface. */
export const heapAddress = 0xffbc0180;
export const samplerTableWord = 3;
export const samplerTableAddress = 0x00012340;

const scratchSurface = 0x00abc400;
const surfaceStateBytes = 64;
/** What `a0` must hold for each slot of scratch memory. */
export const scratchSurfaceOffsets: readonly number[] = [
  scratchSurface >> 4,
  (scratchSurface >> 4) + surfaceStateBytes,
];

/** `sr0` has room for 8 units of 8 threads in a core, whatever the register count. */
const threadsPerUnit = 8;
const threadsPerCore = 64;
/** Groups take turns on cores 1 and 2, so that a kernel must read which one it is on. */
const cores = 3;
export const hardwareThreads: number = cores * threadsPerCore;

export function startThread(thread: Thread, dispatch: Dispatch, group: Triple, groupNumber: number): void {
  const { device, kernel, privateMemory } = thread.group.resources;
  const { index } = thread;
  const lanes = index === dispatch.threads - 1 ? dispatch.lastThreadMask : maskOf(kernel.simdWidth);
  thread.start(codeAddress + dispatch.entryOffset, lanes);
  const { i32, u8, u16 } = thread.registers;

  i32[0] = heapAddress | 0x15;
  i32[1] = group[0];
  i32[2] = (dispatch.threads << 24) | 0x5a00 | index;
  i32[samplerTableWord] = samplerTableAddress;
  i32[4] = 0x00c0de00 | index;
  i32[5] = scratchSurface | 0x155;
  i32[6] = group[1];
  i32[7] = group[2];

  let next = device.registerBytes;
  if (dispatch.hardwareLocalIds)
    for (
      let axis = 0;
      axis < dispatch.localIdDimensions;
      axis++, next += alignUp(2 * kernel.simdWidth, device.registerBytes)
    )
      for (let lane = 0; lane < kernel.simdWidth; lane++)
        u16[next / 2 + lane] = dispatch.localIds[index * kernel.simdWidth + lane]![axis]!;
  u8.set(dispatch.inlineData, next);

  const core = 1 + (groupNumber % (cores - 1));
  const unit = (index + groupNumber) % device.unitsPerCore;
  const slot = Math.floor(index / device.unitsPerCore);
  i32.set([(core << 8) | (unit << 4) | slot, 0, lanes, lanes], Place.State / 4);
  i32[Place.Message / 4] = core;
  const size = kernel.privateBytes ?? 0;
  const first = alignUp((core * threadsPerCore + unit * threadsPerUnit + slot) * size, 4);
  if (privateMemory) fillWithPoison(privateMemory.bytes.subarray(first, first + size));
}
