import { type Func, Op, Trait, Type, type Value, hasTrait, isLaneSystemValue, isPhi, noValue } from "@spv2gen/ir";
import { type Layout, nowhere } from "./layout.ts";
import type { Uses } from "./uses.ts";

/**
 * Finds the values that may differ between lanes, and fills in the layout's joins.
 *
 * Data and control depend on each other: a divergent branch parks lanes; a phi where lanes were parked is divergent; and
 * so is a value that is read after a loop which lanes leave at different times.
 * Cost: linear in uses, plus one scan of the blocks for each time that a back edge brings news.
 */
export function findDivergence(func: Func, layout: Layout, uses: Uses, everyBranchDiverges: boolean): Uint8Array {
  return new Analysis(func, layout, uses).run(everyBranchDiverges);
}

/** Whether a user differs between lanes if this operand does. */
function passesOn(func: Func, operand: Value, user: Value): boolean {
  const op = func.op(user);
  return op === Op.WaveShuffleIndex ? func.arg(user, 1) === operand : !hasTrait(op, Trait.Uniform);
}

const sendsWords = (op: Op): boolean => op === Op.URBWrite || op === Op.RTWrite || op === Op.RTDualBlendSource;
const mostSharers = 16;

class Analysis {
  readonly #func: Func;
  readonly #layout: Layout;
  readonly #uses: Uses;
  readonly #divergent: Uint8Array;
  readonly #pending: Value[] = [];
  /** For each divergent loop, the blocks that its exits lead to. */
  readonly #exits = new Map<number, Set<number>>();
  /** For each loop, one around it; any between the two diverge. */
  readonly #outerLoops: Int32Array;
  /** The block that the scan has reached. News about one before it calls for another scan. */
  #scanned = nowhere;
  #stale = true;

  constructor(func: Func, layout: Layout, uses: Uses) {
    this.#func = func;
    this.#layout = layout;
    this.#uses = uses;
    this.#outerLoops = layout.parentLoop.slice();
    this.#divergent = new Uint8Array(func.valueBound);
  }

  run(everyBranchDiverges: boolean): Uint8Array {
    const func = this.#func;
    if (!func.kernel) for (const parameter of func.parameters) this.#mark(parameter);
    for (const block of this.#layout.blocks) {
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const op = func.op(value);
        const isSource =
          op === Op.SystemValue ? isLaneSystemValue(func.immediate(value)) : hasTrait(op, Trait.Divergent);
        if (isSource || (everyBranchDiverges && op === Op.Br && func.argCount(value) > 0)) this.#mark(value);
        if (sendsWords(op)) this.#widenWords(value);
      }
    }
    while (this.#stale) this.#scan();
    return this.#divergent;
  }

