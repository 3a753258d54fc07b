import { InternalError } from "@spv2gen/stage";
import { type Func, type Value, noValue } from "../func.ts";
import type { ArgumentPiece, Global, Module } from "../module.ts";
import { Op } from "../op.ts";
import { opName } from "../opcodes.ts";
import { AddressSpace, Type, byteSizeOf, isValueType, isVector } from "../types.ts";
import { type Report, checkBody } from "./function.ts";
import { isAlignment } from "./instruction.ts";

export interface Problem {
  readonly message: string;
  readonly owner: Func | Global;
  readonly value: Value;
}

const pointerBytes = 8;

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

function checkKernel(func: Func, report: Report): void {
  const { arguments: declared, pieces } = func.kernel!;
  const isPiece = ({ argument, offset }: ArgumentPiece, index: number): boolean => {
    if (argument >= declared.length) return false;
    const { kind, bytes } = declared[argument]!;
    const type = func.type(func.parameters[index]!);
    return type !== Type.GenericPointer && (kind !== "value" || offset + byteSizeOf(type) <= bytes);
  };
  if (func.blocks.length === 0) report("a kernel needs a body");
  if (func.returnType !== Type.Void) report("a kernel returns void");
  if (func.parameters.some((parameter) => isVector(func.type(parameter)))) report("a kernel's parameters are scalars");
  if (pieces.length !== func.parameters.length || !pieces.every(isPiece))
    report("a kernel needs one piece of an argument for each parameter, and none is a generic pointer");
}

function functionProblems(func: Func, module: Module): Problem[] {
  const problems: Problem[] = [];
  const report: Report = (message, value = noValue) => {
    problems.push({
      message: value === noValue ? message : `${opName(func.op(value))}: ${message}`,
      owner: func,
      value,
    });
  };
  if (func.returnType !== Type.Void && !isValueType(func.returnType)) report("the return type is not one of the IR's");
  func.parameters.forEach((parameter, index) => {
    const inPlace = func.op(parameter) === Op.Parameter && func.immediate(parameter) === index;
    if (!inPlace || !isValueType(func.type(parameter))) report(`parameter ${index} is malformed`);
  });
  if ((func.linkage === "import") !== (func.blocks.length === 0)) report("only an imported function has no body");
  if (func.kernel !== undefined) checkKernel(func, report);
  if (func.blocks.length > 0) checkBody(func, module, report);
  return problems;
}

function globalFault(global: Global, module: Module): string | undefined {
  const { space, bytes, alignment, initializer, pointers } = global;
  if (AddressSpace[space] === undefined) return `there is no address space ${space}`;
  if (!isCount(bytes) || !isAlignment(alignment)) return "its size or alignment is malformed";
  if (initializer !== undefined && global.linkage === "import") return "an imported global has no initializer";
  if (initializer !== undefined && initializer.length !== bytes) return "its initializer is not of its size";
  let end = 0;
  for (const { offset, target } of pointers.toSorted((a, b) => a.offset - b.offset)) {
    if (module.globals[target] === undefined) return "it points to no global";
    if (offset < end || offset + pointerBytes > bytes) return "its pointers overlap or lie outside it";
    end = offset + pointerBytes;
  }
  return undefined;
}

export function moduleProblems(module: Module): Problem[] {
  const ofGlobals = module.globals.flatMap((global) => {
    const message = globalFault(global, module);
    return message === undefined ? [] : [{ message, owner: global, value: noValue }];
  });
  return [...ofGlobals, ...module.functions.flatMap((func) => functionProblems(func, module))];
}

export const describeProblem = ({ message, owner, value }: Problem): string =>
  `${owner.name}: ${value === noValue ? "" : `value ${value}: `}${message}`;

/** One line for each broken rule; none for valid IR. */
export const verifyModule = (module: Module): string[] => moduleProblems(module).map(describeProblem);

export const verifyFunction = (func: Func, module: Module): string[] =>
  functionProblems(func, module).map(describeProblem);

/** Blames a step of the compiler for what the verifier found in its output. */
export function expectValid(step: string, problems: readonly string[]): void {
  if (problems.length > 0) throw new InternalError(`${step} left invalid IR: ${problems.slice(0, 5).join("; ")}`);
}
