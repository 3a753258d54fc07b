/** Each exact scalar operation of the IR at each type, through the compiler and the simulator, against the IR's BigInt meaning. */
import {
  Builder,
  Func,
  Module,
  Op,
  Rounding,
  SystemValue,
  Type,
  type Value,
  bitsFromFloat,
  bitsOf,
  evaluate,
  floatFromBits,
  isFloat,
  printModule,
  typeName,
} from "@spv2gen/ir";
import { loadProgram } from "@spv2gen/simulator";
import { uniformBigInt } from "pure-rand/distribution/uniformBigInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { ours } from "../binaries.ts";
import type { Check, Outcome } from "../check.ts";

interface Operation {
  readonly op: Op;
  readonly from: Type;
  readonly to: Type;
  readonly arity: number;
  readonly rounding?: Rounding;
}

const workItems = 1024;
/** Every operand and result has 8 bytes; a work-item has its result, then its three operands. */
const cells = 4;

const integers = [Type.I8, Type.I16, Type.I32, Type.I64];
const floats = [Type.F16, Type.F32, Type.F64];
const shifts = [Op.Shl, Op.LShr, Op.AShr];
const divisions = [Op.UDiv, Op.SDiv, Op.URem, Op.SRem];

const on = (types: Type[], arity: number, ops: Op[]): Operation[] =>
  types.flatMap((type) => ops.map((op) => ({ op, from: type, to: type, arity })));
const between = (sources: Type[], results: Type[], ops: Op[]): Operation[] =>
  sources.flatMap((from) => results.flatMap((to) => ops.map((op) => ({ op, from, to, arity: 1 }))));
const widens = ({ from, to }: Operation): boolean => bitsOf(from) < bitsOf(to);
const narrows = ({ from, to }: Operation): boolean => bitsOf(from) > bitsOf(to);

const operations: readonly Operation[] = [
  ...on(integers, 1, [Op.Abs, Op.LeadingZeros, Op.BitCount, Op.BitReverse]),
  ...on(integers, 2, [Op.Add, Op.Sub, Op.Mul, Op.SMulHigh, Op.UMulHigh, Op.SMin, Op.UMax, ...shifts, ...divisions]),
  ...on(integers, 2, [Op.SAddSaturate, Op.UAddSaturate, Op.SSubSaturate, Op.USubSaturate]),
  ...on(integers, 3, [Op.FunnelShiftLeft]),
  ...on(floats, 2, [Op.FAdd, Op.FSub, Op.FMul, Op.IeeeDivide, Op.FRem]),
  ...on(floats, 1, [Op.IeeeSqrt, Op.FNeg]),
  ...between(integers, integers, [Op.ZExt, Op.SExt]).filter(widens),
  ...between(floats, floats, [Op.FPExt]).filter(widens),
  ...between(floats, floats, [Op.FPTrunc, Op.FPTruncUp, Op.FPTruncDown, Op.FPTruncTowardZero]).filter(narrows),
  ...between(floats, integers, [Op.FPToSI, Op.FPToUI]),
  ...between(integers, floats, [Op.SIToFPRounded, Op.UIToFPRounded]).flatMap((operation) =>
    [Rounding.NearestEven, Rounding.Up, Rounding.Down, Rounding.TowardZero].map((rounding) => ({
      ...operation,
      rounding,
    })),
  ),
];

function kernelOf({ op, from, to, arity, rounding }: Operation): Module {
  const func = new Func("apply", Type.Void, [Type.GlobalPointer]);
  func.linkage = "export";
  func.kernel = {
    arguments: [
      {
        kind: "global",
        name: "cells",
        typeName: "ulong*",
        bytes: 8,
        alignment: 8,
        access: "readwrite",
        qualifiers: [],
      },
    ],
    pieces: [{ argument: 0, offset: 0 }],
  };
  const builder = new Builder(func).atEndOf(func.addBlock());
  const id = builder.nullary(Op.SystemValue, Type.I64, SystemValue.GlobalId);
  const own = builder.binary(
    Op.GetElementPtr,
    func.parameters[0]!,
    builder.binary(Op.Mul, id, builder.integer(Type.I64, 8 * cells)),
  );
  const operands = Array.from({ length: arity }, (_, index): Value =>
    builder.load(from, builder.offset(own, 8 * index + 8), 8),
  );
  builder.store(builder.emitList(op, to, operands, rounding), own, 8);
  builder.ret();
  const module = new Module();
  module.functions.push(func);
  return module;
}

/** Seeded bits of every magnitude, many of them next to a power of two or a tie. */
function operandsFor({ op, from }: Operation): BigUint64Array {
  const generator = xoroshiro128plus(1);
  const below = (bound: bigint): bigint => uniformBigInt(generator, 0n, bound - 1n);
  const width = BigInt(bitsOf(from));
  const integer = (bits: bigint): bigint => {
    const any = BigInt.asIntN(Number(bits), below(1n << bits)) >> below(bits);
    const zeros = below(bits);
    return below(2n) === 0n ? any : ((any >> zeros) << zeros) + below(3n) - 1n;
  };
  return BigUint64Array.from({ length: workItems * cells }, (_, index) => {
    const isSecond = index % cells === 2;
    if (isSecond && shifts.includes(op)) return below(width);
    const isRaw = !isFloat(from) || below(2n) === 0n;
    const bits = isRaw ? integer(width) : bitsFromFloat(from, Number(integer(66n)) / 2 ** Number(below(30n)));
    return BigInt.asUintN(Number(width), bits) || BigInt(isSecond && divisions.includes(op));
  });
}

async function run(name: string, operation: Operation): Promise<Outcome> {
  const { op, from, to, arity, rounding = 0 } = operation;
  const data = operandsFor(operation);
  const binary = await ours.binaryOf(new TextEncoder().encode(printModule(kernelOf(operation))));
  loadProgram(binary).run({
    global: [workItems],
    local: [64],
    arguments: [{ kind: "buffer", data }],
    mathErrorSeed: 1,
  });
  const valueOf = (type: Type, bits: bigint): number | bigint => {
    const own = BigInt.asUintN(bitsOf(type), bits);
    return isFloat(type) ? floatFromBits(type, own) : own;
  };
  for (let start = 0; start < data.length; start += cells) {
    const operands = [...data.subarray(start + 1, start + 1 + arity)];
    const [got, meant] = [valueOf(to, data[start]!), valueOf(to, evaluate(op, to, from, operands, rounding)!)];
    if (!Object.is(got, meant))
      return {
        name,
        status: "failed",
        detail: `(${operands.map((bits) => valueOf(from, bits)).join(", ")}) gives ${got}, not ${meant}`,
      };
  }
  return { name, status: "passed" };
}

export const check: Check = {
  claim: "integer operations, exact float operations and conversions are exact, while the math unit errs",
  jobs: () =>
    operations.map((operation) => {
      const { op, from, to, rounding } = operation;
      const name = `${Op[op]} ${typeName(from)} to ${typeName(to)}${rounding === undefined ? "" : ` ${Rounding[rounding]}`}`;
      return { name, run: async () => [await run(name, operation)] };
    }),
};
