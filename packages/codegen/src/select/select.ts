import { Op, Rounding, type Value, isMediaRow, isSamplerRow, opName } from "@spv2gen/ir";
import { DataType, MathFunction, Opcode } from "@spv2gen/machine";
import { InternalError } from "@spv2gen/stage";
import type { Flow } from "../flow/flow.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { removeDeadSteps } from "../virtual/dead-steps.ts";
import { type Temp, noRef, tempOf } from "../virtual/ref.ts";
import { BarrierHalf, Mode, Pseudo } from "../virtual/step.ts";
import { selectBranch, selectLabel } from "./branches.ts";
import { selectCall, selectEntry, selectReturn } from "./calls.ts";
import { selectChoice } from "./choice.ts";
import { selectComparison } from "./conditions.ts";
import * as conversions from "./conversions.ts";
import { selectFence, selectPixelFence, selectSamplerFlush } from "./fences.ts";
import * as float from "./float.ts";
import { selectImageProperty, selectSamplerRead, selectTypedAccess, selectTypedAtomic } from "./images.ts";
import * as integer from "./integer.ts";
import { selectBallot, selectCombination, selectShuffle } from "./lanes.ts";
import { selectBitField, selectBitScan, selectLogic } from "./logic.ts";
import * as matrices from "./matrices.ts";
import { selectAtomic, selectLoad, selectStore } from "./memory.ts";
import { selectBareSum, selectJoinPair, selectPairSum, selectSplitPair } from "./pairs.ts";
import { type KernelNeeds, Selector } from "./selector.ts";
import { selectBarrier, selectClock, selectLaneId, selectRuntimeValue, selectSystemValue } from "./system.ts";
import { selectMediaBlock, selectSubgroupBlock } from "./blocks.ts";
import { isBareSum } from "./absorb.ts";
import { selectDerivative } from "./derivatives.ts";
import { selectMediaRow } from "./media-rows.ts";

/** A function on virtual registers. */
export interface Routine {
  readonly flow: Flow;
  readonly code: VirtualCode;
  /** The immediate to set once the SIMD width is chosen. */
  readonly simdSize: Temp;
  /** The one to set once the spill frames are laid out. */
  readonly spillShare: Temp;
}

/**
 * Chooses machine operations, for any SIMD width.
 *
 * Needs: the operations that lowering leaves.
 * Leaves: SSA form on virtual registers, with flag registers assigned.
 * Cost: one walk; a pattern looks at a bounded number of instructions.
 */
export function select(flow: Flow, needs: KernelNeeds): Routine {
  const selector = new Selector(flow, needs);
  const { func, layout } = flow;
  const frame = func.kernel && needs.frame;
  let returnAddress = noRef;
  for (let block = 0; block < layout.blocks.length; block++) {
    selector.block = layout.blocks[block]!;
    selectLabel(selector, block);
    if (block === 0 && !func.kernel) returnAddress = selectEntry(selector);
    const terminator = func.last(selector.block);
    for (let value = func.first(selector.block); value !== terminator; value = func.next(value)) {
      selector.startValue(value);
      if (!frame?.select(selector, value)) selectInstruction(selector, value);
    }
    selector.startValue(terminator);
    if (func.op(terminator) === Op.Br) selectBranch(selector, terminator, block);
    else if (frame) frame.select(selector, terminator);
    else if (func.kernel) selector.begin(Pseudo.EndThread, Mode.Scalar);
    else selectReturn(selector, terminator, returnAddress);
    selector.code.location = 0;
  }
  selector.addArrivals();
  removeDeadSteps(selector.code);
  return { flow, code: selector.code, simdSize: tempOf(selector.simdSize), spillShare: tempOf(selector.spillShare) };
}

