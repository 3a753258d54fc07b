import { Decoration, FPFastMathMode, SpvOp, opcodeName } from "@spv2gen/headers";
import {
  type Block,
  Builder,
  type Dominators,
  Flag,
  type Func,
  type ImageOperands,
  type ImageShape,
  Type,
  TypeKind,
  type Value,
  elementType,
  isVector,
  kindOf,
  noValue,
  withElement,
} from "@spv2gen/ir";
import type { Module as SpirvModule } from "@spv2gen/reader";
import { materialize } from "./constants/materialize.ts";
import { refuseInstruction } from "./extensions/dialect.ts";
import { shaderFloatFlags } from "./shaders/float-flags.ts";
import type { Leaf, SpirvType } from "./types.ts";
import type { Unit } from "./unit.ts";

/** What a SPIR-V value becomes: one IR value, or one for each leaf of an aggregate. */
export type Translated = Value | readonly Value[];

/** Translates the instruction that the translator is at, and gives its result if it has one. */
export type Handler = (translator: Translator) => Translated | void;

/** By opcode, or by the number of an extended instruction. */
export type Handlers<Key extends number = SpvOp> = Readonly<Partial<Record<Key, Handler>>>;

/** Offsets within an id's record. It holds only while `Stamp` is that of the translator. */
enum Slot {
  Stamp,
  /** A value, or the complement of an index into the aggregates. */
  Value,
  Shape,
  Block,
  Size,
}

export const slotsFor = (spirv: SpirvModule): Int32Array => new Int32Array(spirv.bound * Slot.Size);

const entryBlock = 0 as Block;
const fastMathFlags: readonly (readonly [FPFastMathMode, Flag])[] = [
  [FPFastMathMode.NotNaN | FPFastMathMode.Fast, Flag.NoNaNs],
  [FPFastMathMode.NotInf | FPFastMathMode.Fast, Flag.NoInfinities],
  [FPFastMathMode.NSZ | FPFastMathMode.Fast, Flag.NoSignedZeros],
  [FPFastMathMode.AllowRecip | FPFastMathMode.Fast, Flag.Reciprocal],
  [FPFastMathMode.AllowContract | FPFastMathMode.Fast, Flag.Contract],
  [FPFastMathMode.AllowReassoc | FPFastMathMode.Fast, Flag.Reassociate],
  [FPFastMathMode.Fast, Flag.Approximate],
];

/**
 * The state of one function's translation, and all that a `Handler` works with. Operands are numbered from 0, after the
 * result. Each way of getting one checks its kind, its type and that its definition dominates the use.
 */
export class Translator {
  readonly unit: Unit;
  readonly words: Uint32Array;
  readonly func: Func;
  builder: Builder;
  /** The current instruction, and the word offsets of its operand 0 and of its end. */
  at = 0;
  first = 0;
  end = 0;
  /** Its result type. Only an instruction that has one may read this. */
  type!: SpirvType;
  /** Whether multiplies and adds may be fused where no decoration says. */
  contracts = false;
  dominators: Dominators | undefined = undefined;
  /** The block of a label, while the body is translated. */
  blockOf!: (label: number) => Block;
  /** The function's SPIR-V return type, and where an aggregate of that type goes. */
  returnType: SpirvType | undefined = undefined;
  returnPointer: Value = noValue;
  /** Under 32-bit addressing, the variables that hold a whole 64-bit pointer. */
  wideVariables: ReadonlySet<number> | undefined = undefined;
  /** Addresses of private copies of built-in variables, which still have the type that the module gave them. */
  readonly disguisedBuiltIns: { address: Value; variable: number }[] = [];
  /** What each result of `OpImageTexelPointer` points to. */
  texels: Map<Value, { readonly shape: ImageShape; readonly operands: ImageOperands }> | undefined = undefined;
  readonly #slots: Int32Array;
  readonly #stamp: number;
  readonly #aggregates: (readonly Value[])[] = [];
  readonly #entryBuilder: Builder;
  #lastHoisted = noValue;
  /** What `first` and `end` count in: the module's words, but for `withOperands`. */
  #operands: Uint32Array;

  constructor(unit: Unit, func: Func, slots: Int32Array) {
    this.unit = unit;
    this.words = this.#operands = unit.spirv.words;
    this.func = func;
    this.#slots = slots;
    // No id is 0, so its record counts the table's users.
    this.#stamp = ++slots[Slot.Stamp]!;
    this.builder = new Builder(func).atEndOf(func.addBlock());
    this.#entryBuilder = new Builder(func).atEndOf(entryBlock);
  }

  invalid(message: string, id?: number): never {
    this.unit.refuse("invalid", message, this.at, id);
  }
  unsupported(message: string, id?: number): never {
    this.unit.refuse("unsupported", message, this.at, id);
  }

