import { Builtin, Op, SystemValue, type Type, bitsFromFloat, floatFromBits, printModule } from "@spv2gen/ir";
import { type InterpreterHooks, runFileTest } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";
import { fileTests, translated } from "./fragments.ts";

const routines: Partial<Record<Builtin, (x: number) => number>> = {
  [Builtin.Sqrt]: Math.sqrt,
  [Builtin.Rsqrt]: (x) => 1 / Math.sqrt(x),
  [Builtin.Fract]: (x) => x - Math.floor(x),
};

function builtin(which: Builtin, type: Type, [a, b]: readonly bigint[]) {
  if (which !== Builtin.SModulo) return bitsFromFloat(type, routines[which]!(floatFromBits(type, a!)));
  return ((BigInt.asIntN(32, a!) % b!) + b!) % b!;
}

const hooks: InterpreterHooks = {
  systemValue: (which) => BigInt(which === SystemValue.SubgroupSize ? 12 : 100 + which),
  operation(op, type, _, args, immediate) {
    if (op === Op.LaneId) return 5n;
    if (op === Op.WaveBallot) return args[0] === 0n ? 0n : 0xfcn;
    if (op === Op.WaveShuffleIndex) return args[1];
    if (op === Op.SimdShuffleDown) return 5n + args[2]!;
    if (op === Op.SimdShuffleXor) return 5n ^ args[1]!;
    return op === Op.Builtin ? builtin(immediate, type, args) : undefined;
  },
};

test.each(fileTests)("$name", ({ text }) => {
  const directives = text.split("\n").filter((line) => /^; (run|check)/.test(line));
  expect(runFileTest(`${printModule(translated(text))}\n${directives.join("\n")}`, {}, hooks)).toEqual([]);
});
