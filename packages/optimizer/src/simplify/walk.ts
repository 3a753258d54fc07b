import {
  type Block,
  type Cfg,
  type Dominators,
  Flag,
  type Func,
  type Module,
  Op,
  Trait,
  Type,
  type Value,
  bitsOf,
  constantBits,
  constantFromBits,
  evaluate,
  hasTrait,
  isPhi,
  isPointer,
  isDerivative,
  isPure,
  isVector,
  noBlock,
  noValue,
  takesDerivatives,
} from "@spv2gen/ir";
import type { Graph } from "../flow/graph.ts";
import { decidedSuccessor, makeJump, prune } from "../flow/prune.ts";
import { readsUnchangingImage } from "../memory/unchanging.ts";
import type { Pass } from "../pass.ts";
import { Scratch } from "../scratch.ts";
import { MemoryHistory } from "./memory-history.ts";
import { Rewriter, type Rule } from "./rewriter.ts";
import { applyRules } from "./rules.ts";
import { ValueTable } from "./value-table.ts";

/** How deep rules may call on each other. */
const deepest = 12;

enum Reach {
  Unvisited,
  Dead,
  Live,
}

const reachScratch = new Scratch();
const factScratch = new Scratch();

/**
 * Folds constants, applies the algebra, numbers values and reuses loaded and stored values, in one walk of the dominator
 * tree. It follows only the edges that can be taken, so a constant runs through any number of branches at once.
 *
 * Leaves: blocks pruned; unused values for `deadCode`.
 * Cost: linear.
 */
export const simplify: Pass = {
  name: "simplify",
  run: (func, module) => new Walk(prune(func), module, applyRules).run(),
};

/** `simplify` without the algebra: it makes no new operation but constants and vectors of them. */
export const numberValues: Pass = {
  name: "number-values",
  run: (func, module) => new Walk(prune(func), module, undefined).run(),
};

class Walk extends Rewriter {
  readonly #cfg: Cfg;
  readonly #dominators: Dominators;
  readonly #rules: Rule | undefined;
  readonly #graph: Graph;
  readonly #table: ValueTable;
  readonly #memory: MemoryHistory;
  readonly #reach: Int32Array;
  /** For a condition: twice the block from which on it is known, plus its value. */
  readonly #facts: Int32Array;
  readonly #factBound: number;
  #cursor = noValue;
  #depth = 0;

  constructor(graph: Graph, module: Module, rules: Rule | undefined) {
    const { cfg, dominators } = graph;
    const { func } = cfg;
    super(func, module);
    this.#graph = graph;
    this.#cfg = cfg;
    this.#dominators = dominators;
    this.#rules = rules;
    this.#table = new ValueTable(func, this.#dominators);
    this.#memory = new MemoryHistory(func);
    this.#reach = reachScratch.take(func.blockBound, Reach.Unvisited);
    this.#factBound = func.blocks.length === 1 ? 0 : func.valueBound;
    this.#facts = factScratch.take(this.#factBound);
  }

