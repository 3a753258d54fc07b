import { Condition } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { maskOf } from "./lanes.ts";

/** The lanes in which `x` and `y` meet the condition. */
export function compare(condition: Condition, count: number, x: Float64Array, y: Float64Array): number {
  let less = 0;
  let equal = 0;
  let greater = 0;
  for (let lane = 0; lane < count; lane++) {
    if (x[lane]! < y[lane]!) less |= 1 << lane;
    else if (x[lane]! > y[lane]!) greater |= 1 << lane;
    else if (x[lane] === y[lane]) equal |= 1 << lane;
  }
  switch (condition) {
    case Condition.Equal:
      return equal;
    case Condition.NotEqual:
      return maskOf(count) & ~equal;
    case Condition.Greater:
      return greater;
    case Condition.GreaterOrEqual:
      return greater | equal;
    case Condition.Less:
      return less;
    case Condition.LessOrEqual:
      return less | equal;
    case Condition.Unordered:
      return maskOf(count) & ~(less | equal | greater);
    default:
      return fault("the instruction has no condition that compares");
  }
}
