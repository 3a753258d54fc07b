import { Op, Rounding, Type, type Value, bitsOf, isVector, lengthOf } from "@spv2gen/ir";
import { DataType, Opcode, typeSize } from "@spv2gen/machine";
import { type Ref, Shape, typed, viewType } from "../virtual/ref.ts";
import { roundingMode } from "../virtual/step.ts";
import { selectNarrowRead } from "./integer.ts";
import { type Selector, floatTypeFor, isWide } from "./selector.ts";
import { extensionSource, floatSource, signedSource } from "./sources.ts";
import { selectSaturatedTruncation } from "./clamps.ts";

export function selectExtension(selector: Selector, value: Value): void {
  const { func } = selector;
  const source = func.arg(value, 0);
  const signed = func.op(value) === Op.SExt;
  if (isWide(func.type(value))) selector.move(selector.define(value, DataType.Q), extensionSource(selector, value));
  else if (func.type(source) === Type.I1) {
    if (signed) selector.bind(value, selector.ref(source));
    else selector.alu(Opcode.And, selector.define(value), selector.ref(source), selector.immediate(DataType.UD, 1));
  } else if (!signed && selector.isZeroExtended(source)) selector.bind(value, selector.ref(source));
  else selectNarrowRead(selector, value);
}

/** Names part of a wider temp as a value: in place for one user nearby, otherwise through a copy that frees the rest. */
export function bindPart(selector: Selector, value: Value, part: Ref): void {
  const readsInPlace = selector.isUniform(part) || selector.flow.uses.count(value) === 1;
  const stays = selector.code.shapeOf(part) === Shape.Payload && !selector.diverges(value);
  if (selector.isImmediate(part) || stays || (readsInPlace && selector.isShortLived(value))) selector.bind(value, part);
  else selector.move(selector.define(value), part);
}

export function selectTruncation(selector: Selector, value: Value): void {
  const source = selector.func.arg(value, 0);
  if (isWide(selector.func.type(source)))
    bindPart(selector, value, selector.part(selector.ref(source), DataType.UD, 0));
  else if (!selectSaturatedTruncation(selector, value)) selector.bind(value, selector.ref(source));
}

export function selectExtract(selector: Selector, value: Value): void {
  const { func } = selector;
  const vector = func.arg(value, 0);
  const element = selector.element(vector, func.immediate(func.arg(value, 1)));
  if (selector.diverges(value) && selector.isUniform(element)) selector.move(selector.define(value), element);
  else if (selector.isWholeTemp(element, func.type(value))) selector.bind(value, element);
  else bindPart(selector, value, element);
}

export function selectBuildVector(selector: Selector, value: Value): void {
  const { func } = selector;
  const elements: Ref[] = [];
  for (let index = 0; index < func.argCount(value); index++) elements.push(selector.ref(func.arg(value, index)));
  selector.bindElements(value, elements);
}

export function selectCopy(selector: Selector, value: Value): void {
  const type = selector.func.type(value);
  const source = selector.func.arg(value, 0);
  const copies = isVector(type) ? selector.defineElements(value) : [selector.define(value)];
  for (let index = 0; index < lengthOf(type); index++) selector.move(copies[index]!, selector.element(source, index));
}

const integerTypeFor = (type: Type, signed: boolean): DataType => {
  if (bitsOf(type) === 64) return signed ? DataType.Q : DataType.UQ;
  return signed ? DataType.D : DataType.UD;
};

export function selectIntegerToFloat(selector: Selector, value: Value, signed: boolean, rounding: Rounding): void {
  const { func } = selector;
  const integer = func.arg(value, 0);
  const type = integerTypeFor(func.type(integer), signed);
  const source = type === DataType.D ? signedSource(selector, value, integer) : selector.as(integer, type);
  convert(selector, value, floatTypeFor(func.type(value)), source, rounding);
}

export function selectFloatToInteger(selector: Selector, value: Value, signed: boolean): void {
  const { func } = selector;
  const source = floatSource(selector, value, func.arg(value, 0));
  convert(selector, value, integerTypeFor(func.type(value), signed), source, Rounding.NearestEven);
}

export function selectFloatResize(selector: Selector, value: Value, rounding: Rounding): void {
  const { func } = selector;
  convert(selector, value, floatTypeFor(func.type(value)), floatSource(selector, value, func.arg(value, 0)), rounding);
}

/** Its source takes no modifier. */
export function selectToBFloat(selector: Selector, value: Value): void {
  convert(selector, value, DataType.BF, selector.as(selector.func.arg(value, 0), DataType.F), Rounding.NearestEven);
}

/** A conversion leaves each lane where it was, so one from 64 bits is packed by a second move. */
function convert(selector: Selector, value: Value, type: DataType, from: Ref, rounding: Rounding): void {
  selector.needs.usesFloats = true;
  const source = selector.inRegister(from);
  const dst = selector.define(value, type);
  if (typeSize(viewType(source)) < 8 || typeSize(type) === 8) {
    selector.move(dst, source, roundingMode(rounding));
    return;
  }
  const spread = selector.tempLike(dst, type, true);
  selector.move(spread, source, roundingMode(rounding));
  selector.move(typed(dst, DataType.UD), typed(spread, DataType.UD));
}
