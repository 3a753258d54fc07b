import {
  type Block,
  Builder,
  type Cfg,
  type Dominators,
  type Func,
  type Type,
  type Value,
  noBlock,
  noValue,
} from "@spv2gen/ir";

/** Many short lists of numbers in two arrays. Walk one with `for (let at = lists.first(key); at >= 0; at = lists.next(at))`. */
class Lists {
  readonly #heads: Int32Array;
  readonly #items: number[] = [];
  readonly #links: number[] = [];

  constructor(keys: number) {
    this.#heads = new Int32Array(keys).fill(-1);
  }
  /** Puts an item at the front. */
  add(key: number, item: number): void {
    this.#links.push(this.#heads[key]!);
    this.#heads[key] = this.#items.push(item) - 1;
  }
  first(key: number): number {
    return this.#heads[key]!;
  }
  next(at: number): number {
    return this.#links[at]!;
  }
  item(at: number): number {
    return this.#items[at]!;
  }
}

/**
 * Dominance frontiers, less members that iterating them finds anyway: a block in a loop lists the loop's header and not
 * the headers around that, which keeps deep nests linear.
 */
function frontiersOf(cfg: Cfg, dominators: Dominators): Lists {
  const { blockBound } = cfg.func;
  const frontiers = new Lists(blockBound);
  const lastJoin = new Int32Array(blockBound).fill(noBlock);
  const headerAbove = new Int32Array(blockBound).fill(noBlock);
  for (let rank = cfg.order.length - 1; rank > 0; rank--) {
    const join = dominators.order[rank]!;
    const top = dominators.parent(join);
    for (const predecessor of cfg.predecessors(join))
      for (let block = predecessor; block !== top && lastJoin[block] !== join;) {
        lastJoin[block] = join;
        const header = headerAbove[block]! as Block;
        if (header !== noBlock && !dominators.dominates(header, top)) {
          block = header;
          continue;
        }
        frontiers.add(block, join);
        if (block !== join && dominators.dominates(join, block)) headerAbove[block] = join;
        block = dominators.parent(block);
      }
  }
  return frontiers;
}

/**
 * Builds SSA form for variables, after Cytron and others. Tell it of every read and write in the order of
 * `dominators.order`, call `placePhis`, then go through the blocks in that order again with `enter`, `get`, `set` and
 * `leave`.
 */
export class SsaBuilder {
  readonly #func: Func;
  readonly #cfg: Cfg;
  readonly #dominators: Dominators;
  readonly #types: readonly Type[];
  readonly #writes: Lists;
  readonly #lastWrite: Int32Array;
  /** Whether some block reads a variable before it writes it. */
  readonly #crossesBlocks: Uint8Array;
  /** A block that sets a variable before all its other uses, so that no phi is needed beyond what it dominates. */
  readonly #scopes: Int32Array;
  /** For each block, indices into the next two. */
  readonly #phisIn: Lists;
  readonly #phis: Value[] = [];
  readonly #phiVariables: number[] = [];
  readonly #values: Int32Array;
  /** Pairs of a variable and the value that it had. */
  readonly #undo: number[] = [];
  readonly #openBlocks: Block[] = [];
  readonly #undoLengths: number[] = [];

  constructor(cfg: Cfg, dominators: Dominators, types: readonly Type[]) {
    this.#func = cfg.func;
    this.#cfg = cfg;
    this.#dominators = dominators;
    this.#types = types;
    this.#writes = new Lists(types.length);
    this.#lastWrite = new Int32Array(types.length).fill(noBlock);
    this.#crossesBlocks = new Uint8Array(types.length);
    this.#scopes = new Int32Array(types.length).fill(noBlock);
    this.#phisIn = new Lists(cfg.func.blockBound);
    this.#values = new Int32Array(types.length);
  }

  noteRead(variable: number, block: Block): void {
    if (this.#lastWrite[variable] === block) return;
    this.#crossesBlocks[variable] = 1;
    this.#widenScope(variable, block);
  }

  noteWrite(variable: number, block: Block): void {
    if (this.#lastWrite[variable] === block) return;
    this.#lastWrite[variable] = block;
    this.#writes.add(variable, block);
    if (this.#scopes[variable] === noBlock) this.#scopes[variable] = block;
    else this.#widenScope(variable, block);
  }

  #widenScope(variable: number, block: Block): void {
    const scope = this.#scopes[variable]! as Block;
    if (scope === noBlock || !this.#dominators.dominates(scope, block)) this.#scopes[variable] = this.#func.entry;
  }

  placePhis(): void {
    if (!this.#crossesBlocks.includes(1)) return;
    const builder = new Builder(this.#func);
    const frontiers = frontiersOf(this.#cfg, this.#dominators);
    const writes = this.#writes;
    const lastPhi = new Int32Array(this.#func.blockBound).fill(-1);
    const pending: number[] = [];
    for (let variable = 0; variable < this.#types.length; variable++) {
      if (this.#crossesBlocks[variable] === 0) continue;
      const scope = this.#scopes[variable]! as Block;
      for (let at = writes.first(variable); at >= 0; at = writes.next(at)) pending.push(writes.item(at));
      while (pending.length > 0)
        for (let at = frontiers.first(pending.pop()!); at >= 0; at = frontiers.next(at)) {
          const join = frontiers.item(at) as Block;
          if (lastPhi[join] === variable || join === scope || !this.#dominators.dominates(scope, join)) continue;
          lastPhi[join] = variable;
          pending.push(join);
          this.#phisIn.add(join, this.#phis.length);
          this.#phis.push(builder.phi(this.#types[variable]!, join));
          this.#phiVariables.push(variable);
        }
    }
  }

  enter(block: Block): void {
    const open = this.#openBlocks;
    const undo = this.#undo;
    while (open.length > 0 && open[open.length - 1] !== this.#dominators.parent(block)) {
      open.pop();
      for (const length = this.#undoLengths.pop()!; undo.length > length;) {
        const value = undo.pop()!;
        this.#values[undo.pop()!] = value;
      }
    }
    open.push(block);
    this.#undoLengths.push(undo.length);
    const phisIn = this.#phisIn;
    for (let at = phisIn.first(block); at >= 0; at = phisIn.next(at))
      this.set(this.#phiVariables[phisIn.item(at)]!, this.#phis[phisIn.item(at)]!);
  }

  get(variable: number): Value {
    const value = this.#values[variable]! as Value;
    return value === noValue ? this.#func.undef(this.#types[variable]!) : value;
  }

  set(variable: number, value: Value): void {
    this.#undo.push(variable, this.#values[variable]!);
    this.#values[variable] = value;
  }

  leave(block: Block): void {
    const func = this.#func;
    const phisIn = this.#phisIn;
    for (const successor of func.successors(block))
      for (let at = phisIn.first(successor); at >= 0; at = phisIn.next(at)) {
        const phi = this.#phis[phisIn.item(at)]!;
        const count = func.argCount(phi);
        if (count > 0 && func.incomingBlock(phi, count - 1) === block) break;
        func.addIncoming(phi, this.get(this.#phiVariables[phisIn.item(at)]!), block);
      }
  }
}
