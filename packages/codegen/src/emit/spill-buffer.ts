/**
 * Spills that scratch memory cannot hold go to the driver's private buffer, after the thread's private frames there.
 *
 * Its addresses have 64 bits, but the arithmetic here can do with 32, as some devices must. The unit of spill addresses holds
 * each lane's low dword halved, so that its top bit is the carry into the high dword.
 */
import {
  AddressModel,
  DataType,
  Opcode,
  type Operand,
  destinationRegion,
  general,
  immediate,
  lscOffsetFits,
  region,
  scalarRegion,
  withRegion,
  withType,
} from "@spv2gen/machine";
import { emitLaneNumbers } from "./arithmetic.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { emitThreadNumber } from "./threads.ts";

const { D, Q, UD, UW } = DataType;

/** The last of the units for call arguments: two for whole addresses, and one for the high dword. */
export const spillBufferUnits = 3;
/** Each part of a thread's share is a multiple of 2 to this power. */
const granuleShift = 5;
const carryShift = 31;

export class SpillBuffer {
  /** The first register of the whole addresses. */
  readonly addresses: number;
  readonly #emitter: Emitter;
  readonly #high: number;
  /** The offset into the frame that the whole addresses stand for, if that is known. */
  #reached: number | undefined = undefined;

  constructor(emitter: Emitter) {
    const { spillAddresses, unitRegisters } = emitter.plan;
    this.#emitter = emitter;
    this.addresses = spillAddresses - spillBufferUnits * unitRegisters;
    this.#high = spillAddresses - unitRegisters;
  }

  /** The code finds its private frames as if there were no spills, so the payload's base is moved past those before. */
  emitSetUp(baseSlot: number, frameBytes: number, spillBytes: number, laneStride: number): void {
    const emitter = this.#emitter;
    const { stream, plan } = emitter;
    const low = emitter.payloadValue(baseSlot, 0, UD);
    const high = emitter.payloadValue(baseSlot, 4, UD);
    const ownLow = general(this.addresses, 0, UD, scalarRegion);
    const ownHigh = general(this.#high, 0, UD, scalarRegion);
    const slot = withType(emitThreadNumber(emitter), UW);
    this.#addProduct([ownLow, ownHigh], [low, high], slot, frameBytes + spillBytes);
    if (frameBytes > 0) this.#addProduct([low, high], [low, high], slot, spillBytes);
    const halves = general(plan.spillAddresses, 0, UD, consecutive);
    const setHalves = withRegion(halves, packed);
    compute(emitter, Opcode.Shr, ownLow, ownLow, 1);
    compute(emitter, Opcode.Add, ownLow, ownLow, frameBytes / 2);
    stream.unmasked(Opcode.Mul, plan.lanes, setHalves, emitLaneNumbers(emitter), immediate(UW), laneStride / 2);
    stream.unmasked(Opcode.Add, plan.lanes, setHalves, halves, ownLow);
  }

  #addProduct([toLow, toHigh]: Pair, [low, high]: Pair, slot: Operand, bytes: number): void {
    const emitter = this.#emitter;
    const product = emitter.temporary(8, UD, scalarRegion);
    const part = emitter.temporary(12, UD, scalarRegion);
    emitter.stream.unmasked(
      Opcode.Mov,
      1,
      withRegion(product, packed),
      immediate(UD),
      undefined,
      bytes >> granuleShift,
    );
    combine(emitter, Opcode.Mul, product, product, slot);
    compute(emitter, Opcode.Shr, part, product, 32 - granuleShift);
    combine(emitter, Opcode.Add, toHigh, high, part);
    compute(emitter, Opcode.Shl, product, product, granuleShift);
    compute(emitter, Opcode.Shr, product, product, 1);
    compute(emitter, Opcode.Shr, part, low, 1);
    combine(emitter, Opcode.Add, product, product, part);
    compute(emitter, Opcode.Shl, toLow, product, 1);
    compute(emitter, Opcode.Shr, part, product, carryShift);
    combine(emitter, Opcode.Add, toHigh, toHigh, part);
  }

  /** For where other code may have run: a block's start, or a call. */
  forget(): void {
    this.#reached = undefined;
  }

  /** Points the whole addresses at an offset into the frame, or near it. Returns what the message must add. */
  reach(offset: number): number {
    const emitter = this.#emitter;
    const { device, plan, stream } = emitter;
    const rest = offset - (this.#reached ?? 0);
    const isKnown = this.#reached !== undefined;
    if (isKnown && lscOffsetFits(device, AddressModel.Flat, rest)) return rest;
    this.#reached = offset;
    if (isKnown && device.hasInt64) {
      const whole = general(this.addresses, 0, Q, consecutive);
      stream.unmasked(Opcode.Add, plan.lanes, withRegion(whole, packed), whole, immediate(D), rest);
      return 0;
    }
    // An operand spans two registers at most.
    const lanes = Math.min(plan.lanes, device.registerBytes / 4);
    for (let part = 0; part * lanes < plan.lanes; part++) {
      const at = (byte: number): Operand => general(this.addresses + 2 * part, byte, UD, region(2, 1, 0));
      const set = (byte: number): Operand => withRegion(at(byte), destinationRegion(2));
      const halves = general(plan.spillAddresses + part, 0, UD, consecutive);
      stream.unmasked(Opcode.Add, lanes, set(0), halves, immediate(UD), offset / 2);
      stream.unmasked(Opcode.Shr, lanes, set(4), at(0), immediate(UD), carryShift);
      stream.unmasked(Opcode.Shl, lanes, set(0), at(0), immediate(UD), 1);
      stream.unmasked(Opcode.Add, lanes, set(4), at(4), general(this.#high, 0, UD, scalarRegion));
    }
    return 0;
  }
}

type Pair = readonly [low: Operand, high: Operand];

function combine({ stream }: Emitter, opcode: Opcode, to: Operand, a: Operand, b: Operand): void {
  stream.unmasked(opcode, 1, withRegion(to, packed), a, b);
}

function compute({ stream }: Emitter, opcode: Opcode, to: Operand, a: Operand, constant: number): void {
  stream.unmasked(opcode, 1, withRegion(to, packed), a, immediate(UD), constant);
}
