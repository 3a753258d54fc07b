/**
 * Lowers a function in place, in one walk.
 *
 * Needs: scalar operations, no switches and no unreachable blocks.
 * Leaves: only what the device has, among dead code.
 * Cost: linear in the instructions made. An instruction that the device has is not touched.
 */
import {
  type Block,
  Flag,
  Op,
  SystemValue,
  Type,
  type Value,
  firstNonPhi,
  isMediaRow,
  isPointer,
  isSamplerRow,
  noValue,
  renamePredecessor,
} from "@spv2gen/ir";
import { scratchOffsetMask } from "@spv2gen/machine";
import { lowerCall, lowerReturn, lowerSignature } from "./calls.ts";
import type { Emitter } from "./emitter.ts";
import { Merge } from "./flow.ts";
import { passOnCaching } from "./hints.ts";
import { lowerImageOperation } from "./images/operations.ts";
import { Demand, prefersHalves } from "./integers/demand.ts";
import { isHeldInHalves, join } from "./integers/halves.ts";
import { lowerMatrixRow } from "./matrices/rows.ts";
import { pointerAt } from "./memory/pointers.ts";
import { threadFrames } from "./memory/spaces.ts";
import { enterStack } from "./memory/stack.ts";
import { lowerPrintf } from "./printf/printf.ts";
import { rewrite } from "./rewrite.ts";
import { isStageRow } from "./shaders/stages/lower-stages.ts";
import { lowerBlockAccess } from "./groups/blocks.ts";
import { isPixelOperation, lowerPixelOperation } from "./shaders/fragment/operations.ts";
import { lowerMediaRow } from "./media/lower-media.ts";

export class Walk {
  readonly #emitter: Emitter;
  readonly #demands: Uint8Array;
  /** The phis that changed form. Their operands are lowered last, as some come from later blocks. */
  readonly #merges = new Map<Value, Merge>();
  /** For a block in which a sequence branched, the block that now has its terminator. */
  readonly #ends = new Map<Block, Block>();

  constructor(emitter: Emitter, demands: Uint8Array) {
    this.#emitter = emitter;
    this.#demands = demands;
  }

  /** In `order`, a block comes after those that dominate it. */
  run(order: readonly Block[], functionIndex: number): void {
    const emitter = this.#emitter;
    const { func } = emitter;
    const first = func.first(func.entry);
    emitter.at(first);
    if (!func.kernel) lowerSignature(emitter);
    if (emitter.layout.takesFrame[functionIndex])
      emitter.frame = func.kernel ? this.#laneFrame() : func.addParameter(Type.I32);
    if (emitter.layout.globalFrameBytes > 0) emitter.threadFrames = threadFrames(emitter);
    const start = enterStack(emitter, functionIndex) || first;
    for (const block of order) this.#lowerBlock(block, block === func.entry ? start : this.#lowerPhis(block));
    for (const [phi, merge] of this.#merges)
      for (let index = 0; index < func.argCount(phi); index++) {
        const predecessor = func.incomingBlock(phi, index);
        merge.addIncoming(func.arg(phi, index), this.#ends.get(predecessor) ?? predecessor);
      }
  }

  #laneFrame(): Value {
    const emitter = this.#emitter;
    const frame = emitter.term(emitter.nullary(Op.LaneId, Type.I32)).mul(emitter.layout.privateBytes);
    if (emitter.device.hasScratchSurface || emitter.layout.globalFrameBytes > 0) return frame.value;
    const offset = emitter.term(emitter.nullary(Op.SystemValue, Type.I32, SystemValue.ScratchOffset));
    return frame.add(offset.and(scratchOffsetMask)).value;
  }

  /** Gives the first instruction after them. */
  #lowerPhis(block: Block): Value {
    const emitter = this.#emitter;
    const { func } = emitter;
    const body = firstNonPhi(func, block);
    for (let phi = func.previous(body); phi !== noValue && phi < this.#demands.length; phi = func.previous(phi)) {
      const type = func.type(phi);
      const inHalves = type === Type.I64 && prefersHalves(this.#demands[phi]!);
      if (!inHalves && !isPointer(type) && !isHeldInHalves(emitter.device, type)) continue;
      const merge = new Merge(emitter.at(body), type, inHalves);
      this.#merges.set(phi, merge);
      func.replace(phi, merge.value);
    }
    return body;
  }

  #lowerBlock(block: Block, body: Value): void {
    const emitter = this.#emitter;
    const { func } = emitter;
    const successors = func.successors(block);
    let current = block;
    for (let value = body, following = body; value !== noValue; value = following) {
      following = func.next(value);
      if (current !== block) {
        func.remove(value);
        func.insert(value, current, noValue);
      }
      const firstNew = func.valueBound;
      const replacement = this.#lower(value);
      if (replacement === noValue) continue;
      if (func.hints !== undefined) passOnCaching(func, value, firstNew);
      func.replace(value, replacement);
      current = emitter.block;
    }
    if (current === block) return;
    func.setSuccessors(current, successors);
    for (const successor of successors) renamePredecessor(func, successor, block, current);
    this.#ends.set(block, current);
  }

