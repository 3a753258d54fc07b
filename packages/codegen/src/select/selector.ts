import {
  type Block,
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  isOffsetPointer,
  isVector,
  lengthOf,
  noBlock,
  noValue,
} from "@spv2gen/ir";
import { DataType, type Device } from "@spv2gen/machine";
import { listOf, temporaryTable } from "@spv2gen/stage";
import type { Flow } from "../flow/flow.ts";
import type { Payload } from "../payload.ts";
import type { StageFrame } from "../shaders/frame.ts";
import type { StagingNeeds } from "../virtual/message-lanes.ts";
import { type Ref, Shape, noRef, refTo, typed } from "../virtual/ref.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { FlagCache } from "./flags.ts";
import { StepWriter } from "./writer.ts";

/** What the functions of one kernel share while they are selected. */
export interface KernelNeeds {
  readonly device: Device;
  readonly payload: Payload;
  readonly frame: StageFrame | undefined;
  /** The number of each routine found so far, by its index into `Module.functions`. */
  readonly routines: Map<number, number>;
  /** Dwords for each lane of the largest argument list or result. */
  passedUnits: number;
  readonly flagCount: number;
  /** The SIMD width will be at most this. */
  readonly mostLanes: number;
  readonly staging: StagingNeeds;
  usesFloats: boolean;
  usesBarrier: boolean;
  usesGlobalAtomics: boolean;
  usesSampling: boolean;
  usesImageFence: boolean;
  readsBindlessImages: boolean;
  usesSystolicArray: boolean;
  needsUnfusedThreads: boolean;
}

/** A view into a larger temp keeps all of it alive, so it serves only users this close. */
const viewReach = 48;
const fewPredecessors = 64;

export const isWide = (type: Type): boolean => bitsOf(type) === 64 && !isOffsetPointer(elementType(type));

export const rawTypeFor = (type: Type): DataType => (isWide(type) ? DataType.UQ : DataType.UD);
export const laneShapeFor = (type: Type): Shape => (isWide(type) ? Shape.Lanes64 : Shape.Lanes32);

export function floatTypeFor(type: Type): DataType {
  return type === Type.F32 ? DataType.F : type === Type.F64 ? DataType.DF : DataType.HF;
}

/** The state of selection in one function: where each IR value is. The patterns are functions over it. */
export class Selector extends StepWriter {
  readonly func: Func;
  readonly flow: Flow;
  readonly needs: KernelNeeds;
  readonly flags: FlagCache;
  block: Block = noBlock;
  /** The immediate that stands for the SIMD width until that is chosen. */
  readonly simdSize: Ref;
  /** Likewise for `Op.SpillShare`, until the spill frames are laid out. */
  readonly spillShare: Ref;
  /** For each `BlockSurface`, the x, y and base that its payload was made with, or `noValue`. */
  readonly presetFields: Map<Value, readonly Value[]> = new Map();
  /** For a scalar, its ref; for a vector, where its refs start in `#elements`. */
  readonly #refs: Int32Array;
  readonly #incoming = new Map<Value, Map<Block, number>>();
  readonly #firstSteps: Int32Array;
  readonly #elements: Ref[] = [noRef];
  readonly #arrivals = new Map<number, Ref>();

  constructor(flow: Flow, needs: KernelNeeds) {
    super(needs.device, (flow.uses.instructionCount * 1.25) | 0);
    this.func = flow.func;
    this.flow = flow;
    this.needs = needs;
    this.flags = new FlagCache(needs.flagCount);
    this.#refs = temporaryTable(flow.func.valueBound);
    this.#firstSteps = temporaryTable(flow.func.valueBound);
    this.simdSize = refTo(this.code.addTemp(Shape.Immediate), DataType.UD);
    this.spillShare = refTo(this.code.addTemp(Shape.Immediate), DataType.UD);
  }

  diverges(value: Value): boolean {
    return this.flow.divergent[value] === 1;
  }
  /** Whether a value is an instruction of this block with one use, so that its user may absorb it. */
  isFoldable(value: Value): boolean {
    return this.func.block(value) === this.block && this.flow.uses.count(value) === 1;
  }
  isFoldableOp(value: Value, op: Op): boolean {
    return this.func.op(value) === op && this.isFoldable(value);
  }
  isShortLived(value: Value): boolean {
    const { func, flow } = this;
    if (flow.uses.reach(value) > viewReach) return false;
    for (let index = 0; index < flow.uses.count(value); index++) {
      const user = flow.uses.user(value, index);
      if (func.block(user) !== this.block || func.op(user) === Op.Phi) return false;
    }
    return true;
  }

  /** Whether the rest of a narrow value's dword is zero. */
  isZeroExtended(value: Value): boolean {
    return this.func.op(value) === Op.Load && this.device.hasLoadStoreCache;
  }
  /** Whether a ref is all of a temp that holds just one value of this type. */
  isWholeTemp(ref: Ref, type: Type): boolean {
    const shape = this.code.shapeOf(ref);
    return shape === laneShapeFor(type) || shape === (isWide(type) ? Shape.Scalar64 : Shape.Scalar32);
  }
  /** Whether a boolean is only branched on or chosen by, in this block, and so needs no dword. */
  feedsOnlyGuards(value: Value): boolean {
    const { func, flow } = this;
    for (let index = 0; index < flow.uses.count(value); index++) {
      const user = flow.uses.user(value, index);
      const isGuarded = func.op(user) === Op.Br || (func.op(user) === Op.Select && func.type(user) !== Type.I1);
      if (!isGuarded || func.block(user) !== this.block) return false;
    }
    return true;
  }

