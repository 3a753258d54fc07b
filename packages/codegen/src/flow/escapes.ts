import { Builder, type Func, Op, type Value, firstNonPhi, noValue } from "@spv2gen/ir";
import { type Layout, nowhere } from "./layout.ts";
import type { LoopNest } from "./loop-nest.ts";
import type { Uses } from "./uses.ts";

/**
 * A lane that leaves a loop early must keep the values of its last iteration, but a uniform value has one slot for all
 * lanes. So code after a divergent loop reads a per-lane copy, made inside the loop.
 *
 * The copies are the values from the old `valueBound` on.
 */
export function copyEscapingValues(
  func: Func,
  layout: Layout,
  divergentLoops: LoopNest,
  uses: Uses,
  divergent: Uint8Array,
): void {
  const builder = new Builder(func);
  for (let block = 0; block < layout.blocks.length; block++) {
    const loop = divergentLoops.loopOf[block]!;
    if (loop === nowhere) continue;
    for (let value = func.first(layout.blocks[block]!); value !== noValue; value = func.next(value)) {
      // A vector only names its elements, any of which may be uniform.
      const mayBeUniform = divergent[value] === 0 || func.op(value) === Op.BuildVector;
      if (mayBeUniform) redirectUsersAfterLoop(builder, layout, uses, value, loop);
    }
  }
}

function redirectUsersAfterLoop(builder: Builder, layout: Layout, uses: Uses, value: Value, loop: number): void {
  const { func } = builder;
  let copy = noValue;
  for (let index = 0; index < uses.count(value); index++) {
    const user = uses.user(value, index);
    if (layout.inLoop(loop, layout.numberOf(func.block(user)))) continue;
    if (copy === noValue) {
      builder.at(func.op(value) === Op.Phi ? firstNonPhi(func, func.block(value)) : func.next(value));
      copy = builder.unary(Op.Freeze, value);
    }
    for (let slot = 0; slot < func.argCount(user); slot++)
      if (func.arg(user, slot) === value) func.setArg(user, slot, copy);
  }
}
