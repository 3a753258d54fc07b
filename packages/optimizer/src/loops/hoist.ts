import {
  type Block,
  type Cfg,
  type Dominators,
  type Func,
  type Loops,
  Op,
  type Value,
  isPure,
  isVector,
  mergeEdges,
  noBlock,
  noValue,
} from "@spv2gen/ir";
import type { Graph } from "../flow/graph.ts";
import { prune } from "../flow/prune.ts";
import { readsUnchanging } from "../memory/unchanging.ts";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";

/** Each value that a loop is given holds a register throughout it, so a loop takes only so many. */
const mostHoisted = 24;

const hoistedScratch = new Scratch();
const countScratch = new Scratch();

/**
 * Moves what a loop computes the same way in every iteration to before it: pure operations, and loads of unchanging
 * memory that the loop is sure to make.
 *
 * Leaves: perhaps a new block before a loop.
 * Cost: linear, times the logarithm of the loop depth.
 */
export const hoistInvariants: Pass = {
  name: "hoist-invariants",
  run(func) {
    if (func.blocks.length === 1) return;
    const graph = prune(func);
    if (graph.loops.headers.length > 0) new Hoister(addPreheaders(graph) ? prune(func) : graph).run();
  },
};

function addPreheaders({ cfg, loops }: Graph): boolean {
  const { func } = cfg;
  let added = false;
  for (const header of loops.headers) {
    const outside = cfg.predecessors(header).filter((from) => !loops.contains(header, from));
    if (outside.length === 1 && func.successors(outside[0]!).length === 1) continue;
    mergeEdges(func, header, outside);
    added = true;
  }
  return added;
}

class Hoister {
  readonly #func: Func;
  readonly #cfg: Cfg;
  readonly #dominators: Dominators;
  readonly #loops: Loops;
  /** The headers of the loops around the current block, the outermost first. */
  readonly #nest: Block[] = [];
  /** For each loop of the nest, the depth of the outermost loop that surely runs it in each iteration. */
  readonly #floors: number[] = [];
  readonly #isHoisted: Int32Array;
  readonly #counts: Int32Array;

  constructor({ cfg, dominators, loops }: Graph) {
    this.#func = cfg.func;
    this.#cfg = cfg;
    this.#dominators = dominators;
    this.#loops = loops;
    this.#isHoisted = hoistedScratch.take(cfg.func.valueBound);
    this.#counts = countScratch.take(cfg.func.blockBound);
  }

  run(): void {
    const func = this.#func;
    const loops = this.#loops;
    for (const block of loops.order) {
      const depth = loops.depth(block);
      if (depth === 0) continue;
      if (loops.isHeader(block)) {
        const around = loops.parent(block);
        this.#nest[depth - 1] = block;
        this.#floors[depth - 1] =
          around !== noBlock && this.#runsEveryIteration(block, around) ? this.#floors[depth - 2]! : depth - 1;
      }
      if (!this.#runsEveryIteration(block, loops.innermost(block))) continue;
      for (let value = func.first(block), next; value !== noValue; value = next) {
        next = func.next(value);
        this.#hoist(value, block, depth);
      }
    }
  }

  #runsEveryIteration(block: Block, header: Block): boolean {
    return this.#dominators.dominates(block, this.#cfg.predecessors(header).at(-1)!);
  }

  /** How many loops of the nest hold a block. */
  #sharedDepth(block: Block, depth: number): number {
    let low = 0;
    for (let high = Math.min(depth, this.#loops.depth(block)); low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.#loops.contains(this.#nest[middle - 1]!, block)) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #hoist(value: Value, block: Block, depth: number): void {
    const func = this.#func;
    const op = func.op(value);
    let target = this.#floors[depth - 1]!;
    if (op === Op.Load) {
      if (!readsUnchanging(func, value) || !this.#loops.isHeader(block)) return;
      target = depth - 1;
    } else if (!isPure(op) || op === Op.Phi || op === Op.BuildVector || isFoldedIntoUse(func, value)) return;
    let freed = 0;
    for (let index = func.argCount(value) - 1; index >= 0 && target < depth; index--) {
      const arg = func.arg(value, index);
      if (func.block(arg) !== noBlock) target = Math.max(target, this.#sharedDepth(func.block(arg), depth));
      freed += this.#isHoisted[arg]!;
    }
    if (target >= depth) return;
    // The first user of a hoisted value probably takes over its register.
    const innermost = this.#nest[depth - 1]!;
    if (freed === 0 && this.#counts[innermost]! >= mostHoisted) return;
    this.#counts[innermost]! += 1 - freed;
    for (let index = func.argCount(value) - 1; index >= 0; index--)
      if (!isVector(func.type(func.arg(value, index)))) this.#isHoisted[func.arg(value, index)] = 0;
    const preheader = this.#dominators.parent(this.#nest[target]!);
    func.remove(value);
    func.insert(value, preheader, func.last(preheader));
    this.#isHoisted[value] = 1;
  }
}

/** A message adds a constant offset for free. */
const isFoldedIntoUse = (func: Func, value: Value): boolean =>
  func.op(value) === Op.GetElementPtr && func.isConstant(func.arg(value, 1));
