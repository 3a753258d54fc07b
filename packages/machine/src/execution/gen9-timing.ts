/** Gen9's clocks, after the table that IGC's scheduler uses for it. */
import type { Instruction } from "../instruction.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { MathFunction, Opcode, SharedFunction } from "../opcodes.ts";
import { DataType, typeOf } from "../operand.ts";

const latencies = { arithmetic: 14, math: 22, slowMath: 30, otherMessage: 50 } as const;
const messageLatencies: Partial<Record<SharedFunction, number>> = {
  [SharedFunction.Sampler]: 300,
  [SharedFunction.Gateway]: 200,
  [SharedFunction.RenderCache]: 200,
  [SharedFunction.ConstantCache]: 60,
  [SharedFunction.DataCache0]: 400,
  [SharedFunction.DataCache1]: 400,
  [SharedFunction.DataCache2]: 400,
  [SharedFunction.CheckAndRefine]: 200,
};
/** Until a send's payload may be overwritten. */
export const gen9SourceReadLatency = 36;

const clocksPerPass = 2;
const lanesPerPass = 8;

function isSlowMath({ subfunction }: Instruction): boolean {
  const operation: MathFunction = subfunction;
  return operation === MathFunction.Fdiv || operation === MathFunction.Pow;
}

function slowdownOf(instruction: Instruction): number {
  switch (instruction.opcode) {
    case Opcode.Math:
      return isSlowMath(instruction) ? 4 : 2;
    case Opcode.Bfe:
    case Opcode.Bfi1:
    case Opcode.Bfi2:
    case Opcode.Bfrev:
    case Opcode.Cbit:
    case Opcode.Fbh:
    case Opcode.Fbl:
    case Opcode.Mac:
    case Opcode.Mach:
    case Opcode.Lrp:
    case Opcode.Pln:
    case Opcode.Dp2:
    case Opcode.Dp3:
    case Opcode.Dp4:
    case Opcode.Dph:
      return 2;
    default:
      return 1;
  }
}

export function gen9IssueCostOf(instruction: Instruction): number {
  const { dst, src0, lanes } = instruction;
  const isHalf = typeOf(dst) === DataType.HF && typeOf(src0) === DataType.HF;
  return Math.ceil(lanes / (isHalf ? 2 * lanesPerPass : lanesPerPass)) * clocksPerPass * slowdownOf(instruction);
}

export function gen9LatencyOf(instruction: Instruction): number {
  const format = formatOf(instruction.opcode);
  if (format === Format.Send)
    return messageLatencies[instruction.subfunction as SharedFunction] ?? latencies.otherMessage;
  if (format === Format.Math) return isSlowMath(instruction) ? latencies.slowMath : latencies.math;
  return format === Format.Bare ? 1 : latencies.arithmetic;
}
