/**
 * Turns the inputs and outputs of the graphics stages into reads of the payload and messages.
 *
 * Needs: each stage in one function, but for callees that only compute.
 * Leaves: ordinary IR for the rest of lowering, among rows that `isStageRow`; and each stage's state.
 */
import { type Module, Op, SystemValue, Type, noValue, opName } from "@spv2gen/ir";
import type { Device, ShaderState } from "@spv2gen/machine";
import { type ShaderStage, type StageContext, extended } from "@spv2gen/stage";
import { prepareFragment } from "../fragment/prepare.ts";
import { isSideEffect } from "../fragment/survey.ts";
import { lowerGeometry } from "./geometry.ts";
import { connect, link } from "./link.ts";
import { Stage } from "./stage.ts";
import { lowerControl, lowerEvaluation } from "./tessellation.ts";
import { lowerVertex } from "./vertex.ts";
import { passView } from "./views.ts";

const lowerings: Partial<Record<ShaderStage, (stage: Stage) => Partial<ShaderState>>> = {
  vertex: lowerVertex,
  "tessellation-control": lowerControl,
  "tessellation-evaluation": lowerEvaluation,
  geometry: lowerGeometry,
};

/** Whether an operation is one that a stage's frame selects. Its operands are words, and need no lowering. */
export const isStageRow = (op: Op): boolean =>
  (op >= Op.URBWrite && op <= Op.URBReadOutput) || op === Op.PayloadLanes || op === Op.PayloadWord;

/** What was too large to inline stays a call. It has neither the thread's payload nor a fragment's helper mask. */
function checkCallees(stage: Stage, { functions }: Module): void {
  const callees = new Set(stage.find((op) => op === Op.Call).map((call) => stage.func.immediate(call)));
  for (const index of callees) {
    const callee = functions[index]!;
    for (const block of callee.blocks)
      for (let value = callee.first(block); value !== noValue; value = callee.next(value)) {
        const op = callee.op(value);
        if (op === Op.Call) callees.add(callee.immediate(value));
        if ((op <= Op.GetBufferPtr || op === Op.BufferBytes) && !isSideEffect(callee, value)) continue;
        stage.refuse(
          "limit",
          `${callee.name} is recursive or too large to inline, and has ${opName(op)}, which a ${stage.name} shader cannot call`,
        );
      }
  }
}

function checkStage(stage: Stage): void {
  const { device, func, name } = stage;
  if (!device.hasGraphics)
    stage.refuse("unsupported", `${device.name} has no graphics pipeline, so no ${name} shaders`);
  for (const value of stage.find((op) => op === Op.SystemValue || op === Op.Barrier)) {
    const isOfGroup =
      func.op(value) === Op.Barrier
        ? name !== "tessellation-control"
        : func.immediate(value) < (SystemValue.VertexIndex as number);
    if (isOfGroup) stage.refuse("invalid", `a ${name} shader has no work-group`);
  }
}

export function lowerStages(module: Module, device: Device, context: StageContext): void {
  const entries = module.functions.filter(({ kernel }) => kernel?.shader?.graphics);
  const stages = connect(entries.map((func) => new Stage(func, module, device, context)));
  for (const stage of stages) {
    stage.supply((which) =>
      which === SystemValue.SubgroupSize ? stage.term(stage.nullary(Op.SimdSize, Type.I32)) : undefined,
    );
    checkStage(stage);
    checkCallees(stage, module);
    if (stage.name !== "fragment") passView(stage);
  }
  link(stages);
  for (const stage of stages) {
    const { func } = stage;
    if (stage.name === "fragment") prepareFragment(stage);
    const state = lowerings[stage.name]?.(stage);
    if (state) func.kernel = { ...func.kernel!, shader: extended(func.kernel!.shader!, { state }) };
  }
}