  /** Which operand of a phi comes from this block. A phi with many is indexed, or a large switch would be quadratic. */
  incomingIndex(phi: Value): number {
    const { func } = this;
    const count = func.argCount(phi);
    if (count <= fewPredecessors) return func.incomingIndex(phi, this.block);
    if (!this.#incoming.has(phi))
      this.#incoming.set(phi, new Map(listOf(count, (index) => [func.incomingBlock(phi, index), index])));
    return this.#incoming.get(phi)!.get(this.block)!;
  }

  /** Notes that the steps from here on are an instruction's own. */
  startValue(value: Value): void {
    this.#firstSteps[value] = this.code.stepCount;
    this.code.location = this.func.location(value);
  }
  firstStepOf(value: Value): number {
    return this.#firstSteps[value]!;
  }

  /** Where a scalar is, with an unsigned type of 32 or 64 bits. */
  ref(value: Value): Ref {
    const known = this.#refs[value]! as Ref;
    return known === noRef ? this.#materialize(value) : known;
  }
  as(value: Value, type: DataType): Ref {
    return typed(this.ref(value), type);
  }
  element(vector: Value, index: number): Ref {
    if (!isVector(this.func.type(vector))) return this.ref(vector);
    if (this.#refs[vector] === noRef) this.defineElements(vector);
    return this.#elements[this.#refs[vector]! + index]!;
  }

  bind(value: Value, ref: Ref): void {
    this.#refs[value] = typed(ref, rawTypeFor(this.func.type(value)));
  }
  /** The same bits under another type. */
  alias(value: Value, source: Value): void {
    this.bind(value, this.ref(source));
  }
  bindElements(value: Value, refs: readonly Ref[]): void {
    if (refs.length === 1) return this.bind(value, refs[0]!);
    this.#refs[value] = this.#elements.length;
    for (const ref of refs) this.#elements.push(typed(ref, rawTypeFor(this.func.type(value))));
  }

  /** A new temp for one element of a value. */
  tempFor(value: Value, type: DataType = rawTypeFor(this.func.type(value))): Ref {
    const irType = this.func.type(value);
    if (this.diverges(value)) return this.temp(laneShapeFor(irType), type);
    return this.temp(isWide(irType) ? Shape.Scalar64 : Shape.Scalar32, type);
  }
  /** Gives a scalar a new temp, and returns it as a destination. */
  define(value: Value, type?: DataType): Ref {
    const ref = this.tempFor(value, type);
    this.bind(value, ref);
    return ref;
  }
  defineElements(value: Value): Ref[] {
    const type = this.func.type(value);
    const refs: Ref[] = [];
    const isUndef = this.func.op(value) === Op.Undef;
    for (let index = lengthOf(type); index > 0; index--) {
      refs.push(isUndef ? this.immediate(rawTypeFor(elementType(type)), 0) : this.tempFor(value));
    }
    this.bindElements(value, refs);
    return refs;
  }

  /** Like `inShape`, but an undefined value costs no move. */
  wholeElement(value: Value, index: number, shape: Shape): Ref {
    const { func } = this;
    const scalar = func.op(value) === Op.BuildVector ? func.arg(value, index) : value;
    if (func.op(scalar) !== Op.Undef) return this.inShape(this.element(value, index), shape);
    const ref = this.temp(shape);
    this.result(this.begin(Pseudo.Undefined), ref);
    return ref;
  }

  /** An input with a dword for each lane. It starts in the payload, and is then like any other temp. */
  arrival(key: number): Ref {
    if (!this.#arrivals.has(key)) this.#arrivals.set(key, this.temp(Shape.Lanes32));
    return this.#arrivals.get(key)!;
  }
  /** An input in registers that the frame keeps: uniform, or with a dword for each lane. */
  threadData(key: number, hasLanes = false, byte = 0): Ref {
    return refTo(this.code.addTemp(hasLanes ? Shape.ThreadLanes : Shape.Thread, key, byte), DataType.UD);
  }
  /** Defines the arrivals, after the first label. */
  addArrivals(): void {
    if (this.#arrivals.size === 0) return;
    const body = this.code.sequence.splice(1);
    for (const [key, ref] of this.#arrivals) this.result(this.begin(Pseudo.Arrive, Mode.None, key), ref);
    this.code.sequence = this.code.sequence.concat(body);
  }

  /** The constant in a value, as a signed 32-bit number; `undefined` if it is none, or wider. */
  smallConstant(value: Value): number | undefined {
    const { func } = this;
    if (value === noValue || !func.isConstant(value)) return undefined;
    const low = func.immediate(value);
    return !isWide(func.type(value)) || func.highBits(value) === low >> 31 ? low : undefined;
  }

  #materialize(value: Value): Ref {
    const { func, code } = this;
    const type = func.type(value);
    const raw = rawTypeFor(type);
    switch (func.op(value)) {
      case Op.Constant:
        // True is all ones, as `cmp` writes it.
        return (this.#refs[value] = this.immediate(
          raw,
          type === Type.I1 ? -func.immediate(value) : func.immediate(value),
          func.highBits(value),
        ));
      case Op.Undef:
        return (this.#refs[value] = this.immediate(raw, 0));
      case Op.Parameter: {
        const slot = this.needs.payload.parameter(func.immediate(value), byteSizeOf(type));
        return (this.#refs[value] = refTo(code.addTemp(Shape.Payload, slot), raw));
      }
      case Op.GlobalAddress: {
        const address = this.temp(Shape.Scalar64);
        this.result(this.begin(Pseudo.Address, this.modeFor(address), func.immediate(value)), address);
        return address;
      }
      default:
        // A phi is named by an edge before its block is reached.
        return this.define(value);
    }
  }
}
