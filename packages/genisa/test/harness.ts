import {
  Builder,
  Func,
  Module,
  Op,
  type SystemValue,
  Type,
  type Value,
  bitsFromFloat,
  bitsOf,
  evaluate,
  floatFromBits,
  isFloat,
  parseModule,
} from "@spv2gen/ir";
import { Interpreter, type InterpreterHooks } from "@spv2gen/ir/testing";
import { findDevice } from "@spv2gen/machine";
import fc from "fast-check";
import { expect } from "vitest";
import { lower } from "../src/index.ts";

export const bmg = findDevice("bmg");
/** It holds 64-bit integers and doubles as pairs of words, and has the older messages. */
export const pairDevice = findDevice("tgllp");
/** One for each set of features that lowering asks about. */
export const distinctDevices = ["bmg", "skl", "tgllp", "dg2", "mtl"].map(findDevice);

export const lowerModule = (module: Module, device = bmg) => lower(device).run(module, { verify: true });
export const lowerText = (text: string, device = bmg) => lowerModule(parseModule(text), device);

const errorInUlp = new Map([
  [Op.Reciprocal, 1],
  [Op.Sqrt, 4],
  [Op.Rsq, 4],
  [Op.Exp2, 4],
  [Op.Log2, 4],
]);
const exactly = new Map<Op, (x: number) => number>([
  [Op.Reciprocal, (x) => 1 / x],
  [Op.Sqrt, Math.sqrt],
  [Op.Rsq, (x) => 1 / Math.sqrt(x)],
  [Op.Exp2, (x) => 2 ** x],
  [Op.Log2, Math.log2],
]);

/** A math unit that errs as far to one side as it may, in one lane of a thread. */
export function hardware(side = 1, system: Partial<Record<SystemValue, bigint>> = {}, lane = 0): InterpreterHooks {
  return {
    systemValue: (which) => system[which] ?? 0n,
    operation(op, type, _, [bits]) {
      if (op === Op.LaneId || op === Op.SimdSize) return BigInt(op === Op.LaneId ? lane : 32);
      if (!errorInUlp.has(op) || type !== Type.F32) return undefined;
      const exact = exactly.get(op)!(floatFromBits(type, bits!));
      const size = Math.abs(exact);
      if (!(size > 2 ** -126 && size < 2 ** 127) || Number.isInteger(Math.log2(size))) return undefined;
      const chopped = evaluate(Op.FPTruncTowardZero, type, Type.F64, [bitsFromFloat(Type.F64, exact)], 0)!;
      return chopped + BigInt(side > 0 ? errorInUlp.get(op)! : 1 - errorInUlp.get(op)!);
    },
  };
}

export type Body = (builder: Builder, ...parameters: Value[]) => Value;

export function moduleOf(parameterTypes: readonly Type[], body: Body): Module {
  const func = new Func("f", Type.Void, parameterTypes);
  const builder = new Builder(func).atEndOf(func.addBlock());
  const result = body(builder, ...func.parameters);
  func.returnType = func.type(result);
  builder.ret(result);
  const module = new Module();
  module.functions.push(func);
  return module;
}

/** Runs a lowered function, with the math unit erring to each side in turn. */
export function loweredFunction(parameterTypes: readonly Type[], body: Body, device = bmg) {
  const { module } = lowerModule(moduleOf(parameterTypes, body), device);
  const interpreters = [1, -1].map((side) => new Interpreter(module, hardware(side)));
  return (args: readonly bigint[]) =>
    interpreters.map((interpreter) => interpreter.call(module.functions[0]!, args) as bigint);
}

function edgeBits(type: Type): bigint[] {
  const width = bitsOf(type);
  const floats = [0, 0.5, 1, 1.5, 2.5, 127.5, 65520, 2 ** -24, 2 ** -149, 2 ** 31, 2 ** 52, 2 ** 63, Infinity, NaN];
  const centres = isFloat(type)
    ? floats.flatMap((size) => [size, -size]).map((value) => bitsFromFloat(type, value))
    : [0n, 3n, 1n << 20n, 1n << 24n, 1n << 31n, 1n << 32n, 1n << BigInt(width - 1)];
  return centres.flatMap((bits) => [-1n, 0n, 1n].map((step) => BigInt.asUintN(width, bits + step)));
}

/** Edge values, and seeded ones of every magnitude. */
export function bitsOfType(type: Type): fc.Arbitrary<bigint> {
  const width = bitsOf(type);
  const any = fc.noBias(fc.bigInt(0n, (1n << BigInt(width)) - 1n));
  const shifted = fc
    .tuple(any, fc.noBias(fc.nat(width - 1)))
    .map(([bits, places]) => BigInt.asUintN(width, BigInt.asIntN(width, bits) >> BigInt(places)));
  return fc.oneof(fc.constantFrom(...edgeBits(type)), any, shifted);
}

export const samplesOf = (types: readonly Type[], count: number): bigint[][] =>
  fc.sample(fc.tuple(...types.map(bitsOfType)), { seed: 7, numRuns: count });

/** All NaNs are alike. */
const shown = (type: Type, bits: bigint) => (isFloat(type) ? floatFromBits(type, bits) : bits);

/** Expects the lowered function to give what `expected` does; by default, what the function did before lowering. */
export function expectSame(
  parameterTypes: readonly Type[],
  body: Body,
  { device = bmg, count = 120, inputs = samplesOf(parameterTypes, count) as readonly (readonly bigint[])[] } = {},
  expected?: (...args: bigint[]) => bigint,
) {
  const original = moduleOf(parameterTypes, body);
  const func = original.functions[0]!;
  const reference = new Interpreter(original);
  const run = loweredFunction(parameterTypes, body, device);
  for (const args of inputs) {
    const bits = expected ? expected(...args) : (reference.call(func, args) as bigint);
    const wanted = shown(func.returnType, BigInt.asUintN(bitsOf(func.returnType), bits));
    for (const got of run(args))
      if (!Object.is(shown(func.returnType, got), wanted))
        expect.fail(`(${args.join(", ")}) gave ${shown(func.returnType, got)}, not ${wanted}`);
  }
}
