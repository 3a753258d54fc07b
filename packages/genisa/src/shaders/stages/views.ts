/** Multiview is drawn as instances: the vertex shader finds the view from the instance, and it travels on as the layer. */
import { Op, SystemValue, Type, type Value, noValue, vectorType } from "@spv2gen/ir";
import { VertexWord, listOf, slotOf, slotWords } from "@spv2gen/stage";
import { emittedWords, setEmittedWords } from "./accesses.ts";
import { singleExit } from "./exit.ts";
import type { Stage } from "./stage.ts";

const mostViews = 32;
const { I32 } = Type;

export function viewsOf({ graphics: { pipeline } }: Stage): number[] {
  const { viewMask = 0 } = pipeline;
  return viewMask === 0 ? [] : listOf(mostViews, (bit) => bit).filter((bit) => viewMask & (1 << bit));
}

function readView(stage: Stage): Value {
  if (stage.name === "vertex") return stage.nullary(Op.SystemValue, I32, SystemValue.ViewIndex);
  const zero = stage.integer(I32, 0);
  const op =
    stage.name === "geometry"
      ? Op.GSsystemValue
      : stage.name === "tessellation-control"
        ? Op.HSinputVec
        : Op.ShaderInputVec;
  const header = stage.emit(op, vectorType(I32, slotWords), zero, zero, noValue, slotOf(VertexWord.Layer));
  return stage.extract(header, VertexWord.Layer);
}

/** For a stage before the rasteriser. It leaves `ViewIndex` only in a vertex shader. */
export function passView(stage: Stage): void {
  const isMultiview = viewsOf(stage).length > 0;
  const view = (): Value => (isMultiview ? readView(stage) : stage.integer(I32, 0));
  stage.supply((which) => (which === SystemValue.ViewIndex ? stage.term(view()) : undefined));
  if (!isMultiview) return;
  if (stage.name === "geometry") {
    for (const row of stage.find((op) => op === Op.GeometryOutput)) {
      stage.at(row);
      setEmittedWords(stage, row, emittedWords(stage, row).set(VertexWord.Layer, view()));
    }
    return;
  }
  stage.at(singleExit(stage));
  if (stage.name !== "tessellation-control")
    return void stage.emitList(Op.Output, Type.Void, [view()], VertexWord.Layer);
  const own = stage.nullary(Op.SystemValue, I32, SystemValue.InvocationId);
  const operands = [own, stage.integer(I32, 0), stage.always, view()];
  stage.emitList(Op.OutputTessControlPoint, Type.Void, operands, VertexWord.Layer);
}
