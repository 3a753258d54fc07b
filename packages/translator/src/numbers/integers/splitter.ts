import {
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  integerType,
  lengthOf,
  noValue,
  opName,
  typeName,
  vectorType,
} from "@spv2gen/ir";
import { listOf, refuse } from "@spv2gen/stage";
import { alignmentAt } from "../../instructions/memory-access.ts";
import { NumberBuilder, type Term, wordBits, wordCount } from "../builder.ts";
import { isOddInteger, packedBits } from "../types.ts";
import { derive, multiplyInLoop } from "./derived.ts";
import { fold } from "./folding.ts";
import * as arithmetic from "./words.ts";
import { type Words, concatenate, cutTo, field, isZeroWord, signExtend } from "./words.ts";

export const wordBytes = 4;
/** A result of more words is returned through memory. */
const mostReturnedWords = 16;
/** A product of more pairs of words is a loop. */
const mostWordProducts = 64;

/** Each element of a vector starts a word. */
export const wordsIn = (type: Type): number => wordCount(bitsOf(type)) * lengthOf(type);

/** What a function returns in place of an odd integer. If that is nothing, it takes a pointer last. */
export const returnedAs = (type: Type): Type =>
  wordsIn(type) > mostReturnedWords ? Type.Void : vectorType(Type.I32, wordsIn(type));

/**
 * A builder that splits odd integers into words as it is given them, so a sequence may use any operation at any width.
 * An odd result is a value in no block, which only names its words.
 */
export class Splitter extends NumberBuilder {
  readonly #words = new Map<Value, Words>();

  /** Names the words of an odd integer, or of all a vector's elements. */
  named(type: Type, words: Words): Value {
    const value = this.func.create(Op.Freeze, type, 0);
    this.#words.set(value, words);
    return value;
  }

  /** Of an odd integer or vector, or of any other scalar number. */
  wordsOf(value: Value): Words {
    const { func } = this;
    const known = this.#words.get(value);
    if (known !== undefined) return known;
    const type = func.type(value);
    const word = (bits: number): Term => this.number(Type.I32, bits);
    if (func.op(value) === Op.Undef) return listOf(wordsIn(type), () => word(0));
    if (func.isConstant(value)) {
      const lowest = [word(func.immediate(value)), word(func.highBits(value))];
      return cutTo(signExtend(lowest, 2 * wordBits, bitsOf(type)), bitsOf(type));
    }
    const bits = this.term(value).cast(Op.BitCast, integerType(bitsOf(type)));
    const low = bits.resize(Type.I32, false);
    return bits.type === Type.I64 ? [low, bits.lshr(wordBits).resize(Type.I32, false)] : [low];
  }

