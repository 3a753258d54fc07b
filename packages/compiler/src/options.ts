import type { CodegenOptions } from "@spv2gen/codegen";
import { type SnapshotStage, type StageContext, refuse, snapshotStages } from "@spv2gen/stage";
import { pipelineSchema } from "@spv2gen/stage/schema";
import { type TranslateOptions, floatFreedoms } from "@spv2gen/translator";
import * as z from "zod/mini";

export const outputForms = ["zebin", "ir", "genisa", "asm", "snapshot"] as const;
export type OutputForm = (typeof outputForms)[number];

export interface CompileOptions extends Omit<TranslateOptions, "target">, CodegenOptions, StageContext {
  /** One of ocloc's device names, such as `bmg`. A list, or names with commas between them, gives a fat archive. */
  readonly device: string | readonly string[];
  /** The default is `zebin`. `ir` is the optimizer's output, and `genisa` lowering's. */
  readonly emit?: OutputForm;
  /** The stage whose output a `snapshot` holds. The default is `optimizer`. */
  readonly stopAfter?: SnapshotStage;
  /** `false` does only what the later stages need. */
  readonly optimize?: boolean;
  /** Each work-item's room for recursion and for arrays of run-time length. The default is 8192. */
  readonly stackBytes?: number;
}

function schema(): z.ZodMiniType {
  const callback = z.optional(z.custom((value) => typeof value === "function"));
  return z.strictObject({
    device: z.union([z.string(), z.array(z.string()).check(z.minLength(1))]),
    emit: z.optional(z.enum(outputForms)),
    stopAfter: z.optional(z.enum(snapshotStages)),
    optimize: z.optional(z.boolean()),
    verify: z.optional(z.boolean()),
    specialization: z.optional(z.record(z.string(), z.string())),
    exactDivideSqrt: z.optional(z.boolean()),
    fastMath: z.optional(z.array(z.enum(floatFreedoms))),
    flushDenormals: z.optional(z.boolean()),
    extensions: z.optional(z.array(z.string())),
    extraExtensions: z.optional(z.array(z.unknown())),
    pipeline: z.optional(pipelineSchema()),
    simd: z.optional(z.int().check(z.positive())),
    registers: z.optional(z.int().check(z.positive())),
    registersByName: z.optional(z.array(z.tuple([z.string(), z.int().check(z.positive())]))),
    registerBudget: z.optional(z.int().check(z.positive())),
    stackBytes: z.optional(z.int().check(z.positive())),
    lineTable: z.optional(z.boolean()),
    estimateCycles: z.optional(z.boolean()),
    afterStage: callback,
    aroundPass: callback,
    onPressure: callback,
  });
}

let optionsSchema: z.ZodMiniType | undefined;

export function checkOptions(options: CompileOptions): void {
  const [issue] = (optionsSchema ??= schema()).safeParse(options).error?.issues ?? [];
  if (issue?.code === "unrecognized_keys")
    refuse(
      "invalid",
      `there is no option named ${issue.keys.map((key) => [...issue.path, key].join(".")).join(" or ")}`,
    );
  const choices = issue?.code === "invalid_value" ? `; it may be ${issue.values.join(", ")}` : "";
  if (issue) refuse("invalid", `the option ${issue.path.join(".")} has a value of the wrong kind${choices}`);
  if (options.stopAfter && options.emit !== "snapshot") refuse("invalid", "the option stopAfter goes with a snapshot");
}
