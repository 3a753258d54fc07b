/** Loads and stores of any tile in any memory, with an address for each lane. */
import {
  AtomicOperation,
  Bounds,
  MemoryLayout,
  Op,
  type Place,
  type TileAccess,
  Fragment,
  Type,
  type Value,
  bitsOf,
  carrierOf,
  elementsPerLane,
  inMemory,
  integerType,
  isWithin,
  joinElements,
  joinableElements,
  liesWithin,
  noValue,
  onNumbers,
  onValues,
  ownPlace,
  piecesFrom,
  placesOf,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch, choose } from "../flow.ts";
import { laneId } from "../groups/subgroups.ts";
import { inKnownSpace } from "../memory/spaces.ts";
import type { Term } from "../term.ts";

/** The element `x` of line `y`; for elements of less than a byte, the byte that holds it. */
export function elementPointer(pointer: Term, pitch: Term, x: Term, y: Term, bits: number): Term {
  const lines = y.resize(Type.I64, true).mul(pitch.resize(Type.I64, false));
  const bytes = bits < 8 ? x.ashr(Math.log2(8 / bits)).resize(Type.I64, true) : x.resize(Type.I64, true).mul(bits / 8);
  return pointer.binary(Op.GetElementPtr, lines).binary(Op.GetElementPtr, bytes);
}

interface Site {
  readonly pointer: Term;
  /** Within its line. */
  readonly x: Term;
  readonly isPresent: Term;
}

/** Where each element of a lane is; nothing for one that is padding in all lanes. */
function sitesOf(emitter: Emitter, access: TileAccess, base: Value): (element: number) => Site | undefined {
  const { tile, region, bounds } = access;
  const math = onValues(emitter);
  const pitch = emitter.term(region.pitch);
  const numbersOf = (element: number): Place<number>[] =>
    placesOf(tile, element).map((place) => inMemory(onNumbers, access, place));
  const locate = (element: number): { x: Term; y: Term; pointer: Term } => {
    const { row, column } = inMemory(math, access, ownPlace(tile, element)(math, laneId(emitter).value));
    const x = emitter.term(column).add(emitter.term(region.x));
    const y = emitter.term(row).add(emitter.term(region.y));
    return { x, y, pointer: elementPointer(emitter.term(base), pitch, x, y, tile.bits) };
  };
  const origin = locate(0);
  const firsts = numbersOf(0);

  return (element) => {
    const present = placesOf(tile, element).filter((place) => isWithin(tile, place)).length;
    if (present === 0) return undefined;
    const steps = numbersOf(element).map(({ row, column }, lane) => ({
      down: row - firsts[lane]!.row,
      across: column - firsts[lane]!.column,
    }));
    const { down, across } = steps[0]!;
    // Mostly an element is as far from the first in every lane, and the lanes share the distance.
    const isShared = tile.bits >= 8 && steps.every((step) => step.down === down && step.across === across);
    const { x, y, pointer } = isShared
      ? {
          x: origin.x.add(across),
          y: origin.y.add(down),
          pointer: elementPointer(origin.pointer, pitch, pitch.like(across), pitch.like(down), tile.bits),
        }
      : locate(element);
    let isPresent = emitter.number(Type.I1, 1);
    if (present < tile.lanes)
      isPresent = emitter.term(liesWithin(emitter, tile, ownPlace(tile, element)(math, laneId(emitter).value)));
    if (bounds !== Bounds.Ignored)
      isPresent = x
        .below(emitter.term(region.width).max(0))
        .and(y.below(emitter.term(region.height).max(0)))
        .and(isPresent);
    return { pointer, x, isPresent };
  };
}

/** An aligned region begins and ends on words, so a lane's neighbouring elements can move as one. */
function widened(emitter: Emitter, access: TileAccess, piece: Type): TileAccess {
  const { tile, region, layout, bounds } = access;
  if (bounds !== Bounds.CheckedAndAligned || layout !== MemoryLayout.RowMajor || tile.pack > 1) return access;
  const count = Math.min(joinableElements(tile), bitsOf(piece) / tile.bits);
  const fewer = (elements: Value): Value => emitter.term(elements).ashr(Math.log2(count)).value;
  return {
    ...access,
    tile: joinElements(tile, count),
    region: { ...region, x: fewer(region.x), width: fewer(region.width) },
  };
}

/** The bit of its byte at which an element starts. */
const bitOf = ({ x }: Site, bits: number): Term => x.mul(bits).and(7);

/** Gives the tile's pieces. */
export function gatherTile(emitter: Emitter, whole: TileAccess, piece: Type): Value[] {
  const access = widened(emitter, whole, piece);
  const { bits } = access.tile;
  const zero = emitter.number(carrierOf(bits), 0);
  const stored = integerType(Math.max(8, bits));
  const load = (site: Site): Term => {
    const loaded = emitter.term(emitter.load(stored, site.pointer.value, bitsOf(stored) / 8)).resize(zero.type, false);
    return bits < 8 ? loaded.lshr(bitOf(site, bits)).and(2 ** bits - 1) : loaded;
  };
  const pieces = inKnownSpace(emitter, access.region.pointer, (base) => {
    const siteOf = sitesOf(emitter, access, base);
    const element = (index: number): Value => {
      const site = siteOf(index);
      return (
        site
          ? choose(
              site.isPresent,
              () => load(site),
              () => zero,
            )
          : zero
      ).value;
    };
    return piecesFrom(emitter, access.tile, piece, element).map((value) => emitter.term(value));
  });
  return pieces.map(({ value }) => value);
}

/** Another lane may be writing the rest of the byte. */
function storeBits(site: Site, element: Term, bits: number): void {
  const { emitter } = element;
  const byte = site.pointer.cast(Op.PtrToInt, Type.I32).and(3);
  const word = site.pointer.binary(Op.GetElementPtr, byte.neg().resize(Type.I64, true)).value;
  const shift = byte.shl(3).add(bitOf(site, bits));
  const others = element
    .like(2 ** bits - 1)
    .shl(shift)
    .not();
  emitter.emit(Op.Atomic, Type.I32, word, others.value, noValue, AtomicOperation.And);
  emitter.emit(Op.Atomic, Type.I32, word, element.shl(shift).value, noValue, AtomicOperation.Or);
}

export function scatterTile(emitter: Emitter, whole: TileAccess, pieces: readonly Value[]): void {
  const access = widened(emitter, whole, emitter.func.type(pieces[0]!));
  const { tile } = access;
  const fragment = new Fragment(emitter, tile, pieces);
  const store = (site: Site, element: number): [] => {
    const own = emitter.term(fragment.own(element));
    if (tile.bits < 8) storeBits(site, own, tile.bits);
    else emitter.store(own.resize(integerType(tile.bits), false).value, site.pointer.value, tile.bits / 8);
    return [];
  };
  inKnownSpace(emitter, access.region.pointer, (base) => {
    const siteOf = sitesOf(emitter, access, base);
    for (let element = 0; element < elementsPerLane(tile); element++) {
      const site = siteOf(element);
      if (site)
        branch(
          site.isPresent,
          () => store(site, element),
          () => [],
        );
    }
    return [];
  });
}
