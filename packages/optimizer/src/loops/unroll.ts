import {
  type Block,
  type Cfg,
  type Dominators,
  type Func,
  HintName,
  type Loops,
  Op,
  Trait,
  Type,
  type Value,
  findHint,
  firstNonPhi,
  hasTrait,
  isPhi,
  noBlock,
  noValue,
  retireHints,
  unsignedValue,
} from "@spv2gen/ir";
import { type Graph, blocksOf } from "../flow/graph.ts";
import { prune } from "../flow/prune.ts";
import { underlyingObject } from "../memory/alias.ts";
import type { Pass } from "../pass.ts";
import { type CopiedLoop, TripCopier, headerPhis } from "./trip-copier.ts";
import { type SimpleLoop, tripCount } from "./trip-count.ts";
import { closeLoop, unrollPartly } from "./unroll-partly.ts";
import { extended } from "@spv2gen/stage";

// Sizes after unrolling, in instructions.
const plainBudget = 256;
/** For a loop that reads memory or images: its reads can then overlap, merge and be shared. */
const readingBudget = 640;
/** For a loop that indexes a private array, which may then fit in registers. */
const arrayBudget = 4_000;
/** A function may grow by this, and by `blockBudget` for each of its blocks. */
const functionBudget = 8_000;
const blockBudget = 8;
const mostTrips = 65;
/** In bytes: what 256 registers hold at SIMD16, with a quarter of them to spare. */
const largestArray = 768;
const mostExitEntries = 64;
/** For a loop that a hint asks to unroll. */
const requestedBudget = 8_000;
const mostRequestedTrips = 1_025;
/** Each loop that is unrolled in part, and tests in every copy, costs a walk of the function. */
const mostClosedLoops = 16;

/**
 * Unrolls innermost loops whole when their trip count is a small constant, and whole, in part or not at all where hints
 * ask. Loops with convergent operations stay, but for those over arrays of matrices.
 *
 * Leaves: constant branches for `simplify`.
 * Cost: linear.
 */
export const unrollLoops: Pass = {
  name: "unroll-loops",
  run(func) {
    if (func.blocks.length === 1) return false;
    const graph = prune(func);
    return graph.loops.headers.length > 0 && new Unroller(graph).run();
  },
};

interface Plan extends CopiedLoop {
  /** If the loop stays, those that one of its trips comes to stand for. */
  readonly trips: number;
  readonly isPartial: boolean;
  readonly hasOtherExits: boolean;
}

class Unroller {
  readonly #func: Func;
  readonly #cfg: Cfg;
  readonly #dominators: Dominators;
  readonly #loops: Loops;
  #budget: number;
  #closedLoops = 0;

  constructor({ cfg, dominators, loops }: Graph) {
    this.#func = cfg.func;
    this.#cfg = cfg;
    this.#dominators = dominators;
    this.#loops = loops;
    this.#budget = functionBudget + cfg.order.length * blockBudget;
  }

