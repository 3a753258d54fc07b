/** How a test of rows of the opcode table is written. Each file in `cases` exports `cases`. */
import type { CompileOptions } from "@spv2gen/compiler";
import type { Op } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";

type Input = string | Uint8Array | readonly (string | Uint8Array)[];

/** From the strongest down. */
export const evidenceKinds = ["interpreter", "values", "messages"] as const;

export interface RowCase {
  readonly name: string;
  /** The case fails unless each is live in the IR after some stage, from the optimizer on. */
  readonly rows: readonly Op[];
  /** What `compile` takes. */
  readonly source: Input | ((device: Device) => Input);
  readonly options?: Omit<CompileOptions, "device">;
  /** Narrows the devices that its rows allow. */
  readonly devices?: (device: Device) => boolean;
  /** The code runs and agrees with the IR's interpreter; or it runs and gives stated values; or its messages are compared. */
  readonly evidence: (typeof evidenceKinds)[number];
  /** The peer or the document from which the expectation comes, for the manual. */
  readonly restsOn?: string;
  /** Throws if the binary is wrong. */
  readonly check: (binary: Uint8Array, device: Device) => void;
}