  /** Runs the handler of an opcode on the current operands. */
  dispatch(opcode: SpvOp): Translated | void {
    const handler = this.unit.dialect.handlers[opcode];
    return handler === undefined ? refuseInstruction(this, opcode) : handler(this);
  }

  /** Gives an id its value, which must be of the type. */
  define(id: number, type: SpirvType, result: Translated): void {
    const fits = typeof result === "number" ? this.func.type(result) === type.ir : type.isAggregate;
    if (!fits) this.invalid("the result type does not fit the operands");
    if (!type.hasValues) return;
    if (typeof result !== "number") this.unit.countLeaves(result.length, this.at);
    const slot = id * Slot.Size;
    const slots = this.#slots;
    slots[slot + Slot.Stamp] = this.#stamp;
    slots[slot + Slot.Value] = typeof result === "number" ? result : -this.#aggregates.push(result);
    slots[slot + Slot.Shape] = type.shape;
    slots[slot + Slot.Block] = this.builder.block;
    if (this.unit.dialect.readsDecorations) this.unit.dialect.decorate(this, id, result);
  }
  isDefined(id: number): boolean {
    return this.#slots[id * Slot.Size + Slot.Stamp] === this.#stamp;
  }

  /** Runs a handler as if the result had another type, and some operands other types and values. */
  asIf(
    type: SpirvType,
    operands: readonly ({ type: SpirvType; value: Value } | undefined)[],
    handler: Handler,
  ): Translated | void {
    const slots = this.#slots;
    const actual = this.type;
    const starts = operands.map((_, operand) => this.#use(this.word(operand)));
    const records = starts.map((start) => slots.slice(start, start + Slot.Size));
    operands.forEach(
      (operand, index) => operand && slots.set([operand.value, operand.type.shape], starts[index]! + Slot.Value),
    );
    this.type = type;
    const result = handler(this);
    this.type = actual;
    records.forEach((record, index) => slots.set(record, starts[index]));
    return result;
  }

  /** Adds instructions at the start of the function, and then returns to the current instruction. */
  hoist<Result>(work: () => Result): Result {
    const { builder, at, first, end, type, func } = this;
    const entry = this.#entryBuilder;
    if (builder !== entry)
      entry.before = this.#lastHoisted === noValue ? func.first(entryBlock) : func.next(this.#lastHoisted);
    const operands = this.#operands;
    this.builder = entry;
    this.#operands = this.words;
    const result = work();
    this.#operands = operands;
    this.#lastHoisted = entry.before === noValue ? func.last(entryBlock) : func.previous(entry.before);
    this.builder = builder;
    this.at = at;
    this.first = first;
    this.end = end;
    this.type = type;
    return result;
  }
  /** Private memory that lasts as long as the function runs. */
  temporary(bytes: number, alignment: number): Value {
    return this.hoist(() => this.builder.alloca(Math.max(bytes, 1), alignment));
  }

  /** Runs a handler on operands that are not in one place. */
  withOperands(words: Uint32Array, handler: Handler): Translated | void {
    const { first, end } = this;
    const outer = this.#operands;
    [this.#operands, this.first, this.end] = [words, 0, words.length];
    const result = handler(this);
    [this.#operands, this.first, this.end] = [outer, first, end];
    return result;
  }

  get count(): number {
    return this.end - this.first;
  }
  /** An operand's own word: an id, or a literal. */
  word(operand: number): number {
    return this.#operands[this.first + operand]!;
  }

  #use(id: number): number {
    const slot = id * Slot.Size;
    if (this.#slots[slot + Slot.Stamp] !== this.#stamp) materialize(this, id);
    const block = this.#slots[slot + Slot.Block]! as Block;
    if (block !== entryBlock && block !== this.builder.block && !this.dominators!.dominates(block, this.builder.block))
      this.invalid("the id's definition does not dominate this use", id);
    return slot;
  }
  #held(slot: number): Translated {
    const value = this.#slots[slot + Slot.Value]!;
    return value < 0 ? this.#aggregates[~value]! : (value as Value);
  }
  #mistyped(operand: number, wanted: string): never {
    this.invalid(`operand ${operand + 1} ${wanted}`, this.word(operand));
  }

  /** The value of any id, of any type. */
  translatedId(id: number): Translated {
    return this.#held(this.#use(id));
  }
  /** An operand of a given type, which may be an aggregate. */
  translated(operand: number, type: SpirvType): Translated {
    const slot = this.#use(this.word(operand));
    if (this.#slots[slot + Slot.Shape] !== type.shape) this.#mistyped(operand, "has the wrong type");
    return this.#held(slot);
  }
  /** An operand that is a number, bool or pointer of a given type. */
  value(operand: number, type: Type): Value {
    const slot = this.#use(this.word(operand));
    if (this.#slots[slot + Slot.Shape] !== type) this.#mistyped(operand, "has the wrong type");
    return this.#slots[slot + Slot.Value]! as Value;
  }
  #ofKind(operand: number, kind: TypeKind, wanted: string): Value {
    const slot = this.#use(this.word(operand));
    const shape: Type = this.#slots[slot + Slot.Shape]!;
    if (shape < 0 || kindOf(shape) !== kind || elementType(shape) === Type.I1) this.#mistyped(operand, wanted);
    return this.#slots[slot + Slot.Value]! as Value;
  }
  /** A scalar or a vector, of any width; `floats` likewise. */
  integers(operand: number): Value {
    return this.#ofKind(operand, TypeKind.Integer, "is not an integer");
  }
  floats(operand: number): Value {
    return this.#ofKind(operand, TypeKind.Float, "is not a float");
  }
  pointer(operand: number): Value {
    return this.#ofKind(operand, TypeKind.Pointer, "is not a pointer");
  }
  /** A scalar of any width, made into one of `type`. */
  integer(operand: number, type: Type, signed = false): Value {
    const value = this.integers(operand);
    if (isVector(this.func.type(value))) this.#mistyped(operand, "is not a scalar");
    return this.builder.resize(type, value, signed);
  }
  /** Any number, bool or pointer. */
  plain(operand: number): Value {
    const slot = this.#use(this.word(operand));
    if (this.#slots[slot + Slot.Shape]! < 0) this.#mistyped(operand, "is not a scalar or a vector");
    return this.#slots[slot + Slot.Value]! as Value;
  }
  /** The SPIR-V type of an operand, which `declaredBy` must declare if it is given. */
  typeOf(operand: number, declaredBy?: SpvOp): SpirvType {
    const id = this.word(operand);
    this.#use(id);
    const type = this.unit.types.peek(this.words[this.unit.spirv.definitions[id]! + 1]!, this.at);
    if (declaredBy !== undefined && type.opcode !== declaredBy)
      this.#mistyped(operand, `is not of an ${opcodeName(declaredBy)}`);
    return type;
  }
  /** An untyped pointer points to what is `assumed`, or else to bytes. */
  pointeeOf(operand: number, assumed?: SpirvType | Type): SpirvType {
    const { types } = this.unit;
    const pointer = this.typeOf(operand, SpvOp.TypePointer);
    const variant = this.unit.isShader ? this.unit.pointees.get(this.word(operand)) : undefined;
    if (variant !== undefined) return variant;
    if (!pointer.isUntyped || assumed === undefined) return types.pointee(pointer, this.at);
    return typeof assumed === "number" ? types.plain(assumed) : assumed;
  }
  constant(operand: number): number {
    return this.unit.constantInteger(this.word(operand), this.at);
  }
  leavesOf(type: SpirvType): readonly Leaf[] {
    return this.unit.types.leavesOf(type, this.at);
  }

  /** The result type, which must be a number or pointer of a kind, or a vector of such. */
  resultOf(kind: TypeKind): Type {
    const shape: Type = this.type.shape;
    if (shape <= 0 || kindOf(shape) !== kind || elementType(shape) === Type.I1) this.#mistypedResult();
    return shape;
  }
  /** The result type, which must be a bool or a vector of them. */
  boolResult(): Type {
    const shape: Type = this.type.shape;
    if (shape !== withElement(shape, Type.I1) || shape < 0) this.#mistypedResult();
    return shape;
  }
  #mistypedResult(): never {
    this.invalid("the instruction cannot have this result type");
  }

  /** The word offset of the first parameter of a decoration of the result, or 0. */
  decoration(decoration: Decoration): number {
    return this.unit.spirv.findDecoration(this.words[this.at + 2]!, decoration);
  }
  wrapFlags(): number {
    let flags: number = Flag.None;
    for (const { decoration } of this.unit.spirv.decorations(this.words[this.at + 2]!)) {
      if (decoration === Decoration.NoSignedWrap) flags |= Flag.NoSignedWrap;
      else if (decoration === Decoration.NoUnsignedWrap) flags |= Flag.NoUnsignedWrap;
    }
    return flags;
  }
  floatFlags(): number {
    const freedom = this.unit.isShader ? this.unit.shared(shaderFloatFlags) : Flag.Contract;
    let flags: number = (this.contracts ? freedom : Flag.None) | this.unit.linker.fastMathFlags;
    let forbidden: number = Flag.None;
    for (const { decoration, parameters } of this.unit.spirv.decorations(this.words[this.at + 2]!)) {
      if (decoration === Decoration.NoContraction) forbidden = freedom | Flag.Contract | Flag.Reassociate;
      else if (decoration === Decoration.FPFastMathMode)
        for (const [modes, flag] of fastMathFlags) if (this.words[parameters]! & modes) flags |= flag;
    }
    return flags & ~forbidden;
  }
}
