/** The workarounds that put an instruction or a wait next to another. Most keep a pipe from reusing a stale operand. */
import type { Device } from "../device.ts";
import { pipeOf } from "../execution/pipes.ts";
import { Condition, Instruction, InstructionOption, Pipe, Predicate, sourceOf } from "../instruction.ts";
import { GatewayOperation, gatewayOperationOf } from "../messages/gateway.ts";
import { LscOperation } from "../messages/lsc.ts";
import { Format, formatOf, sourceCountOf } from "../opcode-table.ts";
import { Opcode, SharedFunction } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  Modifier,
  destinationRegion,
  general,
  isArchitecture,
  isFloatType,
  isGeneral,
  isIndirect,
  isNull,
  modifierOf,
  region,
  registerOf,
  typeOf,
} from "../operand.ts";
import { Space, memoryUseOf } from "./message-facts.ts";
import { needsMultiplySeparator } from "./multiply-conflict.ts";
import {
  type SequenceRule,
  type TargetUnit,
  drainsPipes,
  endsRun,
  endsThread,
  indicesOf,
  neighbourOf,
  targetFinder,
} from "./sequence.ts";

const divergingOpcodes = [Opcode.Goto, Opcode.If, Opcode.While, Opcode.Break];

/** `(W) csel (4)` of the start of a register with itself. It changes nothing, but its pipe forgets the operands that it holds. */
export function operandFlush(register: number, type: DataType.W | DataType.F): Instruction {
  const select = new Instruction();
  select.opcode = Opcode.Csel;
  select.options = InstructionOption.NoMask;
  select.lanes = 4;
  select.condition = Condition.Equal;
  select.dst = general(register, 0, type, destinationRegion(1));
  select.src0 = select.src1 = select.src2 = general(register, 0, type, region(1, 1, 0));
  return select;
}

/** Whether lanes may part here: a predicated branch that keeps a mask, or a predicated send with a result. */
export const mayDiverge = ({ opcode, predicate, dst }: Instruction): boolean =>
  predicate !== Predicate.None && (formatOf(opcode) === Format.Send ? !isNull(dst) : divergingOpcodes.includes(opcode));

function usesOtherFloatPath({ opcode, options, condition, dst, src0, src1 }: Instruction): boolean {
  if (typeOf(src0) === DataType.DF) return typeOf(dst) === DataType.F;
  if (typeOf(src0) !== DataType.HF || typeOf(dst) !== DataType.HF || options & InstructionOption.Saturate) return false;
  if (modifierOf(src0) !== Modifier.None || modifierOf(src1) !== Modifier.None) return false;
  const chooses =
    condition === Condition.None || condition === Condition.GreaterOrEqual || condition === Condition.Less;
  return opcode === Opcode.Mov || (opcode === Opcode.Sel && chooses);
}

/** Whether a float `operandFlush` must stand between two neighbours among the instructions that write floats. */
export function needsFloatPathSeparator(previous: Instruction, next: Instruction, device: Device): boolean {
  if (!device.workarounds.separateFloatPaths || usesOtherFloatPath(previous) === usesOtherFloatPath(next)) return false;
  for (let index = Math.min(sourceCountOf(previous), sourceCountOf(next)) - 1; index >= 0; index--)
    if (isGeneral(sourceOf(next, index)) && sourceOf(next, index) === sourceOf(previous, index)) return true;
  return false;
}

/** The instructions that conflict with the last one before them that `counts`. */
function conflicting(
  code: readonly Instruction[],
  counts: (instruction: Instruction) => boolean,
  conflicts: (previous: Instruction, next: Instruction) => boolean,
): number[] {
  const counted = indicesOf(code, counts);
  return counted.filter((index, place) => place > 0 && conflicts(code[counted[place - 1]!]!, code[index]!));
}

/** For each instruction, the number of loops and of forward branches that span it. */
function nestingOf(code: readonly Instruction[], targets: TargetUnit): Int32Array {
  const find = targetFinder(code, targets);
  const depths = new Int32Array(code.length + 1);
  for (const index of indicesOf(code, (branch) => mayDiverge(branch) && formatOf(branch.opcode) === Format.Branch)) {
    const { opcode, jip, uip } = code[index]!;
    const target = find(index, opcode === Opcode.While ? jip : uip) ?? index;
    depths[Math.min(index + 1, target)]!++;
    depths[Math.max(index, target)]!--;
  }
  for (let index = 1; index < code.length; index++) depths[index]! += depths[index - 1]!;
  return depths;
}

