import {
  type Block,
  type Cfg,
  type Dominators,
  type Func,
  type Loops,
  Op,
  Trait,
  Type,
  type Value,
  firstNonPhi,
  hasTrait,
  isPhi,
  noBlock,
  noValue,
  retarget,
  unsignedValue,
} from "@spv2gen/ir";
import { type Graph, blocksOf } from "../flow/graph.ts";
import { prune } from "../flow/prune.ts";
import { underlyingObject } from "../memory/alias.ts";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";
import { type SimpleLoop, tripCount } from "./trip-count.ts";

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

const copyScratch = new Scratch();

/**
 * Unrolls innermost loops whole when their trip count is a small constant. Loops with convergent operations stay.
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

interface Plan extends SimpleLoop {
  readonly blocks: readonly Block[];
  /** The block whose branch counts the trips, and which of its successors leaves. */
  readonly counting: Block;
  readonly exitSide: number;
  readonly trips: number;
  readonly hasOtherExits: boolean;
}

class Unroller {
  readonly #func: Func;
  readonly #cfg: Cfg;
  readonly #dominators: Dominators;
  readonly #loops: Loops;
  #budget: number;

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
    if (exits.length > 1 && exits.some((exit) => this.#cfg.predecessors(exit).length > mostExitEntries))
      return undefined;
    let size = 0;
    let budget = plainBudget;
    for (const block of blocks)
      for (let value = firstNonPhi(func, block); value !== noValue; value = func.next(value)) {
        if (hasTrait(func.op(value), Trait.Convergent | Trait.Distinct) || ++size > arrayBudget) return undefined;
        if (indexesSmallArray(func, value)) budget = arrayBudget;
        else if (hasTrait(func.op(value), Trait.Reads)) budget = Math.max(budget, readingBudget);
      }
    // The last trip of a loop that tests first runs only the test.
    const most = Math.min(mostTrips, Math.floor(Math.min(budget, this.#budget) / size) + 1);
    for (const counting of blocks) {
      const branch = func.last(counting);
      const exitSide = func.successors(counting).findIndex((successor) => !loops.contains(header, successor));
      if (exitSide < 0 || func.op(branch) !== Op.Br || !this.#dominators.dominates(counting, loop.latch)) continue;
      const trips = tripCount(func, loop, branch, exitSide, most);
      if (trips === 0) continue;
      this.#budget -= (trips - 1) * size;
      return { ...loop, blocks, counting, exitSide, trips, hasOtherExits: exits.length > 1 };
    }
    return undefined;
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
    const phis: Value[] = [];
    for (let phi = func.first(header); isPhi(func, phi); phi = func.next(phi)) phis.push(phi);
    const copier = new TripCopier(func, plan);
    let entering = phis.map((phi) => func.arg(phi, func.incomingIndex(phi, preheader)));
    let before = preheader;
    for (let trip = 1; trip < plan.trips; trip++) {
      copier.copy(phis, entering);
      retarget(func, before, header, copier.blockOf(header));
      before = copier.blockOf(latch);
      entering = phis.map((phi) => copier.valueOf(func.arg(phi, func.incomingIndex(phi, latch))));
    }
    phis.forEach((phi, index) => {
      func.setArg(phi, func.incomingIndex(phi, preheader), entering[index]!);
      func.setIncomingBlock(phi, func.incomingIndex(phi, preheader), before);
    });
    func.setArg(func.last(counting), 0, func.constant(Type.I1, 1 - exitSide));
  }
}

function indexesSmallArray(func: Func, value: Value): boolean {
  if (func.op(value) !== Op.GetElementPtr || func.isConstant(func.arg(value, 1))) return false;
  const object = underlyingObject(func, value);
  return func.op(object) === Op.Alloca && unsignedValue(func, func.arg(object, 0)) <= largestArray;
}

/** Makes copies of a loop's blocks. A copy's way back still leads to the original header. */
class TripCopier {
  readonly #func: Func;
  readonly #plan: Plan;
  readonly #blocks: Map<Block, Block>;
  readonly #copies: Int32Array;

  constructor(func: Func, plan: Plan) {
    this.#func = func;
    this.#plan = plan;
    this.#blocks = new Map(plan.blocks.map((block) => [block, noBlock]));
    this.#copies = copyScratch.borrow(func.valueBound);
  }

  blockOf(original: Block): Block {
    return this.#blocks.get(original)!;
  }
  valueOf(original: Value): Value {
    return this.#blocks.has(this.#func.block(original)) ? (this.#copies[original]! as Value) : original;
  }

  copy(phis: readonly Value[], entering: readonly Value[]): void {
    const func = this.#func;
    const { blocks, header } = this.#plan;
    phis.forEach((phi, index) => (this.#copies[phi] = entering[index]!));
    for (const block of blocks) this.#blocks.set(block, func.addBlock());
    for (const block of blocks) {
      for (
        let value = block === header ? firstNonPhi(func, block) : func.first(block);
        value !== noValue;
        value = func.next(value)
      ) {
        const copy = (this.#copies[value] = func.createLike(func, value));
        for (let index = 0; index < func.argCount(value); index++) {
          func.setArg(copy, index, this.valueOf(func.arg(value, index)));
          if (isPhi(func, value)) func.setIncomingBlock(copy, index, this.blockOf(func.incomingBlock(value, index)));
        }
        func.insert(copy, this.blockOf(block), noValue);
      }
      this.#copyEdges(block);
    }
  }

  #copyEdges(block: Block): void {
    const func = this.#func;
    const { header, counting, exitSide } = this.#plan;
    const copy = this.blockOf(block);
    let successors = func.successors(block);
    if (block === counting) {
      successors = [successors[1 - exitSide]!];
      func.truncateArgs(func.last(copy), 0);
    }
    func.setSuccessors(
      copy,
      successors.map((successor) => (successor === header ? header : (this.#blocks.get(successor) ?? successor))),
    );
    for (const exit of new Set(successors)) {
      if (this.#blocks.has(exit)) continue;
      for (let phi = func.first(exit); isPhi(func, phi); phi = func.next(phi))
        func.addIncoming(phi, this.valueOf(func.arg(phi, func.incomingIndex(phi, block))), copy);
    }
  }
}
