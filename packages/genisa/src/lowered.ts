import type { Func, Module } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";

/** A module that uses only what the device has. */
export interface GenIsaModule {
  readonly device: Device;
  readonly module: Module;
  readonly kernels: readonly LoweredKernel[];
}

export interface LoweredKernel {
  readonly func: Func;
  /** Static local memory. The kernel itself adds this to its `local` arguments. */
  readonly localBytes: number;
  /** The whole private frame, with those of the callees. */
  readonly privateBytesPerLane: number;
  readonly privateMemory: "scratch" | "global";
  /** 32, or 16 if the private frame fits scratch only at 16 lanes. */
  readonly widestSimd: number;
}