function isUnguardedSend(send: Instruction): boolean {
  const { opcode, options, predicate, descriptor } = send;
  if (formatOf(opcode) !== Format.Send || !(options & InstructionOption.NoMask) || predicate !== Predicate.None)
    return false;
  const unit: SharedFunction = send.subfunction;
  const isBarrier =
    unit === SharedFunction.Gateway && gatewayOperationOf(descriptor) === GatewayOperation.SignalBarrier;
  const use = memoryUseOf(send);
  return !endsThread(send) && !isBarrier && use?.space !== Space.Scratch && use?.operation !== LscOperation.Fence;
}

function unrefreshedProducts(code: readonly Instruction[]): number[] {
  if (!code.some((instruction) => mayDiverge(instruction) && !(instruction.options & InstructionOption.NoMask)))
    return [];
  let isFirst = true;
  return indicesOf(code, (instruction, index) => {
    if (endsRun(instruction) || mayDiverge(instruction)) isFirst = true;
    if (instruction.opcode !== Opcode.Dpas || !isFirst) return false;
    isFirst = false;
    const move = code[neighbourOf(code, index, -1)];
    return move?.opcode !== Opcode.Mov || registerOf(move.dst) !== registerOf(instruction.src1);
  });
}

export const neighbourRules: readonly SequenceRule[] = [
  {
    name: "multiply-conflict",
    says: "a multiplication does not share src1 with the integer instruction before it",
    source: "vISA mulMacRSWA",
    workaround: "separateMultiplies",
    breakers: (code, device) =>
      conflicting(
        code,
        (instruction) => pipeOf(instruction, device) === Pipe.Integer,
        (previous, next) => needsMultiplySeparator(previous, next, device),
      ),
  },
  {
    name: "float-path-conflict",
    says: "a copy or choice of halves, or a narrowing of doubles, shares no source with a float instruction of another kind next to it",
    source: "vISA fixReadSuppressioninFPU0",
    workaround: "separateFloatPaths",
    breakers: (code, device) =>
      conflicting(
        code,
        ({ dst }) => isFloatType(typeOf(dst)),
        (previous, next) => needsFloatPathSeparator(previous, next, device),
      ),
  },
  {
    name: "select-before-divergence",
    says: "a csel comes just before a predicated goto, if, while or break, and before a predicated send with a result",
    source: "vISA insertDummyMovForHWRSWAonaAllpipelines",
    workaround: "selectBeforeDivergence",
    breakers: (code) =>
      indicesOf(code, mayDiverge).filter((index) => code[neighbourOf(code, index, -1)]?.opcode !== Opcode.Csel),
  },
  {
    name: "drained-indirect",
    says: "what follows an instruction with an indirect source waits for all in-order work, and that instruction has no predicate",
    source: "vISA SBDDD, fixPredicateIndirectInst",
    workaround: "waitAfterIndirect",
    breakers: (code, device) =>
      indicesOf(code, ({ src0, src1 }) => isIndirect(src0) || isIndirect(src1)).filter((index) => {
        const { predicate, options, dst } = code[index]!;
        const isMasked = predicate !== Predicate.None && !(options & InstructionOption.NoMask) && isGeneral(dst);
        return isMasked || !drainsPipes(code, neighbourOf(code, index, 1), device);
      }),
  },
  {
    name: "drained-address-write",
    says: "an instruction that writes a0 waits for all in-order work",
    source: "vISA finalizeDistanceType1",
    workaround: "waitBeforeAddressWrite",
    breakers: (code, device) =>
      indicesOf(
        code,
        ({ dst }, index) => isArchitecture(dst, ArchitectureRegister.Address) && !drainsPipes(code, index, device),
      ),
  },
  {
    name: "guarded-sends",
    says: "under divergent control a send with NoMask is predicated, unless it is a barrier, a fence or for scratch memory",
    source: "vISA applyNoMaskWA; Mesa brw_fs_workaround_nomask_control_flow",
    workaround: "guardNoMask",
    presumesDivergence: true,
    breakers(code, _, targets) {
      const nesting = nestingOf(code, targets);
      return indicesOf(code, (send, index) => nesting[index]! > 0 && isUnguardedSend(send));
    },
  },
  {
    name: "refreshed-systolic-source",
    says: "where lanes may diverge, the first dpas after a branch follows a mov to the first register of its src1",
    source: "vISA insertDummyMovForHWRSWADPAS",
    workaround: "refreshSystolicSources",
    presumesDivergence: true,
    breakers: unrefreshedProducts,
  },
];
