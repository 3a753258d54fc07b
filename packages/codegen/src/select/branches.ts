import { type Value, isPhi, lengthOf } from "@spv2gen/ir";
import { nowhere } from "../flow/layout.ts";
import type { Ref } from "../virtual/ref.ts";
import { type Guard, Mode, Pseudo } from "../virtual/step.ts";
import { guardFor } from "./conditions.ts";
import { noGuard } from "./flags.ts";
import type { Selector } from "./selector.ts";

export function selectLabel(selector: Selector, block: number): void {
  const phis = phiElements(selector, block);
  const label = selector.begin(Pseudo.Label, Mode.None, block);
  for (const phi of phis) selector.result(label, phi);
  selector.flags.clear(label);
}

function phiElements(selector: Selector, block: number): Ref[] {
  const { func } = selector;
  const refs: Ref[] = [];
  for (let phi = func.first(selector.flow.layout.blocks[block]!); isPhi(func, phi); phi = func.next(phi)) {
    for (let index = 0; index < lengthOf(func.type(phi)); index++) refs.push(selector.element(phi, index));
  }
  return refs;
}

/** No edge is ever split: the copies that an edge needs run before the branch, under its guard. */
export function selectBranch(selector: Selector, branch: Value, block: number): void {
  const { func } = selector;
  const { layout } = selector.flow;
  const far = layout.far[block]!;
  const near = layout.near[block]!;
  const nearInputs = edgeInputs(selector, near);
  let guard = noGuard;
  if (far !== nowhere) {
    const farInputs = edgeInputs(selector, far);
    const hasLanes = (input: Ref): boolean => !selector.isUniform(input);
    const perLane = layout.parks(block, far) || farInputs.some(hasLanes) || nearInputs.some(hasLanes);
    guard = guardFor(selector, func.arg(branch, 0), perLane);
    if (layout.numberOf(func.successors(selector.block)[0]!) !== far) guard ^= Mode.Inverted;
    writeEdge(selector, far, farInputs, guard);
  }
  writeEdge(selector, near, nearInputs, guard === noGuard ? guard : guard ^ Mode.Inverted);
  selector.begin(Pseudo.Branch, guard, block);
}

function edgeInputs(selector: Selector, target: number): Ref[] {
  const { func, code } = selector;
  const inputs: Ref[] = [];
  for (let phi = func.first(selector.flow.layout.blocks[target]!); isPhi(func, phi); phi = func.next(phi)) {
    const incoming = selector.incomingIndex(phi);
    for (let index = 0; index < lengthOf(func.type(phi)); index++) {
      inputs.push(selector.wholeElement(func.arg(phi, incoming), index, code.shapeOf(selector.element(phi, index))));
    }
  }
  return inputs;
}

function writeEdge(selector: Selector, target: number, inputs: readonly Ref[], guard: Guard): void {
  if (inputs.length === 0) return;
  const phis = phiElements(selector, target);
  const edge = selector.begin(Pseudo.Edge, guard, target);
  for (const phi of phis) selector.code.addResult(edge, phi);
  for (const input of inputs) selector.code.addSource(edge, input);
}
