/**
 * The calling convention. Arguments are scalars, with pointers as their addresses and then `stackArguments`. A vector
 * result has elements of 32 or 64 bits.
 */
import {
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  integerType,
  isPointer,
  isVector,
  lengthOf,
  withElement,
} from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import { elementsOf, fromBits, toBits } from "./memory/access.ts";
import { addressOf, addressType, pointerAt } from "./memory/pointers.ts";
import { stackArguments } from "./memory/stack.ts";
import type { Term } from "./term.ts";
import { listOf } from "@spv2gen/stage";

const argumentType = (type: Type): Type => (isPointer(type) ? addressType(elementType(type)) : elementType(type));

function resultType(type: Type): Type {
  return withElement(type, isVector(type) && bitsOf(type) < 32 ? Type.I32 : argumentType(type));
}

function passed({ emitter, type, value }: Term, as: Type): Value {
  if (isPointer(type)) return addressOf(emitter, value);
  return type === as ? value : toBits(emitter.term(value)).resize(as, false).value;
}

function received(carrier: Term, type: Type): Value {
  if (isPointer(type)) return pointerAt(carrier.emitter, type, carrier.value);
  return carrier.type === type ? carrier.value : fromBits(carrier.resize(integerType(bitsOf(type)), false), type).value;
}

/** Gives a function that is no kernel its new signature. The emitter is at its start. */
export function lowerSignature(emitter: Emitter): void {
  const { func } = emitter;
  for (const parameter of func.parameters.splice(0)) {
    const type = func.type(parameter);
    const elements = listOf(lengthOf(type), () =>
      received(emitter.term(func.addParameter(argumentType(type))), elementType(type)),
    );
    func.replace(parameter, emitter.vector(elements));
  }
  func.returnType = resultType(func.returnType);
}

export function lowerReturn(emitter: Emitter, ret: Value): void {
  const { func } = emitter;
  const carrier = elementType(func.returnType);
  func.setArg(ret, 0, emitter.vector(elementsOf(emitter, func.arg(ret, 0)).map((element) => passed(element, carrier))));
}

export function lowerCall(emitter: Emitter, call: Value): Value {
  const { func } = emitter;
  const callee = func.immediate(call);
  const { name, linkage } = emitter.module.functions[callee]!;
  if (linkage === "import") emitter.refuse(Op.Call, `the function "${name}" is called but not defined`);
  const args: Value[] = [];
  for (let index = 0; index < func.argCount(call); index++)
    for (const element of elementsOf(emitter, func.arg(call, index))) args.push(passed(element, element.type));
  args.push(...stackArguments(emitter, callee));
  const type = func.type(call);
  const result = emitter.emitList(Op.Call, resultType(type), args, callee, func.flags(call));
  if (type === Type.Void) return result;
  return emitter.vector(elementsOf(emitter, result).map((element) => received(element, elementType(type))));
}
