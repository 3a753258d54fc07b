import { type Block, type Func, type Loops, noBlock } from "@spv2gen/ir";
import { newTable } from "@spv2gen/stage";

/** Stands for no block and no loop. */
export const nowhere = -1;

/**
 * The order of a function's blocks in the code, and what the hardware does between them. Blocks are numbered by their
 * place in that order, and a loop by its header.
 *
 * The hardware always runs the earliest block that has lanes. Lanes that a `goto` sends further ahead are parked until
 * the thread reaches their `join`.
 */
export class Layout {
  /** Every forward edge leads to a later block; a loop runs from its header to its latch; the return is last. */
  readonly blocks: readonly Block[];
  readonly #numbers: Int32Array;
  /** The innermost loop of each block. */
  readonly loopOf: Int32Array;
  readonly parentLoop: Int32Array;
  readonly latchOf: Int32Array;
  readonly hasLoops: boolean;

  /** Of a branch's two targets, the later one, which the branch jumps to; `nowhere` if there is only one. */
  readonly far: Int32Array;
  /** The earlier or only target. At a latch it is the header. */
  readonly near: Int32Array;

  // The uniformity analysis fills in the rest.
  readonly isJoin: Uint8Array;
  readonly branchDiverges: Uint8Array;
  /** Lanes may leave this loop in different iterations. */
  readonly loopDiverges: Uint8Array;
  /** The first block after this one at which lanes may be parked as it begins; `blocks.length` if there is none. */
  readonly nextJoin: Int32Array;

  constructor(func: Func, loops: Loops) {
    const returns = (block: Block): boolean => func.successors(block).length === 0;
    this.blocks = [...loops.order.filter((block) => !returns(block)), ...loops.order.filter(returns)];
    const count = this.blocks.length;
    this.#numbers = newTable(func.blockBound).fill(nowhere);
    this.blocks.forEach((block, number) => (this.#numbers[block] = number));
    this.hasLoops = loops.headers.length > 0;
    this.loopOf = newTable(count);
    this.parentLoop = newTable(count);
    this.latchOf = newTable(count).fill(nowhere);
    this.far = newTable(count).fill(nowhere);
    this.near = newTable(count).fill(nowhere);
    this.isJoin = new Uint8Array(count);
    this.branchDiverges = new Uint8Array(count);
    this.loopDiverges = new Uint8Array(count);
    this.nextJoin = newTable(count);
    for (let number = 0; number < count; number++) {
      const block = this.blocks[number]!;
      this.loopOf[number] = this.numberOf(loops.innermost(block));
      this.parentLoop[number] = this.numberOf(loops.parent(block));
      const successors = func.successors(block);
      if (successors.length === 0) continue;
      const first = this.numberOf(successors[0]!);
      const last = this.numberOf(successors.at(-1)!);
      this.near[number] = Math.min(first, last);
      if (first !== last) this.far[number] = Math.max(first, last);
      if (this.isLatch(number)) this.latchOf[this.near[number]!] = number;
    }
  }

  numberOf(block: Block): number {
    return block === noBlock ? nowhere : this.#numbers[block]!;
  }
  isHeader(block: number): boolean {
    return this.loopOf[block] === block;
  }
  isLatch(block: number): boolean {
    return this.near[block] !== nowhere && this.near[block]! <= block;
  }
  inLoop(loop: number, block: number): boolean {
    return block >= loop && block <= this.latchOf[loop]!;
  }

  /** Whether lanes that take an edge wait at its target while others run. */
  parks(block: number, target: number): boolean {
    return target > this.nextJoin[block]! || (this.branchDiverges[block] === 1 && target === this.far[block]);
  }
}
