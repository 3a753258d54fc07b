import { newTable } from "@spv2gen/stage";
import type { Cfg } from "./cfg.ts";
import type { Dominators } from "./dominators.ts";
import { type Block, noBlock } from "./func.ts";

/** The natural loops of a function. A loop is named by its header. */
export class Loops {
  /** Outer loops before the loops within them. */
  readonly headers: Block[] = [];
  /** Whether some cycle has two entries. Such a cycle is no loop here. */
  readonly irreducible: boolean = false;
  /** The blocks in reverse postorder, except that each loop's blocks are together, the header first. */
  readonly order: Block[];
  readonly #innermost: Int32Array;
  readonly #parents: Int32Array;
  readonly #starts: Int32Array;
  readonly #sizes: Int32Array;
  readonly #depths: Int32Array;

  constructor(cfg: Cfg, dominators: Dominators) {
    const bound = cfg.func.blockBound;
    this.#innermost = newTable(bound).fill(noBlock);
    this.#parents = newTable(bound).fill(noBlock);
    this.#starts = newTable(bound);
    this.#sizes = newTable(bound).fill(1);
    this.#depths = newTable(bound);
    const absorbedBy = newTable(bound).fill(noBlock);
    const pending: Block[] = [];
    for (let rank = cfg.order.length - 1; rank >= 0; rank--) {
      const header = cfg.order[rank]!;
      for (let index = 0; index < cfg.predecessorCount(header); index++) {
        const predecessor = cfg.predecessor(header, index);
        if (cfg.rank(predecessor) < rank) continue;
        if (dominators.dominates(header, predecessor)) pending.push(predecessor);
        else this.irreducible = true;
      }
      if (pending.length > 0) this.#gather(cfg, header, pending, absorbedBy);
    }
    this.headers.reverse();
    this.order = this.#arrange(cfg);
  }

  /** Walks back from the latches. An inner loop has been absorbed into its header, so each block is visited once. */
  #gather(cfg: Cfg, header: Block, pending: Block[], absorbedBy: Int32Array): void {
    this.headers.push(header);
    this.#innermost[header] = header;
    while (pending.length > 0) {
      let block = pending.pop()!;
      while (absorbedBy[block] !== noBlock) {
        const outer = absorbedBy[block]! as Block;
        if (absorbedBy[outer] !== noBlock) absorbedBy[block] = absorbedBy[outer]!;
        block = outer;
      }
      if (block === header) continue;
      absorbedBy[block] = header;
      this.#sizes[header]! += this.#sizes[block]!;
      if (this.isHeader(block)) this.#parents[block] = header;
      else this.#innermost[block] = header;
      for (let index = 0; index < cfg.predecessorCount(block); index++) pending.push(cfg.predecessor(block, index));
    }
  }

  #arrange(cfg: Cfg): Block[] {
    const order = cfg.order.slice();
    const placed = newTable(this.#sizes.length);
    let placedOutside = 0;
    for (const block of cfg.order) {
      const around = this.isHeader(block) ? this.parent(block) : this.innermost(block);
      const start = around === noBlock ? placedOutside : this.#starts[around]! + 1 + placed[around]!;
      if (around === noBlock) placedOutside += this.#sizes[block]!;
      else placed[around]! += this.#sizes[block]!;
      this.#starts[block] = start;
      this.#depths[block] = (around === noBlock ? 0 : this.depth(around)) + Number(this.isHeader(block));
      order[start] = block;
    }
    return order;
  }

  isHeader(block: Block): boolean {
    return this.#innermost[block] === block;
  }
  /** The innermost loop that holds a block, or `noBlock`. */
  innermost(block: Block): Block {
    return this.#innermost[block]! as Block;
  }
  /** The loop around a loop, or `noBlock`. */
  parent(header: Block): Block {
    return this.#parents[header]! as Block;
  }
  /** How many loops hold a block. */
  depth(block: Block): number {
    return this.#depths[block]!;
  }
  /** The block's index in `order`. */
  rank(block: Block): number {
    return this.#starts[block]!;
  }
  /** The number of blocks in a loop. */
  size(header: Block): number {
    return this.#sizes[header]!;
  }
  contains(header: Block, block: Block): boolean {
    return (this.rank(block) - this.rank(header)) >>> 0 < this.size(header);
  }
}
