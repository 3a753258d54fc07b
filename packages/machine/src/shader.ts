import type { ResourceLayout, ShaderResource, ShaderStage } from "@spv2gen/stage";

/** What a driver needs, beside the rest of its `Kernel`, to program one stage of a Vulkan pipeline. */
export interface ShaderState extends ResourceLayout {
  readonly stage: ShaderStage;
  readonly resources: readonly ShaderResource[];
}
