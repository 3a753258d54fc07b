import type { Func, KernelMemory, Module } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";

/** A module that uses only what the device has. */
export interface GenIsaModule {
  readonly device: Device;
  readonly module: Module;
  readonly kernels: readonly LoweredKernel[];
}

export interface LoweredKernel extends KernelMemory {
  readonly func: Func;
}

/** For a module that `lower` has been through, for this device. Nothing is checked. */
export function asLowered(module: Module, device: Device): GenIsaModule {
  const kernels = module.functions.flatMap((func) => (func.kernel ? [{ func, ...func.kernel.memory! }] : []));
  return { device, module, kernels };
}
