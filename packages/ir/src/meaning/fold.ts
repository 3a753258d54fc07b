import { type Func, type Value, noValue } from "../func.ts";
import type { Op } from "../op.ts";
import { type Type, bitsOf, isVector } from "../types.ts";
import { evaluate } from "./evaluate.ts";

const bytes = new DataView(new ArrayBuffer(8));

export function constantBits(func: Func, constant: Value): bigint {
  bytes.setInt32(0, func.immediate(constant), true);
  bytes.setInt32(4, func.highBits(constant), true);
  // The constants of a front end's wider integers are signed.
  const width = bitsOf(func.type(constant));
  return width > 64 ? BigInt.asUintN(width, bytes.getBigInt64(0, true)) : bytes.getBigUint64(0, true);
}

export function constantFromBits(func: Func, type: Type, bits: bigint): Value {
  bytes.setBigUint64(0, bits, true);
  return func.constant(type, bytes.getInt32(0, true), bytes.getInt32(4, true));
}

/** The constant that a scalar operation on constants gives, or `noValue`. */
export function foldConstant(func: Func, op: Op, type: Type, a: Value, b = noValue, c = noValue, immediate = 0): Value {
  if (a === noValue || !func.isConstant(a) || isVector(type)) return noValue;
  if ((b !== noValue && !func.isConstant(b)) || (c !== noValue && !func.isConstant(c))) return noValue;
  const args = [constantBits(func, a)];
  if (b !== noValue) args.push(constantBits(func, b));
  if (c !== noValue) args.push(constantBits(func, c));
  const bits = evaluate(op, type, func.type(a), args, immediate);
  return bits === undefined ? noValue : constantFromBits(func, type, bits);
}
