/**
 * Most instructions differ from an earlier one only in registers, waits and immediates. So each shape is encoded and
 * looked up in the compaction tables once, and kept in a small cache where a newer shape replaces an older.
 */
import type { Device } from "../device.ts";
import { type Instruction, sourceOf } from "../instruction.ts";
import { Format, OpcodeTrait, formatOf, hasTargets, hasTrait } from "../opcode-table.ts";
import { type DataType, isGeneral, isImmediate, typeOf, withoutGeneralNumber } from "../operand.ts";
import { type CompactedForm, compactorOf } from "./compaction.ts";
import { storedSourceCountOf } from "./dialect.ts";
import { type Field, absent, newWords, put } from "./field.ts";
import type { Layout } from "./layout.ts";
import { ScoreboardClass, classOf } from "./scoreboard.ts";
import { ShapeEncoder } from "./shape-encoder.ts";

const slotBits = 12;

/** Where the scoreboard field and the operands' register numbers go. */
export interface OpenFields {
  readonly scoreboard: Field;
  readonly dst: Field;
  readonly src0: Field;
  readonly src1: Field;
  readonly src2: Field;
}

const noFields: OpenFields = { scoreboard: absent, dst: absent, src0: absent, src1: absent, src2: absent };

export class Shape {
  /** What the shape was made from. Operands have no general register's number. */
  opcode = -1;
  subfunction = 0;
  options = 0;
  lanes = 0;
  firstLane = 0;
  predicate = 0;
  condition = 0;
  flag = 0;
  dst = 0;
  src0 = 0;
  src1 = 0;
  src2 = 0;
  descriptor = 0;
  extendedDescriptor = 0;
  src1Length = 0;
  src0Immediate = 0;
  src2Immediate = 0;

  full0 = 0;
  full1 = 0;
  full2 = 0;
  full3 = 0;
  short0 = 0;
  short1 = 0;
  fullFields: OpenFields = noFields;
  /** None if the shape has no compacted form. */
  shortFields: OpenFields | undefined = undefined;
  /** All ones for an operand that names a general register. */
  dstMask = 0;
  src0Mask = 0;
  src1Mask = 0;
  src2Mask = 0;
  /** Of an immediate that has a word to itself. */
  immediateType: DataType | undefined = undefined;
  hasTargets = false;
  scoreboardClass: ScoreboardClass = ScoreboardClass.InOrder;
}

const isTernary = (format: Format): boolean => format >= Format.Ternary && format <= Format.Systolic;

export class Shapes {
  readonly #device: Device;
  readonly #layout: Layout;
  readonly #encoder: ShapeEncoder;
  readonly #short = newWords();
  readonly #basicFields: OpenFields;
  readonly #ternaryFields: OpenFields;
  readonly #shortFields = new Map<CompactedForm, OpenFields>();
  readonly #slots: (Shape | undefined)[] = Array<Shape | undefined>(1 << slotBits).fill(undefined);

  constructor(device: Device) {
    const layout = device.layout();
    this.#device = device;
    this.#layout = layout;
    this.#encoder = new ShapeEncoder(layout);
    const { scoreboard, basic, ternary } = layout;
    const registers = ({ dst, src0, src1 }: Layout["basic"], src2: Field): OpenFields => ({
      scoreboard,
      dst: dst.register,
      src0: src0.register,
      src1: src1.register,
      src2,
    });
    this.#basicFields = registers(basic, absent);
    this.#ternaryFields = registers(ternary, ternary.src2.register);
  }

