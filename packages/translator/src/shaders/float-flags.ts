import { Capability, Decoration, ExecutionMode } from "@spv2gen/headers";
import { Flag } from "@spv2gen/ir";
import type { Unit } from "../unit.ts";

/** What Vulkan lets a compiler assume of float arithmetic that is not decorated. Ask through `unit.shared`. */
export function shaderFloatFlags({ spirv }: Unit): number {
  // An invariant output must come out the same in every shader, whatever surrounds its arithmetic.
  if (spirv.decorationInstructions.some((at) => spirv.decorationOf(at) === Decoration.Invariant)) return Flag.None;
  const modes = [...spirv.executionModes.values()].flat();
  const isStrict =
    spirv.capabilities.has(Capability.FloatControls2) ||
    modes.some(({ mode }) => mode === ExecutionMode.SignedZeroInfNanPreserve);
  return isStrict ? Flag.Contract : Flag.Contract | Flag.Reassociate | Flag.NoSignedZeros | Flag.NoNaNs;
}
