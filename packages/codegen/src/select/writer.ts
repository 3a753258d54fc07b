import {
  DataType,
  type Device,
  Modifier,
  Opcode,
  OpcodeTrait,
  hasTrait,
  isFloatType,
  isSignedIntegerType,
  typeSize,
} from "@spv2gen/machine";
import { temporaryTable } from "@spv2gen/stage";
import { VirtualCode } from "../virtual/code.ts";
import {
  type Ref,
  Shape,
  isScalarShape,
  isVirtual,
  modified,
  noRef,
  pitchOf,
  rawTypeOf,
  refTo,
  tempOf,
  typed,
  viewByte,
  viewModifier,
  viewType,
} from "../virtual/ref.ts";
import { Mode, type Operation, Pseudo, type Step, noStep } from "../virtual/step.ts";

/** A copy is shared only among steps this close, so that it does not hold a register for long. */
const laneCopyReach = 32;
const scalarCopyReach = 1024;
const copyCacheSize = 256;

const sizeOf = (ref: Ref): number => typeSize(viewType(ref));
const unsignedTypeOfSize = (bytes: number): DataType => DataType.UB + 31 - Math.clz32(bytes);

/** Appends steps, copying any source that the hardware cannot read where it is. Patterns need not know those rules. */
export class StepWriter {
  readonly device: Device;
  readonly code: VirtualCode;
  #blockStart = 0;
  /** Recent copies, by a hash of what they copy. */
  readonly #copies = temporaryTable(copyCacheSize).fill(noStep);

  constructor(device: Device, expectedSteps: number) {
    this.device = device;
    this.code = new VirtualCode(expectedSteps);
  }

  /** A step whose operands the caller adds next. */
  begin(operation: Operation, mode: number = Mode.None, detail = 0): Step {
    const step = this.code.addStep(operation, mode, detail);
    this.code.sequence.push(step);
    if (operation === Pseudo.Label || operation === Pseudo.Unmask) this.#blockStart = step;
    return step;
  }
  result(step: Step, ref: Ref): void {
    this.code.addResult(step, ref);
    if (isVirtual(this.code.shapeOf(ref))) this.code.setData(tempOf(ref), step);
  }
  /** The step of this block that last wrote a temp, or `noStep`. */
  localDefiner(ref: Ref): Step {
    const temp = tempOf(ref);
    return isVirtual(this.code.shape(temp)) && this.code.data(temp) > this.#blockStart
      ? (this.code.data(temp) as Step)
      : noStep;
  }

  temp(shape: Shape, type: DataType = rawTypeOf(shape)): Ref {
    return refTo(this.code.addTemp(shape), type);
  }
  /** A new temp with the same lanes as another. */
  tempLike(model: Ref, type: DataType, wide = typeSize(type) === 8): Ref {
    if (this.isUniform(model)) return this.temp(wide ? Shape.Scalar64 : Shape.Scalar32, type);
    return this.temp(wide ? Shape.Lanes64 : Shape.Lanes32, type);
  }
  immediate(type: DataType, low: number, high = 0): Ref {
    return refTo(this.code.addTemp(Shape.Immediate, low, high), type);
  }
  isImmediate(ref: Ref): boolean {
    return this.code.shapeOf(ref) === Shape.Immediate;
  }
  isUniform(ref: Ref): boolean {
    return pitchOf(this.code.shapeOf(ref)) === 0;
  }
  bitsOf(immediate: Ref): number {
    return this.code.data(tempOf(immediate));
  }

  /** Some bytes of a value, as a type of their own. Part of an immediate is a new immediate, extended to 32 bits. */
  part(ref: Ref, type: DataType, byte: number): Ref {
    if (!this.isImmediate(ref)) return refTo(tempOf(ref), type, viewByte(ref) + byte);
    const word = byte < 4 ? this.bitsOf(ref) : this.code.highBits(tempOf(ref));
    const unused = 32 - 8 * typeSize(type);
    const top = (word >> (8 * (byte & 3))) << unused;
    return isSignedIntegerType(type)
      ? this.immediate(DataType.D, top >> unused)
      : this.immediate(DataType.UD, top >>> unused);
  }

  /** A source with its sign changed. */
  negated(ref: Ref): Ref {
    if (this.isImmediate(ref) && sizeOf(ref) === 4) {
      const bits = this.bitsOf(ref);
      return viewType(ref) === DataType.F
        ? this.immediate(DataType.F, bits ^ (1 << 31))
        : this.immediate(DataType.D, -bits);
    }
    const source = this.inRegister(ref);
    return modified(source, viewModifier(source) ^ Modifier.Negate);
  }

  inRegister(ref: Ref): Ref {
    return this.isImmediate(ref) ? this.#copied(ref, sizeOf(ref) === 8 ? Shape.Scalar64 : Shape.Scalar32) : ref;
  }
  /** The value at the start of a temp of the given shape, as messages and phis need it. */
  inShape(ref: Ref, shape: Shape): Ref {
    return this.code.shapeOf(ref) === shape && viewByte(ref) === 0 ? ref : this.#copied(ref, shape);
  }
  /** Uniform, or with each lane at the same bytes of its register as in a destination of this pitch. */
  isAligned(ref: Ref, pitch: number): boolean {
    const own = pitchOf(this.code.shapeOf(ref));
    return own === 0 || (own === pitch && viewByte(ref) === 0);
  }
  aligned(ref: Ref, pitch: number): Ref {
    return this.isAligned(ref, pitch) ? ref : this.#copied(ref, pitch === 8 ? Shape.Lanes64 : Shape.Lanes32);
  }

