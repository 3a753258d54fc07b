/** The state of one assembly text's translation: its variables, and how instructions reach their bytes. */
import { Op, Type, type Value, bitsOf, constantFromBits, floatConstant } from "@spv2gen/ir";
import { type DiagnosticCode, alignUp, listOf } from "@spv2gen/stage";
import { type TermBuilder, type Word, termsAt } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import { lanesOf } from "../matrices/lanes.ts";
import { type VisaType, convert, isReal, typeNamed, visaType } from "./numbers.ts";
import { type ByLane, type Bytes, Gatherer, bytesOf, everyLane } from "./registers.ts";
import { type Line, type Statement, integerOf, wordsOf } from "./syntax.ts";

/** A variable, or a place within one. An alias shares the bytes of its base. */
export interface Place {
  readonly bytes: Bytes;
  readonly start: number;
  readonly type: VisaType;
  /** The size of the elements that the base was declared with. */
  readonly baseElementBytes: number;
  /** A predicate has a byte for each channel. */
  readonly isPredicate?: boolean;
}

/** A place, and how channels step through it. */
export interface Operand extends Place {
  readonly elementOf: (channel: number) => number;
  readonly modifier?: string | undefined;
}

/** For each lane, the channel that it computes. */
export type Channels = ByLane<number>;

/** The largest register file. */
const mostVariableBytes = 16384;
const widestRegisterBytes = 64;
const packedElements = 8;

export class Assembly {
  readonly translator: Translator;
  readonly builder: TermBuilder;
  readonly gatherer: Gatherer;
  readonly lanes: number;
  readonly registerBytes: number;
  readonly hasSideEffects: boolean;
  /** The innermost is last. */
  readonly scopes: Map<string, Place>[] = [new Map()];
  line: Line | undefined = undefined;

  constructor(translator: Translator, hasSideEffects: boolean) {
    this.translator = translator;
    this.builder = termsAt(translator);
    this.gatherer = new Gatherer(this.builder);
    this.lanes = lanesOf(translator);
    this.registerBytes = translator.unit.linker.target?.registerBytes ?? widestRegisterBytes;
    this.hasSideEffects = hasSideEffects;
  }

  refuse(code: DiagnosticCode, message: string): never {
    const { line, translator } = this;
    const place = line ? `line ${line.number} of the assembly, ${JSON.stringify(line.text.slice(0, 160))}: ` : "";
    return translator.unit.refuse(code, place + message, translator.at);
  }

  integer(text: string | undefined): number {
    const number = integerOf(text ?? "");
    return Number.isSafeInteger(number)
      ? number
      : this.refuse("invalid", `${text ?? "a missing part"} is not a number`);
  }

  newVariable(type: VisaType, count: number): Place {
    if (count < 1 || count * type.bytes > mostVariableBytes)
      this.refuse("unsupported", `a variable must have from 1 to ${mostVariableBytes} bytes`);
    this.translator.unit.countLeaves(Math.ceil(count / this.lanes), this.translator.at);
    const bytes: Bytes = Array.from({ length: alignUp(count * type.bytes, this.registerBytes) });
    return { bytes, start: 0, type, baseElementBytes: type.bytes };
  }

  declare(text: string): void {
    const [, name = "", ...pairs] = wordsOf(text);
    const fields = new Map(pairs.map((pair) => [pair.split("=")[0], pair.split("=")[1]]));
    const kind = fields.get("v_type");
    if (kind !== "G" && kind !== "P")
      this.refuse("unsupported", "only general and predicate variables can be declared");
    const type = kind === "P" ? visaType(Type.I8, "unsigned") : this.#type(fields.get("type") ?? "");
    const [, base, offset] = /^[<(]([^,]+),(.+)[>)]$/.exec(fields.get("alias") ?? "") ?? [];
    if (fields.has("alias") && base === undefined) this.refuse("invalid", "an alias is a variable and an offset");
    const count = this.integer(fields.get("num_elts"));
    const root = base === undefined ? this.newVariable(type, count) : this.variable(base);
    const start = root.start + (offset === undefined ? 0 : this.integer(offset));
    this.scopes.at(-1)!.set(name, { ...root, start, type, isPredicate: kind === "P" });
  }