  /** None if the instruction cannot be encoded. */
  of(instruction: Instruction): Shape | undefined {
    const { opcode, subfunction, options, lanes, firstLane, predicate, condition, flag } = instruction;
    const { descriptor, extendedDescriptor, src1Length } = instruction;
    const dst = withoutGeneralNumber(instruction.dst);
    const src0 = withoutGeneralNumber(instruction.src0);
    const src1 = withoutGeneralNumber(instruction.src1);
    const src2 = withoutGeneralNumber(instruction.src2);
    const src0Immediate = isImmediate(src0) && isTernary(formatOf(opcode)) ? instruction.immediate : 0;
    const src2Immediate = isImmediate(src2) ? instruction.immediateHigh : 0;
    const controls = opcode ^ (lanes << 7) ^ (firstLane << 10) ^ (predicate << 15) ^ (condition << 17) ^ (flag << 21);
    const hash =
      Math.imul(controls ^ (subfunction << 24), 0x9e3779b1) +
      Math.imul(dst ^ (options << 6), 0x85ebca6b) +
      Math.imul(src0 ^ descriptor ^ (src0Immediate << 6), 0xc2b2ae35) +
      Math.imul(src1 ^ (extendedDescriptor >>> 12), 0x27d4eb2f) +
      Math.imul(src2 ^ (src2Immediate << 6), 0x165667b1);
    const shape = (this.#slots[hash >>> (32 - slotBits)] ??= new Shape());
    if (
      shape.opcode === opcode &&
      shape.dst === dst &&
      shape.src0 === src0 &&
      shape.src1 === src1 &&
      shape.src2 === src2 &&
      shape.subfunction === subfunction &&
      shape.options === options &&
      shape.lanes === lanes &&
      shape.firstLane === firstLane &&
      shape.predicate === predicate &&
      shape.condition === condition &&
      shape.flag === flag &&
      shape.descriptor === descriptor &&
      shape.extendedDescriptor === extendedDescriptor &&
      shape.src1Length === src1Length &&
      shape.src0Immediate === src0Immediate &&
      shape.src2Immediate === src2Immediate
    )
      return shape;
    return this.#fill(shape, instruction, src0Immediate, src2Immediate);
  }

  #fill(shape: Shape, instruction: Instruction, src0Immediate: number, src2Immediate: number): Shape | undefined {
    if (!this.#encoder.encode(instruction)) return undefined;
    shape.opcode = instruction.opcode;
    shape.subfunction = instruction.subfunction;
    shape.options = instruction.options;
    shape.lanes = instruction.lanes;
    shape.firstLane = instruction.firstLane;
    shape.predicate = instruction.predicate;
    shape.condition = instruction.condition;
    shape.flag = instruction.flag;
    shape.dst = withoutGeneralNumber(instruction.dst);
    shape.src0 = withoutGeneralNumber(instruction.src0);
    shape.src1 = withoutGeneralNumber(instruction.src1);
    shape.src2 = withoutGeneralNumber(instruction.src2);
    shape.descriptor = instruction.descriptor;
    shape.extendedDescriptor = instruction.extendedDescriptor;
    shape.src1Length = instruction.src1Length;
    shape.src0Immediate = src0Immediate;
    shape.src2Immediate = src2Immediate;
    this.#findOpenFields(shape, instruction);
    this.#keepWords(shape, formatOf(instruction.opcode), storedSourceCountOf(instruction, this.#layout));
    return shape;
  }

  #findOpenFields(shape: Shape, instruction: Instruction): void {
    const format = formatOf(instruction.opcode);
    const sources = storedSourceCountOf(instruction, this.#layout);
    const hasDst = hasTrait(instruction.opcode, OpcodeTrait.Destination);
    shape.fullFields =
      this.#layout.dialect?.formOf(instruction)?.registers ??
      (isTernary(format) ? this.#ternaryFields : this.#basicFields);
    shape.dstMask = hasDst && isGeneral(instruction.dst) ? -1 : 0;
    shape.src0Mask = sources > 0 && isGeneral(instruction.src0) ? -1 : 0;
    shape.src1Mask = sources > 1 && isGeneral(instruction.src1) ? -1 : 0;
    shape.src2Mask = sources > 2 && isGeneral(instruction.src2) ? -1 : 0;
    const last = sourceOf(instruction, sources - 1);
    shape.immediateType = sources > 0 && !isTernary(format) && isImmediate(last) ? typeOf(last) : undefined;
    shape.hasTargets = hasTargets(instruction);
    shape.scoreboardClass = classOf(instruction, this.#device);
  }

  #keepWords(shape: Shape, format: Format, sources: number): void {
    const { full } = this.#encoder;
    const short = this.#short;
    shape.full0 = full[0]!;
    shape.full1 = full[1]!;
    shape.full2 = full[2]!;
    shape.full3 = full[3]!;
    short[0] = short[1] = 0;
    put(short, this.#layout.compacted, 1);
    const form = compactorOf(this.#layout).formOf(format, shape.immediateType, sources);
    shape.shortFields = form?.compact(full, short) ? this.#placesIn(form, shape.fullFields) : undefined;
    shape.short0 = short[0];
    shape.short1 = short[1];
  }

  #placesIn(form: CompactedForm, { scoreboard, dst, src0, src1, src2 }: OpenFields): OpenFields {
    if (!this.#shortFields.has(form))
      this.#shortFields.set(form, {
        scoreboard: form.placeOf(scoreboard),
        dst: form.placeOf(dst),
        src0: form.placeOf(src0),
        src1: form.placeOf(src1),
        src2: form.placeOf(src2),
      });
    return this.#shortFields.get(form)!;
  }
}
