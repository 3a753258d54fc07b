/**
 * Makes each unmasked region stand by itself, so that code generation need only drop the mask between its ends.
 *
 * Needs: a lowered function that no pass will rearrange again.
 * Leaves: a region computes anew the arithmetic that it reads, which passes may have moved out of it, and its results
 * leave through masked copies, so it writes no register that waiting lanes depend on.
 * Cost: for each region, linear in that arithmetic.
 */
import {
  Op,
  Trait,
  Type,
  type Value,
  hasTrait,
  isPointer,
  isPure,
  isVector,
  lengthOf,
  noBlock,
  noValue,
  opName,
} from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { addressOf, pointerAt } from "./memory/pointers.ts";
import { listOf } from "@spv2gen/stage";

interface Region {
  readonly begin: Value;
  readonly end: Value;
}

const runsUnmasked = (op: Op): boolean =>
  isPure(op) ||
  op === Op.Load ||
  op === Op.Store ||
  op === Op.Atomic ||
  op === Op.CompareExchange ||
  op === Op.MemoryFence ||
  op === Op.CycleCounter ||
  (op >= Op.WaveBallot && op <= Op.WaveShuffleIndex);

export function closeUnmaskedRegions(emitter: Emitter): void {
  const { func } = emitter;
  const regions = findRegions(emitter);
  const regionOf = new Map<Value, Region>();
  for (const region of regions) {
    recomputeInputs(emitter, region);
    for (let value = region.begin; value !== region.end; value = func.next(value)) regionOf.set(value, region);
  }
  const copies = new Map<Value, Value>();
  const firstCopy = func.valueBound;
  for (const block of func.blocks)
    for (let user = func.first(block); user !== noValue; user = func.next(user))
      for (let index = 0; user < firstCopy && index < func.argCount(user); index++) {
        const result = func.arg(user, index);
        const region = regionOf.get(result);
        if (region === undefined || region === regionOf.get(user)) continue;
        if (!copies.has(result)) copies.set(result, copyOf(emitter.at(func.next(region.end)), result));
        func.setArg(user, index, copies.get(result)!);
      }
}

/** Regions may nest; these are the outermost, and the ends of the others are removed. */
function findRegions(emitter: Emitter): Region[] {
  const { func } = emitter;
  const regions: Region[] = [];
  const refuse = (value: Value, message: string): never => emitter.at(value).refuse(func.op(value), message);
  for (const block of func.blocks) {
    const open: Value[] = [];
    for (let value = func.first(block), next = value; value !== noValue; value = next) {
      next = func.next(value);
      const op = func.op(value);
      if (op === Op.UnmaskedRegionBegin) open.push(value);
      else if (op === Op.UnmaskedRegionEnd) {
        const begin = open.pop() ?? refuse(value, "an unmasked region must begin and end in one block");
        if (open.length === 0) regions.push({ begin, end: value });
        else for (const inner of [begin, value]) func.remove(inner);
      } else if (open.length > 0 && hasTrait(op, Trait.Terminator))
        refuse(value, "an unmasked region cannot hold a branch, nor an operation that needs one on this device");
      else if (open.length > 0 && !runsUnmasked(op)) refuse(value, `an unmasked region cannot hold ${opName(op)}`);
    }
  }
  return regions;
}

function recomputeInputs(emitter: Emitter, { begin, end }: Region): void {
  const { func } = emitter;
  const inside = new Map<Value, Value>();
  const isOuterArithmetic = (value: Value): boolean =>
    !inside.has(value) && func.block(value) !== noBlock && isPure(func.op(value)) && func.op(value) !== Op.Phi;
  const argsOf = (value: Value): Value[] => listOf(func.argCount(value), (index) => func.arg(value, index));
  const innerArgsOf = (value: Value): Value[] => argsOf(value).map((arg) => inside.get(arg) ?? arg);
  for (let user = func.next(begin); user !== end; user = func.next(user)) {
    emitter.at(user);
    for (const pending = argsOf(user); pending.length > 0;) {
      const value = pending.at(-1)!;
      const inputs = isOuterArithmetic(value) ? argsOf(value).filter(isOuterArithmetic) : [];
      if (inputs.length > 0) pending.push(...inputs);
      else if (isOuterArithmetic(pending.pop()!))
        inside.set(
          value,
          emitter.emitList(func.op(value), func.type(value), innerArgsOf(value), func.immediate(value)),
        );
    }
    innerArgsOf(user).forEach((arg, index) => func.setArg(user, index, arg));
    inside.set(user, user);
  }
}

function copyOf(emitter: Emitter, value: Value): Value {
  const type: Type = emitter.func.type(value);
  if (isVector(type))
    return emitter.vector(listOf(lengthOf(type), (index) => copyOf(emitter, emitter.extract(value, index))));
  if (isPointer(type)) return pointerAt(emitter, type, copyOf(emitter, addressOf(emitter, value)));
  return emitter.keep(Op.Freeze, type, value);
}
