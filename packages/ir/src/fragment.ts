/** Code that reads the elements of a tile from whichever lanes hold them. All lanes must be active. */
import type { Builder } from "./builder.ts";
import { type Value, noValue } from "./func.ts";
import { IntPredicate } from "./immediates.ts";
import { Op } from "./op.ts";
import {
  type Arithmetic,
  type Place,
  type Tile,
  elementsPerLane,
  holderOf,
  isWithin,
  onNumbers,
  placeOf,
  placesOf,
} from "./tiles.ts";
import { Type, bitsOf, integerType } from "./types.ts";
import { listOf } from "@spv2gen/stage";

/** On unsigned words. */
export function onValues(builder: Builder): Arithmetic<Value> {
  const of = (number: number): Value => builder.integer(Type.I32, number);
  const byConstant = (general: Op, quick: Op, operand: (power: number) => number) => (a: Value, number: number) =>
    (number & (number - 1)) === 0
      ? builder.binary(quick, a, of(operand(number)))
      : builder.binary(general, a, of(number));
  return {
    of,
    add: (a, b) => builder.binary(Op.Add, a, b),
    times: byConstant(Op.Mul, Op.Shl, Math.log2),
    over: byConstant(Op.UDiv, Op.LShr, Math.log2),
    modulo: byConstant(Op.URem, Op.And, (power) => power - 1),
  };
}

/** A place in a matrix that depends on the lane. */
export type Locator = <Index>(math: Arithmetic<Index>, lane: Index) => Place<Index>;

export function ownPlace(tile: Tile, element: number): Locator {
  return (math, lane) => placeOf(math, tile, { lane, element: math.of(element) });
}

/** Elements of up to 32 bits are handled as words, with zeros above. */
export const carrierOf = (bits: number): Type => (bits > 32 ? Type.I64 : Type.I32);

/** The piece that some elements make. */
export function pieceOf(builder: Builder, type: Type, elements: readonly Value[]): Value {
  const width = bitsOf(type);
  const carrier = carrierOf(width);
  const whole = elements
    .map((element) => builder.resize(carrier, element, false))
    .reduce((lower, element, slot) => {
      const shifted = builder.binary(Op.Shl, element, builder.integer(carrier, (slot * width) / elements.length));
      return builder.binary(Op.Or, lower, shifted);
    });
  return builder.cast(Op.BitCast, type, builder.resize(integerType(width), whole, false));
}

/** The pieces of a tile, from a function that gives each element. */
export function piecesFrom(builder: Builder, tile: Tile, type: Type, element: (index: number) => Value): Value[] {
  const perPiece = bitsOf(type) / tile.bits;
  return listOf(elementsPerLane(tile) / perPiece, (piece) => {
    const elements = listOf(perPiece, (slot) => element(piece * perPiece + slot));
    return pieceOf(builder, type, elements);
  });
}

const allEqual = (numbers: readonly number[]): boolean => numbers.every((number) => number === numbers[0]);

/** One lane's share of a tile. What it emits is shared, so it serves one stretch of straight code. */
export class Fragment {
  readonly tile: Tile;
  readonly pieces: readonly Value[];
  readonly #builder: Builder;
  readonly #perPiece: number;
  readonly #shuffled = new Map<string, Value>();

  constructor(builder: Builder, tile: Tile, pieces: readonly Value[]) {
    this.#builder = builder;
    this.tile = tile;
    this.pieces = pieces;
    this.#perPiece = bitsOf(builder.func.type(pieces[0]!)) / tile.bits;
  }

  /** An element of this lane's. */
  own(element: number): Value {
    const slot = this.#builder.integer(Type.I32, element % this.#perPiece);
    return this.#cut(this.pieces[Math.floor(element / this.#perPiece)]!, slot);
  }