  run(): boolean {
    const loops = this.#loops;
    if (loops.irreducible) return false;
    const outer = new Set(loops.headers.map((header) => loops.parent(header)));
    let plans = loops.headers.flatMap((header) => (outer.has(header) ? [] : (this.#plan(header) ?? [])));
    if (plans.some((plan) => plan.hasOtherExits)) {
      const leaking = this.#leakingLoops();
      plans = plans.filter((plan) => !plan.hasOtherExits || !leaking.has(plan.header));
    }
    // A loop that another's early exit leads straight into gains entries, and waits for the next time.
    const exitingEarly = new Set(plans.flatMap((plan) => (plan.hasOtherExits ? plan.header : [])));
    for (const plan of plans) if (!exitingEarly.has(loops.innermost(plan.preheader))) this.#unroll(plan);
    return plans.length > 0;
  }

  #plan(header: Block): Plan | undefined {
    const func = this.#func;
    const loops = this.#loops;
    const predecessors = this.#cfg.predecessors(header);
    if (predecessors.length !== 2 || !isPhi(func, func.first(header))) return undefined;
    const loop = { header, preheader: predecessors[0]!, latch: predecessors[1]! };
    const blocks = blocksOf(loops, header);
    const exits = blocks.flatMap((block) =>
      func.successors(block).filter((successor) => !loops.contains(header, successor)),
    );
    if (exits.length > 1 && exits.some((exit) => this.#cfg.predecessorCount(exit) > mostExitEntries)) return undefined;
    const hints = func.hints?.get(func.last(loop.latch));
    const count = Number(findHint(hints, HintName.PartialCount)?.[1] ?? 0);
    if (findHint(hints, HintName.DontUnroll) || count === 1) return undefined;
    const isRequested = findHint(hints, HintName.Unroll) !== undefined;
    let size = 0;
    let budget = plainBudget;
    let hasMatrices = false;
    for (const block of blocks)
      for (let value = firstNonPhi(func, block); value !== noValue; value = func.next(value)) {
        const op = func.op(value);
        const isMatrixRow = op >= Op.MatrixLoad && op <= Op.MatrixProduct;
        if ((hasTrait(op, Trait.Convergent | Trait.Distinct) && !isMatrixRow) || ++size > arrayBudget) return undefined;
        hasMatrices ||= isMatrixRow;
        if (indexesSmallArray(func, value)) budget = arrayBudget;
        else if (hasTrait(func.op(value), Trait.Reads)) budget = Math.max(budget, readingBudget);
      }
    // All lanes run a matrix row, so its copies are safe. Each becomes much code, which only an array's registers repay.
    if (hasMatrices && budget !== arrayBudget && !isRequested && count === 0) return undefined;
    // The last trip of a loop that tests first runs only the test.
    if (isRequested || count > 1) budget = requestedBudget;
    const fitting = Math.floor(Math.min(budget, this.#budget) / size) + 1;
    const most = count > 1 ? mostRequestedTrips : Math.min(isRequested ? mostRequestedTrips : mostTrips, fitting);
    const copies = Math.min(count, fitting);
    const hasOtherExits = exits.length > 1;
    for (const counting of blocks) {
      const branch = func.last(counting);
      const exitSide = func.successors(counting).findIndex((successor) => !loops.contains(header, successor));
      if (exitSide < 0 || func.op(branch) !== Op.Br || !this.#dominators.dominates(counting, loop.latch)) continue;
      const trips = tripCount(func, loop, branch, exitSide, most);
      const isPartial = count > 1 && trips > copies + 1;
      if (trips === 0 || (isPartial && (trips % copies !== 0 || copies === 1))) continue;
      this.#budget -= ((isPartial ? copies : trips) - 1) * size;
      return extended(loop, {
        blocks,
        counting,
        exitSide,
        trips: isPartial ? copies : trips,
        isPartial,
        hasOtherExits,
      });
    }
    return copies > 1 ? this.#planWithTests(loop, blocks, exits, copies, size) : undefined;
  }

  /** Where the number of trips is unknown or leaves a remainder, every copy keeps its way out. */
  #planWithTests(
    loop: SimpleLoop,
    blocks: readonly Block[],
    exits: readonly Block[],
    copies: number,
    size: number,
  ): Plan {
    const exiting = exits.length === 1 ? this.#cfg.predecessors(exits[0]!) : [];
    if (exiting.length === 1 && this.#closedLoops++ < mostClosedLoops)
      closeLoop(this.#func, this.#loops, loop.header, exiting[0]!, exits[0]!);
    this.#budget -= (copies - 1) * size;
    return extended(loop, {
      blocks,
      counting: noBlock,
      exitSide: 0,
      trips: copies,
      isPartial: true,
      hasOtherExits: true,
    });
  }

  /** The loops whose values are used after them other than by a phi on an exit. Copies would not reach such a use. */
  #leakingLoops(): Set<Block> {
    const func = this.#func;
    const loops = this.#loops;
    const leaking = new Set<Block>();
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value))
        for (let index = func.argCount(value) - 1; index >= 0; index--) {
          const home = func.block(func.arg(value, index));
          const loop = home === noBlock ? noBlock : loops.innermost(home);
          const user = isPhi(func, value) ? func.incomingBlock(value, index) : block;
          if (loop !== noBlock && loops.innermost(user) !== loop) leaking.add(loop);
        }
    return leaking;
  }

  /** All trips but the last become copies before the loop. The original is the last, so what follows it stays right. */
  #unroll(plan: Plan): void {
    const func = this.#func;
    const { header, preheader, latch, counting, exitSide } = plan;
    if (func.hints !== undefined) retireHints(func, [func.last(latch)]);
    if (plan.isPartial) return unrollPartly(func, plan, plan.trips);
    const phis = headerPhis(func, header);
    const start = phis.map((phi) => func.arg(phi, func.incomingIndex(phi, preheader)));
    const { entering, last } = new TripCopier(func, plan).copyBefore(preheader, start, plan.trips - 1);
    phis.forEach((phi, index) => {
      func.setArg(phi, func.incomingIndex(phi, preheader), entering[index]!);
      func.setIncomingBlock(phi, func.incomingIndex(phi, preheader), last);
    });
    func.setArg(func.last(counting), 0, func.constant(Type.I1, 1 - exitSide));
  }
}

function indexesSmallArray(func: Func, value: Value): boolean {
  if (func.op(value) !== Op.GetElementPtr || func.isConstant(func.arg(value, 1))) return false;
  const object = underlyingObject(func, value);
  return func.op(object) === Op.Alloca && unsignedValue(func, func.arg(object, 0)) <= largestArray;
}
