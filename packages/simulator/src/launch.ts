import type { ImageType, SamplerState } from "@spv2gen/machine";
import type { ChannelOrder, ChannelType } from "./images/formats.ts";
import type { PackedType } from "./images/packed.ts";

/** Pixels are packed: row after row, slice after slice, sample after sample, layer after layer, level after level. */
export interface Image {
  /** A cube has six layers, in the order +x, -x, +y, -y, +z, -z. Its size does not count them. */
  readonly type: ImageType | "image_cube" | "image_cube_array";
  /** Width, then height, then depth, as far as the type has them; an array's last number is its length. */
  readonly size: readonly number[];
  readonly order: ChannelOrder;
  readonly channelType: ChannelType | PackedType;
  /** Both are 1 by default. */
  readonly levels?: number;
  readonly samples?: number;
  readonly data: ArrayBufferView;
}

/** Buffers and images are changed in place. */
export type Argument =
  | { readonly kind: "value"; readonly data: ArrayBufferView }
  | { readonly kind: "buffer"; readonly data: ArrayBufferView | null }
  | { readonly kind: "local"; readonly size: number }
  | ({ readonly kind: "image" } & Image)
  | ({ readonly kind: "sampler" } & SamplerState);

/** What a kernel reaches through a handle. An image with a sampler is a sampled image. */
export type BindlessResource =
  | ({ readonly kind: "image"; readonly sampler?: SamplerState } & Image)
  | ({ readonly kind: "sampler" } & SamplerState)
  | { readonly kind: "buffer"; readonly data: ArrayBufferView };

/** A thread that is about to run an instruction. */
export interface TraceStep {
  /** The thread's number within the launch. */
  readonly thread: number;
  /** From the start of the kernel's code. */
  readonly address: number;
  readonly text: string;
  /** The lanes that control flow has left on. */
  readonly mask: number;
  /** The general registers: a live view, not a copy. */
  readonly registers: Uint8Array;
}

/** A send to the motion estimator's search (`vme`) or its checks and refinement (`cre`), or to video analytics (`va`). */
export interface MediaMessage {
  readonly unit: "vme" | "cre" | "va";
  readonly descriptor: number;
  readonly payload: Uint8Array;
  readonly replyBytes: number;
}

/** Gives a message's reply. */
export type MediaUnits = (message: MediaMessage) => Uint8Array;

export interface RunOptions {
  /** Stands in for the units that cannot be simulated. Without it, a message to one faults. */
  readonly media?: MediaUnits;
  /** The run faults after this many instructions. Without it, the limits on a launch and on each group apply. */
  readonly instructionBudget?: number;
  /** When given, the math unit errs by as much as it is documented to, in a way that the seed decides. */
  readonly mathErrorSeed?: number;
  /** Runs groups, and the threads of each, last to first. A result that then changes depends on a race. */
  readonly reversed?: boolean;
  readonly trace?: (step: TraceStep) => void;
}

export interface Launch extends RunOptions {
  /** May be left out when the program has one kernel. */
  readonly kernel?: string;
  /** One to three numbers, which need not be multiples of `local`. */
  readonly global: readonly number[];
  /** By default the kernel's required size, or else the largest that divides `global`, up to 256 work-items. */
  readonly local?: readonly number[];
  readonly offset?: readonly number[];
  readonly arguments: readonly Argument[];
  /** `bindlessHandleOf` gives the handle of each, which the kernel may get in a value or a buffer. */
  readonly bindless?: readonly BindlessResource[];
  /** The number of the tile that runs the launch, on a device that has several. The default is 0. */
  readonly tile?: number;
}

/** Sums over all the threads of a launch. */
export interface Statistics {
  instructions: number;
  /** Each instruction counts once for every register that its widest operand spans, and at least once. */
  slots: number;
  /** The slots of the sends alone. */
  messages: number;
  /** An estimate: the time that each thread would take alone on its execution unit. */
  cycles: number;
}

export interface RunResult {
  readonly statistics: Statistics;
  /** What the driver would print for the kernel's `printf` calls. */
  readonly printed: string;
}

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