  #cut(piece: Value, slot: Value): Value {
    const builder = this.#builder;
    const { bits } = this.tile;
    const width = bits * this.#perPiece;
    const carrier = carrierOf(width);
    const whole = builder.resize(carrier, builder.cast(Op.BitCast, integerType(width), piece), false);
    if (width === bits) return whole;
    const shift = builder.resize(carrier, onValues(builder).times(slot, bits), false);
    const word = builder.resize(Type.I32, builder.binary(Op.LShr, whole, shift), false);
    return bits === 32 ? word : onValues(builder).modulo(word, 2 ** bits);
  }

  /** The element at each lane's place, or 0 outside the matrix. */
  at(locate: Locator): Value {
    const builder = this.#builder;
    const { tile } = this;
    const perPiece = this.#perPiece;
    const math = onValues(builder);
    const zero = builder.integer(carrierOf(tile.bits), 0);
    const wanted = listOf(tile.lanes, (lane) => ({ reader: lane, place: locate(onNumbers, lane) }))
      .filter(({ place }) => isWithin(tile, place))
      .map(({ reader, place }) => ({ reader, ...holderOf(onNumbers, tile, place) }));
    if (wanted.length === 0) return zero;

    let located: Place<Value> | undefined;
    const place = (): Place<Value> => (located ??= locate(math, builder.nullary(Op.LaneId, Type.I32)));
    const element = (): Value => holderOf(math, tile, place()).element;
    const lanes = wanted.map(({ lane }) => lane);
    const key = wanted.map(({ reader, lane }) => reader * tile.lanes + lane).join();
    const fetch = (index: number): Value => {
      const piece = this.pieces[index]!;
      if (wanted.every(({ reader, lane }) => reader === lane)) return piece;
      let shuffled = this.#shuffled.get(`${index} ${key}`) ?? noValue;
      if (shuffled !== noValue) return shuffled;
      const lane = allEqual(lanes) ? math.of(lanes[0]!) : holderOf(math, tile, place()).lane;
      shuffled = builder.binary(Op.WaveShuffleIndex, piece, lane);
      this.#shuffled.set(`${index} ${key}`, shuffled);
      return shuffled;
    };

    const [first, ...others] = new Set(wanted.map((holder) => Math.floor(holder.element / perPiece)));
    const pieceIndex = others.length > 0 ? math.over(element(), perPiece) : noValue;
    const piece = others.reduce<Value>(
      (chosen, index) =>
        builder.select(builder.icmp(IntPredicate.Eq, pieceIndex, math.of(index)), fetch(index), chosen),
      fetch(first!),
    );
    const slots = wanted.map((holder) => holder.element % perPiece);
    const found = this.#cut(piece, allEqual(slots) ? math.of(slots[0]!) : math.modulo(element(), perPiece));
    return wanted.length === tile.lanes ? found : builder.select(liesWithin(builder, tile, place()), found, zero);
  }

  /** The pieces that the matrix has as another tile, which may be larger or smaller. What it lacks is zeros. */
  as(other: Tile, type: Type): Value[] {
    const builder = this.#builder;
    const perPiece = bitsOf(type) / other.bits;
    return listOf(elementsPerLane(other) / perPiece, (piece) => {
      const elements = listOf(perPiece, (slot) => piece * perPiece + slot);
      const same = perPiece === this.#perPiece ? this.#samePiece(other, elements) : noValue;
      if (same !== noValue) return builder.cast(Op.BitCast, type, same);
      const values = elements.map((element) => this.at(ownPlace(other, element)));
      return pieceOf(builder, type, values);
    });
  }

  /** The piece that has these elements of another tile in every lane, or `noValue`. */
  #samePiece(other: Tile, elements: readonly number[]): Value {
    const { tile } = this;
    const start = holderOf(onNumbers, tile, ownPlace(other, elements[0]!)(onNumbers, 0)).element;
    const isSame = elements.every((element, slot) =>
      placesOf(other, element).every((place, lane) => {
        if (!isWithin(other, place)) return true;
        const holder = holderOf(onNumbers, tile, place);
        return isWithin(tile, place) && holder.lane === lane && holder.element === start + slot;
      }),
    );
    return (isSame && this.pieces[start / this.#perPiece]) || noValue;
  }
}

export function liesWithin(builder: Builder, { rows, columns }: Tile, { row, column }: Place<Value>): Value {
  const isBelow = (index: Value, bound: number): Value =>
    builder.icmp(IntPredicate.Ult, index, builder.integer(Type.I32, bound));
  return builder.binary(Op.And, isBelow(row, rows), isBelow(column, columns));
}
