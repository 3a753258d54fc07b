/** Messages for motion estimation and video analytics keep their rows, with constant handles and uniform parameters. */
import {
  type Func,
  Op,
  Type,
  type Value,
  elementType,
  firstReference,
  isAnalyticsRow,
  isMotionRow,
  isPointer,
  lengthOf,
  opName,
  referencesOf,
  takesFilter,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { checkLimit, listOf, refuse } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { fromFirstLane } from "../groups/distinct.ts";
import { type HandleKind, anyBindless, choicesOf, isHandle } from "../images/handles.ts";
import { elementsOf, fromBits, toBits } from "../memory/access.ts";
import { addressOf, pointerAt } from "../memory/pointers.ts";
import { among } from "../origins.ts";
import type { Term } from "../term.ts";
import { isLoweredPhaseWrite, lowerPhaseRow } from "./phases.ts";

/** An integer search's payload and reply each have an element more for each reference that streams. */
const searchElements = { payload: 3, reply: 4 };
const mostReferences = 2;

const handleKinds = (op: Op): HandleKind[] => (takesFilter(op) ? ["image", "sampler"] : ["image"]);

/** What is wrong with the types that a message's signature leaves open. */
function problemOfTypes(func: Func, value: Value): string | undefined {
  const last = func.type(func.arg(value, func.argCount(value) - 1));
  if (isPointer(last) && last !== Type.LocalPointer) return "video analytics can only write to local memory";
  if (isMotionRow(func.op(value)) && referencesOf(func, value).some((image) => func.type(image) !== Type.I64))
    return "a reference must be an image";
  if (func.op(value) !== Op.VmeSendIME) return undefined;
  const fits = (type: Type, least: number): boolean =>
    elementType(type) === Type.I32 && lengthOf(type) >= least && lengthOf(type) <= least + mostReferences;
  return fits(func.type(func.arg(value, 1)), searchElements.payload) && fits(func.type(value), searchElements.reply)
    ? undefined
    : "an integer search takes 3 to 5 elements of i32, and gives 4 to 6";
}

function sharedByLanes(emitter: Emitter, operand: Value): Value {
  const type = emitter.func.type(operand);
  if (isPointer(type)) return pointerAt(emitter, type, fromFirstLane(emitter.term(addressOf(emitter, operand))).value);
  return fromBits(fromFirstLane(toBits(emitter.term(operand))), type).value;
}

function lowerMessage(emitter: Emitter, value: Value): Value {
  const { func, device } = emitter;
  const op = func.op(value);
  const type = func.type(value);
  if (!device.hasMediaSampler) {
    const unit = isMotionRow(op) ? "motion estimator" : "video analytics";
    emitter.refuse(op, `${opName(op)} cannot be compiled for ${device.name}, which has no ${unit}`);
  }
  const problem = problemOfTypes(func, value);
  if (problem) refuse("invalid", problem, { function: func.name, instruction: opName(op) });
  const handlesAt = (kind: HandleKind, index: number): number[] => {
    const handles = choicesOf(emitter, op, emitter.origins.get(value)![index], kind);
    return handles.includes(anyBindless) ? emitter.refuse(op, `${opName(op)} cannot take a bindless handle`) : handles;
  };
  const choices = handleKinds(op).map(handlesAt);
  checkLimit("runTimeChoices", choices[0]!.length * (choices[1]?.length ?? 1), { function: func.name });
  const operands = listOf(func.argCount(value), (index) => func.arg(value, index));
  const references = (): Value[] =>
    referencesOf(func, value)
      .flatMap((_, index) => handlesAt("image", firstReference + index))
      .map((handle) => emitter.integer(Type.I64, handle));
  const rest = isMotionRow(op)
    ? [operands[1]!, ...references()]
    : operands.slice(choices.length).map((operand) => sharedByLanes(emitter, operand));
  const choose = (chosen: readonly Value[]): Term[] => {
    if (chosen.length === choices.length) {
      const reply = emitter.emitList(op, type, [...chosen, ...rest], func.immediate(value));
      return type === Type.Void ? [] : elementsOf(emitter, reply);
    }
    return among(
      choices[chosen.length]!,
      (handle) => emitter.term(operands[chosen.length]!).resize(Type.I32, false).eq(handle),
      (handle) => choose([...chosen, emitter.integer(Type.I64, handle)]),
    );
  };
  const results = choose([]);
  return type === Type.Void ? emitter.nothing() : emitter.vector(results.map((result) => result.value));
}

export function lowerMediaRow(emitter: Emitter, value: Value): Value {
  const op = emitter.func.op(value);
  if (emitter.func.kernel?.shader) emitter.refuse(op, `a shader cannot use ${opName(op)}`);
  return isMotionRow(op) || isAnalyticsRow(op) ? lowerMessage(emitter, value) : lowerPhaseRow(emitter, value);
}

export function isLoweredMediaRow(device: Device, func: Func, value: Value): boolean {
  const op = func.op(value);
  if (!isMotionRow(op) && !isAnalyticsRow(op)) return op === Op.SetMessagePhaseX && isLoweredPhaseWrite(func, value);
  const hasHandles = handleKinds(op).every((kind, index) => isHandle(func, func.arg(value, index), kind));
  return device.hasMediaSampler && hasHandles && problemOfTypes(func, value) === undefined;
}
