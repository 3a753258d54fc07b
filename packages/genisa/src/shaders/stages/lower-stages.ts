/**
 * Turns the inputs and outputs of the graphics stages into reads of the payload and messages.
 *
 * Needs: each stage in one function.
 * Leaves: ordinary IR for the rest of lowering, among rows that `isStageRow`; and each stage's state.
 */
import { type Module, Op, SystemValue, Type } from "@spv2gen/ir";
import type { Device, ShaderState } from "@spv2gen/machine";
import { type ShaderStage, type StageContext, extended } from "@spv2gen/stage";
import { prepareFragment } from "../fragment/prepare.ts";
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

function checkStage(stage: Stage): void {
  const { device, func, name } = stage;
  if (!device.hasGraphics)
    stage.refuse("unsupported", `${device.name} has no graphics pipeline, so no ${name} shaders`);
  for (const value of stage.find((op) => op === Op.Call || op === Op.SystemValue || op === Op.Barrier)) {
    if (func.op(value) === Op.Call) stage.refuse("unsupported", "a call is recursive, or too large to inline");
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