function selectInstruction(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  switch (op) {
    case Op.Phi:
    case Op.BindlessHandle:
      return;
    case Op.BitCast:
    case Op.PtrToInt:
    case Op.IntToPtr:
      return selector.alias(value, func.arg(value, 0));
    case Op.Freeze:
      return conversions.selectCopy(selector, value);
    case Op.ExtractElement:
      return isBareSum(selector, value) ? selectBareSum(selector, value) : conversions.selectExtract(selector, value);
    case Op.BuildVector:
      return conversions.selectBuildVector(selector, value);
    case Op.SplitPair:
      return selectSplitPair(selector, value);
    case Op.JoinPair:
      return selectJoinPair(selector, value);

    case Op.Add:
    case Op.Sub:
    case Op.GetElementPtr:
      return integer.selectSum(selector, value);
    case Op.Mul:
    case Op.UMulHigh:
    case Op.SMulHigh:
      return integer.selectProduct(selector, value);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return integer.selectShift(selector, value);
    case Op.FunnelShiftLeft:
      return integer.selectRotation(selector, value);
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
      return integer.selectIntegerBound(selector, value);
    case Op.Abs:
      return integer.selectAbsolute(selector, value);
    case Op.SAddSaturate:
    case Op.UAddSaturate:
      return matrices.selectSaturatedDotProduct(selector, value)
        ? undefined
        : integer.selectSaturatingSum(selector, value);
    case Op.SSubSaturate:
    case Op.USubSaturate:
      return integer.selectSaturatingSum(selector, value);
    case Op.SAverage:
    case Op.UAverage:
      return integer.selectAverage(selector, value);
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
      return integer.selectDivision(selector, value);
    case Op.AddPair:
    case Op.SubPair:
    case Op.AddCarry:
    case Op.SubBorrow:
      return selectPairSum(selector, value);

    case Op.And:
    case Op.Or:
    case Op.Xor:
      return selectLogic(selector, value);
    case Op.LeadingZeros:
      return selectBitScan(selector, value, Opcode.Lzd);
    case Op.BitCount:
      return selectBitScan(selector, value, Opcode.Cbit);
    case Op.BitReverse:
      return selectBitScan(selector, value, Opcode.Bfrev);
    case Op.FirstBitLow:
      return selectBitScan(selector, value, Opcode.Fbl);
    case Op.FirstBitHigh:
      return selectBitScan(selector, value, Opcode.Fbh);
    case Op.FirstBitSignedHigh:
      return selectBitScan(selector, value, Opcode.Fbh, DataType.D);
    case Op.BitFieldInsert:
    case Op.SBitFieldExtract:
    case Op.UBitFieldExtract:
      return selectBitField(selector, value);

    case Op.ICmp:
    case Op.FCmp:
      return selectComparison(selector, value);
    case Op.Select:
      return selectChoice(selector, value);

    case Op.FAdd:
    case Op.FSub:
      return float.selectFloatSum(selector, value);
    case Op.FMul:
      return float.selectFloatBinary(selector, value, Opcode.Mul);
    case Op.FAddTowardZero:
      return float.selectFloatBinary(selector, value, Opcode.Add, Rounding.TowardZero);
    case Op.FMulTowardZero:
      return float.selectFloatBinary(selector, value, Opcode.Mul, Rounding.TowardZero);
    case Op.ControlledFma:
      return float.selectControlledFma(selector, value);
    case Op.Fma:
      return float.selectFma(selector, value);
    case Op.FMin:
    case Op.FMax:
      return float.selectFloatBound(selector, value);
    case Op.FNeg:
    case Op.FAbs:
      return float.selectSign(selector, value);
    case Op.FSaturate:
      return float.selectSaturate(selector, value);
    case Op.Canonicalize:
      return float.selectCanonicalize(selector, value);
    case Op.Floor:
      return float.selectFloatUnary(selector, value, Opcode.Rndd);
    case Op.Ceil:
      return float.selectFloatUnary(selector, value, Opcode.Rndu);
    case Op.RoundTowardZero:
      return float.selectFloatUnary(selector, value, Opcode.Rndz);
    case Op.RoundEven:
      return float.selectFloatUnary(selector, value, Opcode.Rnde);
    case Op.Fraction:
      return float.selectFloatUnary(selector, value, Opcode.Frc);
    case Op.Reciprocal:
      return float.selectMath(selector, value, MathFunction.Inv);
    case Op.Sqrt:
      return float.selectMath(selector, value, MathFunction.Sqrt);
    case Op.Rsq:
      return float.selectMath(selector, value, MathFunction.Rsqt);
    case Op.Log2:
      return float.selectMath(selector, value, MathFunction.Log);
    case Op.Exp2:
      return float.selectMath(selector, value, MathFunction.Exp);
    case Op.Sin:
      return float.selectMath(selector, value, MathFunction.Sin);
    case Op.Cos:
      return float.selectMath(selector, value, MathFunction.Cos);

    case Op.ZExt:
    case Op.SExt:
      return conversions.selectExtension(selector, value);
    case Op.Trunc:
      return conversions.selectTruncation(selector, value);
    case Op.SIToFP:
    case Op.UIToFP:
      return conversions.selectIntegerToFloat(selector, value, op === Op.SIToFP, Rounding.NearestEven);
    case Op.SIToFPRounded:
    case Op.UIToFPRounded:
      return conversions.selectIntegerToFloat(selector, value, op === Op.SIToFPRounded, func.immediate(value));
    case Op.FPToSI:
    case Op.FPToUI:
      return conversions.selectFloatToInteger(selector, value, op === Op.FPToSI);
    case Op.FPExt:
    case Op.FPTrunc:
    case Op.FPTruncNearestEven:
      return conversions.selectFloatResize(selector, value, Rounding.NearestEven);
    case Op.FloatToBFloat:
      return conversions.selectToBFloat(selector, value);
    case Op.FPTruncTowardZero:
      return conversions.selectFloatResize(selector, value, Rounding.TowardZero);
    case Op.FPTruncUp:
      return conversions.selectFloatResize(selector, value, Rounding.Up);
    case Op.FPTruncDown:
      return conversions.selectFloatResize(selector, value, Rounding.Down);

    case Op.Load:
      return selectLoad(selector, value);
    case Op.Store:
      return selectStore(selector, value);
    case Op.Atomic:
    case Op.CompareExchange:
      return selectAtomic(selector, value);
    case Op.AtomicTyped:
    case Op.CompareExchangeTyped:
      return selectTypedAtomic(selector, value);
    case Op.TypedRead:
    case Op.TypedWrite:
      return selectTypedAccess(selector, value);
    case Op.ImageProperty:
      return selectImageProperty(selector, value);
    case Op.FlushSampler:
      return selectSamplerFlush(selector);
    case Op.UavSerializeAll:
      return selectPixelFence(selector);
    case Op.UnmaskedRegionBegin:
    case Op.UnmaskedRegionEnd:
      return selector.flags.clear(selector.begin(Pseudo.Unmask, Mode.Scalar, Number(op === Op.UnmaskedRegionBegin)));
    case Op.MemoryFence:
      return selectFence(selector, func.immediate(value));
    case Op.Barrier:
      return selectBarrier(selector, BarrierHalf.Both);
    case Op.BarrierSignal:
      return selectBarrier(selector, BarrierHalf.Signal);
    case Op.BarrierWait:
      return selectBarrier(selector, BarrierHalf.Wait);
    case Op.CycleCounter:
      return selectClock(selector, value);
    case Op.SimdBlockRead:
    case Op.SimdBlockReadBindless:
    case Op.SimdBlockWrite:
    case Op.SimdBlockWriteBindless:
      return selectSubgroupBlock(selector, value);
    case Op.SimdMediaBlockRead:
    case Op.SimdMediaBlockWrite:
      return selectMediaBlock(selector, value);
    case Op.SystemValue:
      return selectSystemValue(selector, value);
    case Op.RuntimeValue:
      return selectRuntimeValue(selector, value);
    case Op.GradientX:
    case Op.GradientY:
    case Op.GradientXfine:
    case Op.GradientYfine:
      return selectDerivative(selector, value);
    case Op.LaneId:
      return selectLaneId(selector, value);
    case Op.SimdSize:
      return void selector.move(selector.define(value), selector.simdSize);
    case Op.SpillShare:
      return void selector.move(selector.define(value), selector.spillShare);
    case Op.WaveBallot:
      return selectBallot(selector, value);
    case Op.WaveShuffleIndex:
      return selectShuffle(selector, value);
    case Op.WaveAll:
    case Op.WavePrefix:
    case Op.WaveClustered:
      return selectCombination(selector, value);
    case Op.Dp4aSs:
    case Op.Dp4aSu:
    case Op.Dp4aUs:
    case Op.Dp4aUu:
      return matrices.selectDotProduct(selector, value);
    case Op.RoundToTensorFloat:
      return matrices.selectTensorRounding(selector, value);
    case Op.PackLanes:
    case Op.UnpackLanes:
      return matrices.selectLanePacking(selector, value);
    case Op.Dpas:
      return matrices.selectDpas(selector, value);
    case Op.BlockSurface:
      return matrices.selectBlockSurface(selector, value);
    case Op.BlockRead:
    case Op.BlockWrite:
    case Op.BlockPrefetch:
      return matrices.selectBlockMessage(selector, value);
    case Op.Call:
      return selectCall(selector, value);
    default:
      if (isSamplerRow(op)) return selectSamplerRead(selector, value);
      if (isMediaRow(op)) return selectMediaRow(selector, value);
      throw new InternalError(`lowering left ${opName(op)} in ${func.name}, which selection does not know`);
  }
}
