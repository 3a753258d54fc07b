/** Arguments and results travel, one dword or two for each lane, in registers that the allocator never hands out. */
import { Type, type Value, lengthOf } from "@spv2gen/ir";
import { type Ref, Shape, rawTypeOf, refTo, unitsOf } from "../virtual/ref.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { type Selector, isWide, laneShapeFor } from "./selector.ts";
import { listOf } from "@spv2gen/stage";

/** Calls `visit` with the register of each scalar in a list of values. */
function forEachPassed(
  selector: Selector,
  values: readonly Value[],
  visit: (value: Value, element: number, passed: Ref) => void,
): void {
  let unit = 0;
  for (const value of values) {
    const type = selector.func.type(value);
    if (type === Type.Void) continue;
    const shape = laneShapeFor(type);
    for (let element = 0; element < lengthOf(type); element++) {
      visit(
        value,
        element,
        refTo(selector.code.addTemp(isWide(type) ? Shape.Passed64 : Shape.Passed32, unit), rawTypeOf(shape)),
      );
      unit += unitsOf(shape);
    }
  }
  selector.needs.passedUnits = Math.max(selector.needs.passedUnits, unit);
}

function pass(selector: Selector, instruction: Value): void {
  const { func } = selector;
  const values = listOf(func.argCount(instruction), (index) => func.arg(instruction, index));
  forEachPassed(selector, values, (value, element, passed) => selector.move(passed, selector.element(value, element)));
}

function receive(selector: Selector, values: readonly Value[]): void {
  for (const value of values) if (selector.func.type(value) !== Type.Void) selector.defineElements(value);
  forEachPassed(selector, values, (value, element, passed) => selector.move(selector.element(value, element), passed));
}

export function selectCall(selector: Selector, call: Value): void {
  const { routines } = selector.needs;
  const callee = selector.func.immediate(call);
  pass(selector, call);
  if (!routines.has(callee)) routines.set(callee, routines.size);
  selector.flags.clear(selector.begin(Pseudo.Call, Mode.None, routines.get(callee)));
  receive(selector, [call]);
}

/** Returns the temp that holds the return address. */
export function selectEntry(selector: Selector): Ref {
  const returnAddress = selector.temp(Shape.Scalar64);
  selector.result(selector.begin(Pseudo.Enter, Mode.Scalar), returnAddress);
  receive(selector, selector.func.parameters);
  return returnAddress;
}

export function selectReturn(selector: Selector, ret: Value, returnAddress: Ref): void {
  pass(selector, ret);
  selector.code.addSource(selector.begin(Pseudo.Return), returnAddress);
}
