/**
 * Finds the form in which each 64-bit integer is wanted. Addresses want it whole, and logic wants its halves; changing
 * form costs more than most operations do. Sums, shifts, selections and phis can be done either way, and follow their
 * users. The answer only guides choices: any choice gives right code.
 *
 * Cost: each value is revisited at most once for each bit of its demand.
 */
import { type Func, Op, Type, type Value, elementType, unsignedValue } from "@spv2gen/ir";

export enum Demand {
  None = 0,
  Low = 1,
  High = 2,
  Halves = 3,
  Whole = 4,
  /** All of it is wanted, in either form. */
  Kept = 8,
  /** It is the offset of more than one address. */
  Repeated = 16,
}

export const prefersHalves = (demand: Demand): boolean =>
  (demand & Demand.Whole) === 0 && ((demand & Demand.High) !== 0 || demand === Demand.Low);

/** `users` are the instructions that have a 64-bit integer as an operand. */
export function findDemands(func: Func, users: readonly Value[]): Uint8Array {
  const demands = new Uint8Array(func.valueBound);
  const pending = users.slice();
  while (pending.length > 0) {
    const user = pending.pop()!;
    const demand = passedOn(func, user, demands[user]!);
    if (demand === Demand.None) continue;
    for (let index = func.argCount(user) - 1; index >= 0; index--) {
      const operand = func.arg(user, index);
      if (demands[operand]! & demand & Demand.Whole && func.op(user) === Op.GetElementPtr)
        demands[operand]! |= Demand.Repeated;
      if ((demands[operand]! & demand) === demand || elementType(func.type(operand)) !== Type.I64) continue;
      demands[operand]! |= demand;
      pending.push(operand);
    }
  }
  return demands;
}

/** What an instruction wants of its operands, given what is wanted of it. */
function passedOn(func: Func, user: Value, demand: Demand): Demand {
  const op = func.op(user);
  switch (op) {
    case Op.Phi:
    case Op.Select:
    case Op.Freeze:
    case Op.Add:
    case Op.Sub:
    case Op.ExtractElement:
      return demand;
    case Op.GetElementPtr:
    case Op.IntToPtr:
      return isShortPointer(func.type(user)) ? Demand.Low : Demand.Whole;
    case Op.SIToFP:
    case Op.UIToFP:
    case Op.SIToFPRounded:
    case Op.UIToFPRounded:
    case Op.BitCast:
      return Demand.Whole;
    case Op.Trunc:
      return Demand.Low;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
    case Op.And:
    case Op.Mul:
      return withConstant(func, op, func.arg(user, 1), demand);
    case Op.Or:
    case Op.Xor:
      return halvesFor(demand);
    case Op.Store:
    case Op.BuildVector:
    case Op.Call:
    case Op.Ret:
    case Op.Atomic:
    case Op.CompareExchange:
      return Demand.Kept;
    default:
      return Demand.Halves;
  }
}

const isShortPointer = (type: Type): boolean => type === Type.LocalPointer || type === Type.PrivatePointer;

/** A value that nothing wants yet may turn out to be wanted for its low half alone. */
const halvesFor = (demand: Demand): Demand => (demand <= Demand.Low ? Demand.Low : Demand.Halves);

function withConstant(func: Func, op: Op, second: Value, demand: Demand): Demand {
  const constant = func.isConstant(second) ? unsignedValue(func, second) : NaN;
  if (op === Op.And) return constant < 2 ** 32 ? Demand.Low : halvesFor(demand);
  if (op === Op.Mul) return halvesFor(demand);
  if (constant >= 32) return op === Op.Shl ? Demand.Low : Demand.Halves;
  return op !== Op.Shl && demand === Demand.Low ? Demand.Halves : demand;
}
