import {
  type Func,
  ImageProperty,
  Op,
  Type,
  type Value,
  bitsOf,
  hasValidImageOperands,
  ImageShape,
  imageOperandsOf,
  isPointer,
  lengthOf,
  takesSampler,
} from "@spv2gen/ir";
import { checkLimit, listOf } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { elementsOf } from "../memory/access.ts";
import { among } from "../origins.ts";
import type { Term } from "../term.ts";
import { type HandleKind, anyBindless, choicesOf, isHandle } from "./handles.ts";
import { sample } from "./sampling.ts";
import { lowerShaderImageOperation } from "../shaders/images/lower.ts";
import { bindingTableSize } from "../shaders/resources.ts";
import { bindlessHandle, isBindless, isMarkedAsBindless, propertyOf } from "./bindless.ts";
import { moveMediaBlock } from "../groups/blocks.ts";
import { forEachDistinct, fromFirstLane } from "../groups/distinct.ts";
import { low } from "../integers/halves.ts";

/** Leaves each of the instruction's handles a constant, or a bindless one that all lanes share. */
export function lowerImageOperation(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const type = func.type(value);
  const immediate = func.immediate(value);
  if (!movesTexels(func, value))
    emitter.refuse(
      op,
      `a texel must be four numbers of 32 bits${op === Op.SampleKillPix ? ", and a fifth must follow" : ""}`,
    );
  if (!isMediaBlock(op) && !hasValidImageOperands(func, value))
    emitter.refuse(op, "the row cannot have these operands");
  if (emitter.resources) return lowerShaderImageOperation(emitter, value);
  if (op === Op.SamplerLoadMultisample) emitter.refuse(op, "a multisampled image cannot be read");
  if (isForShaders(func, value)) emitter.refuse(op, "only a shader can use an image in this way");
  const operands = listOf(func.argCount(value), (index) => emitter.term(func.arg(value, index)));
  const choices = handleKinds(func, value).map((kind, index) =>
    choicesOf(emitter, op, emitter.origins.get(value)![index], kind),
  );
  checkLimit("runTimeChoices", choices[0]!.length * (choices[1]?.length ?? 1), { function: func.name });
  const isBlock = isMediaBlock(op);
  const send = ([image, sampler]: readonly Term[]): Term[] => {
    if (sampler) return sample(emitter, { type, shape: immediate, image: image!, sampler }, operands.slice(2));
    if (op === Op.ImageProperty) return [propertyOf(image!, immediate)];
    const args = operands.with(0, image!).map((operand) => operand.value);
    if (isBlock) return moveMediaBlock(emitter, op, type, immediate, args);
    const result = emitter.emitList(op, type, args, immediate);
    return type === Type.Void ? [] : elementsOf(emitter, result);
  };
  const withChosen = (chosen: readonly number[]): Term[] => {
    const offsets = chosen.flatMap((handle, index) => (handle === anyBindless ? [low(operands[index]!)] : []));
    const withShared = (shared: Term[]): Term[] =>
      send(
        chosen.map((handle, index) =>
          handle === anyBindless ? bindlessHandle(shared.at(-index)!) : emitter.number(Type.I64, handle),
        ),
      );
    // All lanes of a block have one image.
    return offsets.length === 0 || isBlock
      ? withShared(offsets.map(fromFirstLane))
      : forEachDistinct(offsets, withShared);
  };
  const choose = (chosen: readonly number[]): Term[] => {
    if (chosen.length === choices.length) return withChosen(chosen);
    const operand = operands[chosen.length]!;
    return among(
      choices[chosen.length]!,
      (handle) => (handle === anyBindless ? isMarkedAsBindless(operand) : operand.resize(Type.I32, false).eq(handle)),
      (handle) => choose([...chosen, handle]),
    );
  };
  const results = choose([]);
  return type === Type.Void ? emitter.nothing() : emitter.vector(results.map((result) => result.value));
}

const isMediaBlock = (op: Op): boolean => op === Op.SimdMediaBlockRead || op === Op.SimdMediaBlockWrite;

/** The rows that kernels have, each with the number of its operands there. */
const kernelRows: Partial<Record<Op, number>> = {
  [Op.SampleL]: 6,
  [Op.SampleD]: 11,
  [Op.SamplerLoad]: 5,
  [Op.TypedRead]: 5,
  [Op.TypedWrite]: 9,
  [Op.QuerySize]: 2,
};

function isForShaders(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (op === Op.ImageProperty || isMediaBlock(op)) return false;
  return kernelRows[op] !== func.argCount(value) || func.immediate(value) > ImageShape.Volume;
}

/** Of its first operands. */
function handleKinds(func: Func, value: Value): HandleKind[] {
  const op = func.op(value);
  if (takesSampler(op)) return ["image", "sampler"];
  return [op === Op.ImageProperty && func.immediate(value) >= ImageProperty.SamplerSnaps ? "sampler" : "image"];
}

/** The rows' signatures allow any type. */
function movesTexels(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (isMediaBlock(op)) return true;
  const type = func.type(op === Op.TypedWrite ? imageOperandsOf(func, value).x! : value);
  const isAtomic = op === Op.AtomicTyped || op === Op.CompareExchangeTyped;
  const length = op === Op.TypedWrite || op === Op.ImageProperty || isAtomic ? 1 : op === Op.SampleKillPix ? 5 : 4;
  return lengthOf(type) === length && bitsOf(type) === 32 && !isPointer(type);
}

export function isLoweredImageOperation(func: Func, value: Value): boolean {
  const hasHandles = handleKinds(func, value).every((kind, index) => {
    const handle = func.arg(value, index);
    const isEntry = kind === "image" && func.isConstant(handle) && func.immediate(handle) < bindingTableSize;
    return isEntry || isHandle(func, handle, kind) || (isBindless(func, handle) && func.op(value) !== Op.ImageProperty);
  });
  return hasHandles && movesTexels(func, value);
}
