import { newTable } from "@spv2gen/stage";
import type { Cfg } from "./cfg.ts";
import { type Block, noBlock } from "./func.ts";

/** The dominator tree of the reachable blocks, by Georgiadis's Semi-NCA method. */
export class Dominators {
  /** The tree in preorder, with siblings in reverse postorder: a block's subtree follows it. */
  readonly order: Block[];
  readonly #parents: Int32Array;
  readonly #starts: Int32Array;
  readonly #sizes: Int32Array;

  constructor(cfg: Cfg) {
    const parents = (this.#parents = immediateDominators(cfg));
    const starts = (this.#starts = newTable(parents.length));
    const sizes = (this.#sizes = newTable(parents.length).fill(1));
    const { order } = cfg;
    for (let rank = order.length - 1; rank > 0; rank--) sizes[parents[order[rank]!]!]! += sizes[order[rank]!]!;
    const placed = newTable(parents.length);
    this.order = order.slice();
    for (let rank = 1; rank < order.length; rank++) {
      const block = order[rank]!;
      const parent = parents[block]!;
      starts[block] = starts[parent]! + 1 + placed[parent]!;
      placed[parent]! += sizes[block]!;
      this.order[starts[block]] = block;
    }
  }

  /** The immediate dominator; `noBlock` for the entry. */
  parent(block: Block): Block {
    return this.#parents[block]! as Block;
  }
  /** A block dominates itself. */
  dominates(dominator: Block, block: Block): boolean {
    return (this.#starts[block]! - this.#starts[dominator]!) >>> 0 < this.#sizes[dominator]!;
  }
  /** The nearest block that dominates both. */
  common(first: Block, second: Block): Block {
    let block = first;
    while (!this.dominates(block, second)) block = this.parent(block);
    return block;
  }
}

/** Works on preorder numbers throughout. */
function immediateDominators(cfg: Cfg): Int32Array {
  const { preorder } = cfg;
  const count = preorder.length;
  const numbers = newTable(cfg.func.blockBound);
  const dominators = newTable(count);
  const semidominators = newTable(count);
  for (let number = 1; number < count; number++) {
    numbers[preorder[number]!] = semidominators[number] = number;
    dominators[number] = numbers[cfg.searchParent(preorder[number]!)]!;
  }
  const ancestors = dominators.slice();
  const least = semidominators.slice();
  const path: number[] = [];
  for (let number = count - 1; number > 0; number--) {
    for (let index = 0; index < cfg.predecessorCount(preorder[number]!); index++) {
      const from = numbers[cfg.predecessor(preorder[number]!, index)]!;
      for (let step = from; ancestors[step]! > number; step = ancestors[step]!) path.push(step);
      while (path.length > 0) {
        const step = path.pop()!;
        least[step] = Math.min(least[step]!, least[ancestors[step]!]!);
        ancestors[step] = ancestors[ancestors[step]!]!;
      }
      semidominators[number] = Math.min(semidominators[number]!, least[from]!);
    }
    least[number] = semidominators[number]!;
  }
  const parents = newTable(cfg.func.blockBound).fill(noBlock);
  for (let number = 1; number < count; number++) {
    let dominator = dominators[number]!;
    while (dominator > semidominators[number]!) dominator = dominators[dominator]!;
    dominators[number] = dominator;
    parents[preorder[number]!] = preorder[dominator]!;
  }
  return parents;
}
