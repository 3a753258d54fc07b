/** Splits a function's odd integers into words: its signature, its phis and its terminators here, and the rest in `Splitter`. */
import { Cfg, type Func, Op, Type, type Value, noValue } from "@spv2gen/ir";
import type { Linker } from "../../linker.ts";
import { type Term, argsOf, wordBits } from "../builder.ts";
import { isOddInteger } from "../types.ts";
import { Splitter, returnedAs, wordBytes, wordsIn } from "./splitter.ts";
import { listOf } from "@spv2gen/stage";

function freshWords(splitter: Splitter, original: Value, make: () => Value): Value {
  const type = splitter.func.type(original);
  return splitter.named(
    type,
    listOf(wordsIn(type), () => splitter.term(make())),
  );
}

/** Gives the pointer through which the function returns, if it does so. */
function splitSignature(splitter: Splitter): Value {
  const { func } = splitter;
  if (func.parameters.some((parameter) => splitter.isOdd(parameter)))
    for (const parameter of func.parameters.splice(0))
      func.replace(
        parameter,
        splitter.isOdd(parameter)
          ? freshWords(splitter, parameter, () => func.addParameter(Type.I32))
          : func.addParameter(func.type(parameter)),
      );
  if (!isOddInteger(func.returnType)) return noValue;
  func.returnType = returnedAs(func.returnType);
  return func.returnType === Type.Void ? func.addParameter(Type.PrivatePointer) : noValue;
}

function splitReturn(splitter: Splitter, ret: Value, memory: Value): void {
  const { func } = splitter;
  const words = splitter.wordsOf(func.arg(ret, 0)).map(({ value }) => value);
  if (memory === noValue) return func.setArg(ret, 0, splitter.vector(words));
  words.forEach((word, index) => splitter.store(word, splitter.offset(memory, index * wordBytes), wordBytes));
  func.truncateArgs(ret, 0);
}

/** A selector of several words is replaced by the number of the case that it equals. */
function splitSwitch(splitter: Splitter, instruction: Value): void {
  const { func } = splitter;
  const [selector, ...cases] = argsOf(func, instruction).map((arg) => splitter.term(arg)) as [Term, ...Term[]];
  const number = (index: number): Term => splitter.number(Type.I32, index);
  const operands =
    selector.width <= wordBits
      ? [selector, ...cases].map((each) => each.resize(Type.I32, false))
      : [
          cases.reduce((chosen, each, index) => chosen.unless(selector.eq(each), index), number(-1)),
          ...cases.map((_, index) => number(index)),
        ];
  operands.forEach(({ value }, index) => func.setArg(instruction, index, value));
}

function fillPhi(splitter: Splitter, phi: Value): void {
  const { func } = splitter;
  const parts = splitter.wordsOf(func.resolve(phi));
  for (let index = 0; index < func.argCount(phi); index++) {
    const predecessor = func.incomingBlock(phi, index);
    const words = splitter.at(func.last(predecessor)).wordsOf(func.arg(phi, index));
    parts.forEach((part, at) => func.addIncoming(part.value, words[at]!.value, predecessor));
  }
}

/** `valuesBefore` counts those of the functions that are already split. */
export function splitOddIntegers(func: Func, linker: Linker, valuesBefore: number): void {
  const splitter = new Splitter(func, linker);
  const returnPointer = splitSignature(splitter);
  if (func.blocks.length === 0) return;
  const phis: Value[] = [];
  for (const block of new Cfg(func).order)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) {
      const args = argsOf(func, value);
      if (!splitter.isOdd(value) && !args.some((arg) => splitter.isOdd(arg))) continue;
      const op = func.op(value);
      splitter.at(value);
      if (op === Op.Ret) splitReturn(splitter, value, returnPointer);
      else if (op === Op.Switch) splitSwitch(splitter, value);
      else if (op === Op.Phi) {
        phis.push(value);
        func.replace(
          value,
          freshWords(splitter, value, () => splitter.emit(Op.Phi, Type.I32)),
        );
      } else
        func.replace(value, splitter.emitList(op, func.type(value), args, func.immediate(value), func.flags(value)));
      linker.checkValues(valuesBefore + func.valueBound, { function: func.name });
    }
  for (const phi of phis) fillPhi(splitter, phi);
}
