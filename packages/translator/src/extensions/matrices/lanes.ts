/** How a matrix is spread over lanes shows in a work-item's values, so the subgroup size is settled here. */
import { Op, Type } from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import type { Unit } from "../../unit.ts";

/** The size that every device has, and the only one for which 2D blocks are defined everywhere. */
export const commonLanes = 16;

/** For the kernels that require no size: that of the device's matrix unit, which is its narrowest. */
export function defaultLanes({ linker, spirv }: Unit): number {
  if (spirv.extensions.has("SPV_INTEL_2d_block_io") || spirv.extensions.has("SPV_INTEL_inline_assembly"))
    return commonLanes;
  return linker.target?.simdWidths[0] ?? commonLanes;
}

export function requiredLanes({ func, unit }: Translator): number | undefined {
  return func.kernel?.requiredSubgroupSize ?? unit.linker.subgroupSize;
}

export const possibleLanes: readonly number[] = [commonLanes, 8, 32];

export function lanesOf(translator: Translator): number {
  const lanes = requiredLanes(translator) ?? defaultLanes(translator.unit);
  return possibleLanes.includes(lanes) ? lanes : translator.unsupported(`matrices in subgroups of ${lanes}`);
}

/** For code that depends on the size, and has no matrix row to say so. */
export function requireLanes(translator: Translator): void {
  const lanes = lanesOf(translator);
  translator.hoist(() => translator.builder.nullary(Op.RequireLanes, Type.Void, lanes));
}
