import { getFloat16, setFloat16 } from "@petamoriken/float16";
import type { Func, Value } from "./func.ts";
import { bitsFromFloat } from "./meaning/floats.ts";
import { Type, bitsOf } from "./types.ts";

const bytes = new DataView(new ArrayBuffer(8));

/** An integer constant from any safe integer, negative ones included. */
export function integerConstant(func: Func, type: Type, value: number): Value {
  return func.constant(type, value, Math.floor(value / 2 ** 32));
}

/** The float constant nearest to a number. */
export function floatConstant(func: Func, type: Type, value: number): Value {
  if (type === Type.BF16) return func.constant(type, Number(bitsFromFloat(type, value)));
  if (type === Type.F16) setFloat16(bytes, 0, value, true);
  else if (type === Type.F32) bytes.setFloat32(0, value, true);
  else bytes.setFloat64(0, value, true);
  return func.constant(type, bytes.getInt32(0, true), bytes.getInt32(4, true));
}

/** Exact up to 2 ** 53. */
export function unsignedValue(func: Func, constant: Value): number {
  return (func.highBits(constant) >>> 0) * 2 ** 32 + (func.immediate(constant) >>> 0);
}

/** Exact within 2 ** 53 of zero. */
export function signedValue(func: Func, constant: Value): number {
  const unused = 32 - bitsOf(func.type(constant));
  if (unused >= 0) return (func.immediate(constant) << unused) >> unused;
  const unusedHigh = Math.max(unused + 32, 0);
  return ((func.highBits(constant) << unusedHigh) >> unusedHigh) * 2 ** 32 + (func.immediate(constant) >>> 0);
}

export function floatValue(func: Func, constant: Value): number {
  bytes.setInt32(0, func.immediate(constant), true);
  bytes.setInt32(4, func.highBits(constant), true);
  const type = func.type(constant);
  if (type === Type.F16) return getFloat16(bytes, 0, true);
  return type === Type.F32 ? bytes.getFloat32(0, true) : bytes.getFloat64(0, true);
}

/** Whether a value is a constant with no bit set. */
export function isZero(func: Func, value: Value): boolean {
  return func.isConstant(value) && (func.immediate(value) | func.highBits(value)) === 0;
}

export function isAllOnes(func: Func, value: Value): boolean {
  return func.isConstant(value) && signedValue(func, value) === -1;
}
