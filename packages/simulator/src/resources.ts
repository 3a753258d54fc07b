import type { Device, Kernel } from "@spv2gen/machine";
import type { Code } from "./code.ts";
import type { BindlessHeap } from "./driver/bindless.ts";
import type { Sampler } from "./images/sampling.ts";
import type { Surface } from "./images/surface.ts";
import type { AddressSpace, Region } from "./memory.ts";
import type { Fragments } from "./shaders/fragments.ts";
import type { Urb } from "./shaders/urb.ts";
import type { MediaUnits } from "./launch.ts";

/** What the threads of one launch share. */
export interface Resources {
  readonly device: Device;
  readonly kernel: Kernel;
  readonly code: Code;
  readonly memory: AddressSpace;
  readonly bindingTable: readonly (Region | Surface | undefined)[];
  readonly samplers: readonly (Sampler | undefined)[];
  readonly bindless?: BindlessHeap;
  readonly localMemoryBytes: number;
  /** Of all hardware threads. */
  readonly privateMemory: Region | undefined;
  /** The addresses of the branches at which a thread's lanes have parted, on a device with fused threads. */
  readonly divergentBranches: Set<number>;
  readonly mathErrorSeed: number | undefined;
  readonly media: MediaUnits | undefined;
  /** What the messages of a stage before the rasteriser reach, and those of a fragment shader. */
  readonly urb?: Urb;
  readonly fragments?: Fragments;
}
