import {
  Builder,
  type Func,
  IntPredicate,
  Op,
  Type,
  type Value,
  byteSizeOf,
  elementType,
  isVector,
  lengthOf,
} from "@spv2gen/ir";
import { prune } from "../flow/prune.ts";
import type { Pass } from "../pass.ts";
import { AllocaUses, Usage, accessedType, allocasOf, pointerIndexOf, variableOffset } from "./alloca-uses.ts";

const mostElements = 16;
/** What an access to private memory is worth, in operations, with its address and a little of its latency. */
const accessCost = 8;
const loopWeight = 8;
const deepestWeighed = 6;

/**
 * Rewrites variable indexing of small private arrays as compares and selects over accesses at constant offsets, where
 * that costs less than keeping the array in memory.
 *
 * Leaves: allocas for `promoteAllocas`.
 * Cost: linear.
 */
export const selectElements: Pass = {
  name: "select-elements",
  run(func) {
    const allocas = allocasOf(func);
    if (allocas.length === 0) return false;
    const graph = prune(func);
    const uses = new AllocaUses(func, allocas, graph.cfg.order);
    if (!uses.usages.includes(Usage.VariableOffsets)) return false;
    const { loops } = graph;
    const gains = uses.usages.map((usage) => (usage === Usage.VariableOffsets ? 0 : -Infinity));
    const variable: Value[] = [];
    for (const access of uses.accesses) {
      const pointer = func.arg(access, pointerIndexOf(func, access));
      const owner = uses.owner(pointer);
      if (owner < 0) continue;
      const isVariable = uses.offset(pointer) === variableOffset;
      if (isVariable) variable.push(access);
      const weight = loopWeight ** Math.min(loops.depth(func.block(access)), deepestWeighed);
      gains[owner]! +=
        weight * (accessCost - (isVariable ? selectionCost(func, access, allocas[owner]!, uses.sizes[owner]!) : 0));
    }
    const selector = new Selector(func);
    for (const access of variable) {
      const owner = uses.owner(func.arg(access, pointerIndexOf(func, access)));
      if (gains[owner]! >= 0) selector.rewrite(access, allocas[owner]!, uses.sizes[owner]!);
    }
    return gains.some((gain) => gain >= 0);
  },
};

/** The number of places at which an access fits, given that it and the alloca are aligned as it says. */
const placesFor = (func: Func, access: Value, arrayBytes: number): number =>
  Math.floor((arrayBytes - byteSizeOf(accessedType(func, access))) / func.immediate(access)) + 1;

function selectionCost(func: Func, access: Value, alloca: Value, arrayBytes: number): number {
  const type = accessedType(func, access);
  const places = placesFor(func, access, arrayBytes);
  const isAligned =
    func.immediate(access) >= byteSizeOf(elementType(type)) && func.immediate(access) <= func.immediate(alloca);
  if (places < 1 || places > mostElements || !isAligned) return Infinity;
  return (func.op(access) === Op.Load ? places - 1 : places) * (1 + Math.ceil(byteSizeOf(type) / 4));
}

class Selector {
  readonly #func: Func;
  readonly #builder: Builder;
  /** How far each pointer is into its alloca, as an i32. */
  readonly #offsets = new Map<Value, Value>();

  constructor(func: Func) {
    this.#func = func;
    this.#builder = new Builder(func);
  }

  #offsetOf(pointer: Value): Value {
    const func = this.#func;
    const chain: Value[] = [];
    let base = pointer;
    for (; func.op(base) !== Op.Alloca && !this.#offsets.has(base); base = func.arg(base, 0)) chain.push(base);
    let offset = this.#offsets.get(base) ?? func.constant(Type.I32, 0);
    for (const step of chain.reverse()) {
      const builder = this.#builder.at(step);
      if (func.op(step) === Op.GetElementPtr)
        offset = builder.binary(Op.Add, offset, builder.resize(Type.I32, func.arg(step, 1), true));
      this.#offsets.set(step, offset);
    }
    return offset;
  }

  rewrite(access: Value, alloca: Value, arrayBytes: number): void {
    const func = this.#func;
    const offset = this.#offsetOf(func.arg(access, pointerIndexOf(func, access)));
    const builder = this.#builder.at(access);
    const type = accessedType(func, access);
    const alignment = func.immediate(access);
    let loaded = func.undef(type);
    for (let place = 0; place < placesFor(func, access, arrayBytes); place++) {
      const pointer = builder.offset(alloca, place * alignment);
      const isHere = builder.icmp(IntPredicate.Eq, offset, builder.integer(Type.I32, place * alignment));
      const old = builder.load(type, pointer, alignment);
      if (func.op(access) === Op.Load) loaded = place === 0 ? old : this.#choose(isHere, old, loaded);
      else builder.store(this.#choose(isHere, func.arg(access, 0), old), pointer, alignment);
    }
    if (func.op(access) === Op.Load) func.replace(access, loaded);
    else func.remove(access);
  }

  #choose(condition: Value, yes: Value, no: Value): Value {
    const builder = this.#builder;
    const type = this.#func.type(yes);
    if (!isVector(type)) return builder.select(condition, yes, no);
    const lane = (_: unknown, index: number): Value =>
      builder.select(condition, builder.extract(yes, index), builder.extract(no, index));
    return builder.vector(Array.from({ length: lengthOf(type) }, lane));
  }
}
