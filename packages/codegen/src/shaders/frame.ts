/** What a graphics stage puts around its code, in place of a kernel's payload, prologue and end. */
import type { KernelInfo, Value } from "@spv2gen/ir";
import { type Device, SharedFunction, type ShaderState } from "@spv2gen/machine";
import type { Emitter } from "../emit/emitter.ts";
import type { Selector } from "../select/selector.ts";
import type { Step } from "../virtual/step.ts";
import { PixelFrame } from "./pixel-frame.ts";
import { UrbFrame } from "./urb-frame.ts";

/** Where the hardware has put things when a thread starts. An input is named by a key of the frame's choosing. */
export interface ThreadLayout {
  /** The register at which the pushed data starts. */
  readonly dispatchStart: number;
  /** The first register after the payload. */
  readonly end: number;
  /** The lane bank starts here, so each input of `Selector.arrival` must lie a whole number of units further on. */
  readonly firstUnit: number;
  /** Registers that `Selector.threadData` reads. The others, but for `r0` and the pushed data, are used again. */
  readonly kept: readonly (readonly [first: number, end: number])[];
  /** An input's first byte in the register file. */
  byteOf(key: number): number;
}

export interface StageFrame {
  /** The SIMD widths that the stage can have, the most wanted first. */
  readonly widths: readonly number[];
  /** The threads that meet at a barrier, if the stage has any. */
  readonly barrierThreads?: number | undefined;
  /** Sees every instruction before the usual patterns do, and says whether it has selected it. A return is always the frame's. */
  select(selector: Selector, value: Value): boolean;
  /** Asked after selection, for each width that is considered. */
  lay(lanes: number, pushedRegisters: number): ThreadLayout;
  emitPrologue?(emitter: Emitter): void;
  /** Emits a `Pseudo.StageStep`, or a message to a unit that `isStageUnit`. */
  emit(emitter: Emitter, step: Step): void;
  describe(lanes: number): Partial<ShaderState>;
}

export const isStageUnit = (unit: SharedFunction): boolean =>
  unit === SharedFunction.Urb || unit === SharedFunction.RenderCache || unit === SharedFunction.PixelInterpolator;

/** Nothing for a kernel or a compute shader. */
export function frameFor({ shader }: KernelInfo, device: Device): StageFrame | undefined {
  if (shader?.graphics === undefined) return undefined;
  if (shader.stage === "fragment") return new PixelFrame(shader, device);
  return new UrbFrame(shader, device);
}
