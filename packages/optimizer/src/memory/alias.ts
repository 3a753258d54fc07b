// What can be told about two addresses from how they are computed.
import { AddressSpace, type Func, Op, type Value, addressSpaceOf, signedValue } from "@spv2gen/ir";

const longestChain = 12;

const hasConstantOffset = (func: Func, pointer: Value): boolean =>
  func.op(pointer) === Op.GetElementPtr &&
  func.isConstant(func.arg(pointer, 1)) &&
  Math.abs(signedValue(func, func.arg(pointer, 1))) < 2 ** 30;

/** A pointer is `baseOf` it plus `offsetOf` it. */
export const baseOf = (func: Func, pointer: Value): Value =>
  hasConstantOffset(func, pointer) ? func.arg(pointer, 0) : pointer;
export const offsetOf = (func: Func, pointer: Value): number =>
  hasConstantOffset(func, pointer) ? signedValue(func, func.arg(pointer, 1)) | 0 : 0;

/** What a pointer is derived from by offsets and casts, as far as a short search finds. */
export function underlyingObject(func: Func, pointer: Value): Value {
  let object = pointer;
  for (let step = 0; step < longestChain; step++) {
    const op = func.op(object);
    if (op !== Op.GetElementPtr && op !== Op.AddrSpaceCast) break;
    object = func.arg(object, 0);
  }
  return object;
}

const isVariable = (func: Func, object: Value): boolean =>
  func.op(object) === Op.Alloca || func.op(object) === Op.GlobalAddress;

function isRestricted(func: Func, object: Value): boolean {
  if (func.kernel === undefined || func.op(object) !== Op.Parameter) return false;
  const { argument } = func.kernel.pieces[func.immediate(object)]!;
  return func.kernel.arguments[argument]!.qualifiers.includes("restrict");
}

/** A descriptor may name any part of global memory. */
function memoryOf(func: Func, pointer: Value): AddressSpace {
  const space = addressSpaceOf(func.type(pointer));
  return space >= AddressSpace.Buffer ? AddressSpace.Global : space;
}

/** Whether accesses of these sizes at two pointers may share a byte, given that one of them writes. */
export function mayOverlap(func: Func, first: Value, firstBytes: number, second: Value, secondBytes: number): boolean {
  const firstSpace = memoryOf(func, first);
  const secondSpace = memoryOf(func, second);
  if (firstSpace !== secondSpace && firstSpace !== AddressSpace.Generic && secondSpace !== AddressSpace.Generic)
    return false;
  if (baseOf(func, first) === baseOf(func, second)) {
    const distance = offsetOf(func, second) - offsetOf(func, first);
    return distance < firstBytes && -distance < secondBytes;
  }
  const a = underlyingObject(func, first);
  const b = underlyingObject(func, second);
  if (a === b) return true;
  if (isVariable(func, a) && isVariable(func, b)) return false;
  const areParameters = func.op(a) === Op.Parameter && func.op(b) === Op.Parameter;
  return !(areParameters && (isRestricted(func, a) || isRestricted(func, b)));
}
