/** The code generator's output is plain data, and is stored as it is. */
import { programSchema } from "@spv2gen/machine/schema";
import { packSnapshot, unpackSnapshot } from "@spv2gen/stage/snapshot";
import * as z from "zod/mini";
import type { GeneratedProgram } from "./generate.ts";
import type { KernelStatistics } from "./kernel.ts";

const amount = z.number().check(z.nonnegative());

const statistics = z.object({
  name: z.string(),
  simdWidth: amount,
  registers: amount,
  peakPressure: amount,
  spillBytes: amount,
  instructions: amount,
  messages: amount,
  codeBytes: amount,
  estimatedCycles: z.optional(amount),
} satisfies Record<keyof KernelStatistics, z.ZodMiniType>);

const schema = z.object({ program: programSchema, statistics: z.array(statistics) });
const format = { stages: ["codegen"], version: 1, schema } as const;

export const saveSnapshot = ({ statistics, ...program }: GeneratedProgram): Uint8Array =>
  packSnapshot(format, "codegen", { program, statistics });

/** The shape is checked, and that each symbol, relocation and line lies in its section. The code is not decoded. */
export function loadSnapshot(bytes: Uint8Array): GeneratedProgram {
  const { program, statistics } = unpackSnapshot(format, bytes);
  return { ...program, statistics };
}
