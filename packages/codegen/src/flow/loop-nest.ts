import { newTable } from "@spv2gen/stage";
import { type Layout, nowhere } from "./layout.ts";

/** Some of a function's loops, as a tree that is climbed in logarithmic time, with Myers's skew-binary jumps. */
export class LoopNest {
  /** For each block, the innermost of these loops that holds it. */
  readonly loopOf: Int32Array;
  readonly #layout: Layout;
  readonly #parents: Int32Array;
  /** For each loop, one that holds it; an outermost loop has itself. */
  readonly #jumps: Int32Array;

  /** `included` has 1 for the loops to take, if not all. */
  constructor(layout: Layout, included?: Uint8Array) {
    const count = layout.blocks.length;
    const loopOf = (this.loopOf = newTable(count));
    const jumps = (this.#jumps = newTable(count));
    const depths = newTable(count);
    this.#parents = newTable(count);
    this.#layout = layout;
    for (let block = 0; block < count; block++) {
      const around = layout.isHeader(block) ? layout.parentLoop[block]! : layout.loopOf[block]!;
      const parent = (loopOf[block] = around === nowhere ? nowhere : loopOf[around]!);
      if (!layout.isHeader(block) || included?.[block] === 0) continue;
      loopOf[block] = jumps[block] = block;
      this.#parents[block] = parent;
      if (parent === nowhere) continue;
      const far = jumps[parent]!;
      depths[block] = depths[parent]! + 1;
      jumps[block] = depths[parent]! - depths[far]! === depths[far]! - depths[jumps[far]!]! ? jumps[far]! : parent;
    }
  }

  /** The outermost loop that holds one block and not another, or `nowhere`. */
  outermostWithout(held: number, other: number): number {
    const layout = this.#layout;
    let found = nowhere;
    for (let loop = this.loopOf[held]!; loop !== nowhere && !layout.inLoop(loop, other); loop = this.#parents[found]!) {
      found = layout.inLoop(this.#jumps[loop]!, other) ? loop : this.#jumps[loop]!;
    }
    return found;
  }
}