  /** Says whether a loop's phi turned out trivial after its uses had been passed. */
  run(): boolean {
    const { func } = this;
    const headers: Block[] = [];
    let lostEdges = false;
    for (const block of this.#dominators.order) {
      const predecessors = this.#cfg.predecessors(block);
      if (block !== func.entry && !this.#isEntered(block, predecessors)) {
        this.#reach[block] = Reach.Dead;
        continue;
      }
      if (predecessors.length === 1) this.#learn(predecessors[0]!, block);
      else if (isPhi(func, func.first(block))) {
        this.#removeTrivialPhis(block);
        if (this.#cfg.rank(predecessors.at(-1)!) >= this.#cfg.rank(block)) headers.push(block);
      }
      this.#memory.enter(block, lostEdges ? predecessors.filter((from) => this.#mayTake(from, block)) : predecessors);
      this.#visitBody(block);
      this.#memory.leave(block);
      this.#reach[block] = Reach.Live;
      if (this.#decideBranch(block)) lostEdges = true;
    }
    let late = false;
    while (headers.length > 0) if (this.#removeTrivialPhis(headers.pop()!)) late = true;
    if (lostEdges) prune(func);
    return late;
  }

  #mayTake(from: Block, to: Block): boolean {
    const successors = this.func.successors(from);
    return this.#reach[from] !== Reach.Dead && (successors.length > 1 || successors[0] === to);
  }

  #isEntered(block: Block, predecessors: readonly Block[]): boolean {
    for (const from of predecessors)
      if (this.#mayTake(from, block) && !this.#dominators.dominates(block, from)) return true;
    return false;
  }

  #learn(predecessor: Block, block: Block): void {
    const { func } = this;
    const branch = func.last(predecessor);
    if (func.op(branch) !== Op.Br || func.argCount(branch) === 0 || func.arg(branch, 0) >= this.#factBound) return;
    this.#facts[func.arg(branch, 0)] = 2 * block + Number(func.successors(predecessor)[0] === block) + 2;
  }

  override decide(condition: Value): Value {
    const fact = (condition < this.#factBound ? this.#facts[condition]! : 0) - 2;
    const holdsHere = fact >= 0 && this.#dominators.dominates((fact >> 1) as Block, this.func.block(this.#cursor));
    return holdsHere ? this.func.constant(Type.I1, fact & 1) : condition;
  }

  #decideBranch(block: Block): boolean {
    const { func } = this;
    const terminator = (this.#cursor = func.last(block));
    if (func.op(terminator) === Op.Br && func.argCount(terminator) === 1)
      func.setArg(terminator, 0, this.decide(func.arg(terminator, 0)));
    const target = decidedSuccessor(func, block);
    if (target !== noBlock) makeJump(func, block, target);
    return target !== noBlock;
  }

  #removeTrivialPhis(block: Block): boolean {
    const { func } = this;
    let removed = false;
    for (let phi = func.first(block); isPhi(func, phi); phi = func.next(phi)) {
      const only = this.#onlyValue(phi, block);
      if (only === noValue) continue;
      func.replace(phi, only);
      removed = true;
    }
    return removed;
  }

  #onlyValue(phi: Value, block: Block): Value {
    const { func } = this;
    let only = noValue;
    let hasUndef = false;
    for (let index = func.argCount(phi) - 1; index >= 0; index--) {
      const value = func.arg(phi, index);
      if (value === phi || value === only || !this.#mayTake(func.incomingBlock(phi, index), block)) continue;
      if (func.op(value) === Op.Undef) hasUndef = true;
      else if (only === noValue) only = value;
      else return noValue;
    }
    if (only === noValue) return func.undef(func.type(phi));
    const home = func.block(only);
    if (home === noBlock) return only;
    // With no undef, the value is on every live path here, but an irreducible loop may not have visited it yet.
    const isAvailable =
      home !== block && this.#reach[home] === Reach.Live && (!hasUndef || this.#dominators.dominates(home, block));
    return isAvailable ? only : noValue;
  }

  #visitBody(block: Block): void {
    const { func } = this;
    for (let value = func.first(block); value !== noValue; value = func.next(value)) {
      const op = func.op(value);
      if (op === Op.Phi) continue;
      if (op === Op.Load || isPure(op)) {
        this.#cursor = value;
        this.#settle(value);
      } else if (readsUnchangingImage(op) || isDerivative(op)) {
        const twin = this.#numbered(value, func.immediate(value));
        // A quad that leaves a loop lane by lane is whole again only after it.
        const readsQuad = isDerivative(op) || takesDerivatives(op);
        if (twin !== value && !(readsQuad && this.#isInOtherLoop(twin, value))) func.replace(value, twin);
      } else if (op === Op.Store && func.op(func.arg(value, 0)) === Op.Undef && !(func.flags(value) & Flag.Volatile))
        func.remove(value);
      else if (hasTrait(op, Trait.Writes)) this.#memory.noteWrite(value);
    }
  }

  protected override place(value: Value): Value {
    const { func } = this;
    func.setLocation(value, func.location(this.#cursor));
    func.insert(value, func.block(this.#cursor), this.#cursor);
    this.#depth++;
    const settled = this.#settle(value);
    this.#depth--;
    return settled;
  }

  /** Replaces an instruction by the best that is known for it. */
  #settle(value: Value): Value {
    const { func } = this;
    const op = func.op(value);
    // Two vectors with the same elements may want different registers.
    if (op === Op.BuildVector) return value;
    let better = noValue;
    if (func.argCount(value) > 0) {
      if (func.isConstant(func.arg(value, 0))) better = this.#folded(value);
      if (better === noValue && this.#rules !== undefined && this.#depth < deepest) better = this.#rules(this, value);
      if (better === noValue && op === Op.ExtractElement) better = builtElement(func, value);
    }
    if (better === noValue)
      better = op === Op.Load ? this.#loaded(value) : this.#numbered(value, func.immediate(value));
    if (better !== value) func.replace(value, better);
    return better;
  }

  #isInOtherLoop(earlier: Value, later: Value): boolean {
    const loop = this.#graph.loops.innermost(this.func.block(earlier));
    return loop !== noBlock && !this.#graph.loops.contains(loop, this.func.block(later));
  }

  #numbered(value: Value, detail: number): Value {
    const twin = this.#table.number(value, detail);
    if (twin !== value) this.func.setFlags(twin, this.func.flags(twin) & this.func.flags(value));
    return twin;
  }

  #folded(value: Value): Value {
    const { func } = this;
    const count = func.argCount(value);
    if (func.op(value) === Op.Select) return func.arg(value, 2 - func.immediate(func.arg(value, 0)));
    for (let index = 1; index < count; index++) if (!func.isConstant(func.arg(value, index))) return noValue;
    const type = func.type(value);
    if (isVector(type) && (hasTrait(func.op(value), Trait.Elementwise) || func.op(value) === Op.BitCast))
      return noValue;
    const args: bigint[] = [];
    for (let index = 0; index < count; index++) args.push(constantBits(func, func.arg(value, index)));
    const bits = evaluate(func.op(value), type, func.type(func.arg(value, 0)), args, func.immediate(value));
    if (bits === undefined) return noValue;
    if (!isVector(type)) return constantFromBits(func, type, bits);
    return this.vector(type, [constantFromBits(func, Type.I32, bits), constantFromBits(func, Type.I32, bits >> 32n)]);
  }

  #loaded(load: Value): Value {
    const { func } = this;
    if (func.flags(load) & Flag.Volatile) return load;
    const state = this.#memory.stateFor(load);
    const write = state as Value;
    if (
      state > 0 &&
      func.op(write) === Op.Store &&
      func.arg(write, 1) === func.arg(load, 0) &&
      !(func.flags(write) & Flag.Volatile)
    ) {
      const stored = func.arg(write, 0);
      const from = func.type(stored);
      const to = func.type(load);
      if (from === to) return stored;
      const isCastable =
        !isVector(from) && !isVector(to) && !isPointer(from) && !isPointer(to) && bitsOf(from) === bitsOf(to);
      if (isCastable && this.#rules !== undefined) return this.make(Op.BitCast, to, stored);
    }
    return this.#numbered(load, state);
  }
}

function builtElement(func: Func, extract: Value): Value {
  const vector = func.arg(extract, 0);
  const index = func.arg(extract, 1);
  if (func.op(vector) !== Op.BuildVector || !func.isConstant(index) || func.highBits(index) !== 0) return noValue;
  return func.immediate(index) >>> 0 < func.argCount(vector) ? func.arg(vector, func.immediate(index)) : noValue;
}
