/** What signatures do not say: which entry points may reach a row, and what its immediate and operands may be there. */
import {
  Interpolation,
  type ShaderStage,
  firstLocationSlot,
  listOf,
  mostLocations,
  shaderStages,
  slotWords,
} from "@spv2gen/stage";
import { type Func, type Value, noValue } from "../func.ts";
import { SystemValue } from "../immediates.ts";
import { type Module, type ShaderInfo, isLowered } from "../module.ts";
import { Op } from "../op.ts";
import { opName } from "../opcodes.ts";
import { PixelValue, TargetRead } from "../pixels.ts";
import { Type } from "../types.ts";
import type { Problem } from "./module.ts";

interface Rule {
  /** By default any shader or kernel. */
  readonly stages?: readonly ShaderStage[];
  /** Its meaning rests on what lowering has laid out. */
  readonly isLowerings?: boolean;
  readonly fits?: (func: Func, row: Value, shader: ShaderInfo) => boolean;
}

export const mostSlots: number = firstLocationSlot + mostLocations;
const mostStreams = 4;
const [vertex, control, evaluation, geometry, fragment] = shaderStages;
const beforeRasteriser = [vertex, control, evaluation, geometry];

const isBelow = (func: Func, value: Value, end: number): boolean => func.immediate(value) >>> 0 < end;
const namesSlot = (func: Func, row: Value): boolean => isBelow(func, row, mostSlots);
const namesWord = (func: Func, row: Value): boolean => isBelow(func, row, mostSlots * slotWords);
const operandsOf = (func: Func, row: Value): Value[] => listOf(func.argCount(row), (index) => func.arg(row, index));

/** The operands are pairs of a word's number and its value. */
const emitsWords: Rule["fits"] = (func, row) =>
  func.argCount(row) % 2 === 0 &&
  operandsOf(func, row).every(
    (operand, index) =>
      func.type(operand) === Type.I32 && (index % 2 === 1 || (func.isConstant(operand) && namesWord(func, operand))),
  );

const interpolates: Rule["fits"] = (func, row) => {
  const [mode, ...weights] = operandsOf(func, row);
  const hasWeights = weights.length === 2 && weights.every((weight) => func.type(weight) === Type.F32);
  const hasMode = func.isConstant(mode!) && isBelow(func, mode!, Interpolation.Flat + 1);
  return namesWord(func, row) && hasMode && (weights.length === 0 || hasWeights);
};

const pulls: Rule["fits"] = (func, row) =>
  [Interpolation.Perspective, Interpolation.Linear].includes(func.immediate(row)) &&
  new Set(operandsOf(func, row).map((operand) => func.type(operand))).size <= 1;

const readsPixel: Rule["fits"] = (func, row) => {
  const which: PixelValue = func.immediate(row);
  const isFloat = (which >= PixelValue.Depth && which < PixelValue.BackFacing) || which >= PixelValue.PointX;
  return isBelow(func, row, PixelValue.PointY + 1) && func.type(row) === (isFloat ? Type.F32 : Type.I32);
};

const readsSystemValue: Rule["fits"] = (func, row) => {
  const which: SystemValue = func.immediate(row);
  const type = func.type(row);
  if (which === SystemValue.PrivateBase || which === SystemValue.PrintfBuffer) return type === Type.GlobalPointer;
  return type === Type.I32 || (type === Type.I64 && which < SystemValue.VertexIndex);
};

