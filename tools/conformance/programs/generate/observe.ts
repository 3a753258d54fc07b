/** Makes values reach a buffer, so that a wrong one shows. */
import { type Expression, constant, read, same, word } from "../program.ts";
import { elementOf, i32, i64, leavesOf } from "../types.ts";
import { extract } from "./composites.ts";
import { bitsOfValue, resized, select } from "./conversions.ts";
import { hasRoomForBuffer, newOwnBuffer, store } from "./places.ts";
import { type Scope, named, perform } from "./scope.ts";

const mostFoldedLeaves = 4;

function wordOf(scope: Scope, scalar: Expression): Expression {
  if (scalar.type.kind === "bool") return select(scalar, word(5), word(9));
  if (scalar.type.bytes < 8) return resized(bitsOfValue(scope, scalar), i32);
  const bits = named(scope, bitsOfValue(scope, scalar));
  const high = resized(same("OpShiftRightLogical", bits, constant(i64, 32)), i32);
  return same("OpIAdd", resized(bits, i32), high);
}

export function observe(scope: Scope, value: Expression): void {
  const { choices, sum, whole } = scope;
  if (
    hasRoomForBuffer(scope, value.type) &&
    elementOf(value.type).kind !== "bool" &&
    choices.chance(scope.repeats > 1 ? 0.3 : 0.8)
  ) {
    const output = newOwnBuffer(scope, value.type);
    whole.buffers.push(output);
    perform(scope, store(output, value));
    return;
  }
  const all = named(scope, value);
  for (const { type, path } of choices.shuffled(leavesOf(value.type)).slice(0, mostFoldedLeaves))
    perform(scope, same("OpIAdd", same("OpIMul", read(sum), word(31)), wordOf(scope, extract(all, type, path))), sum);
}
