import { Rounding } from "@spv2gen/ir";
import { DataType, InstructionOption, Opcode, scalarRegion } from "@spv2gen/machine";
import type { AllocatedRoutine } from "../allocate/scan.ts";
import { isStageUnit } from "../shaders/frame.ts";
import { Pseudo, type Step, guardOfMode } from "../virtual/step.ts";
import { emitAddress, emitAlu, emitBlockMove, emitLaneId, emitMultiply, emitPairSum } from "./arithmetic.ts";
import { Branches } from "./branches.ts";
import { type Emitter, packed } from "./emitter.ts";
import { emitImageMessage, isImageUnit } from "./images.ts";
import type { LineRecorder } from "./lines.ts";
import { emitBlockMessage, emitDpas, emitLanePacking } from "./matrices.ts";
import { emitMessage } from "./messages.ts";
import { emitCombination } from "./reductions.ts";
import { emitBallot, emitReadLane, emitShuffle } from "./shuffles.ts";
import { type SpillFrame, emitSpillStep, shiftSpillAddresses } from "./spills.ts";
import type { Label } from "./stream.ts";
import { emitBarrier, emitClock, emitEndOfThread, emitFence, emitThreadNumber } from "./threads.ts";
import { emitMediaBlock, emitSubgroupBlock } from "./blocks.ts";
import { emitQuad } from "./quads.ts";
import { emitMediaStep } from "./media-steps.ts";

export interface Callee {
  readonly entry: Label;
  /** Whether it, or one that it calls, has a spill frame. */
  readonly usesStack: boolean;
}

export function emitRoutine(
  emitter: Emitter,
  routine: AllocatedRoutine,
  frame: SpillFrame,
  callees: readonly Callee[],
  lines: LineRecorder | undefined,
): void {
  const code = (emitter.code = routine.code);
  const { func, layout } = routine.flow;
  const branches = new Branches(emitter, layout);
  emitter.spillShift = 0;
  code.setData(routine.simdSize, emitter.plan.lanes);
  for (const step of code.sequence) {
    lines?.startStep(code, step, emitter.stream.count);
    const operation = code.operation(step);
    switch (operation) {
      case Pseudo.Edge:
      case Pseudo.Undefined:
      case Pseudo.Arrive:
        break;
      case Pseudo.Label:
        emitter.spillBuffer?.forget();
        emitter.packedParameters.length = 0;
        emitter.knowsActiveLanes = false;
        emitter.mayHaveNoLanes =
          emitter.device.workarounds.guardNoMask &&
          (!func.kernel || layout.nextJoin[code.detail(step)]! < layout.blocks.length);
        branches.startBlock(code.detail(step));
        break;
      case Pseudo.Branch:
        emitter.useRounding(Rounding.NearestEven);
        shiftSpillAddresses(emitter, 0);
        branches.endBlock(code.detail(step), guardOfMode(code.mode(step)));
        break;
      case Pseudo.MultiplyLow:
      case Pseudo.MultiplyHigh:
        emitMultiply(emitter, step);
        break;
      case Pseudo.AddPair:
      case Pseudo.SubtractPair:
        emitPairSum(emitter, step);
        break;
      case Pseudo.LaneId:
        emitLaneId(emitter, step);
        break;
      case Pseudo.ThreadNumber:
        emitter.stream.unmasked(
          Opcode.Mov,
          1,
          emitter.destination(code.resultSlot(step), 0),
          emitThreadNumber(emitter),
        );
        break;
      case Pseudo.MoveBlock:
        emitBlockMove(emitter, step);
        break;
      case Pseudo.Address:
        emitAddress(emitter, step);
        break;
      case Pseudo.Ballot:
        emitBallot(emitter, step);
        break;
      case Pseudo.ReadLane:
        emitReadLane(emitter, step);
        break;
      case Pseudo.Shuffle:
        emitShuffle(emitter, step);
        break;
      case Pseudo.Reduce:
      case Pseudo.Scan:
      case Pseudo.ReduceClusters:
        emitCombination(emitter, step);
        break;
      case Pseudo.Message:
        if (isImageUnit(code.detail(step))) emitImageMessage(emitter, step);
        else if (isStageUnit(code.detail(step))) emitter.frame!.emit(emitter, step);
        else emitMessage(emitter, step);
        break;
      case Pseudo.Quad:
        emitQuad(emitter, step);
        break;
      case Pseudo.StageStep:
        emitter.frame!.emit(emitter, step);
        break;
      case Pseudo.BlockMessage:
        emitBlockMessage(emitter, step);
        break;
      case Pseudo.Dpas:
        emitDpas(emitter, step);
        break;
      case Pseudo.PackLanes:
      case Pseudo.UnpackLanes:
        emitLanePacking(emitter, step);
        break;
      case Pseudo.Fence:
        emitFence(emitter, code.detail(step), code.descriptor(step));
        break;
      case Pseudo.PixelFence:
        emitFence(emitter, code.detail(step), code.descriptor(step), Opcode.Sendc);
        break;
      case Pseudo.Unmask:
        emitter.stream.ignoresMask = code.detail(step) === 1;
        break;
      case Pseudo.Barrier:
        emitBarrier(emitter, code.detail(step));
        break;
      case Pseudo.Clock:
        emitClock(emitter, step);
        break;
      case Pseudo.SubgroupBlock:
        emitSubgroupBlock(emitter, step);
        break;
      case Pseudo.MediaBlock:
        emitMediaBlock(emitter, step);
        break;
      case Pseudo.WriteLanes:
      case Pseudo.MediaMessage:
        emitMediaStep(emitter, step);
        break;
      case Pseudo.Spill:
      case Pseudo.Reload:
        emitSpillStep(emitter, step, frame);
        break;
      case Pseudo.Call:
        emitter.packedParameters.length = 0;
        emitCall(emitter, callees[code.detail(step)]!, frame);
        break;
      case Pseudo.Enter:
        emitter.stream.unmasked(
          Opcode.Mov,
          1,
          emitter.destination(code.resultSlot(step), 0),
          emitter.temporary(0, DataType.UQ, scalarRegion),
        );
        break;
      case Pseudo.Return:
        emitReturn(emitter, step);
        break;
      case Pseudo.EndThread:
        emitter.useRounding(Rounding.NearestEven);
        emitEndOfThread(emitter);
        break;
      default:
        emitAlu(emitter, step);
    }
  }
}

/** The return address and the caller's lanes travel in the temporary. */
function emitCall(emitter: Emitter, callee: Callee, frame: SpillFrame): void {
  const { stream, plan } = emitter;
  const kept = callee.usesStack ? frame.bytes : 0;
  emitter.useRounding(Rounding.NearestEven);
  shiftSpillAddresses(emitter, kept);
  stream.transfer(
    stream.create(Opcode.Call, plan.lanes, InstructionOption.None, emitter.temporary(0, DataType.D, packed)),
    callee.entry,
  );
  emitter.knowsActiveLanes = false;
  emitter.spillBuffer?.forget();
}

function emitReturn(emitter: Emitter, step: Step): void {
  const { stream, plan, code } = emitter;
  emitter.useRounding(Rounding.NearestEven);
  shiftSpillAddresses(emitter, 0);
  stream.unmasked(Opcode.Mov, 1, emitter.temporary(0, DataType.UQ, packed), emitter.source(code.sourceSlot(step), 0));
  stream.transfer(
    stream.create(
      Opcode.Ret,
      plan.lanes,
      InstructionOption.None,
      undefined,
      emitter.temporary(0, DataType.D, scalarRegion),
    ),
  );
}
