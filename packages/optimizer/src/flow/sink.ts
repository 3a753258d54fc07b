import {
  type Block,
  type Dominators,
  type Func,
  type Loops,
  Op,
  Trait,
  type Value,
  hasTrait,
  isPhi,
  isPure,
  lengthOf,
  noBlock,
  noValue,
} from "@spv2gen/ir";
import { speculationCost } from "../cost.ts";
import { sinkLoops } from "../loops/sink-loops.ts";
import { readsUnchanging } from "../memory/unchanging.ts";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";
import type { Graph } from "./graph.ts";
import { prune } from "./prune.ts";

/** Less work than this, in instructions, is not worth parting from its neighbours. */
const leastWork = 16;
const readCost = 8;
/** How many more values may be live after a block once its work has gone. */
const mostExtraLive = 8;
/** This bounds each search up the dominator tree. */
const longestClimb = 16;

const needScratch = new Scratch();
const armScratch = new Scratch();
const markScratch = new Scratch();

/**
 * Moves pure operations, reads of what never changes, and loops without effects into the branch that alone uses them.
 *
 * Leaves: every instruction in the loop that it was in.
 * Cost: linear.
 */
export const sinkWork: Pass = {
  name: "sink-work",
  run(func) {
    if (func.blocks.length === 1) return;
    const graph = prune(func);
    if (graph.loops.irreducible) return;
    new Sinker(graph).run();
    if (sinkLoops(graph)) new Sinker(prune(func)).run();
  },
};

class Sinker {
  readonly #func: Func;
  readonly #dominators: Dominators;
  readonly #loops: Loops;
  /** For a value, a block that dominates the uses seen so far. Once the value has been visited, where it is to go. */
  readonly #needs: Int32Array;
  /** For a block, its nearest dominator that is one side of a branch and no loop's exit, or else the entry. */
  readonly #arms: Int32Array;
  /** For a value, the last block whose moving work was found to use it. */
  readonly #marks: Int32Array;
  readonly #moving: Value[] = [];

  constructor({ cfg, dominators, loops }: Graph) {
    const func = (this.#func = cfg.func);
    this.#dominators = dominators;
    this.#loops = loops;
    this.#needs = needScratch.take(func.valueBound, noBlock);
    this.#marks = markScratch.take(func.valueBound, noBlock);
    this.#arms = armScratch.take(func.blockBound, func.entry);
    for (const block of cfg.order) {
      if (block === func.entry) continue;
      const parent = dominators.parent(block);
      const isSide = cfg.predecessorCount(block) === 1 && func.successors(parent).length > 1;
      this.#arms[block] = isSide && loops.innermost(parent) === loops.innermost(block) ? block : this.#arms[parent]!;
    }
  }

  run(): void {
    const func = this.#func;
    for (const block of func.blocks)
      for (let phi = func.first(block); isPhi(func, phi); phi = func.next(phi))
        for (let index = func.argCount(phi) - 1; index >= 0; index--)
          this.#need(func.arg(phi, index), func.incomingBlock(phi, index));
    for (let rank = func.blocks.length - 1; rank >= 0; rank--) this.#visit(func.blocks[rank]!);
  }

  /** A block's work moves all together or not at all, as only the whole shows what it does to registers. */
  #visit(block: Block): void {
    const func = this.#func;
    const moving = this.#moving;
    let results = 0;
    for (let value = func.last(block); value !== noValue && !isPhi(func, value); value = func.previous(value)) {
      const target = this.#target(value, block);
      this.#needs[value] = target;
      this.#needOperands(value, target);
      if (target === block) continue;
      moving.push(value);
      if (this.#marks[value] !== block) results++;
      for (let index = func.argCount(value) - 1; index >= 0; index--) this.#marks[func.arg(value, index)] = block;
    }
    if (moving.length === 0) return;
    const isWorthwhile = this.#isWorthwhile(block, results);
    for (const value of moving) {
      if (isWorthwhile) {
        const target = this.#needs[value]! as Block;
        func.remove(value);
        func.insert(value, target, func.first(target));
      } else this.#needOperands(value, block);
    }
    moving.length = 0;
  }

  #isWorthwhile(block: Block, results: number): boolean {
    const func = this.#func;
    let work = 0;
    let inputs = 0;
    for (const value of this.#moving) this.#marks[value] = noBlock;
    for (const value of this.#moving) {
      work += isPure(func.op(value)) ? speculationCost(func, value) : readCost;
      for (let index = func.argCount(value) - 1; index >= 0; index--) {
        const arg = func.arg(value, index);
        if (this.#marks[arg] !== block || func.block(arg) === noBlock) continue;
        this.#marks[arg] = noBlock;
        inputs += func.op(value) === Op.ExtractElement ? lengthOf(func.type(arg)) : 1;
      }
    }
    return work >= leastWork && inputs - results <= mostExtraLive;
  }

  #target(value: Value, block: Block): Block {
    const need = this.#needs[value]! as Block;
    if (need === block || need === noBlock || !isMovable(this.#func, value)) return block;
    let arm = this.#arms[need]! as Block;
    for (let step = 0; step < longestClimb && !this.#dominators.dominates(arm, block); step++) {
      if (this.#loops.innermost(arm) === this.#loops.innermost(block)) return arm;
      arm = this.#arms[this.#dominators.parent(arm)]! as Block;
    }
    return block;
  }

  #needOperands(user: Value, block: Block): void {
    const func = this.#func;
    // Such an operation may read a lane that did not take the branch.
    const crossesLanes = hasTrait(func.op(user), Trait.Convergent);
    for (let index = func.argCount(user) - 1; index >= 0; index--) {
      const arg = func.arg(user, index);
      this.#need(arg, crossesLanes ? func.block(arg) : block);
    }
  }

  #need(value: Value, user: Block): void {
    const home = this.#func.block(value);
    let need = this.#needs[value]! as Block;
    if (home === noBlock || need === home) return;
    if (need === noBlock || user === home) need = user;
    for (let step = 0; !this.#dominators.dominates(need, user); step++)
      need = step < longestClimb ? this.#dominators.parent(need) : home;
    this.#needs[value] = need;
  }
}

const isMovable = (func: Func, value: Value): boolean => isPure(func.op(value)) || readsUnchanging(func, value);
