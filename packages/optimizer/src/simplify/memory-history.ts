import { type Block, Flag, type Func, Op, Type, type Value, byteSizeOf, scopesAreDisjoint } from "@spv2gen/ir";
import { mayOverlap } from "../memory/alias.ts";
import { Scratch } from "../scratch.ts";

const longestSearch = 32;
/** The state of memory that nothing writes. */
const unchanging = 0;

const earlierScratch = new Scratch();
const exitScratch = new Scratch();

/**
 * The writes on the way to the current instruction, as far back as all paths agree. A state of memory is the last write,
 * or a negative number for the start of a block where paths differ.
 */
export class MemoryHistory {
  readonly #func: Func;
  readonly #earlier: Int32Array;
  readonly #exits: Int32Array;
  #state = unchanging;

  constructor(func: Func) {
    this.#func = func;
    this.#earlier = earlierScratch.borrow(func.valueBound);
    this.#exits = exitScratch.take(func.blockBound, unchanging);
  }

  /** `predecessors` may include ones not yet visited. */
  enter(block: Block, predecessors: readonly Block[]): void {
    let state = predecessors.length === 0 ? unchanging : this.#exits[predecessors[0]!]!;
    for (let index = 1; index < predecessors.length; index++)
      if (this.#exits[predecessors[index]!] !== state) state = unchanging;
    this.#state = state === unchanging ? ~block : state;
  }
  leave(block: Block): void {
    this.#exits[block] = this.#state;
  }
  noteWrite(write: Value): void {
    this.#earlier[write] = this.#state;
    this.#state = write;
  }

  /** The oldest state found in which the bytes that a load reads were as they are now. */
  stateFor(load: Value): number {
    const func = this.#func;
    const pointer = func.arg(load, 0);
    if (func.flags(load) & Flag.Invariant || func.type(pointer) === Type.ConstantPointer) return unchanging;
    const bytes = byteSizeOf(func.type(load));
    let state = this.#state;
    for (let step = 0; step < longestSearch && state > 0; step++) {
      const write = state as Value;
      if (mayWrite(func, write, pointer, bytes) && !(func.hints && scopesAreDisjoint(func, write, load))) break;
      state = this.#earlier[state]!;
    }
    return state;
  }
}

/** Whether an instruction that has the trait `Writes` may change what is seen at a pointer. */
function mayWrite(func: Func, write: Value, pointer: Value, bytes: number): boolean {
  switch (func.op(write)) {
    case Op.Store:
      return mayOverlap(func, func.arg(write, 1), byteSizeOf(func.type(func.arg(write, 0))), pointer, bytes);
    case Op.MemoryCopy:
    case Op.MemorySet:
      return mayOverlap(func, func.arg(write, 0), Infinity, pointer, bytes);
    case Op.Barrier:
    case Op.BarrierSignal:
    case Op.BarrierWait:
    case Op.MemoryFence:
      return func.type(pointer) !== Type.PrivatePointer;
    default:
      return true;
  }
}
