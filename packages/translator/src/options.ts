import type { PipelineState } from "@spv2gen/stage";
import type { Extension } from "./extensions/extension.ts";
import type { Target } from "./extensions/target.ts";
import type { FloatFreedom } from "./fast-math.ts";

export interface TranslateOptions {
  /** Values for specialization constants by `SpecId`, as text: `true`, `-7`, `0xff`, `1.5e3`. */
  readonly specialization?: Readonly<Record<number, string>> | undefined;
  /** Round float division and square roots correctly, as OpenCL's `-cl-fp32-correctly-rounded-divide-sqrt` asks. */
  readonly exactDivideSqrt?: boolean | undefined;
  /** What every float instruction may do, besides what its own decorations allow. */
  readonly fastMath?: readonly FloatFreedom[] | undefined;
  /** 32-bit denormals are zeros, unless the module asks to keep them, as OpenCL's `-cl-denorms-are-zero` allows. */
  readonly flushDenormals?: boolean | undefined;
  /** `+NAME` allows an extension and `-NAME` forbids it; `all` stands for every name, and a later entry wins. */
  readonly extensions?: readonly string[] | undefined;
  /** More extensions. One with the name of a built-in extension takes its place. */
  readonly extraExtensions?: readonly Extension[] | undefined;
  /** What a graphics shader needs to know of its pipeline. */
  readonly pipeline?: PipelineState | undefined;
  /** The device to translate for. Only an extension whose meaning depends on the device needs it. */
  readonly target?: Target | undefined;
}
