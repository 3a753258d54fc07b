/** The extensions that move data between lanes, or tell a thread of the hardware around it. */
import { BuiltIn, Scope, SpvOp } from "@spv2gen/headers";
import { Combiner, Fence, Op, SystemValue, Type, TypeKind, type Value, byteSizeOf } from "@spv2gen/ir";
import { bindlessImageLayout } from "@spv2gen/stage";
import { fence, isWorkgroupScope, scopeAt, semanticsAt } from "../../instructions/atomics.ts";
import { logical, numeric } from "../../instructions/groups.ts";
import type { Translator } from "../../translator.ts";
import { withConstant } from "../../values.ts";
import type { BuiltInExtension, BuiltInReader, Hooks } from "../extension.ts";
import { type Target, emulatedEverywhere, nativeEverywhere } from "../target.ts";
import { mediaBlocks, subgroupBlocks } from "./blocks.ts";
import { pointerVectors } from "./pointer-vectors.ts";
import { amdInstructions, intelShuffles, rotation } from "./shuffles.ts";

const withImages = ({ hasImages }: Target): "native" | "refused" => (hasImages ? "native" : "refused");

const reachOf = (translator: Translator): number => scopeAt(translator, 1) | semanticsAt(translator, 2);

/** A subgroup is one hardware thread, so at its scope only the fences are left. */
const splitBarrier = (): Hooks => ({
  instructions: {
    [SpvOp.ControlBarrierArriveINTEL](translator) {
      fence(translator, reachOf(translator) | Fence.Release);
      if (isWorkgroupScope(translator)) translator.builder.nullary(Op.BarrierSignal, Type.Void);
    },
    [SpvOp.ControlBarrierWaitINTEL](translator) {
      if (isWorkgroupScope(translator)) translator.builder.nullary(Op.BarrierWait, Type.Void);
      fence(translator, reachOf(translator) | Fence.Acquire);
    },
  },
});

function readClock(translator: Translator): Value {
  const { builder } = translator;
  const scope: Scope = translator.constant(0);
  if (scope !== Scope.Device && scope !== Scope.Workgroup && scope !== Scope.Subgroup)
    translator.invalid("a clock's scope must be Device, Workgroup or Subgroup", translator.word(0));
  const type = translator.resultOf(TypeKind.Integer);
  if (byteSizeOf(type) !== byteSizeOf(Type.I64)) translator.invalid("a clock has 64 bits");
  return builder.cast(Op.BitCast, type, builder.nullary(Op.CycleCounter, Type.I64));
}

const system = (which: SystemValue): BuiltInReader => ({
  components: 1,
  read: ({ builder }) => builder.nullary(Op.SystemValue, Type.I32, which),
});

const uniformGroups = (): Hooks => ({
  instructions: {
    [SpvOp.GroupIMulKHR]: numeric(Combiner.Mul),
    [SpvOp.GroupFMulKHR]: numeric(Combiner.FMul),
    [SpvOp.GroupBitwiseAndKHR]: numeric(Combiner.And),
    [SpvOp.GroupBitwiseOrKHR]: numeric(Combiner.Or),
    [SpvOp.GroupBitwiseXorKHR]: numeric(Combiner.Xor),
    [SpvOp.GroupLogicalAndKHR]: logical(Combiner.And),
    [SpvOp.GroupLogicalOrKHR]: logical(Combiner.Or),
    [SpvOp.GroupLogicalXorKHR]: logical(Combiner.Xor),
  },
});

const amdBallot = (): Hooks => ({
  instructionSets: { SPV_AMD_shader_ballot: amdInstructions() },
  instructions: {
    [SpvOp.GroupIAddNonUniformAMD]: numeric(Combiner.Add),
    [SpvOp.GroupFAddNonUniformAMD]: numeric(Combiner.FAdd),
    [SpvOp.GroupFMinNonUniformAMD]: numeric(Combiner.FMin),
    [SpvOp.GroupUMinNonUniformAMD]: numeric(Combiner.UMin),
    [SpvOp.GroupSMinNonUniformAMD]: numeric(Combiner.SMin),
    [SpvOp.GroupFMaxNonUniformAMD]: numeric(Combiner.FMax),
    [SpvOp.GroupUMaxNonUniformAMD]: numeric(Combiner.UMax),
    [SpvOp.GroupSMaxNonUniformAMD]: numeric(Combiner.SMax),
  },
});

