import { type Block, Cfg, Dominators, type Func, Loops } from "@spv2gen/ir";

/** A function's control-flow graph, with the analyses of it that have been asked for. */
export class Graph {
  readonly cfg: Cfg;
  /** For each block in order, the number of its successors and then each of them. */
  readonly #edges: number[] = [];
  readonly #blockBound: number;
  #dominators: Dominators | undefined = undefined;
  #loops: Loops | undefined = undefined;

  constructor(func: Func) {
    this.cfg = new Cfg(func);
    this.#blockBound = func.blockBound;
    for (const block of this.cfg.order) {
      this.#edges.push(func.successors(block).length);
      for (const successor of func.successors(block)) this.#edges.push(successor);
    }
  }

  get dominators(): Dominators {
    return (this.#dominators ??= new Dominators(this.cfg));
  }
  get loops(): Loops {
    return (this.#loops ??= new Loops(this.cfg, this.dominators));
  }

  describes(func: Func): boolean {
    const { order } = this.cfg;
    if (func !== this.cfg.func || func.blockBound !== this.#blockBound || func.entry !== order[0]) return false;
    let at = 0;
    for (const block of order) {
      const successors = func.successors(block);
      if (this.#edges[at++] !== successors.length) return false;
      for (const successor of successors) if (this.#edges[at++] !== successor) return false;
    }
    return true;
  }
}

export const blocksOf = (loops: Loops, header: Block): Block[] =>
  loops.order.slice(loops.rank(header), loops.rank(header) + loops.size(header));

let latest: Graph | undefined;

/** Most passes leave the edges alone, and comparing them costs far less than analysing them again. */
export function graphOf(func: Func): Graph {
  if (latest === undefined || !latest.describes(func)) latest = new Graph(func);
  return latest;
}
