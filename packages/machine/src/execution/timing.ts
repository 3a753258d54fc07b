/** Estimates in clocks, after the tables that IGC's scheduler uses. None was measured on a GPU. */
import type { Device } from "../device.ts";
import { valueIn } from "../encoding/field.ts";
import type { Instruction } from "../instruction.ts";
import { binding } from "../messages/data-port-fields.ts";
import { localMemorySurface } from "../messages/data-port-reader.ts";
import { src0LengthOf } from "../messages/descriptor.ts";
import { LscOperation, lscOperationOf } from "../messages/lsc.ts";
import { Format, formatOf, sourceCountOf } from "../opcode-table.ts";
import { Opcode, SharedFunction, dpasRepeatOf } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  RegisterFile,
  fileOf,
  isArchitecture,
  perRowAddress,
  typeOf,
  typeSize,
  verticalStrideOf,
} from "../operand.ts";
import { writesFlag } from "./footprint.ts";
import { gen9IssueCostOf, gen9LatencyOf } from "./gen9-timing.ts";

/** Memory messages are taken to miss the first-level cache and to hit the last. */
const latencies = {
  arithmetic: 10,
  accumulator: 6,
  flagOrAddress: 16,
  double: 54,
  math: 17,
  branch: 23,
  systolic: 21,
  localMemory: 28,
  wideLocalMemory: 45,
  localFence: 23,
  memory: 200,
  dataPort: 146,
  fence: 35,
  typedFence: 60,
  sampler: 214,
  gateway: 30,
  otherMessage: 50,
  sendArbitration: 8,
} as const;

/** The math unit does a quarter of a register in a clock. */
const mathClocksPerPass = 4;

/** Passes through an in-order pipe: one for each register that the widest type fills. */
function passesOf(instruction: Instruction, device: Device): number {
  const { dst, src0, lanes } = instruction;
  if (fileOf(src0) === RegisterFile.Indirect && verticalStrideOf(src0) === perRowAddress) return lanes;
  let bytes = Math.max(typeSize(typeOf(dst)), typeSize(typeOf(src0)));
  if (sourceCountOf(instruction) > 1) bytes = Math.max(bytes, typeSize(typeOf(instruction.src1)));
  return Math.ceil((lanes * bytes) / device.registerBytes);
}

/** Clocks for which the instruction keeps the next of its pipe from starting. */
export function issueCostOf(instruction: Instruction, device: Device): number {
  if (!device.hasSoftwareScoreboard) return gen9IssueCostOf(instruction);
  switch (formatOf(instruction.opcode)) {
    case Format.Basic:
    case Format.Ternary:
    case Format.Boolean:
      return passesOf(instruction, device);
    case Format.Math:
      return passesOf(instruction, device) * mathClocksPerPass;
    case Format.Systolic:
      return dpasRepeatOf(instruction.subfunction);
    default:
      return 1;
  }
}

function messageLatency({ subfunction, descriptor, lanes }: Instruction, device: Device): number {
  const fence = lscOperationOf(descriptor) === LscOperation.Fence;
  switch (subfunction as SharedFunction) {
    case SharedFunction.Slm:
      if (fence) return latencies.localFence;
      return lanes > device.simdWidths[0]! ? latencies.wideLocalMemory : latencies.localMemory;
    case SharedFunction.Ugm:
    case SharedFunction.Ugml:
      return fence ? latencies.fence : latencies.memory;
    case SharedFunction.Tgm:
      return fence ? latencies.typedFence : latencies.memory;
    case SharedFunction.DataCache0:
    case SharedFunction.DataCache1:
    case SharedFunction.ConstantCache:
      return valueIn(descriptor, binding) === localMemorySurface ? latencies.localMemory : latencies.dataPort;
    case SharedFunction.Sampler:
      return latencies.sampler;
    case SharedFunction.Gateway:
      return latencies.gateway;
    default:
      return latencies.otherMessage;
  }
}

function arithmeticLatency(instruction: Instruction): number {
  const { dst, opcode } = instruction;
  if (opcode === Opcode.Math) return latencies.math;
  if (typeOf(dst) === DataType.DF) return latencies.double;
  if (writesFlag(instruction) || isArchitecture(dst, ArchitectureRegister.Flag)) return latencies.flagOrAddress;
  if (isArchitecture(dst, ArchitectureRegister.Address)) return latencies.flagOrAddress;
  return isArchitecture(dst, ArchitectureRegister.Accumulator) ? latencies.accumulator : latencies.arithmetic;
}

/** Clocks from an instruction's start until another can use its result, or until a taken branch's target starts. */
export function latencyOf(instruction: Instruction, device: Device): number {
  if (!device.hasSoftwareScoreboard) return gen9LatencyOf(instruction);
  switch (formatOf(instruction.opcode)) {
    case Format.Bare:
    case Format.Sync:
      return 1;
    case Format.Send:
      return messageLatency(instruction, device);
    case Format.Branch:
      return latencies.branch;
    case Format.Systolic:
      return latencies.systolic + issueCostOf(instruction, device);
    default:
      return arithmeticLatency(instruction) + issueCostOf(instruction, device);
  }
}

/** Clocks from a send's start until it has read its payload. */
export function sourceReadLatencyOf(send: Instruction): number {
  return latencies.sendArbitration + src0LengthOf(send.descriptor) + send.src1Length;
}
