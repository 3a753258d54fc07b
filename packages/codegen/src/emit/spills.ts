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
  LscOperation,
  Opcode,
  SharedFunction,
  general,
  immediate,
  lscDescriptor,
  lscOffsetFits,
  lscTransposed,
  scalarRegion,
} from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import type { SpillSlots } from "../allocate/spill-slots.ts";
import { Shape, blockDwords, isScalarShape, rawTypeOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { emitLaneNumbers } from "./arithmetic.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { emitAccess, noRegister } from "./messages.ts";

const { D, UD, UW } = DataType;
const cacheLineBytes = 64;

/** Where a routine's spill slots lie, from the address that it is entered with. */
export class SpillFrame {
  readonly bytes: number;
  readonly #lanes: number;
  readonly #laneStride: number;
  readonly #starts: number[] = [];

  /** With a lane stride of 8, which 64-bit values need, two 32-bit slots are interleaved. */
  constructor(slots: SpillSlots, lanes: number, laneStride: number) {
    this.#lanes = lanes;
    this.#laneStride = laneStride;
    let end = 0;
    for (const shape of [Shape.Lanes64, Shape.Lanes32, Shape.Block, Shape.Scalar64, Shape.Scalar32]) {
      this.#starts[shape] = end;
      end = this.offsetOf(shape, shape === Shape.Lanes32 ? alignUp(slots[shape]!, laneStride / 4) : slots[shape]!);
    }
    this.bytes = alignUp(end, cacheLineBytes);
  }

  offsetOf(shape: Shape, slot: number): number {
    const start = this.#starts[shape]!;
    const sharing = this.#laneStride / 4;
    switch (shape) {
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
  const { plan, stream } = emitter;
  stream.unmasked(
    Opcode.Mul,
    plan.lanes,
    general(plan.spillAddresses, 0, D, packed),
    emitLaneNumbers(emitter),
    immediate(UW),
    laneStride,
  );
  moveSpillAddresses(emitter, base);
}

export function moveSpillAddresses({ plan, stream, spillBuffer }: Emitter, bytes: number): void {
  if (bytes === 0) return;
  stream.unmasked(
    Opcode.Add,
    plan.lanes,
    general(plan.spillAddresses, 0, D, packed),
    general(plan.spillAddresses, 0, D, consecutive),
    immediate(D),
    spillBuffer ? bytes / 2 : bytes,
  );
}

/** A spill or a reload. Lanes go under the execution mask, so that parked lanes keep what they stored. */
export function emitSpillStep(emitter: Emitter, step: Step, frame: SpillFrame): void {
  const { code, plan, stream, device, spillBuffer } = emitter;
  const stores = code.operation(step) === Pseudo.Spill;
  const slot = code.resultSlot(step);
  const shape = code.shape(code.tempAt(slot));
  const isScalar = isScalarShape(shape);
  const isUniform = isScalar || shape === Shape.Block;
  const type = rawTypeOf(shape);
  const perLane = lscDescriptor(
    stores ? LscOperation.Store : LscOperation.Load,
    spillBuffer ? AddressModel.Flat : AddressModel.SurfaceState,
    spillBuffer ? AddressSize.A64 : AddressSize.A32,
    type === UD ? DataSize.D32 : DataSize.D64,
    shape === Shape.Block ? blockDwords : 1,
    stores ? CacheControl.WriteBackWriteBack : CacheControl.CachedCached,
  );
  const offset = frame.offsetOf(shape, code.detail(step));
  const excess = spillBuffer || lscOffsetFits(device, AddressModel.SurfaceState, offset) ? 0 : offset;
  const register = isScalar ? plan.temporary : emitter.registerOf(slot);
  if (isScalar && stores) stream.unmasked(Opcode.Mov, 1, emitter.temporary(0, type, packed), emitter.source(slot, 0));
  moveSpillAddresses(emitter, excess);
  const descriptor = isUniform ? lscTransposed(perLane) : perLane;
  const mode = isUniform ? Mode.Scalar : Mode.None;
  emitAccess(
    emitter,
    SharedFunction.Ugm,
    mode,
    descriptor,
    spillBuffer?.reach(offset) ?? offset - excess,
    stores ? noRegister : register,
    spillBuffer?.addresses ?? plan.spillAddresses,
    stores ? register : noRegister,
  );
  moveSpillAddresses(emitter, -excess);
  if (isScalar && !stores)
    stream.unmasked(Opcode.Mov, 1, emitter.destination(slot, 0), emitter.temporary(0, type, scalarRegion));
}