  #type(name: string): VisaType {
    return typeNamed(name) ?? this.refuse("unsupported", `the type "${name}" is not supported`);
  }

  variable(name: string): Place {
    if (name === "%tsc")
      return this.#scalars([this.builder.nullary(Op.CycleCounter, Type.I64)], visaType(Type.I32, "unsigned"));
    if (name.startsWith("%")) this.refuse("unsupported", `the register ${name} is not supported`);
    return (
      this.scopes.findLast((scope) => scope.has(name))?.get(name) ??
      this.refuse("invalid", `${name} is not declared in this assembly`)
    );
  }

  #scalars(values: readonly Value[], type: VisaType): Place {
    const bytes = values.flatMap((value) => bytesOf(value, everyLane, bitsOf(this.builder.func.type(value)) / 8));
    return { bytes, start: 0, type, baseElementBytes: type.bytes };
  }

  /** `NAME`, `NAME.BYTES` or `NAME(ROW,COLUMN)`. */
  place(text: string): Place {
    const [, name, byte, row, column] =
      /^([%$]?\w+)(?:\.(\w+)|\(([^,]+),([^,]+)\))?$/.exec(text) ??
      this.refuse("unsupported", `the operand ${text} is not supported`);
    const variable = this.variable(name!);
    const offset =
      row === undefined
        ? this.integer(byte ?? "0")
        : this.integer(row) * this.registerBytes + this.integer(column) * variable.type.bytes;
    return { ...variable, start: variable.start + offset };
  }

  #immediate(digits: string, typeName: string): Operand {
    const { func } = this.builder;
    const isBits = /^-?(?:0x[\da-f]+|\d+)$/i.test(digits);
    const bits = isBits ? BigInt(digits.replace("-", "")) * (digits.startsWith("-") ? -1n : 1n) : 0n;
    if (isBits && /^u?v$/i.test(typeName)) {
      const isSigned = typeName.length === 1;
      const nibbles = listOf(packedElements, (index) => bits >> BigInt(4 * index));
      const words = nibbles.map((nibble) =>
        constantFromBits(func, Type.I16, isSigned ? BigInt.asIntN(4, nibble) : nibble & 15n),
      );
      return {
        ...this.#scalars(words, visaType(Type.I16, isSigned ? "signed" : "unsigned")),
        elementOf: (channel) => channel % packedElements,
      };
    }
    const type = this.#type(typeName);
    if (!isBits && (!isReal(type) || Number.isNaN(Number(digits))))
      this.refuse("invalid", `${digits} is not a number of its type`);
    const real = type.kind === "bfloat" ? visaType(Type.F32, "float") : type;
    const value = isBits
      ? constantFromBits(func, type.ir, bits)
      : convert({ word: this.builder.term(floatConstant(func, real.ir, Number(digits))), type: real }, type).value;
    return { ...this.#scalars([value], type), elementOf: () => 0 };
  }

  /** An immediate, a predicate, or a place with a region. */
  operand(text: string, { firstChannel }: Statement): Operand {
    const [, digits, typeName] = /^(-?\d[\w.+-]*):(\w+)$/.exec(text) ?? [];
    if (digits !== undefined) return this.#immediate(digits, typeName!);
    const [, modifier, name, region] =
      /^(?:\((-|~|-?abs)\))?([^<]*)(?:<(.*)>)?$/.exec(text) ?? this.refuse("invalid", `${text} is no operand`);
    const place = this.place(name!);
    if (place.isPredicate) return { ...place, elementOf: (channel) => firstChannel + channel };
    const numbers = region?.split(/[;,]/).map((part) => this.integer(part)) ?? [];
    const [vertical = 0, width = 1, horizontal = 0] = numbers;
    if ((numbers.length !== 1 && numbers.length !== 3) || width < 1) this.refuse("invalid", `${text} needs a region`);
    return {
      ...place,
      modifier,
      elementOf: (channel) => Math.floor(channel / width) * vertical + (channel % width) * horizontal,
    };
  }

  #checked({ bytes, start }: Place, offset: number, count: number): number {
    if (start + offset < 0 || start + offset + count > bytes.length)
      this.refuse("invalid", "an operand reaches outside its variable");
    return start + offset;
  }

  bytesAt(place: Place, offset: number, count: number): Bytes {
    const start = this.#checked(place, offset, count);
    return place.bytes.slice(start, start + count);
  }

  setBytes(place: Place, offset: number, bytes: Bytes): void {
    const start = this.#checked(place, offset, bytes.length);
    bytes.forEach((origin, index) => (place.bytes[start + index] = origin));
  }

  /** Each lane gets the scalar at its own offset. */
  readAt(place: Place, offsets: ByLane<number>, type: Type): Word {
    const wanted = offsets.map((offset) =>
      offset === undefined ? undefined : this.bytesAt(place, offset, bitsOf(type) / 8),
    );
    return this.gatherer.gather(wanted, type);
  }

  writeAt(place: Place, offsets: ByLane<number>, { value, width }: Word, isUniform = false): void {
    offsets.forEach(
      (offset, lane) =>
        offset !== undefined && this.setBytes(place, offset, bytesOf(value, isUniform ? everyLane : lane, width / 8)),
    );
  }

  eachLane<Item>(make: (lane: number) => Item): Item[] {
    return listOf(this.lanes, (lane) => make(lane));
  }

  read(operand: Operand, channels: Channels): Word {
    return this.readAt(operand, offsetsOf(operand, channels), operand.type.ir);
  }

  /** The turns that the lanes take. One channel is computed by all of them alike. */
  turnsOf({ size, firstChannel, ignoresMask }: Statement): Channels[] {
    const { lanes } = this;
    if (![1, 2, 4, 8, 16, 32].includes(size))
      this.refuse("invalid", "the execution size must be a power of two up to 32");
    const fits = firstChannel + size <= lanes;
    if (!fits && !ignoresMask) this.refuse("invalid", `it runs on channels that a subgroup of ${lanes} does not have`);
    if (size === 1) return [this.eachLane(() => 0)];
    return listOf(Math.ceil(size / lanes), (turn) =>
      this.eachLane((lane) => {
        const channel = turn * lanes + lane - (fits ? firstChannel : 0);
        return channel >= 0 && channel < size ? channel : undefined;
      }),
    );
  }

  /** Whether the statement's predicate holds; nothing if it has none. */
  predicateOf(statement: Statement, channels: Channels): Word | undefined {
    if (statement.predicate === undefined) return undefined;
    const [, not, name, combiner] =
      /^(!?)(\w+)(?:\.(any|all))?$/.exec(statement.predicate) ?? this.refuse("invalid", "the predicate is malformed");
    if (!this.variable(name!).isPredicate) this.refuse("invalid", `${name} is not a predicate`);
    const operand = this.operand(name!, statement);
    const turns = combiner ? listOf(statement.size, (channel) => this.eachLane(() => channel)) : [channels];
    const holds = turns
      .map((turn) => this.read(operand, turn).ne(0))
      .reduce((a, b) => (combiner === "any" ? a.or(b) : a.and(b)));
    return not ? holds.not() : holds;
  }

  operandsOf({ operands }: Statement, count: number): readonly string[] {
    return operands.length === count
      ? operands
      : this.refuse("invalid", `it takes ${count} operands, not ${operands.length}`);
  }
}

export const offsetsOf = ({ elementOf, type }: Operand, channels: Channels): ByLane<number> =>
  channels.map((channel) => (channel === undefined ? undefined : elementOf(channel) * type.bytes));

export const isNull = (text: string): boolean => /^(?:%null|V0)\b/.test(text);
