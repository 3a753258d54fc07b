// Branches around a few pure operations cost more than running those operations always.
import {
  type Block,
  Builder,
  type Func,
  Op,
  type Value,
  isPhi,
  noBlock,
  noValue,
  renamePredecessor,
} from "@spv2gen/ir";
import { speculationCost } from "../cost.ts";
import { absorbSuccessor } from "./merge.ts";
import { makeJump } from "./prune.ts";

const mostSpeculated = 6;
const mostSelects = 8;
/** These two bound the work for each branch. */
const longestArm = 24;
const mostJoinEntries = 32;

/** Goes from the last block to the first, so inner conditionals are flat before outer ones are tried. */
export function flattenBranches(func: Func, entries: Int32Array): boolean {
  const flattener = new Flattener(func, entries);
  let changed = false;
  for (let rank = func.blocks.length - 1; rank >= 0; rank--) {
    const head = func.blocks[rank]!;
    while (entries[head] !== 0 && flattener.flatten(head)) changed = true;
  }
  return changed;
}

class Flattener {
  readonly #func: Func;
  readonly #entries: Int32Array;
  readonly #builder: Builder;

  constructor(func: Func, entries: Int32Array) {
    this.#func = func;
    this.#entries = entries;
    this.#builder = new Builder(func);
  }

  flatten(head: Block): boolean {
    const func = this.#func;
    const successors = func.successors(head);
    if (successors.length !== 2 || func.op(func.last(head)) !== Op.Br) return false;
    const yes = successors[0]!;
    const no = successors[1]!;
    const yesCost = this.#cost(yes);
    const noCost = this.#cost(no);
    const afterYes = this.#onlySuccessor(yes);
    const afterNo = this.#onlySuccessor(no);
    if (yesCost + noCost <= mostSpeculated && afterYes === afterNo && afterYes !== noBlock)
      return this.#toSelects(head, yes, no, afterYes);
    if (
      yesCost <= mostSpeculated &&
      (afterYes === no ? this.#toSelects(head, yes, head, no) : this.#joinConditions(head, yes, no))
    )
      return true;
    return (
      noCost <= mostSpeculated &&
      (afterNo === yes ? this.#toSelects(head, head, no, yes) : this.#joinConditions(head, no, yes))
    );
  }

  #onlySuccessor(block: Block): Block {
    const successors = this.#func.successors(block);
    return successors.length === 1 ? successors[0]! : noBlock;
  }

  #cost(arm: Block): number {
    const func = this.#func;
    if (this.#entries[arm] !== 1) return Infinity;
    let cost = 0;
    for (let value = func.first(arm), length = 0; value !== func.last(arm); value = func.next(value)) {
      cost += speculationCost(func, value);
      if (++length > longestArm || cost > mostSpeculated) return Infinity;
    }
    return cost;
  }

  #isCheapToRename(block: Block): boolean {
    return this.#entries[block]! <= mostJoinEntries || !isPhi(this.#func, this.#func.first(block));
  }

  #incoming(phi: Value, from: Block): Value {
    return this.#func.arg(phi, this.#func.incomingIndex(phi, from));
  }

  #needsFewSelects(join: Block, first: Block, second: Block, most: number): boolean {
    const func = this.#func;
    if (!this.#isCheapToRename(join)) return false;
    let selects = 0;
    for (let phi = func.first(join); isPhi(func, phi); phi = func.next(phi))
      if (this.#incoming(phi, first) !== this.#incoming(phi, second) && ++selects > most) return false;
    return true;
  }

  #hoist(arm: Block, head: Block): void {
    const func = this.#func;
    if (arm === head) return;
    for (let value = func.first(arm); value !== func.last(arm); value = func.first(arm)) {
      func.remove(value);
      func.insert(value, head, func.last(head));
    }
    this.#entries[arm] = 0;
  }

  /** The edges into `join` from `yes` and `no`, either of which may be `head`, become one from `head`. */
  #mergeEdges(head: Block, yes: Block, no: Block, join: Block): void {
    const func = this.#func;
    const condition = func.arg(func.last(head), 0);
    this.#hoist(yes, head);
    this.#hoist(no, head);
    const builder = this.#builder.at(func.last(head));
    for (let phi = func.first(join); isPhi(func, phi); phi = func.next(phi)) {
      const whenYes = this.#incoming(phi, yes);
      const whenNo = this.#incoming(phi, no);
      func.removeIncoming(phi, func.incomingIndex(phi, no));
      const index = func.incomingIndex(phi, yes);
      if (whenYes !== whenNo) func.setArg(phi, index, builder.select(condition, whenYes, whenNo));
      func.setIncomingBlock(phi, index, head);
    }
    this.#entries[join]!--;
  }

  #toSelects(head: Block, yes: Block, no: Block, join: Block): boolean {
    const func = this.#func;
    if (!this.#needsFewSelects(join, yes, no, mostSelects)) return false;
    this.#mergeEdges(head, yes, no, join);
    makeJump(func, head, join);
    if (this.#entries[join] === 1 && this.#isShort(join)) {
      absorbSuccessor(func, head, join);
      this.#entries[join] = 0;
      for (const successor of func.successors(head)) renamePredecessor(func, successor, join, head);
    }
    return true;
  }

  /** Merging a short join at once lets the conditional around it be flattened too. */
  #isShort(join: Block): boolean {
    const func = this.#func;
    let length = 0;
    for (let value = func.first(join); value !== noValue; value = func.next(value))
      if (++length > longestArm) return false;
    const successors = func.successors(join);
    return successors.length <= 2 && successors.every((successor) => this.#isCheapToRename(successor));
  }

  /** `a && b` and `a || b`: `head` and `second` both branch to `shared`. */
  #joinConditions(head: Block, second: Block, shared: Block): boolean {
    const func = this.#func;
    const targets = func.successors(second);
    const side = targets.indexOf(shared);
    if (targets.length !== 2 || side < 0 || func.op(func.last(second)) !== Op.Br) return false;
    const other = targets[1 - side]!;
    if (!this.#isCheapToRename(other) || !this.#needsFewSelects(shared, head, second, 1)) return false;
    const headSide = func.successors(head).indexOf(shared);
    const branch = func.last(head);
    this.#mergeEdges(head, headSide === 0 ? head : second, headSide === 0 ? second : head, shared);
    const builder = this.#builder;
    const first = side === headSide ? func.arg(branch, 0) : builder.not(func.arg(branch, 0));
    func.setArg(branch, 0, builder.binary(side === 0 ? Op.Or : Op.And, first, func.arg(func.last(second), 0)));
    func.setSuccessors(head, targets);
    renamePredecessor(func, other, second, head);
    return true;
  }
}
