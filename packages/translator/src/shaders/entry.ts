/** A shader's entry point: its stage, its modes and its variables' first values. */
import {
  BuiltIn,
  Capability,
  Decoration,
  ExecutionMode,
  ExecutionModel,
  OperandKind,
  SpvOp,
  StorageClass,
  enumerantName,
} from "@spv2gen/headers";
import { Builder, Fence, IntPredicate, type KernelInfo, Op, SystemValue, Type, type Value } from "@spv2gen/ir";
import type { EntryPoint } from "@spv2gen/reader";
import type { ShaderStage } from "@spv2gen/stage";
import type { BuiltInReader } from "../extensions/extension.ts";
import { store } from "../instructions/memory-access.ts";
import { requiredSizes } from "../kernel.ts";
import type { Translator } from "../translator.ts";
import type { Unit } from "../unit.ts";
import { findResources } from "./resources.ts";
import { enterStage } from "./stages/stage.ts";

const stages: Partial<Record<ExecutionModel, ShaderStage>> = {
  [ExecutionModel.Vertex]: "vertex",
  [ExecutionModel.TessellationControl]: "tessellation-control",
  [ExecutionModel.TessellationEvaluation]: "tessellation-evaluation",
  [ExecutionModel.Geometry]: "geometry",
  [ExecutionModel.Fragment]: "fragment",
  [ExecutionModel.GLCompute]: "compute",
};

export const stageOf = (unit: Unit, { model, instruction }: EntryPoint): ShaderStage =>
  stages[model] ??
  unit.refuse(
    "unsupported",
    `the ${enumerantName(OperandKind.ExecutionModel, model)} execution model is not supported`,
    instruction,
  );

/** A constant that is decorated as the work-group's size takes the place of the execution mode. */
function decoratedGroupSize(unit: Unit): [number, number, number] | undefined {
  const { spirv } = unit;
  const { words } = spirv;
  for (const at of spirv.decorationInstructions) {
    const builtIn: BuiltIn = words[at + 3]!;
    if (spirv.opcode(at) !== SpvOp.Decorate || spirv.decorationOf(at) !== Decoration.BuiltIn) continue;
    const definition = spirv.definitions[words[at + 1]!]!;
    if (builtIn !== BuiltIn.WorkgroupSize || spirv.opcode(definition) === SpvOp.Variable) continue;
    const sizes = Array.from(spirv.constituents(definition), (id) => unit.constantInteger(id, definition));
    if (sizes.length !== 3 || sizes.includes(0))
      unit.refuse("invalid", "a work-group has three sizes above 0", definition);
    return sizes as [number, number, number];
  }
  return undefined;
}

export function describeShader(translator: Translator, entry: EntryPoint): KernelInfo {
  const { unit } = translator;
  const { capabilities, executionModes } = unit.spirv;
  const stage = stageOf(unit, entry);
  const sizes = requiredSizes(translator, entry);
  const groupSize = stage === "compute" ? (decoratedGroupSize(unit) ?? sizes.requiredGroupSize) : undefined;
  if (stage === "compute" && groupSize === undefined) translator.invalid("a compute shader needs a work-group size");
  // The routines for doubles, and conversions from halves, lean on denormals.
  const keepsDenormals =
    capabilities.has(Capability.Float64) ||
    capabilities.has(Capability.Float16) ||
    (executionModes.get(entry.function) ?? []).some(({ mode }) => mode === ExecutionMode.DenormPreserve);
  const graphics = enterStage(translator, entry, stage);
  return {
    arguments: [],
    pieces: [],
    ...sizes,
    ...(groupSize && { requiredGroupSize: groupSize }),
    shader: {
      stage,
      resources: unit.shared(findResources).list,
      keepsDenormals,
      ...(capabilities.has(Capability.ShaderNonUniform) && { hasNonUniformIndices: true }),
      ...(graphics && { graphics }),
    },
  };
}

