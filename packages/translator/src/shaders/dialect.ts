/** What the Shader capability changes in the translation of a module. It stands below every extension. */
import { ExecutionMode, SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, Type } from "@spv2gen/ir";
import { alignUp } from "@spv2gen/stage";
import type { Hooks } from "../extensions/extension.ts";
import type { Linker } from "../linker.ts";
import type { Unit } from "../unit.ts";
import { computeBuiltIns, initializeVariables } from "./entry.ts";
import { floatHandlers } from "./floats.ts";
import { glslGeometryHandlers } from "./glsl-geometry.ts";
import { glslPackingHandlers } from "./glsl-packing.ts";
import { glslHandlers } from "./glsl.ts";
import { samplingHandlers } from "./images/sampling.ts";
import { texelHandlers } from "./images/texels.ts";
import { shaderTypes } from "./layouts.ts";
import { matrixFunctions, matrixHandlers } from "./matrices.ts";
import { localizePrivateVariables, privateAddress } from "./private-variables.ts";
import { resourceInstructions, resourceVariable } from "./resources.ts";
import { finishStages } from "./stages/outputs.ts";
import { voteHandlers } from "./votes.ts";

const storageClasses: Hooks["storageClasses"] = {
  [StorageClass.Private]: AddressSpace.Private,
  [StorageClass.Output]: AddressSpace.Private,
  [StorageClass.Uniform]: AddressSpace.Buffer,
  [StorageClass.UniformConstant]: AddressSpace.Buffer,
  [StorageClass.StorageBuffer]: AddressSpace.Buffer,
  [StorageClass.PushConstant]: AddressSpace.Buffer,
  [StorageClass.Image]: AddressSpace.Global,
  [StorageClass.PhysicalStorageBuffer]: AddressSpace.Global,
};

const instructions = {
  ...resourceInstructions,
  ...floatHandlers,
  ...samplingHandlers,
  ...texelHandlers,
  ...voteHandlers,
  ...matrixHandlers,
};
const glsl = { ...glslHandlers, ...glslGeometryHandlers, ...glslPackingHandlers, ...matrixFunctions };

const constants: Hooks["constants"] = {
  [SpvOp.Variable](translator, next) {
    const storage: StorageClass = translator.word(0);
    if (translator.word(0) !== translator.words[translator.type.at + 2])
      translator.invalid("the variable's type and its definition differ in storage class");
    if (storage === StorageClass.Private) return privateAddress(translator);
    if (
      translator.type.ir === Type.PrivatePointer &&
      !translator.unit.builtIns.has(translator.words[translator.at + 2]!)
    )
      translator.invalid("the variable is not in the interface of a graphics stage");
    return resourceVariable(translator, next);
  },
};

function finishShaders(linker: Linker): void {
  finishStages(linker);
  localizePrivateVariables(linker);
}

export const shaderHooks = (unit: Unit): Hooks => ({
  types: shaderTypes(unit),
  storageClasses,
  instructions,
  instructionSets: { "GLSL.std.450": glsl },
  builtIns: computeBuiltIns,
  constants,
  // Lanes that part always meet again at the first block that they share.
  executionModes: [ExecutionMode.SubgroupUniformControlFlowKHR],
  onFunction: (func, _, translator) => func.kernel && initializeVariables(translator),
  // Words are zeroed whole.
  onGlobal: (global) => ({ ...global, bytes: alignUp(global.bytes, 4), alignment: Math.max(global.alignment, 4) }),
  onLinked: finishShaders,
});
