/** Folds the instructions that make a source into the operand itself, as far as the user's row allows. */
import { Flag, Op, SystemValue, Trait, Type, type Value, bitsOf, hasTrait, isZero } from "@spv2gen/ir";
import { DataType, Modifier } from "@spv2gen/machine";
import { type Ref, Shape, modified, noRef, refTo } from "../virtual/ref.ts";
import { type Selector, floatTypeFor, isWide } from "./selector.ts";

export function floatSource(selector: Selector, user: Value, value: Value): Ref {
  const { func } = selector;
  let modifier = Modifier.None;
  let source = value;
  if (hasTrait(func.op(user), Trait.Modifiers)) {
    if (func.op(source) === Op.FNeg) {
      modifier |= Modifier.Negate;
      source = func.arg(source, 0);
    }
    if (func.op(source) === Op.FAbs) {
      modifier |= Modifier.Absolute;
      source = func.arg(source, 0);
      if (func.op(source) === Op.FNeg || func.op(source) === Op.FAbs) source = func.arg(source, 0);
    }
  }
  const ref = selector.as(source, floatTypeFor(func.type(value)));
  return modifier === Modifier.None ? ref : modified(selector.inRegister(ref), modifier);
}

/** A 32-bit source. A modifier is folded only if the type is signed. */
export function integerSource(selector: Selector, user: Value, value: Value, type: DataType): Ref {
  const { func } = selector;
  if (func.block(value) !== selector.block) return selector.as(value, type);
  const userOp = func.op(user);
  if (hasTrait(userOp, Trait.Regioning)) {
    const narrow = narrowView(selector, value);
    if (narrow !== noRef) return narrow;
  }
  // Sources disagree on how the hardware negates the most negative number. What wraps is right either way.
  if (hasTrait(userOp, Trait.Modifiers) && (userOp === Op.Add || userOp === Op.Sub || userOp === Op.Shl)) {
    const op = func.op(value);
    if (isNegation(selector, value)) return selector.negated(selector.as(func.arg(value, 1), type));
    if (op === Op.ZExt && func.type(func.arg(value, 0)) === Type.I1)
      return selector.negated(selector.as(func.arg(value, 0), type));
    if (op === Op.Abs) return modified(selector.inRegister(selector.as(func.arg(value, 0), type)), Modifier.Absolute);
  }
  return userOp === Op.AShr ? signedSource(selector, user, value) : selector.as(value, type);
}

export const isNegation = ({ func, block }: Selector, value: Value): boolean =>
  func.op(value) === Op.Sub && func.block(value) === block && isZero(func, func.arg(value, 0));

/** A signed dword whose sign matters to its user, so that a negation is folded only if it cannot wrap. */
export function signedSource(selector: Selector, user: Value, value: Value): Ref {
  const { func } = selector;
  const folds =
    isNegation(selector, value) && func.flags(value) & Flag.NoSignedWrap && hasTrait(func.op(user), Trait.Modifiers);
  return folds ? selector.negated(selector.as(func.arg(value, 1), DataType.D)) : selector.as(value, DataType.D);
}

/** A 32-bit value that is a byte or word of another, read in place; or `noRef`. */
export function narrowView(selector: Selector, value: Value): Ref {
  const { func } = selector;
  const op = func.op(value);
  switch (op) {
    case Op.SystemValue:
      return func.immediate(value) < SystemValue.GroupId ? localId(selector, func.immediate(value)) : noRef;
    case Op.ZExt:
    case Op.SExt: {
      const source = func.arg(value, 0);
      const bits = bitsOf(func.type(source));
      if (bits === 1 || (op === Op.ZExt && selector.isZeroExtended(source))) return noRef;
      const isCut = func.op(source) === Op.Trunc && func.block(source) === selector.block;
      return lowBitsView(selector, isCut ? func.arg(source, 0) : source, bits, op === Op.SExt);
    }
    case Op.And: {
      const mask = selector.smallConstant(func.arg(value, 1));
      if (mask !== 0xff && mask !== 0xffff) return noRef;
      return lowBitsView(selector, func.arg(value, 0), mask === 0xff ? 8 : 16, false);
    }
    case Op.LShr:
    case Op.AShr: {
      const count = selector.smallConstant(func.arg(value, 1));
      if (count !== 16 && count !== 24) return noRef;
      return selector.part(selector.ref(func.arg(value, 0)), narrowType(32 - count, op === Op.AShr), count >> 3);
    }
    default:
      return noRef;
  }
}

export function narrowType(bits: number, signed: boolean): DataType {
  if (bits === 8) return signed ? DataType.B : DataType.UB;
  return signed ? DataType.W : DataType.UW;
}

/** If a value's low bits are a later byte or word of its first operand, where that starts; otherwise 0. */
export function shiftedBytes(selector: Selector, value: Value, bits: number): number {
  const { func } = selector;
  const op = func.op(value);
  if ((op !== Op.LShr && op !== Op.AShr) || func.block(value) !== selector.block || func.type(value) !== Type.I32)
    return 0;
  const count = selector.smallConstant(func.arg(value, 1)) ?? 0;
  return count > 0 && count < 32 && count % bits === 0 ? count >> 3 : 0;
}

function lowBitsView(selector: Selector, value: Value, bits: number, signed: boolean): Ref {
  const byte = shiftedBytes(selector, value, bits);
  return selector.part(selector.ref(byte > 0 ? selector.func.arg(value, 0) : value), narrowType(bits, signed), byte);
}

function localId(selector: Selector, dimension: number): Ref {
  const { payload } = selector.needs;
  payload.localIdDimensions = Math.max(payload.localIdDimensions, dimension + 1);
  return refTo(selector.code.addTemp(Shape.LocalId, dimension), DataType.UW);
}

/** A source of a 64-bit instruction, which extends a 32-bit operand by that operand's own sign. */
export function wideSource(selector: Selector, value: Value): Ref {
  const { func } = selector;
  if (!isWide(func.type(value))) return selector.as(value, DataType.D);
  const small = selector.smallConstant(value);
  if (small !== undefined) return selector.immediate(DataType.D, small);
  const op = func.op(value);
  const isExtension = (op === Op.SExt || op === Op.ZExt) && func.block(value) === selector.block;
  return isExtension ? extensionSource(selector, value) : selector.as(value, DataType.Q);
}

/** What an extension from 32 to 64 bits reads. */
export function extensionSource(selector: Selector, extension: Value): Ref {
  const { func } = selector;
  const source = func.arg(extension, 0);
  const isLocalId = func.op(source) === Op.SystemValue && func.immediate(source) < SystemValue.GroupId;
  if (isLocalId) return narrowView(selector, source);
  return func.op(extension) === Op.SExt ? signedSource(selector, extension, source) : selector.as(source, DataType.UD);
}
