import { type Func, ImageProperty, Op, Type, type Value, bitsOf, isPointer, lengthOf } from "@spv2gen/ir";
import { checkLimit } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { elementsOf } from "../memory/access.ts";
import { wordBytes } from "../memory/layout.ts";
import { among } from "../origins.ts";
import type { Term } from "../term.ts";
import { type HandleKind, choicesOf, isHandle, isInLibrary } from "./handles.ts";
import { sample } from "./sampling.ts";

/** Leaves each of the instruction's handles a constant. */
export function lowerImageOperation(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const type = func.type(value);
  const immediate = func.immediate(value);
  if (op === Op.SamplerLoadMultisample) emitter.refuse(op, "a multisampled image cannot be read");
  if (!movesTexels(func, value)) emitter.refuse(op, "a texel must be four numbers of 32 bits");
  const operands = Array.from({ length: func.argCount(value) }, (_, index) => emitter.term(func.arg(value, index)));
  if (op === Op.ImageProperty && isInLibrary(emitter) && !emitter.module.functions.some(({ kernel }) => kernel)) {
    // A library's caller passes the address of the image's properties, a word for each.
    const properties = operands[0]!.cast(Op.IntToPtr, Type.ConstantPointer).value;
    return emitter.load(type, emitter.offset(properties, immediate * wordBytes), wordBytes);
  }
  const choices = handleKinds(func, value).map((kind, index) =>
    choicesOf(emitter, op, emitter.origins.get(value)![index], kind),
  );
  checkLimit("runTimeChoices", choices[0]!.length * (choices[1]?.length ?? 1), { function: func.name });
  const withHandle = (index: number, body: (handle: number) => Term[]): Term[] =>
    among(choices[index]!, (handle) => operands[index]!.resize(Type.I32, false).eq(handle), body);
  const results = withHandle(0, (image) => {
    if (choices.length > 1)
      return withHandle(1, (sampler) => sample(emitter, { type, shape: immediate, image, sampler }, operands.slice(2)));
    const args = operands.map((operand, index) => (index === 0 ? operand.like(image) : operand).value);
    const result = emitter.emitList(op, type, args, immediate);
    return type === Type.Void ? [] : elementsOf(emitter, result);
  });
  return type === Type.Void ? emitter.nothing() : emitter.vector(results.map((result) => result.value));
}

/** Of its first operands. */
function handleKinds(func: Func, value: Value): HandleKind[] {
  const op = func.op(value);
  if (op === Op.SampleL || op === Op.SampleD) return ["image", "sampler"];
  return [op === Op.ImageProperty && func.immediate(value) >= ImageProperty.SamplerSnaps ? "sampler" : "image"];
}

/** The rows' signatures allow any type. */
function movesTexels(func: Func, value: Value): boolean {
  const op = func.op(value);
  const type = func.type(op === Op.TypedWrite ? func.arg(value, func.argCount(value) - 1) : value);
  const length = op === Op.TypedWrite || op === Op.ImageProperty ? 1 : 4;
  return lengthOf(type) === length && bitsOf(type) === 32 && !isPointer(type);
}

export function isLoweredImageOperation(func: Func, value: Value): boolean {
  const hasHandles = handleKinds(func, value).every((kind, index) => isHandle(func, func.arg(value, index), kind));
  return hasHandles && movesTexels(func, value);
}
