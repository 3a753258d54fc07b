import {
  Builder,
  Flag,
  type Func,
  HintName,
  Op,
  Trait,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  findHint,
  hasTrait,
  isPointer,
  isVector,
  noValue,
  vectorType,
} from "@spv2gen/ir";
import type { Pass } from "../pass.ts";
import { baseOf, mayOverlap, offsetOf } from "./alias.ts";
import { accessedType, pointerIndexOf } from "./alloca-uses.ts";
import { readsUnchangingImage } from "./unchanging.ts";

const longestVector = 4;
const wordBytes = 4;
/** How many instructions an access may move past; further would hold its registers too long. */
const farthest = 96;
/** These two bound the work for each access. */
const mostGroups = 8;
const mostMembers = 32;

interface Member {
  readonly access: Value;
  readonly offset: number;
  readonly position: number;
}

/** Loads or stores of one size from one base, any of which may move to where another is. */
interface Group {
  readonly op: Op;
  readonly base: Value;
  readonly bytes: number;
  readonly members: Member[];
}

/**
 * Merges loads, and stores, of neighbouring 32-bit or 64-bit scalars within a block into vector ones, each one message.
 * So it does with narrower loads from buffers. Loads move up to the first, and stores down to the last.
 *
 * Leaves: unused offsets for `deadCode`.
 * Cost: linear.
 */
export const mergeAccesses: Pass = {
  name: "merge-accesses",
  run(func) {
    const merger = new Merger(func);
    for (const block of func.blocks) {
      for (let value = func.first(block), position = 0; value !== noValue; value = func.next(value), position++)
        if (hasTrait(func.op(value), Trait.Reads | Trait.Writes)) merger.visit(value, position);
      merger.closeAll();
    }
    return merger.hasMerged;
  },
};

const hasCachePolicy = ({ hints }: Func, access: Value): boolean =>
  hints !== undefined && [HintName.LoadCache, HintName.StoreCache].some((name) => findHint(hints.get(access), name));

/** Bytes and words gain only where one message can take several of them, whatever their alignment. */
function mergesWidth(bits: number, op: Op, pointer: Type): boolean {
  if (bits !== 8 && bits !== 16) return bits === 32 || bits === 64;
  return op === Op.Load && (pointer === Type.GlobalPointer || pointer === Type.ConstantPointer);
}

class Merger {
  hasMerged = false;
  readonly #func: Func;
  readonly #builder: Builder;
  readonly #groups: Group[] = [];

  constructor(func: Func) {
    this.#func = func;
    this.#builder = new Builder(func);
  }

  visit(access: Value, position: number): void {
    const func = this.#func;
    const groups = this.#groups;
    const op = func.op(access);
    if (readsUnchangingImage(op)) return;
    const isVolatile = (func.flags(access) & Flag.Volatile) !== 0;
    // A volatile access may be a signal: no store passes one, and no load passes one that reads.
    if (op !== Op.Store && (op !== Op.Load || isVolatile)) return this.closeAll();
    const pointer = this.#pointerOf(access);
    const type = accessedType(func, access);
    const bytes = byteSizeOf(type);
    const base = baseOf(func, pointer);
    let own: Group | undefined;
    for (let index = groups.length - 1; index >= 0; index--) {
      const group = groups[index]!;
      const isSpent = group.members.length === mostMembers || position - group.members.at(-1)!.position > farthest;
      if (isSpent || (isVolatile && group.op === Op.Store) || this.#conflicts(group, op, pointer, bytes))
        this.#close(groups.splice(index, 1)[0]!);
      else if (group.op === op && group.base === base && group.bytes === bytes) own = group;
    }
    if (
      isVolatile ||
      hasCachePolicy(func, access) ||
      isVector(type) ||
      isPointer(type) ||
      !mergesWidth(bitsOf(type), op, func.type(pointer)) ||
      func.immediate(access) < bytes
    )
      return;
    if (own === undefined) {
      if (groups.length === mostGroups) this.#close(groups.shift()!);
      groups.push((own = { op, base, bytes, members: [] }));
    }
    own.members.push({ access, offset: offsetOf(func, pointer), position });
  }

  closeAll(): void {
    while (this.#groups.length > 0) this.#close(this.#groups.pop()!);
  }

  #pointerOf(access: Value): Value {
    return this.#func.arg(access, pointerIndexOf(this.#func, access));
  }

  /** Loads that are still to come would move up past a store, so any store that may reach their object ends them. */
  #conflicts(group: Group, op: Op, pointer: Value, bytes: number): boolean {
    const func = this.#func;
    if (group.op === Op.Load && op === Op.Load) return false;
    if (baseOf(func, pointer) !== group.base) return mayOverlap(func, group.base, Infinity, pointer, Infinity);
    if (group.op === Op.Load) return true;
    const start = offsetOf(func, pointer);
    for (const { offset } of group.members) if (start < offset + group.bytes && offset < start + bytes) return true;
    return false;
  }

  #close(group: Group): void {
    const { members, bytes } = group;
    if (members.length === 1) return;
    members.sort((a, b) => a.offset - b.offset);
    const longest = bytes < wordBytes ? wordBytes / bytes : longestVector;
    for (let start = 0, end; start < members.length; start = end) {
      let first = members[start]!;
      let last = first;
      for (end = start + 1; end < Math.min(members.length, start + longest); end++) {
        const next = members[end]!;
        const span = Math.max(last.position, next.position) - Math.min(first.position, next.position);
        if (next.offset !== members[end - 1]!.offset + bytes || span > farthest) break;
        if (next.position < first.position) first = next;
        if (next.position > last.position) last = next;
      }
      // No message takes three bytes.
      if ((end - start) * bytes === 3) end--;
      if (end - start > 1) this.#merge(group, members.slice(start, end), (group.op === Op.Load ? first : last).access);
    }
  }

  #merge(group: Group, run: readonly Member[], place: Value): void {
    const func = this.#func;
    const builder = this.#builder.at(place);
    const { access: lowest, offset } = run[0]!;
    const element = accessedType(func, lowest);
    const base = func.resolve(group.base);
    const pointer = offset === 0 ? base : builder.binary(Op.GetElementPtr, base, builder.integer(Type.I64, offset));
    const flags = run.reduce((common, { access }) => common & func.flags(access), -1);
    this.hasMerged = true;
    if (group.op === Op.Store) {
      const elements = run.map(({ access }) => builder.cast(Op.BitCast, element, func.arg(access, 0)));
      builder.store(builder.vector(elements), pointer, func.immediate(lowest), flags);
      for (const { access } of run) func.remove(access);
      return;
    }
    const vector = builder.load(vectorType(element, run.length), pointer, func.immediate(lowest), flags);
    const elements = run.map(({ access }, lane) =>
      builder.cast(Op.BitCast, func.type(access), builder.extract(vector, lane)),
    );
    run.forEach(({ access }, lane) => func.replace(access, elements[lane]!));
  }
}