const table: readonly (readonly [ops: readonly Op[], rule: Rule])[] = [
  [[Op.SystemValue], { fits: readsSystemValue }],
  [
    [Op.GetBufferPtr],
    { stages: shaderStages, fits: (func, row, { resources }) => isBelow(func, row, resources.length) },
  ],
  [[Op.RuntimeValue], { stages: shaderStages, isLowerings: true }],
  [[Op.Output], { stages: [vertex, evaluation, fragment], fits: namesWord }],
  [[Op.ShaderInputVec], { stages: [vertex, evaluation], fits: namesSlot }],
  [[Op.PatchConstantOutput, Op.OutputTessControlPoint], { stages: [control], fits: namesWord }],
  [
    [Op.HSinputVec, Op.HSPatchConstInputVec, Op.HSOutputCntrlPtInputVec, Op.HSURBPatchHeaderRead],
    { stages: [control], fits: namesSlot },
  ],
  [[Op.DSPatchConstInputVec, Op.DSInputTessFactor], { stages: [evaluation], fits: namesSlot }],
  [[Op.GSinputVec, Op.GSsystemValue], { stages: [geometry], fits: namesSlot }],
  [[Op.GeometryOutput], { stages: [geometry], fits: emitsWords }],
  [[Op.EndPrimitive], { stages: [geometry] }],
  [[Op.SetStream], { stages: [geometry], fits: (func, row) => isBelow(func, row, mostStreams) }],
  [[Op.GsCutControlHeader, Op.GsStreamHeader], { stages: [geometry], isLowerings: true }],
  [
    [Op.URBWrite, Op.URBRead, Op.URBReadOutput, Op.PayloadLanes, Op.PayloadWord],
    { stages: beforeRasteriser, isLowerings: true },
  ],
  [[Op.InputVec], { stages: [fragment], fits: interpolates }],
  [[Op.PixelValue], { stages: [fragment], fits: readsPixel }],
  [[Op.PullCentroidBarys, Op.PullSampleIndexBarys, Op.PullSnappedBarys], { stages: [fragment], fits: pulls }],
  [[Op.Discard, Op.GetPixelMask, Op.InitDiscardMask, Op.UpdateDiscardMask], { stages: [fragment] }],
  [[Op.AttachmentRead], { stages: [fragment], fits: (func, row) => (func.immediate(row) & ~TargetRead.InOrder) === 0 }],
  [[Op.PixelWord, Op.RTWrite, Op.RTDualBlendSource, Op.RTRead], { stages: [fragment], isLowerings: true }],
];

const rules = new Map(table.flatMap(([ops, rule]) => ops.map((op) => [op, rule] as const)));

function rowFault(func: Func, row: Value, shader: ShaderInfo | undefined, lowered: boolean): string | undefined {
  const { stages, isLowerings, fits } = rules.get(func.op(row)) ?? {};
  if (stages && !(shader && stages.includes(shader.stage)))
    return `only a ${stages === shaderStages ? "" : `${stages.join(" or ")} `}shader can have it`;
  if (isLowerings && !lowered) return "only lowered IR can have it";
  return fits?.(func, row, shader!) === false ? "it cannot have this immediate, type or operands" : undefined;
}

export function rowProblems(module: Module): Problem[] {
  const problems: Problem[] = [];
  const lowered = isLowered(module);
  /** Checks the functions of the set, and adds to it those that they call. */
  function check(reached: Set<Func>, shader: ShaderInfo | undefined): void {
    for (const owner of reached)
      for (const block of owner.blocks)
        for (let value = owner.first(block); value !== noValue; value = owner.next(value)) {
          if (owner.op(value) === Op.Call) reached.add(module.functions[owner.immediate(value)]!);
          const fault = rowFault(owner, value, shader, lowered);
          if (fault !== undefined) problems.push({ message: `${opName(owner.op(value))}: ${fault}`, owner, value });
        }
  }
  const inShaders = new Set<Func>();
  for (const entry of module.functions.filter(({ kernel }) => kernel?.shader)) {
    const reached = new Set([entry]);
    check(reached, entry.kernel!.shader);
    for (const owner of reached) {
      // Each shader numbers its own bindings.
      if (inShaders.has(owner) || (owner.kernel && owner !== entry))
        return [{ message: "a shader's functions must be its own", owner, value: noValue }];
      inShaders.add(owner);
    }
  }
  const others = module.functions.filter(({ kernel, linkage }) => (kernel ? !kernel.shader : linkage === "export"));
  check(new Set(others), undefined);
  return problems;
}
