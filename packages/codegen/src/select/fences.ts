import { Fence, fenceScope } from "@spv2gen/ir";
import {
  DataPortFlush,
  FenceFlush,
  FenceScope,
  SharedFunction,
  dataPortFence,
  localMemorySurface,
  lscFenceDescriptor,
  samplerFlushDescriptor,
} from "@spv2gen/machine";
import { Mode, Pseudo } from "../virtual/step.ts";
import type { Selector } from "./selector.ts";

export function writeFence(selector: Selector, unit: SharedFunction, descriptor: number): void {
  selector.code.setMessage(selector.begin(Pseudo.Fence, Mode.Scalar, unit), descriptor, 0);
}

/** `fence` has the bits of `Fence`. */
export function selectFence(selector: Selector, fence: number): void {
  const { needs, device } = selector;
  const leavesGroup = fenceScope(fence) >= Fence.Device;
  // A work-group shares its first-level cache. Past it, a reader must drop what that cache holds.
  const invalidates = leavesGroup && (fence & Fence.Acquire) !== 0;
  const fencesImages =
    (fence & Fence.Image) !== 0 && (needs.payload.bindings.hasImages || (fence & Fence.Bindless) !== 0);
  needs.usesImageFence ||= fencesImages;
  if (!device.hasLoadStoreCache) return selectDataPortFence(selector, fence, invalidates, fencesImages);
  if (fence & Fence.Local)
    writeFence(selector, SharedFunction.Slm, lscFenceDescriptor(FenceScope.Group, FenceFlush.None));
  if (fence & Fence.Global) {
    const plain = leavesGroup && device.workarounds.invalidateInWideFences ? FenceFlush.Nothing : FenceFlush.None;
    const flush = invalidates ? FenceFlush.Invalidate : plain;
    writeFence(
      selector,
      SharedFunction.Ugm,
      lscFenceDescriptor(leavesGroup ? FenceScope.Gpu : FenceScope.Group, flush),
    );
  }
  const times = !fencesImages ? 0 : device.workarounds.repeatTypedFences ? 2 : 1;
  for (let time = 0; time < times; time++)
    writeFence(selector, SharedFunction.Tgm, lscFenceDescriptor(FenceScope.Gpu, FenceFlush.Evict));
}

function selectDataPortFence(selector: Selector, fence: number, invalidates: boolean, fencesImages: boolean): void {
  const { hasSeparateLocalMemory } = selector.device;
  const write = (surface: number, flush: DataPortFlush): void => {
    const { unit, descriptor } = dataPortFence(surface, flush);
    writeFence(selector, unit, descriptor);
  };
  if (!hasSeparateLocalMemory) {
    if (fence & (Fence.Local | Fence.Global) || fencesImages)
      write(0, fencesImages ? DataPortFlush.LastLevelData : DataPortFlush.None);
  } else {
    if (fence & Fence.Local) write(localMemorySurface, DataPortFlush.None);
    if (fence & Fence.Global || fencesImages)
      write(0, invalidates || fencesImages ? DataPortFlush.FirstLevel : DataPortFlush.None);
  }
  // A kernel's images are read through the sampler there.
  if (fencesImages && !selector.needs.payload.bindings.isShader) selectSamplerFlush(selector);
}

export function selectSamplerFlush(selector: Selector): void {
  writeFence(selector, SharedFunction.Sampler, samplerFlushDescriptor);
}

/** `sendc` waits for the threads that this one depends on, and its fence lets this one see what they wrote. */
export function selectPixelFence(selector: Selector): void {
  const { device, code } = selector;
  const { unit, descriptor } = device.hasLoadStoreCache
    ? { unit: SharedFunction.Ugm, descriptor: lscFenceDescriptor(FenceScope.Gpu, FenceFlush.Invalidate) }
    : dataPortFence(0, device.hasSeparateLocalMemory ? DataPortFlush.FirstLevel : DataPortFlush.None);
  code.setMessage(selector.begin(Pseudo.PixelFence, Mode.Scalar, unit), descriptor, 0);
}