/** The state that lies `bytes` past the one that operand 0 names. The result must be of a kind of type. */
function fromHandle(translator: Translator, kind: SpvOp, bytes = 0): Value {
  const { builder } = translator;
  if (translator.type.opcode !== kind) translator.invalid("the instruction cannot have this result type");
  const offset = translator.integer(0, Type.I32);
  return builder.emit(Op.BindlessHandle, Type.I64, bytes === 0 ? offset : withConstant(builder, Op.Add, offset, bytes));
}

const bindlessImages = (): Hooks => ({
  instructions: {
    [SpvOp.ConvertHandleToImageINTEL]: (translator) => fromHandle(translator, SpvOp.TypeImage),
    [SpvOp.ConvertHandleToSamplerINTEL]: (translator) => fromHandle(translator, SpvOp.TypeSampler),
    [SpvOp.ConvertHandleToSampledImageINTEL]: (translator) =>
      [0, bindlessImageLayout.sampler].map((bytes) => fromHandle(translator, SpvOp.TypeSampledImage, bytes)),
  },
});

export const lanesFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_subgroups",
    class: "executes",
    support: nativeEverywhere,
    summary: "Shuffles, and [block reads and writes](subgroups.md#blocks) of buffers and, where there are any, images.",
    activate: () => ({ instructions: { ...intelShuffles(), ...subgroupBlocks() } }),
  },
  {
    name: "SPV_INTEL_media_block_io",
    class: "executes",
    support: withImages,
    summary: "[Rectangles of an image](subgroups.md#blocks), by media block messages or from Xe2 by typed 2D blocks.",
    activate: () => ({ instructions: mediaBlocks() }),
  },
  {
    name: "SPV_INTEL_split_barrier",
    aliases: ["SPV_EXT_split_barrier"],
    class: "executes",
    support: nativeEverywhere,
    summary: "Arriving is a fence and the barrier's signal. Waiting is the barrier's wait and a fence.",
    activate: splitBarrier,
  },
  {
    name: "SPV_KHR_shader_clock",
    class: "executes",
    support: nativeEverywhere,
    summary: "Every scope reads the timestamp register. No two reads are merged.",
    activate: () => ({ instructions: { [SpvOp.ReadClockKHR]: readClock } }),
  },
  {
    name: "SPV_INTEL_hw_thread_queries",
    class: "executes",
    support: nativeEverywhere,
    summary: "The tile's number, which the driver gives, and a thread's number across all tiles.",
    activate: () => ({
      builtIns: {
        [BuiltIn.SubDeviceIDINTEL]: system(SystemValue.TileNumber),
        [BuiltIn.GlobalHWThreadIDINTEL]: system(SystemValue.DeviceThreadNumber),
      },
    }),
  },
  {
    name: "SPV_KHR_subgroup_rotate",
    class: "executes",
    support: nativeEverywhere,
    summary: "One shuffle, within the subgroup or a cluster.",
    activate: () => ({ instructions: rotation() }),
  },
  {
    name: "SPV_KHR_uniform_group_instructions",
    class: "executes",
    support: nativeEverywhere,
    summary: "Products, and bitwise and logical reductions and scans. A work-group's go through local memory.",
    activate: uniformGroups,
  },
  {
    name: "SPV_INTEL_masked_gather_scatter",
    class: "executes",
    support: emulatedEverywhere,
    summary: "Vectors of pointers. Each component is a load or a store under its own condition.",
    activate: pointerVectors,
  },
  {
    name: "SPV_INTEL_bindless_images",
    class: "executes",
    support: withImages,
    summary:
      "[Images and samplers by handle](subgroups.md#bindless-images), which may differ by lane. For Level Zero only.",
    activate: bindlessImages,
  },
  {
    name: "SPV_AMD_shader_ballot",
    class: "executes",
    support: nativeEverywhere,
    summary: "Swizzles, a write to one lane, `MbcntAMD` with a mask of 32 or 64 bits, and eight group operations.",
    activate: amdBallot,
  },
];
