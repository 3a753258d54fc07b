/** Gen9's workarounds that concern more than one instruction. */
import type { Device } from "../../device.ts";
import { destinationExtent } from "../../execution/extent.ts";
import { writesFlag } from "../../execution/footprint.ts";
import { type Instruction, InstructionOption, Predicate } from "../../instruction.ts";
import { GatewayOperation, gatewayOperationOf } from "../../messages/gateway.ts";
import { Format, formatOf, hasTargets } from "../../opcode-table.ts";
import { MathFunction, Opcode, SharedFunction } from "../../opcodes.ts";
import {
  ArchitectureRegister,
  type Operand,
  byteOf,
  isArchitecture,
  isImmediate,
  isIndirect,
  isNull,
  registerOf,
} from "../../operand.ts";
import { type SequenceRule, type TargetUnit, endsRun, endsThread, indicesOf, targetFinder } from "../sequence.ts";

const switches = (instruction: Instruction | undefined): boolean =>
  instruction !== undefined && (instruction.options & InstructionOption.Switch) !== 0;

/** Whether a `nop` must stand between two neighbours. */
export function needsNopAfterDivide(
  previous: Instruction,
  { opcode, dst, lanes }: Instruction,
  device: Device,
): boolean {
  const operation: MathFunction = previous.subfunction;
  return (
    device.workarounds.nopAfterDivide &&
    previous.opcode === Opcode.Math &&
    (operation === MathFunction.Fdiv || operation === MathFunction.Pow) &&
    formatOf(opcode) !== Format.Send &&
    !isNull(dst) &&
    (isIndirect(dst) ? 0 : byteOf(dst)) + destinationExtent(dst, lanes) > device.registerBytes
  );
}

const flagBitOf = (operand: Operand): number =>
  isArchitecture(operand, ArchitectureRegister.Flag) ? 1 << (registerOf(operand) & 0xf) : 0;

function flagsReadBy({ predicate, flag, src0 }: Instruction): number {
  if (predicate === Predicate.AnyVertical || predicate === Predicate.AllVertical) return 3;
  return flagBitOf(src0) | (predicate === Predicate.None ? 0 : 1 << (flag >> 1));
}

const flagsWrittenBy = (instruction: Instruction): number =>
  flagBitOf(instruction.dst) | (writesFlag(instruction) ? 1 << (instruction.flag >> 1) : 0);

/** A write that is unread where its run of instructions ends may still be under way in any later run. */
function endsWithUnsettledFlags(code: readonly Instruction[]): number[] {
  const settledAtEnd = new Map<number, number>();
  let unsettled = 0;
  let pending = 0;
  let settled = 0;
  for (const [index, instruction] of code.entries()) {
    const [read, written] = [flagsReadBy(instruction), flagsWrittenBy(instruction)];
    pending = (pending & ~read) | written;
    settled = (settled | read) & ~written;
    if (!endsRun(instruction)) continue;
    if (endsThread(instruction)) settledAtEnd.set(index, settled);
    unsettled |= pending;
    pending = settled = 0;
  }
  return [...settledAtEnd].filter(([, flags]) => unsettled & ~flags).map(([index]) => index);
}

/** For each instruction, the index that its `jip` leads to; -1 if there is none here, as for a `calla` that the loader fills in. */
function targetIndices(code: readonly Instruction[], targets: TargetUnit): number[] {
  const find = targetFinder(code, targets);
  return code.map((branch, index) => {
    if (!hasTargets(branch) || branch.opcode === Opcode.Calla) return -1;
    return find(index, branch.jip) ?? -1;
  });
}

/** IGC looks no further than the end of a block, and not at an indirect destination, so those are let off. */
function dividesWithoutNop(code: readonly Instruction[], device: Device, targets: TargetUnit): number[] {
  const starts = new Set([0, ...targetIndices(code, targets)]);
  return indicesOf(
    code,
    (next, index) => !starts.has(index) && !isIndirect(next.dst) && needsNopAfterDivide(code[index - 1]!, next, device),
  );
}

function callsWithoutSwitch(code: readonly Instruction[], targets: TargetUnit): number[] {
  const entries = targetIndices(code, targets);
  return indicesOf(code, (call, index) => {
    if (call.opcode !== Opcode.Call && call.opcode !== Opcode.Calla) return false;
    const entry = entries[index]!;
    return !switches(code[index + 1]) || (entry >= 0 && !switches(code[entry]));
  });
}

function isBarrier({ opcode, subfunction, descriptor }: Instruction): boolean {
  const unit: SharedFunction = subfunction;
  return (
    opcode === Opcode.Send &&
    unit === SharedFunction.Gateway &&
    gatewayOperationOf(descriptor) === GatewayOperation.SignalBarrier
  );
}

const clearsNotification = (move: Instruction | undefined): boolean =>
  move?.opcode === Opcode.Mov &&
  switches(move) &&
  isArchitecture(move.dst, ArchitectureRegister.Notification) &&
  isImmediate(move.src0) &&
  move.immediate === 0;

function unfinishedDependencies(code: readonly Instruction[]): number[] {
  const breakers: number[] = [];
  /** By register, the last write that left it busy. */
  const open = new Map<number, number>();
  for (const [index, instruction] of code.entries()) {
    const { options, dst } = instruction;
    if (options & InstructionOption.NoDependencyCheck) open.delete(registerOf(dst));
    if (options & InstructionOption.NoDependencyClear) open.set(registerOf(dst), index);
    if (open.size === 0 || !(endsRun(instruction) || index === code.length - 1)) continue;
    breakers.push(...open.values());
    open.clear();
  }
  return breakers;
}

export const gen9SequenceRules: readonly SequenceRule[] = [
  {
    name: "nop-after-divide",
    says: "the instruction after math.fdiv or math.pow does not write two registers, unless it is a send",
    source: "vISA HWWorkaround (hasFdivPowWA)",
    breakers: dividesWithoutNop,
  },
  {
    name: "switch-after-call",
    says: "the first instruction of a function, and the one after a call, have Switch (WaThreadSwitchAfterCall)",
    source: "vISA addSwitchOptionToBB",
    breakers: (code, _, targets) => callsWithoutSwitch(code, targets),
  },
  {
    name: "barrier-notification",
    says: "just before a barrier message, a mov with Switch clears n0.0 (WaResetN0BeforeGatewayMessage)",
    source: "vISA HWWorkaround",
    breakers: (code) => indicesOf(code, (send, index) => isBarrier(send) && !clearsNotification(code[index - 1])),
  },
  {
    name: "settled-flags",
    says: "a flag register that is anywhere written and not read before the next branch is read just before the thread ends (WaClearArfDependenciesBeforeEot)",
    source: "vISA clearARFDependencies",
    breakers: endsWithUnsettledFlags,
  },
  {
    name: "dependency-chain",
    says: "a write with NoDDClr is followed, before any branch, by one with NoDDChk to the same register",
    source: "Mesa opt_set_dependency_control",
    breakers: unfinishedDependencies,
  },
];
