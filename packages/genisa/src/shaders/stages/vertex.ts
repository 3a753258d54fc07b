import { Op, SystemValue } from "@spv2gen/ir";
import type { ShaderState, VertexComponent, VertexElement } from "@spv2gen/machine";
import { firstLocationSlot, slotOf, slotWords } from "@spv2gen/stage";
import { components, findReads, replaceRead, wordsOf } from "./accesses.ts";
import type { Stage, Word } from "./stage.ts";
import { writeVertex } from "./vertex-output.ts";
import { viewsOf } from "./views.ts";

const handleRegister = 1;
const firstAttributeRegister = 2;

/** The components of the elements that follow the attributes, each with the system values that need it. */
const drawElements: readonly (readonly (readonly [VertexComponent, ...SystemValue[]])[])[] = [
  [
    ["first-vertex", SystemValue.BaseVertex, SystemValue.VertexIndex],
    ["first-instance", SystemValue.BaseInstance, SystemValue.InstanceIndex],
    ["vertex-id", SystemValue.VertexIndex],
    ["instance-id", SystemValue.InstanceIndex, SystemValue.ViewIndex],
  ],
  [["draw-index", SystemValue.DrawIndex], ["none"], ["none"], ["none"]],
];

function drawParameter(which: SystemValue, views: number[], read: (name: VertexComponent) => Word): Word | undefined {
  const count = Math.max(views.length, 1);
  switch (which) {
    case SystemValue.VertexIndex:
      return read("vertex-id").add(read("first-vertex"));
    case SystemValue.InstanceIndex:
      return (count > 1 ? read("instance-id").binary(Op.UDiv, count) : read("instance-id")).add(read("first-instance"));
    case SystemValue.BaseVertex:
      return read("first-vertex");
    case SystemValue.BaseInstance:
      return read("first-instance");
    case SystemValue.DrawIndex:
      return read("draw-index");
    case SystemValue.ViewIndex: {
      const turn = read("instance-id").binary(Op.URem, count);
      return views.reduce((view, bit, index) => (bit === index ? view : view.unless(turn.eq(index), bit)), turn);
    }
    default:
      return undefined;
  }
}

export function lowerVertex(stage: Stage): Partial<ShaderState> {
  const reads = findReads(stage);
  const words = [...new Set(reads.flatMap(wordsOf))].sort((a, b) => a - b);
  for (const read of reads) {
    stage.at(read.row);
    const values = wordsOf(read).map((word) => stage.payloadLanes(firstAttributeRegister + words.indexOf(word)).value);
    replaceRead(stage, read, values);
  }
  const attributes = [...new Set(words.map(slotOf))].map((slot): VertexElement => ({
    location: slot - firstLocationSlot,
    components: components.map((component) => (words.includes(slot * slotWords + component) ? "source" : "none")),
  }));

  const used = stage.systemValues();
  const parameters = drawElements
    .map((element) => element.map(([name, ...users]) => (users.some((user) => used.has(user)) ? name : "none")))
    .filter((names) => names.some((name) => name !== "none"));
  const arriving = parameters.flat().filter((name) => name !== "none") as VertexComponent[];
  const read = (name: VertexComponent): Word =>
    stage.payloadLanes(firstAttributeRegister + words.length + arriving.indexOf(name));
  const views = viewsOf(stage);
  stage.supply((which) => drawParameter(which, views, read));
  const elements = [...attributes, ...parameters.map((names) => ({ components: names }))];
  return {
    vertex: { elements, ...(views.length > 1 && { viewCount: views.length }) },
    output: writeVertex(stage, handleRegister),
  };
}