  #lower(value: Value): Value {
    const emitter = this.#emitter;
    const { func } = emitter;
    const op = func.op(value);
    const type = func.type(value);
    if (type === Type.I32 && isPlainOnWords(op)) return noValue;
    emitter.at(value);
    emitter.demand = this.#demands[value]! || Demand.Kept;
    const count = func.argCount(value);
    switch (op) {
      case Op.BuildVector:
      case Op.AddPair:
      case Op.SubPair:
      case Op.BitFieldInsert:
        return noValue;
      case Op.MulPair: {
        const factor = (index: number): Value => join(emitter, func.arg(value, index), func.arg(value, index + 1));
        return emitter.emit(Op.SplitPair, type, emitter.binary(Op.Mul, factor(0), factor(2)));
      }
      case Op.Alloca: {
        const offset = emitter.layout.allocaOffsets.get(value)!;
        return pointerAt(emitter, type, emitter.term(emitter.frame).binary(Op.Add, offset, Flag.NoUnsignedWrap).value);
      }
      case Op.Call:
        return lowerCall(emitter, value);
      case Op.TypedRead:
      case Op.TypedWrite:
      case Op.AtomicTyped:
      case Op.CompareExchangeTyped:
      case Op.ImageProperty:
      case Op.SimdMediaBlockRead:
      case Op.SimdMediaBlockWrite:
        return lowerImageOperation(emitter, value);
      case Op.SimdBlockRead:
      case Op.SimdBlockReadBindless:
      case Op.SimdBlockWrite:
      case Op.SimdBlockWriteBindless:
        return lowerBlockAccess(emitter, value);
      case Op.MatrixLoad:
      case Op.MatrixStore:
      case Op.MatrixPrefetch:
      case Op.MatrixProduct:
      case Op.RequireLanes:
        return lowerMatrixRow(emitter, value);
      case Op.Printf:
        return lowerPrintf(emitter, value);
      case Op.Ret:
        if (count > 0) lowerReturn(emitter, value);
        return noValue;
      case Op.Unreachable:
        return emitter.keep(Op.Ret, Type.Void, func.returnType === Type.Void ? noValue : func.undef(func.returnType));
      default: {
        if (isMediaRow(op)) return lowerMediaRow(emitter, value);
        if (isStageRow(op)) return noValue;
        if (op >= Op.InputVec && isPixelOperation(op)) return lowerPixelOperation(emitter, value);
        if (isSamplerRow(op)) return lowerImageOperation(emitter, value);
        const a = count > 0 ? func.arg(value, 0) : noValue;
        const b = count > 1 ? func.arg(value, 1) : noValue;
        const c = count > 2 ? func.arg(value, 2) : noValue;
        return rewrite(emitter, op, type, a, b, c, func.immediate(value), func.flags(value));
      }
    }
  }
}

/** Most of a kernel, so they are told apart first. */
function isPlainOnWords(op: Op): boolean {
  return (op >= Op.Add && op <= Op.UMulHigh && op !== Op.Mul) || (op >= Op.SMin && op <= Op.FirstBitSignedHigh);
}