  /** A scalar number from its low words, or from more than it needs. */
  #fromWords(type: Type, words: Words): Value {
    if (isOddInteger(type)) return this.named(type, cutTo(words, bitsOf(type)));
    const integer = integerType(bitsOf(type));
    const low = words[0]!.resize(integer, false);
    const whole = integer === Type.I64 && words[1] ? low.or(words[1].resize(integer, false).shl(wordBits)) : low;
    return whole.cast(Op.BitCast, type).value;
  }

  #pack(value: Value): Words {
    const type = this.func.type(value);
    const elements = listOf(lengthOf(type), (index) => this.wordsOf(this.extract(value, index)));
    return concatenate(elements, bitsOf(type));
  }
  #unpack(type: Type, words: Words): Value {
    const bits = bitsOf(type);
    const element = (index: number): Value => this.#fromWords(elementType(type), field(words, index * bits, bits));
    return this.vector(listOf(lengthOf(type), (index) => element(index)));
  }

  isOdd(value: Value): boolean {
    return isOddInteger(this.func.type(value));
  }

  override emit(op: Op, type: Type, a = noValue, b = noValue, c = noValue, immediate = 0, flags = 0): Value {
    if (!isOddInteger(type) && !this.isOdd(a) && !this.isOdd(b) && !this.isOdd(c))
      return fold(this.func, op, type, a, b, c, immediate) || super.emit(op, type, a, b, c, immediate, flags);
    switch (op) {
      case Op.Load:
        return this.#unpack(type, this.#load(packedBits(type), a, immediate, flags));
      case Op.Store:
        return this.#store(a, b, immediate, flags);
      case Op.BitCast:
        return this.#unpack(type, this.#pack(a));
      case Op.ExtractElement:
        return this.#extract(a, this.term(b));
      case Op.InsertElement: {
        let index = 0;
        return this.perElement(type, [a, b], (old, given) => old.unless(this.term(c).eq(index++), given));
      }
      case Op.MemoryCopy:
      case Op.MemorySet:
        return super.emit(op, type, a, b, this.resize(Type.I64, c, false), immediate, flags);
      default:
        return this.perElement(type, [a, b, c], (x, y, z) => this.#scalar(op, elementType(type), x, y, z, immediate));
    }
  }

  override emitList(op: Op, type: Type, args: readonly Value[], immediate = 0, flags = 0): Value {
    if (!isOddInteger(type) && !args.some((arg) => this.isOdd(arg)))
      return super.emitList(op, type, args, immediate, flags);
    if (op === Op.BuildVector)
      return this.named(
        type,
        args.flatMap((arg) => this.wordsOf(arg)),
      );
    if (op === Op.Call) return this.#call(type, args, immediate, flags);
    if (args.length > 3) this.#refuse(op, [type, ...args.map((arg) => this.func.type(arg))]);
    return this.emit(op, type, args[0], args[1], args[2], immediate, flags);
  }

  #refuse(op: Op, types: readonly Type[]): never {
    const source = this.linker.output.sourceLines[this.location - 1];
    const message = `${opName(op)} is not supported on ${typeName(types.find(isOddInteger)!)}`;
    return refuse("unsupported", message, { function: this.func.name, source });
  }

  #extract(vector: Value, index: Term): Value {
    const type = this.func.type(vector);
    const size = wordCount(bitsOf(type));
    const words = this.wordsOf(vector);
    const at = (place: number): Term =>
      this.term(this.named(elementType(type), words.slice(place * size, (place + 1) * size)));
    if (index.isConstant) return at(this.func.immediate(index.value) % lengthOf(type)).value;
    let chosen = at(0);
    for (let place = 1; place < lengthOf(type); place++) chosen = chosen.unless(index.eq(place), at(place));
    return chosen.value;
  }

  #scalar(op: Op, type: Type, x: Term, y: Term, z: Term, immediate: number): Term {
    if (op === Op.ICmp) return arithmetic.compare(immediate, this.wordsOf(x.value), this.wordsOf(y.value), x.width);
    if (op === Op.Mul && this.#isLongProduct(x, y)) return multiplyInLoop(x, y);
    const words = this.#onWords(op, type, x, y, z);
    if (words !== undefined) return this.term(this.#fromWords(type, words));
    return derive(op, type, x, y, z, immediate) ?? this.#refuse(op, [type, x.type, y.type, z.type]);
  }

  #isLongProduct(x: Term, y: Term): boolean {
    const [left, right] = [x, y].map(({ value }) => this.wordsOf(value).filter((word) => !isZeroWord(word)).length);
    return right! > 1 && left! * right! > mostWordProducts;
  }

  #onWords(op: Op, type: Type, x: Term, y: Term, z: Term): Words | undefined {
    const of = ({ value }: Term): Words => this.wordsOf(value);
    const pairs = (left: Term, right: Term, join: (first: Term, second: Term) => Term): Words => {
      const others = of(right);
      return of(left).map((word, index) => join(word, others[index]!));
    };
    switch (op) {
      case Op.Freeze:
      case Op.Trunc:
      case Op.ZExt:
        return of(x);
      case Op.SExt:
        return signExtend(of(x), x.width, bitsOf(type));
      case Op.Select:
        return pairs(y, z, (whenTrue, whenFalse) => x.select(whenTrue, whenFalse));
      case Op.And:
      case Op.Or:
      case Op.Xor:
        return pairs(x, y, (first, second) => first.binary(op, second));
      case Op.Add:
        return arithmetic.add(of(x), of(y));
      case Op.Sub:
        return arithmetic.subtract(of(x), of(y));
      case Op.Mul:
        return arithmetic.multiply(of(x), of(y));
      case Op.Shl:
      case Op.LShr:
      case Op.AShr:
        return arithmetic.shift(op, of(x), of(y)[0]!, x.width);
      case Op.LeadingZeros:
        return [arithmetic.leadingZeros(of(x), x.width)];
      case Op.BitCount:
        return [arithmetic.bitCount(of(x))];
      case Op.BitReverse:
        return arithmetic.reverse(of(x), x.width);
      case Op.SimdShuffleDown:
        return pairs(x, y, (current, next) => current.ternary(op, next, z));
      case Op.SimdShuffleXor:
      case Op.WaveShuffleIndex:
      case Op.WorkgroupBroadcast:
        return of(x).map((word) => word.binary(op, y));
      default:
        return undefined;
    }
  }

  #load(bits: number, pointer: Value, alignment: number, flags: number): Words {
    const words: Term[] = [];
    for (const [offset, type] of piecesOf(bits)) {
      const piece = this.term(this.load(type, this.offset(pointer, offset), alignmentAt(alignment, offset), flags));
      const placed = piece.resize(Type.I32, false).shl(8 * (offset % wordBytes));
      words.push(offset % wordBytes === 0 ? placed : words.pop()!.or(placed));
    }
    return words;
  }

  #store(value: Value, pointer: Value, alignment: number, flags: number): Value {
    const words = this.#pack(value);
    let last = noValue;
    for (const [offset, type] of piecesOf(packedBits(this.func.type(value)))) {
      const piece = this.#fromWords(type, field(words, 8 * offset, bitsOf(type)));
      last = this.store(piece, this.offset(pointer, offset), alignmentAt(alignment, offset), flags);
    }
    return last;
  }

  #call(type: Type, args: readonly Value[], callee: number, flags: number): Value {
    const passed = args.flatMap((arg) => (this.isOdd(arg) ? this.wordsOf(arg).map(({ value }) => value) : [arg]));
    if (!isOddInteger(type)) return super.emitList(Op.Call, type, passed, callee, flags);
    const returned = returnedAs(type);
    const { func, block, before } = this;
    let memory = noValue;
    if (returned === Type.Void) {
      this.block = func.entry;
      this.before = func.first(func.entry);
      passed.push((memory = this.alloca(wordsIn(type) * wordBytes, wordBytes)));
      this.block = block;
      this.before = before;
    }
    const result = super.emitList(Op.Call, returned, passed, callee, flags);
    const word = (index: number): Value =>
      memory === noValue
        ? this.extract(result, index)
        : this.load(Type.I32, this.offset(memory, index * wordBytes), wordBytes);
    return this.named(
      type,
      listOf(wordsIn(type), (index) => this.term(word(index))),
    );
  }
}

/** An access touches the bytes that hold its bits, and no padding. */
function piecesOf(bits: number): [offset: number, type: Type][] {
  const pieces: [number, Type][] = [];
  for (let offset = 0, left = Math.ceil(bits / 8); left > 0;) {
    const size = left >= wordBytes ? wordBytes : Math.min(left, 2);
    pieces.push([offset, integerType(8 * size)]);
    offset += size;
    left -= size;
  }
  return pieces;
}
