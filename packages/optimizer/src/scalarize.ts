import {
  Builder,
  type Func,
  IntPredicate,
  Op,
  Trait,
  type Value,
  bitsOf,
  elementType,
  firstNonPhi,
  hasTrait,
  isVector,
  lengthOf,
  noBlock,
  noValue,
} from "@spv2gen/ir";
import { gatherBits } from "./bits.ts";
import { prune } from "./flow/prune.ts";
import type { Pass } from "./pass.ts";

/**
 * Splits vector operations into scalar ones.
 *
 * Leaves: vectors only as parameters and in loads, stores, calls, returns and rows that are not elementwise; each is read
 * by ExtractElement at a constant index and made by BuildVector. Unused elements are left for `deadCode`.
 * Cost: linear in elements.
 */
export const scalarize: Pass = {
  name: "scalarize",
  run(func) {
    if (hasVectorWork(func)) new Scalarizer(func).run();
  },
};

function needsSplitting(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (op === Op.ExtractElement) {
    const index = func.arg(value, 1);
    return !func.isConstant(index) || !isInRange(func, index, func.arg(value, 0));
  }
  if (op === Op.BitCast && isVector(func.type(func.arg(value, 0)))) return true;
  if (!isVector(func.type(value))) return false;
  return op === Op.Phi || op === Op.InsertElement || op === Op.BitCast || hasTrait(op, Trait.Elementwise);
}

const isInRange = (func: Func, index: Value, vector: Value): boolean =>
  func.highBits(index) === 0 && func.immediate(index) >>> 0 < lengthOf(func.type(vector));

function hasVectorWork(func: Func): boolean {
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (needsSplitting(func, value)) return true;
  return false;
}

class Scalarizer {
  readonly #func: Func;
  readonly #builder: Builder;
  readonly #extractor: Builder;
  /** The elements of vectors that stay whole. */
  readonly #extracted = new Map<Value, Value[]>();
  /** Each vector phi's replacement, and the operands that it had. */
  readonly #phis: { readonly phi: Value; readonly parts: readonly Value[] }[] = [];

  constructor(func: Func) {
    this.#func = func;
    this.#builder = new Builder(func);
    this.#extractor = new Builder(func);
  }

  run(): void {
    const func = this.#func;
    for (const block of prune(func).cfg.order) {
      const body = firstNonPhi(func, block);
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        if (func.op(value) === Op.Phi) {
          if (isVector(func.type(value))) this.#splitPhi(value, body);
        } else if (needsSplitting(func, value) || this.#readsElement(value)) {
          this.#builder.at(value);
          func.replace(value, this.#split(value));
        }
      }
    }
    for (const { phi, parts } of this.#phis)
      for (let index = 0; index < func.argCount(phi); index++)
        for (let lane = 0; lane < parts.length; lane++)
          func.addIncoming(parts[lane]!, this.#element(func.arg(phi, index), lane), func.incomingBlock(phi, index));
  }

  #readsElement(value: Value): boolean {
    const func = this.#func;
    return func.op(value) === Op.ExtractElement && func.op(func.arg(value, 0)) === Op.BuildVector;
  }

  #splitPhi(phi: Value, body: Value): void {
    const builder = this.#builder.at(body);
    const type = this.#func.type(phi);
    const parts: Value[] = [];
    for (let lane = 0; lane < lengthOf(type); lane++) parts.push(builder.phi(elementType(type)));
    this.#phis.push({ phi, parts });
    this.#func.replace(phi, builder.vector(parts));
  }

  /** A whole vector is taken apart right where it is made, so that it does not live on. */
  #element(vector: Value, lane: number): Value {
    const func = this.#func;
    const op = func.op(vector);
    const type = func.type(vector);
    if (!isVector(type) || op === Op.BuildVector || op === Op.Undef) return this.#builder.extract(vector, lane);
    let elements = this.#extracted.get(vector);
    if (elements === undefined) {
      const extractor = this.#extractor.at(func.block(vector) === noBlock ? func.first(func.entry) : func.next(vector));
      this.#extracted.set(vector, (elements = []));
      for (let index = 0; index < lengthOf(type); index++) elements.push(extractor.extract(vector, index));
    }
    return elements[lane]!;
  }

  #elements(vector: Value): Value[] {
    const elements: Value[] = [];
    for (let lane = 0; lane < lengthOf(this.#func.type(vector)); lane++) elements.push(this.#element(vector, lane));
    return elements;
  }

  /** A narrow index cannot name every lane. */
  #choose(index: Value, lane: number, whenEqual: Value, otherwise: Value): Value {
    const builder = this.#builder;
    const type = this.#func.type(index);
    if (lane >= 2 ** bitsOf(type)) return otherwise;
    return builder.select(builder.icmp(IntPredicate.Eq, index, builder.integer(type, lane)), whenEqual, otherwise);
  }

  #split(value: Value): Value {
    const func = this.#func;
    const builder = this.#builder;
    const op = func.op(value);
    const type = func.type(value);
    const first = func.argCount(value) > 0 ? func.arg(value, 0) : noValue;
    if (op === Op.ExtractElement) {
      const index = func.arg(value, 1);
      if (!func.isConstant(index))
        return this.#elements(first).reduce((chosen, element, lane) => this.#choose(index, lane, element, chosen));
      return isInRange(func, index, first) ? this.#element(first, func.immediate(index)) : func.undef(type);
    }
    const sources = op === Op.InsertElement || op === Op.BitCast ? this.#elements(first) : [];
    const lanes: Value[] = [];
    for (let lane = 0; lane < lengthOf(type); lane++) {
      if (op === Op.BitCast) lanes.push(gatherBits(builder, sources, lane * bitsOf(type), elementType(type)));
      else if (op === Op.InsertElement) lanes.push(this.#inserted(value, lane, sources[lane]!));
      else lanes.push(this.#onLane(value, lane));
    }
    return builder.vector(lanes);
  }

  #inserted(insert: Value, lane: number, old: Value): Value {
    const func = this.#func;
    const index = func.arg(insert, 2);
    if (!func.isConstant(index)) return this.#choose(index, lane, func.arg(insert, 1), old);
    return func.immediate(index) === lane && func.highBits(index) === 0 ? func.arg(insert, 1) : old;
  }

  #onLane(value: Value, lane: number): Value {
    const func = this.#func;
    const count = func.argCount(value);
    const scalar = func.create(
      func.op(value),
      elementType(func.type(value)),
      count,
      func.immediate(value),
      func.flags(value),
    );
    for (let index = 0; index < count; index++) func.setArg(scalar, index, this.#element(func.arg(value, index), lane));
    func.setLocation(scalar, func.location(value));
    func.insert(scalar, func.block(value), value);
    return scalar;
  }
}
