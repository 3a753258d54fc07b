/**
 * Spill memory is in scratch, after the private frames. One unit of registers holds each lane's address there, and acts
 * as the stack pointer: a routine with a frame moves it past that frame around its calls.
 */
import {
  AddressModel,
  AddressSize,
  CacheControl,
  DataSize,
  DataType,
  type Device,
  cacheLineBytes,
  LscOperation,
  Opcode,
  SharedFunction,
  general,
  immediate,
  lscDescriptor,
  lscOffsetFits,
  lscTransposed,
  scalarRegion,
  withRegion,
} from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import type { SpillSlots } from "../allocate/spill-slots.ts";
import { Shape, blockDwords, isScalarShape, rawTypeOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { emitLaneNumbers } from "./arithmetic.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { emitAccess } from "./messages.ts";
import { emitScratchOffset } from "./prologue.ts";
import { noRegister } from "./sends.ts";

const { D, UD, UW } = DataType;

/** Where a routine's spill slots lie, from the address that it is entered with. */
export class SpillFrame {
  readonly bytes: number;
  readonly #lanes: number;
  readonly #laneStride: number;
  /** Without block messages to scratch, a block is spilled as a whole unit. */
  readonly #blockShape: Shape;
  readonly #starts: number[] = [];

  /** With a lane stride of 8, which 64-bit values need, two 32-bit slots are interleaved. */
  constructor(slots: SpillSlots, lanes: number, laneStride: number, device: Device) {
    this.#blockShape = device.hasLoadStoreCache ? Shape.Block : Shape.Lanes32;
    this.#lanes = lanes;
    this.#laneStride = laneStride;
    let end = 0;
    for (const shape of [Shape.Lanes64, Shape.Lanes32, Shape.Block, Shape.Scalar64, Shape.Scalar32]) {
      this.#starts[shape] = end;
      const isInterleaved = this.#storedAs(shape) === Shape.Lanes32;
      end = this.offsetOf(shape, alignUp(slots[shape]!, isInterleaved ? laneStride / 4 : 1));
    }
    this.bytes = alignUp(end, cacheLineBytes);
  }

  #storedAs(shape: Shape): Shape {
    return shape === Shape.Block ? this.#blockShape : shape;
  }

  offsetOf(shape: Shape, slot: number): number {
    const start = this.#starts[shape]!;
    const sharing = this.#laneStride / 4;
    switch (this.#storedAs(shape)) {
      case Shape.Lanes64:
        return start + slot * this.#lanes * 8;
      case Shape.Lanes32:
        return start + Math.floor(slot / sharing) * this.#lanes * this.#laneStride + (slot % sharing) * 4;
      default:
        return start + slot * (shape === Shape.Block ? blockDwords * 4 : shape === Shape.Scalar64 ? 8 : 4);
    }
  }
}

export function emitSpillAddresses(emitter: Emitter, base: number, laneStride: number): void {
  const { plan, stream, device } = emitter;
  const addresses = general(plan.spillAddresses, 0, D, packed);
  stream.unmasked(Opcode.Mul, plan.lanes, addresses, emitLaneNumbers(emitter), immediate(UW), laneStride);
  if (!device.hasScratchSurface) {
    const own = emitScratchOffset(emitter);
    stream.unmasked(Opcode.Add, plan.lanes, addresses, withRegion(addresses, consecutive), own);
  }
  shiftSpillAddresses(emitter, base);
}

/** Makes the spill addresses point this many bytes into the frame. */
export function shiftSpillAddresses(emitter: Emitter, shift: number): void {
  const { plan, stream, spillBuffer } = emitter;
  const bytes = shift - emitter.spillShift;
  if (bytes === 0) return;
  emitter.spillShift = shift;
  const addresses = general(plan.spillAddresses, 0, D, packed);
  const addend = spillBuffer ? bytes / 2 : bytes;
  stream.unmasked(Opcode.Add, plan.lanes, addresses, withRegion(addresses, consecutive), immediate(D), addend);
}

/** Brings an offset into the frame within a message's reach. Returns what the message must add. */
function reach(emitter: Emitter, offset: number): number {
  const { spillBuffer, spillShift, device } = emitter;
  if (spillBuffer) return spillBuffer.reach(offset - spillShift);
  // An address is checked against the bounds before the offset is added.
  if (offset < spillShift || !lscOffsetFits(device, AddressModel.SurfaceState, offset - spillShift))
    shiftSpillAddresses(emitter, lscOffsetFits(device, AddressModel.SurfaceState, offset) ? 0 : offset);
  return offset - emitter.spillShift;
}

/** A spill or a reload. Lanes go under the execution mask, so that parked lanes keep what they stored. */
export function emitSpillStep(emitter: Emitter, step: Step, frame: SpillFrame): void {
  const { code, plan, stream, device, spillBuffer } = emitter;
  const stores = code.operation(step) === Pseudo.Spill;
  const slot = code.resultSlot(step);
  const shape = code.shape(code.tempAt(slot));
  const isScalar = isScalarShape(shape);
  const isBlock = shape === Shape.Block && device.hasLoadStoreCache;
  const type = rawTypeOf(shape);
  const perLane = lscDescriptor(
    stores ? LscOperation.Store : LscOperation.Load,
    spillBuffer ? AddressModel.Flat : AddressModel.SurfaceState,
    spillBuffer ? AddressSize.A64 : AddressSize.A32,
    type === UD ? DataSize.D32 : DataSize.D64,
    isBlock ? blockDwords : 1,
    stores ? CacheControl.WriteBackWriteBack : CacheControl.CachedCached,
  );
  const register = isScalar ? plan.temporary : emitter.registerOf(slot);
  if (isScalar && stores) stream.unmasked(Opcode.Mov, 1, emitter.temporary(0, type, packed), emitter.source(slot, 0));
  emitAccess(
    emitter,
    SharedFunction.Ugm,
    isScalar || isBlock ? Mode.Scalar : shape === Shape.Block ? Mode.AllLanes : Mode.None,
    isScalar || isBlock ? lscTransposed(perLane) : perLane,
    reach(emitter, frame.offsetOf(shape, code.detail(step))),
    stores ? noRegister : register,
    spillBuffer?.addresses ?? plan.spillAddresses,
    stores ? register : noRegister,
  );
  if (isScalar && !stores)
    stream.unmasked(Opcode.Mov, 1, emitter.destination(slot, 0), emitter.temporary(0, type, scalarRegion));
}
