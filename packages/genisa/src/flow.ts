/** Branches and loops within a sequence. They leave the emitter at the end of a new block. */
import { type Block, Op, Type, type Value, isPointer } from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { highHalf, isHeldInHalves, joinedAs, lowHalf } from "./integers/halves.ts";
import { addressOf, addressType, pointerAt } from "./memory/pointers.ts";
import type { Term } from "./term.ts";

/** The one or two phis that carry a scalar, and the value that they stand for. */
export class Merge {
  readonly value: Value;
  readonly #emitter: Emitter;
  readonly #low: Value;
  readonly #high: Value | undefined;

  /** The phis go to the start of the emitter's block. */
  constructor(emitter: Emitter, type: Type, prefersHalves = false) {
    const carrier = isPointer(type) ? addressType(type) : type;
    const splits = prefersHalves || isHeldInHalves(emitter.device, carrier);
    this.#emitter = emitter;
    this.#low = emitter.phi(splits ? Type.I32 : carrier);
    this.#high = splits ? emitter.phi(Type.I32) : undefined;
    const whole = this.#high ? joinedAs(carrier, emitter.term(this.#low), emitter.term(this.#high)).value : this.#low;
    this.value = isPointer(type) ? pointerAt(emitter, type, whole) : whole;
  }

  /** Moves the emitter to the predecessor's terminator. */
  addIncoming(value: Value, predecessor: Block): void {
    const emitter = this.#emitter;
    const { func } = emitter;
    emitter.at(func.last(predecessor));
    const whole = isPointer(func.type(value)) ? addressOf(emitter, value) : value;
    func.addIncoming(this.#low, this.#high ? lowHalf(emitter, whole) : whole, predecessor);
    if (this.#high) func.addIncoming(this.#high, highHalf(emitter, whole), predecessor);
  }
}

/** Ends the emitter's block in a branch, and gives that block. */
function leave(emitter: Emitter, successors: Block[], condition?: Term): Block {
  emitter.keep(Op.Br, Type.Void, condition?.value);
  emitter.func.setSuccessors(emitter.block, successors);
  return emitter.block;
}

function feed(merges: readonly Merge[], terms: readonly Term[], predecessor: Block): void {
  merges.forEach((merge, index) => merge.addIncoming(terms[index]!.value, predecessor));
}

/** Runs one of two sequences, and gives its results. */
export function branch<Results extends Term[]>(
  condition: Term,
  whenTrue: () => [...Results],
  whenFalse: () => [...Results],
): Results {
  const { emitter } = condition;
  const { func, location } = emitter;
  if (condition.isConstant) return func.immediate(condition.value) === 0 ? whenFalse() : whenTrue();
  const starts = [func.addBlock(), func.addBlock()];
  const after = func.addBlock();
  leave(emitter, starts, condition);
  const arms = [whenTrue, whenFalse].map((arm, index) => {
    emitter.atEndOf(starts[index]!);
    return { results: arm(), end: leave(emitter, [after]) };
  });
  emitter.atEndOf(after);
  const merges = arms[0]!.results.map((result) => new Merge(emitter, result.type));
  for (const { results, end } of arms) feed(merges, results, end);
  emitter.atEndOf(after).location = location;
  return merges.map((merge) => emitter.term(merge.value)) as Results;
}

/** `branch` for one result. */
export function choose(condition: Term, whenTrue: () => Term, whenFalse: () => Term): Term {
  return branch(
    condition,
    () => [whenTrue()],
    () => [whenFalse()],
  )[0];
}

/** Runs a body at least once, and again while it asks. Gives the last state. */
export function repeat<State extends Term[]>(
  initial: [...State],
  body: (...state: State) => { next: State; again: Term },
): State {
  const { emitter } = initial[0]!;
  const { func, location } = emitter;
  const header = func.addBlock();
  const after = func.addBlock();
  // `Merge` works at a block's last instruction, and the rest of the block being lowered is still to be moved.
  const entry = func.addBlock();
  leave(emitter, [entry]);
  leave(emitter.atEndOf(entry), [header]);
  emitter.atEndOf(header);
  const merges = initial.map((term) => new Merge(emitter, term.type));
  const { next, again } = body(...(merges.map((merge) => emitter.term(merge.value)) as State));
  const latch = leave(emitter, [header, after], again);
  feed(merges, initial, entry);
  feed(merges, next, latch);
  emitter.atEndOf(after).location = location;
  return next;
}