  /** Copies with an integer type, since only integer moves may change where a lane lies. */
  #copied(ref: Ref, shape: Shape): Ref {
    const { code } = this;
    const bytes = this.isImmediate(ref) ? Math.max(4, sizeOf(ref)) : sizeOf(ref);
    const source = refTo(tempOf(ref), unsignedTypeOfSize(bytes), viewByte(ref));
    const hash = (tempOf(ref) * 3 + viewByte(ref) * 16 + shape) & (copyCacheSize - 1);
    let copy = this.#copies[hash]! as Step;
    const isNear =
      copy > this.#blockStart && code.stepCount - copy < (isScalarShape(shape) ? scalarCopyReach : laneCopyReach);
    if (
      !isNear ||
      code.ref(code.sourceSlot(copy)) !== source ||
      code.shapeOf(code.ref(code.resultSlot(copy))) !== shape
    ) {
      const dst = this.temp(shape, bytes === 8 ? DataType.UQ : DataType.UD);
      copy = this.#copies[hash] = this.#append(
        Opcode.Mov,
        dst,
        this.#noBroadcastByte(source, dst),
        noRef,
        noRef,
        Mode.None,
        0,
      );
    }
    return modified(refTo(code.tempAt(code.resultSlot(copy)), viewType(ref)), viewModifier(ref));
  }

  /** A byte source is only safe in src0, and there only if it is not broadcast. */
  #widened(ref: Ref): Ref {
    if (sizeOf(ref) !== 1) return ref;
    const wide = this.tempLike(ref, DataType.D);
    this.#append(Opcode.Mov, wide, modified(ref, Modifier.None), noRef, noRef, Mode.None, 0);
    return modified(wide, viewModifier(ref));
  }
  #noBroadcastByte(ref: Ref, dst: Ref): Ref {
    return this.isUniform(ref) && (!this.isUniform(dst) || isFloatType(viewType(dst))) ? this.#widened(ref) : ref;
  }

  /** The outer sources of a ternary instruction may be 16-bit immediates. */
  #ternaryEnd(ref: Ref, signed: boolean): Ref {
    if (!this.isImmediate(ref) || sizeOf(ref) === 2) return ref;
    if (isFloatType(viewType(ref))) return this.inRegister(ref);
    const bits = this.bitsOf(ref);
    if (bits >>> 16 === 0) return typed(ref, DataType.UW);
    return signed && bits >> 15 === -1 ? typed(ref, DataType.W) : this.inRegister(ref);
  }

  /** A source of an Align16 instruction, which takes no immediate and cannot broadcast a double. */
  #vector(ref: Ref, dst: Ref): Ref {
    const isWide = sizeOf(ref) === 8;
    if (isWide && !this.isUniform(dst)) return this.inShape(ref, Shape.Lanes64);
    return this.aligned(this.inRegister(ref), isWide ? 8 : 4);
  }

  move(dst: Ref, source: Ref, mode: number = Mode.None): Step {
    return this.alu(Opcode.Mov, dst, source, noRef, noRef, mode);
  }

  /** One machine opcode. A uniform destination makes it run in one lane; for a null one, `mode` says. */
  alu(opcode: Opcode, dst: Ref, first: Ref, second = noRef, third = noRef, mode: number = Mode.None, detail = 0): Step {
    let a = first;
    let b = second;
    let c = third;
    if (c !== noRef && this.device.hasAlign16Ternary) {
      return this.#append(opcode, dst, this.#vector(a, dst), this.#vector(b, dst), this.#vector(c, dst), mode, detail);
    } else if (c !== noRef) {
      const signed = opcode === Opcode.Add3 || opcode === Opcode.Mad;
      a = this.#ternaryEnd(a, signed);
      b = this.#widened(this.inRegister(b));
      c = this.#widened(this.#ternaryEnd(c, signed));
    } else if (b !== noRef) {
      const misplaced = this.isImmediate(a) ? !this.isImmediate(b) : sizeOf(b) === 1 && sizeOf(a) !== 1;
      if (misplaced && hasTrait(opcode, OpcodeTrait.Commutes) && (opcode !== Opcode.Mul || sizeOf(a) === sizeOf(b))) {
        a = second;
        b = first;
      }
      a = this.inRegister(a);
      b = sizeOf(b) === 8 ? this.inRegister(b) : this.#widened(b);
    } else if (opcode !== Opcode.Mov) a = this.inRegister(a);
    a = this.#noBroadcastByte(a, dst);

    const pitch = Math.max(pitchOf(this.code.shapeOf(dst)), sizeOf(dst), 4);
    const { fixesFloatLanePlaces, fixesLongLanePlaces } = this.device;
    const isFloat = isFloatType(viewType(dst)) || isFloatType(viewType(a));
    const isLong = sizeOf(dst) === 8 || sizeOf(a) === 8;
    if ((isFloat && fixesFloatLanePlaces) || (isLong && fixesLongLanePlaces) || opcode === Opcode.Math) {
      a = this.aligned(a, pitch);
      b = this.aligned(b, pitch);
    }
    return this.#append(opcode, dst, a, b, this.aligned(c, pitch), mode, detail);
  }

  #append(opcode: Opcode, dst: Ref, a: Ref, b: Ref, c: Ref, mode: number, detail: number): Step {
    const { code } = this;
    const step = this.begin(opcode, mode | this.modeFor(dst), detail);
    this.result(step, dst);
    code.addSource(step, a);
    if (b !== noRef) code.addSource(step, b);
    if (c !== noRef) code.addSource(step, c);
    return step;
  }

  modeFor(dst: Ref): Mode {
    const shape = this.code.shapeOf(dst);
    return shape !== Shape.Null && pitchOf(shape) === 0 ? Mode.Scalar : Mode.None;
  }
}
