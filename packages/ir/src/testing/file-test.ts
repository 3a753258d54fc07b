import { bitsFromFloat, floatFromBits } from "../meaning/floats.ts";
import type { Module } from "../module.ts";
import { literalBits } from "../text/literals.ts";
import { parseModule } from "../text/parse.ts";
import { printModule } from "../text/print.ts";
import {
  AddressSpace,
  Type,
  addressSpaceOf,
  bitsOf,
  byteSizeOf,
  floatType,
  integerType,
  isFloat,
  isVector,
  elementType,
} from "../types.ts";
import { verifyModule } from "../verify/module.ts";
import { Interpreter, type InterpreterHooks } from "./interpreter.ts";
import { type Datum, elementsOf } from "./memory.ts";

/** Changes a module, or gives a new one. */
export type ModulePass = (module: Module) => Module | void;

const specialFloats = new Map([
  ["nan", NaN],
  ["inf", Infinity],
  ["-inf", -Infinity],
]);

const itemsOf = (list: string): string[] => list.match(/\w*\[[^\]]*\]|<[^>]*>|[^\s,]+/g) ?? [];

function scalarOf(type: Type, text: string): bigint {
  if (specialFloats.has(text)) return bitsFromFloat(type, specialFloats.get(text)!);
  const bits = !isFloat(type) && text.startsWith("0x") ? BigInt(text) : literalBits(type, text);
  if (bits === undefined) throw new Error(`${text} is no value of its type`);
  return bits;
}

function datumOf(type: Type, text: string): Datum {
  return isVector(type)
    ? itemsOf(text.slice(1, -1)).map((item) => scalarOf(elementType(type), item))
    : scalarOf(type, text);
}

/** Reads `i32[1, 2]`. */
function bufferOf(text: string): { type: Type; elements: bigint[] } | undefined {
  const [, kind, bits, list] = /^([if])(\d+)\[(.*)\]$/.exec(text) ?? [];
  if (list === undefined) return undefined;
  const type = kind === "i" ? integerType(Number(bits)) : floatType(Number(bits));
  return { type, elements: itemsOf(list).map((item) => scalarOf(type, item)) };
}

/** All NaNs show alike. */
function show(type: Type, datum: Datum): string {
  const scalar = (bits: bigint): string => {
    const value = isFloat(type) ? floatFromBits(elementType(type), bits) : BigInt.asIntN(bitsOf(type), bits);
    return Object.is(value, -0) ? "-0" : String(value);
  };
  return `[${elementsOf(datum).map(scalar).join(", ")}]`;
}

function runFailure(module: Module, line: string, hooks: InterpreterHooks): string | undefined {
  const [, name, argumentList, expectedList] = /^@(\S+?)\((.*)\)\s*==(.*)$/.exec(line) ?? [];
  const func = module.functions.find((candidate) => candidate.name === name);
  if (func === undefined) return `${line}: it names no function`;
  const interpreter = new Interpreter(module, hooks);
  const { memory } = interpreter;
  const readers: (() => string)[] = [];
  const args = itemsOf(argumentList!).map((text, index) => {
    const type = func.type(func.parameters[index]!);
    const buffer = bufferOf(text);
    if (buffer === undefined) return datumOf(type, text);
    const space = type === Type.GenericPointer ? AddressSpace.Global : addressSpaceOf(type);
    const size = byteSizeOf(buffer.type);
    const address = memory.allocate(space, size * buffer.elements.length);
    memory.store(space, address, buffer.type, buffer.elements);
    const element = (_: bigint, at: number): bigint =>
      memory.load(space, address + BigInt(at * size), buffer.type) as bigint;
    readers.push(() => show(buffer.type, buffer.elements.map(element)));
    return address;
  });
  const result = interpreter.call(func, args);
  const actual = [...(result === undefined ? [] : [show(func.returnType, result)]), ...readers.map((read) => read())];
  const expected = itemsOf(expectedList!).map((text) => {
    const buffer = bufferOf(text);
    return buffer ? show(buffer.type, buffer.elements) : show(func.returnType, datumOf(func.returnType, text));
  });
  return actual.join() === expected.join() ? undefined : `${line}: got ${actual.join(", ")}`;
}

/** Plain text, but for regular expressions in double braces. */
function patternOf(text: string): RegExp {
  const parts = text.split(/\{\{(.*?)\}\}(?!\})/);
  return new RegExp(
    parts.map((part, index) => (index % 2 === 1 ? `(?:${part})` : part.replace(/[^\w\s]/g, "\\$&"))).join(""),
    "g",
  );
}

/**
 * Runs the directives in an IR text's comments, and gives what failed. `passes` names passes, each of whose output is
 * verified; `run` is tried before and after them; `check` lines must match the output in order; `check-not` nowhere.
 */
export function runFileTest(
  text: string,
  passes: Readonly<Record<string, ModulePass>>,
  hooks: InterpreterHooks = {},
): string[] {
  const directives = (name: string): string[] =>
    Array.from(text.matchAll(new RegExp(`^[ \\t]*; ${name}:(.*)$`, "gm")), (match) => match[1]!.trim());
  const [runs, checks, absences] = [directives("run"), directives("check"), directives("check-not")];
  if (runs.length + checks.length + absences.length === 0) return ["the test checks nothing"];
  let module = parseModule(text);
  const runAll = (when: string): string[] =>
    runs.flatMap((line) => runFailure(module, line, hooks) ?? []).map((failure) => `${when} the passes, ${failure}`);
  const failures = runAll("before");
  for (const name of directives("passes").flatMap(itemsOf)) {
    if (!Object.hasOwn(passes, name)) return [`there is no pass ${name}`];
    module = passes[name]!(module) ?? module;
    const problems = verifyModule(module);
    if (problems.length > 0) return problems.map((problem) => `after ${name}: ${problem}`);
  }
  failures.push(...runAll("after"));
  const output = printModule(module);
  if (printModule(parseModule(output)) !== output) failures.push("the output does not parse back to itself");
  let from = 0;
  for (const check of checks) {
    const pattern = patternOf(check);
    pattern.lastIndex = from;
    if (pattern.test(output)) from = pattern.lastIndex;
    else failures.push(`not found: ${check}`);
  }
  for (const absence of absences) if (patternOf(absence).test(output)) failures.push(`found: ${absence}`);
  return failures.length === 0 ? [] : [...failures, output];
}
