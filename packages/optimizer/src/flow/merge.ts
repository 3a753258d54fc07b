import { type Block, type Func, isPhi, noBlock, noValue } from "@spv2gen/ir";

/** Moves a block's instructions to the end of its only predecessor, in place of the jump. Successors' phis are not told. */
export function absorbSuccessor(func: Func, block: Block, successor: Block): void {
  func.remove(func.last(block));
  for (let value = func.first(successor); value !== noValue; value = func.first(successor)) {
    if (isPhi(func, value)) {
      func.replace(value, func.arg(value, 0));
      continue;
    }
    func.remove(value);
    func.insert(value, block, noValue);
  }
  func.setSuccessors(block, func.successors(successor));
}

/** Tells all phis at once of the blocks that others have taken over from, which is linear where one by one is not. */
export function renameIncoming(func: Func, heirs: ArrayLike<number | undefined>): void {
  for (const block of func.blocks)
    for (let phi = func.first(block); isPhi(func, phi); phi = func.next(phi))
      for (let index = func.argCount(phi) - 1; index >= 0; index--) {
        const heir = heirs[func.incomingBlock(phi, index)] ?? noBlock;
        if (heir !== noBlock) func.setIncomingBlock(phi, index, heir as Block);
      }
}
