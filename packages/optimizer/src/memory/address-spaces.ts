import {
  AddressSpace,
  type Block,
  firstNonPhi,
  Builder,
  type Func,
  Op,
  Type,
  type Value,
  addressSpaceOf,
  isZero,
  noValue,
  pointerType,
} from "@spv2gen/ir";
import { prune } from "../flow/prune.ts";
import type { Pass } from "../pass.ts";

// A set of address spaces has bit n for space n. Null and undef are in the empty set.
const anySpace = 1 << AddressSpace.Generic;
const isOneSpace = (spaces: number): boolean => spaces !== 0 && spaces !== anySpace && (spaces & (spaces - 1)) === 0;
const onlySpace = (spaces: number): AddressSpace => 31 - Math.clz32(spaces);

/**
 * Finds generic pointers that always point into one address space, and makes them and their uses specific.
 *
 * Leaves: unused casts for `deadCode`.
 * Cost: linear.
 */
export const inferAddressSpaces: Pass = {
  name: "infer-address-spaces",
  run(func) {
    if (!hasCasts(func)) return;
    const derived: Value[] = [];
    const users: Value[] = [];
    for (const block of prune(func).cfg.order)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const op = func.op(value);
        if (isDerivation(op) && func.type(value) === Type.GenericPointer) derived.push(value);
        else if (takesAnySpace(op)) users.push(value);
      }
    const builder = new Builder(func);
    specialize(builder, derived, spacesOf(func, derived));
    for (const user of users) specializeUse(builder, user);
  },
};

function hasCasts(func: Func): boolean {
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (func.op(value) === Op.AddrSpaceCast) return true;
  return false;
}

const isDerivation = (op: Op): boolean => op === Op.GetElementPtr || op === Op.Phi || op === Op.Select;

function takesAnySpace(op: Op): boolean {
  switch (op) {
    case Op.Load:
    case Op.Store:
    case Op.Atomic:
    case Op.CompareExchange:
    case Op.MemoryCopy:
    case Op.MemorySet:
    case Op.MatrixLoad:
    case Op.MatrixStore:
    case Op.MatrixPrefetch:
    case Op.SpaceOf:
    case Op.AddrSpaceCast:
    case Op.ICmp:
      return true;
    default:
      return false;
  }
}

export const isCastToGeneric = (func: Func, value: Value): boolean =>
  func.op(value) === Op.AddrSpaceCast && func.type(value) === Type.GenericPointer;

function spacesOfSource(func: Func, pointer: Value): number {
  if (isCastToGeneric(func, pointer)) return 1 << addressSpaceOf(func.type(func.arg(pointer, 0)));
  return isZero(func, pointer) || func.op(pointer) === Op.Undef ? 0 : anySpace;
}

/** A set only grows, a few times at most, so propagating it is linear. */
function spacesOf(func: Func, derived: readonly Value[]): Map<Value, number> {
  const spaces = new Map<Value, number>();
  const dependants = new Map<Value, Value[]>();
  for (const value of derived) dependants.set(value, []);
  for (const value of derived) {
    let own = 0;
    for (let index = 0; index < func.argCount(value); index++) {
      const arg = func.arg(value, index);
      if (dependants.has(arg)) dependants.get(arg)!.push(value);
      else if (func.type(arg) === Type.GenericPointer) own |= spacesOfSource(func, arg);
    }
    // An offset from null is an address in no known space.
    spaces.set(value, func.op(value) === Op.GetElementPtr && func.isConstant(func.arg(value, 0)) ? anySpace : own);
  }
  for (const pending = derived.slice(); pending.length > 0;) {
    const value = pending.pop()!;
    for (const dependant of dependants.get(value)!) {
      const before = spaces.get(dependant)!;
      spaces.set(dependant, before | spaces.get(value)!);
      if (spaces.get(dependant) !== before) pending.push(dependant);
    }
  }
  return spaces;
}

/** The pointer of the given type that a generic one stands for. */
function specific(func: Func, pointer: Value, type: Type): Value {
  if (isCastToGeneric(func, pointer)) return func.arg(pointer, 0);
  return func.op(pointer) === Op.Undef ? func.undef(type) : func.constant(type, 0);
}

/** Replaces each derived pointer with a cast of its specific twin. */
function specialize(builder: Builder, derived: readonly Value[], spaces: ReadonlyMap<Value, number>): void {
  const { func } = builder;
  const twins = new Map<Value, Value>();
  const bodies = new Map<Block, Value>();
  for (const value of derived) {
    if (!isOneSpace(spaces.get(value)!)) continue;
    const type = pointerType(onlySpace(spaces.get(value)!));
    const block = func.block(value);
    const isPhi = func.op(value) === Op.Phi;
    const twin = func.create(func.op(value), type, isPhi ? 0 : func.argCount(value), 0, func.flags(value));
    func.setLocation(twin, func.location(value));
    func.insert(twin, block, value);
    if (isPhi && !bodies.has(block)) bodies.set(block, firstNonPhi(func, block));
    func.replace(
      value,
      builder.at(isPhi ? bodies.get(block)! : value).emit(Op.AddrSpaceCast, Type.GenericPointer, twin),
    );
    twins.set(value, twin);
  }
  for (const [value, twin] of twins)
    for (let index = 0; index < func.argCount(value); index++) {
      let arg = func.arg(value, index);
      if (func.type(arg) === Type.GenericPointer) arg = specific(func, arg, func.type(twin));
      if (func.op(twin) === Op.Phi) func.addIncoming(twin, arg, func.incomingBlock(value, index));
      else func.setArg(twin, index, arg);
    }
}

function specializeUse(builder: Builder, user: Value): void {
  const { func } = builder;
  const op = func.op(user);
  if (op === Op.MemoryCopy && isCastToGeneric(func, func.arg(user, 1)))
    func.setArg(user, 1, func.arg(func.arg(user, 1), 0));
  const index = op === Op.Store ? 1 : 0;
  if (!isCastToGeneric(func, func.arg(user, index))) return;
  const pointer = func.arg(func.arg(user, index), 0);
  const type = func.type(pointer);
  if (op === Op.SpaceOf) {
    // Whether constant memory counts as global is for the target to say.
    if (type !== Type.ConstantPointer) func.replace(user, builder.integer(Type.I32, addressSpaceOf(type)));
  } else if (op === Op.AddrSpaceCast) {
    if (type === func.type(user)) func.replace(user, pointer);
  } else if (op === Op.ICmp) {
    const other = func.arg(user, 1);
    if ((spacesOfSource(func, other) & ~(1 << addressSpaceOf(type))) !== 0) return;
    func.setArg(user, 0, pointer);
    func.setArg(user, 1, specific(func, other, type));
  } else func.setArg(user, index, pointer);
}