  /** What only such messages read is better made in every lane than made once and then copied to them. */
  #widenWords(message: Value): void {
    const func = this.#func;
    const uses = this.#uses;
    const onlySent = (value: Value): boolean => {
      for (let index = 0; index < uses.count(value); index++)
        if (!sendsWords(func.op(uses.user(value, index)))) return false;
      return true;
    };
    for (let index = 0; index < func.argCount(message); index++) {
      let word = func.arg(message, index);
      if (func.type(word) === Type.I1 || uses.count(word) > mostSharers || !onlySent(word)) continue;
      if (func.op(word) === Op.BitCast && uses.count(func.arg(word, 0)) === 1) word = func.arg(word, 0);
      if (hasTrait(func.op(word), Trait.Elementwise) && func.op(word) !== Op.BitCast) this.#mark(word);
    }
  }

  #mark(source: Value): void {
    const func = this.#func;
    const uses = this.#uses;
    const divergent = this.#divergent;
    if (divergent[source]) return;
    divergent[source] = 1;
    for (let value: Value | undefined = source; value !== undefined; value = this.#pending.pop()) {
      if (func.op(value) === Op.Br) this.#markBranch(this.#layout.numberOf(func.block(value)));
      for (let index = uses.count(value) - 1; index >= 0; index--) {
        const user = uses.user(value, index);
        if (divergent[user] || !passesOn(func, value, user)) continue;
        divergent[user] = 1;
        this.#pending.push(user);
      }
    }
  }

  #markBranch(block: number): void {
    this.#layout.branchDiverges[block] = 1;
    this.#stale ||= block < this.#scanned;
  }

  /** Follows the thread through the code, with the set of blocks where lanes may be waiting. */
  #scan(): void {
    const func = this.#func;
    const layout = this.#layout;
    const count = layout.blocks.length;
    const waiting = new WaitingBlocks(count);
    this.#stale = false;
    for (let block = 0; block < count; block++) {
      this.#scanned = block;
      const isAwaited = waiting.first === block;
      if (isAwaited) waiting.removeFirst();
      if (isAwaited && !layout.isJoin[block]) {
        layout.isJoin[block] = 1;
        for (let phi = func.first(layout.blocks[block]!); isPhi(func, phi); phi = func.next(phi)) this.#mark(phi);
      }
      // Lanes that left in an earlier iteration are waiting already.
      if (layout.loopDiverges[block]) for (const exit of this.#exits.get(block)!) waiting.add(exit);
      layout.nextJoin[block] = waiting.first;
      this.#follow(block, layout.far[block]!, waiting);
      this.#follow(block, layout.near[block]!, waiting);
    }
  }

  #follow(block: number, target: number, waiting: WaitingBlocks): void {
    const layout = this.#layout;
    if (target === nowhere || !layout.parks(block, target)) return;
    waiting.add(target);
    let loop = this.#firstUniform(layout.loopOf[block]!);
    for (; loop !== nowhere && !layout.inLoop(loop, target); loop = this.#firstUniform(loop)) this.#markLoop(loop);
  }

  /** The innermost loop, of this one and those around it, that is not known to diverge. */
  #firstUniform(innermost: number): number {
    const { loopDiverges } = this.#layout;
    const outer = this.#outerLoops;
    let loop = innermost;
    for (; loop !== nowhere && loopDiverges[loop]; loop = outer[loop]!) {
      if (outer[loop] !== nowhere && loopDiverges[outer[loop]!]) outer[loop] = outer[outer[loop]!]!;
    }
    return loop;
  }

  #markLoop(loop: number): void {
    const func = this.#func;
    const layout = this.#layout;
    const uses = this.#uses;
    const latch = layout.latchOf[loop]!;
    const exits = new Set<number>();
    this.#exits.set(loop, exits);
    layout.loopDiverges[loop] = 1;
    this.#stale = true;
    for (let block = loop; block <= latch; block++) {
      if (block > loop && layout.loopDiverges[block]) {
        // What leaves this loop from an inner one has been marked already.
        for (const exit of this.#exits.get(block)!) if (exit > latch) exits.add(exit);
        block = layout.latchOf[block]!;
        continue;
      }
      if (layout.far[block]! > latch) exits.add(layout.far[block]!);
      for (let value = func.first(layout.blocks[block]!); value !== noValue; value = func.next(value)) {
        if (this.#divergent[value]) continue;
        for (let index = 0; index < uses.count(value); index++) {
          const user = uses.user(value, index);
          const inside = layout.inLoop(loop, layout.numberOf(func.block(user)));
          if (!inside && passesOn(func, value, user)) this.#mark(user);
        }
      }
    }
  }
}

/** The blocks ahead where lanes may be waiting, as a heap. The end of the code is always among them. */
class WaitingBlocks {
  readonly #heap: number[];
  readonly #wasAdded: Uint8Array;

  constructor(blockCount: number) {
    this.#heap = [blockCount];
    this.#wasAdded = new Uint8Array(blockCount);
  }
  get first(): number {
    return this.#heap[0]!;
  }
  add(block: number): void {
    if (this.#wasAdded[block]) return;
    this.#wasAdded[block] = 1;
    const heap = this.#heap;
    let node = heap.length;
    for (; node > 0 && heap[(node - 1) >> 1]! > block; node = (node - 1) >> 1) heap[node] = heap[(node - 1) >> 1]!;
    heap[node] = block;
  }
  removeFirst(): void {
    const heap = this.#heap;
    const block = heap.pop()!;
    let node = 0;
    for (let child = 1; child < heap.length; child = 2 * node + 1) {
      if (child + 1 < heap.length && heap[child + 1]! < heap[child]!) child++;
      if (heap[child]! > block) break;
      heap[node] = heap[child]!;
      node = child;
    }
    heap[node] = block;
  }
}
