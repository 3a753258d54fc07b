import { Builder } from "./builder.ts";
import { type Block, type Func, type Value, noValue } from "./func.ts";
import { Op } from "./op.ts";

/** Ends a walk over a block's leading phis. */
export const isPhi = (func: Func, value: Value): boolean => value !== noValue && func.op(value) === Op.Phi;

export function firstNonPhi(func: Func, block: Block): Value {
  let value = func.first(block);
  while (isPhi(func, value)) value = func.next(value);
  return value;
}

/** Tells a block's phis that what came from one predecessor now comes from another. */
export function renamePredecessor(func: Func, block: Block, from: Block, to: Block): void {
  for (let phi = func.first(block); isPhi(func, phi); phi = func.next(phi)) {
    const index = func.incomingIndex(phi, from);
    if (index >= 0) func.setIncomingBlock(phi, index, to);
  }
}

/** Points a block's edges to one target at another. Phis are the caller's to mend. */
export function retarget(func: Func, block: Block, from: Block, to: Block): void {
  const successors = func.successors(block);
  for (let index = 0; index < successors.length; index++) if (successors[index] === from) successors[index] = to;
}

/**
 * Moves an instruction and all after it to a new block, and leaves the old one without a terminator. It costs the
 * instructions moved, so split a block that needs many splits from its end.
 */
export function splitBlockBefore(func: Func, instruction: Value): Block {
  const head = func.block(instruction);
  const tail = func.addBlock();
  for (let value = instruction; value !== noValue;) {
    const following = func.next(value);
    func.remove(value);
    func.insert(value, tail, noValue);
    value = following;
  }
  func.setSuccessors(tail, func.successors(head));
  func.setSuccessors(head, []);
  for (const successor of func.successors(tail)) renamePredecessor(func, successor, head, tail);
  return tail;
}

/** Sends some of a block's predecessors through one new block, which gets phis where they disagree. */
export function mergeEdges(func: Func, target: Block, predecessors: readonly Block[]): Block {
  const merge = func.addBlock();
  const builder = new Builder(func).atEndOf(merge);
  builder.jump(target);
  const merged = new Set(predecessors);
  for (const predecessor of merged) retarget(func, predecessor, target, merge);
  for (let phi = func.first(target); isPhi(func, phi); phi = func.next(phi)) {
    const inner = builder.phi(func.type(phi));
    let agree = true;
    for (let index = func.argCount(phi) - 1; index >= 0; index--) {
      if (!merged.has(func.incomingBlock(phi, index))) continue;
      func.addIncoming(inner, func.arg(phi, index), func.incomingBlock(phi, index));
      agree &&= func.arg(phi, index) === func.arg(inner, 0);
      func.removeIncoming(phi, index);
    }
    if (agree) func.replace(inner, func.arg(inner, 0));
    func.addIncoming(phi, inner, merge);
  }
  return merge;
}