const system = (builder: Builder, value: SystemValue): Value => builder.nullary(Op.SystemValue, Type.I32, value);

/** Where these differ from a kernel's. */
export const computeBuiltIns: Partial<Record<BuiltIn, BuiltInReader>> = {
  [BuiltIn.GlobalInvocationId]: {
    components: 3,
    read({ builder }, axis) {
      const size = system(builder, SystemValue.EnqueuedLocalSize + axis);
      const start = builder.binary(Op.Mul, system(builder, SystemValue.GroupId + axis), size);
      return builder.binary(Op.Add, start, system(builder, SystemValue.LocalId + axis));
    },
  },
  [BuiltIn.SubgroupSize]: { components: 1, read: ({ builder }) => builder.nullary(Op.SimdSize, Type.I32) },
  [BuiltIn.DeviceIndex]: { components: 1, read: ({ builder }) => builder.integer(Type.I32, 0) },
};

/** `void(ptr, i32 bytes, i32 step)`: the work-items share out the words of a variable in local memory. */
function zeroingHelper({ linker }: Unit): number {
  return linker.helperIndex("spv2gen.zero_local", (func) => {
    const [memory, bytes, step] = [Type.LocalPointer, Type.I32, Type.I32].map((type) => func.addParameter(type));
    const [entry, test, body, end] = [func.addBlock(), func.addBlock(), func.addBlock(), func.addBlock()];
    const builder = new Builder(func).atEndOf(entry);
    const first = builder.binary(Op.Shl, system(builder, SystemValue.LocalLinearId), builder.integer(Type.I32, 2));
    builder.jump(test);
    const offset = builder.atEndOf(test).phi(Type.I32);
    builder.branch(builder.icmp(IntPredicate.Ult, offset, bytes!), body, end);
    builder.atEndOf(body).store(builder.integer(Type.I32, 0), builder.binary(Op.GetElementPtr, memory!, offset), 4);
    func.addIncoming(offset, first, entry);
    func.addIncoming(offset, builder.binary(Op.Add, offset, step!), body);
    builder.jump(test);
    builder.atEndOf(end).ret();
  });
}

/** Stores the initializers of the module's variables, at the start of an entry point. */
export function initializeVariables(translator: Translator): void {
  const { unit, builder, func, words } = translator;
  const { spirv, types } = unit;
  let zeroes = false;
  for (const at of spirv.globalVariables) {
    const storage: StorageClass = words[at + 3]!;
    if (types.initializerOf(at) === 0 || storage === StorageClass.Output) continue;
    translator.at = at;
    const type = types.heldBy(at);
    const initializer = words[types.initializerOf(at)]!;
    const address = translator.translatedId(spirv.resultId(at)) as Value;
    if (storage !== StorageClass.Workgroup) {
      if (func.type(address) !== Type.PrivatePointer) translator.invalid("the variable cannot have an initializer");
      if (types.get(spirv.typeOf(initializer), at).shape !== type.shape)
        translator.invalid("the initializer has the wrong type");
      store(translator, type, translator.translatedId(initializer), address, type.alignment);
      continue;
    }
    const workItems = func.kernel!.requiredGroupSize?.reduce((product, size) => product * size);
    if (workItems === undefined) continue;
    if (spirv.opcode(spirv.definitions[initializer]!) !== SpvOp.ConstantNull)
      translator.invalid("a Workgroup variable's initializer must be null");
    const sizes = [type.bytes, workItems * 4].map((bytes) => builder.integer(Type.I32, bytes));
    builder.emitList(Op.Call, Type.Void, [address, ...sizes], zeroingHelper(unit));
    zeroes = true;
  }
  if (!zeroes) return;
  builder.nullary(Op.MemoryFence, Type.Void, Fence.Workgroup | Fence.Local | Fence.Acquire | Fence.Release);
  builder.nullary(Op.Barrier, Type.Void);
}
