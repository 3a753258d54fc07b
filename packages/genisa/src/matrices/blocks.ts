/** Loads, stores and prefetches of tiles: by 2D block messages where the shape and the memory allow, else by gathers. */
import {
  AddressSpace,
  Bounds,
  Op,
  type TileAccess,
  Type,
  type Value,
  addressSpaceOf,
  bitsOf,
  blockCountOf,
  elementsPerBlock,
  inMemory,
  onNumbers,
  vectorType,
} from "@spv2gen/ir";
import {
  BlockField,
  CacheControl,
  LscOperation,
  blockDescriptor,
  blockSizeWord,
  blockSurface,
  registersPerBlock,
} from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { lowZerosOf } from "../facts.ts";
import { branch } from "../flow.ts";
import { shuffle } from "../groups/subgroups.ts";
import { low } from "../integers/halves.ts";
import { addressOf, isIn } from "../memory/pointers.ts";
import type { Term } from "../term.ts";
import { type BlockMessage, planBlocks } from "./block-plan.ts";
import { elementPointer, gatherTile, scatterTile } from "./gathers.ts";
import { fromImage, imageElementOf, toImage } from "./images.ts";
import { listOf } from "@spv2gen/stage";

/** The width is in bytes, and `x` in the messages' elements. `identity` is the base, or 0 if that is likely to vary. */
type Surface = Readonly<Record<"base" | "identity" | "width" | "height" | "pitch" | "x" | "y" | "isUsable", Term>>;

const payloadType = vectorType(Type.I32, BlockField.Size + 1);
const prefetchCaching = [CacheControl.CachedCached, CacheControl.UncachedCached];

/** A count of one size of element as a count of another. */
function rescaled(count: Term, fromBits: number, toBits: number): Term {
  return fromBits >= toBits ? count.shl(Math.log2(fromBits / toBits)) : count.ashr(Math.log2(toBits / fromBits));
}

function surfaceOf(emitter: Emitter, access: TileAccess, elementBytes: number): Surface {
  const { region, tile, bounds } = access;
  const { baseAlignment, pitchAlignment, leastWidth, largest } = blockSurface;
  const [pitch, x, y] = [emitter.term(region.pitch), emitter.term(region.x), emitter.term(region.y)];
  const unit = Math.max(4, elementBytes);
  const isMultiple = (number: Term, size: number): Term => number.and(size - 1).eq(0);
  const isPitchUsable = (): Term =>
    isMultiple(pitch, pitchAlignment).and(pitch.sub(leastWidth).below(largest - leastWidth + 1));
  const usable = (surface: Omit<Surface, "isUsable">, conditions: Term[]): Surface => {
    if (emitter.func.type(region.pointer) === Type.GenericPointer)
      for (const space of [AddressSpace.Local, AddressSpace.Private])
        if (emitter.layout.genericSpaces & (1 << space)) conditions.push(isIn(surface.base, space).not());
    return { ...surface, isUsable: conditions.reduce((all, condition) => all.and(condition)) };
  };

  if (bounds === Bounds.Ignored) {
    // The surface starts at the cache line that the tile starts in.
    const pointer = elementPointer(emitter.term(region.pointer), pitch, x, y, tile.bits);
    const start = emitter.term(addressOf(emitter, pointer.value));
    const skipped = shuffle(low(start).and(baseAlignment - 1), x.like(0));
    const last = inMemory(onNumbers, access, { row: tile.rows - 1, column: tile.columns - 1 });
    const base = start.sub(skipped.resize(Type.I64, false));
    const corner = { x: rescaled(skipped, 8, 8 * elementBytes), y: y.like(0) };
    // A loop then has one comparison, as the room in a line does not change and a misaligned start fits in none.
    const room = pitch.sub(((last.column + 1) * tile.bits) / 8).unless(isPitchUsable().not(), -1);
    const needed = skipped.or(skipped.and(unit - 1).mul(2 * largest));
    const surface = { base, identity: base.like(0), width: pitch, height: y.like(last.row + 1), pitch, ...corner };
    return usable(surface, [isMultiple(x, Math.max(1, 8 / tile.bits)), needed.le(room)]);
  }
  const [elements, height] = [emitter.term(region.width), emitter.term(region.height)];
  const base = emitter.term(addressOf(emitter, region.pointer));
  const width = rescaled(elements, tile.bits, 8);
  const surface = { base, identity: base, width, height, pitch, x: rescaled(x, tile.bits, 8 * elementBytes), y };
  if (bounds === Bounds.CheckedAndAligned) return { ...surface, isUsable: emitter.number(Type.I1, 1) };
  return usable(surface, [
    isPitchUsable(),
    isMultiple(low(base), baseAlignment),
    isMultiple(x.or(elements), (8 * unit) / tile.bits),
    elements.sub((8 * leastWidth) / tile.bits).below(largest),
    width.le(pitch),
    height.sub(1).below(largest),
  ]);
}

/** A sum with one constant, last, where a message can take it in. Optimizers write a sum that cannot carry as an `or`. */
function plusConstant(coordinate: Term, constant: number): Term {
  const { emitter, value } = coordinate;
  const { func } = emitter;
  const op = func.op(value);
  if ((op !== Op.Add && op !== Op.Or) || !func.isConstant(func.arg(value, 1))) return coordinate.add(constant);
  const [base, own] = [func.arg(value, 0), func.immediate(func.arg(value, 1))];
  const isSum = op === Op.Add || own >>> 0 < 2 ** lowZerosOf(emitter, base);
  return isSum ? emitter.term(base).add(own + constant) : coordinate.add(constant);
}

/** For each message, the operands that every kind starts with. They precede any branch, where a loop can hoist them. */
function operandsOf(emitter: Emitter, surface: Surface, messages: readonly BlockMessage[]): Value[][] {
  const sizes = [surface.width, surface.height, surface.pitch].map((size) => size.add(-1).value);
  return messages.map(({ shape, x, y }) => {
    const corner = [plusConstant(surface.x, x).value, plusConstant(surface.y, y).value];
    const payload = emitter.emitList(
      Op.BlockSurface,
      payloadType,
      [surface.identity.value, ...sizes],
      blockSizeWord(shape),
    );
    return [payload, ...corner, surface.base.value];
  });
}

function planFor(emitter: Emitter, access: TileAccess, piece: Type, stores: boolean): BlockMessage[] | undefined {
  const { tile, region } = access;
  const space = addressSpaceOf(emitter.func.type(region.pointer));
  if (space === AddressSpace.Local || space === AddressSpace.Private) return undefined;
  if (piece === Type.Void) return planBlocks(emitter.device, access, 0, false);
  if (bitsOf(piece) !== tile.run * tile.bits) return undefined;
  return planBlocks(emitter.device, access, (tile.lanes * bitsOf(imageElementOf(piece))) / 8, stores);
}

function byBlocks<Item>(items: readonly Item[], access: TileAccess): Item[][] {
  const count = blockCountOf(access.tile);
  const size = items.length / count;
  return listOf(count, (block) => items.slice(block * size, (block + 1) * size));
}

/** Gives the tile's pieces. */
export function loadTile(emitter: Emitter, access: TileAccess, piece: Type, caching = CacheControl.Default): Value[] {
  const messages = planFor(emitter, access, piece, false);
  if (messages === undefined) return gatherTile(emitter, access, piece);
  const surface = surfaceOf(emitter, access, messages[0]!.shape.elementBytes);
  const operands = operandsOf(emitter, surface, messages);
  const read = (): Value[] => {
    const images = byBlocks<Value>([], access);
    for (const [number, message] of messages.entries()) {
      const { shape, block, units } = message;
      const registers = shape.count * registersPerBlock(emitter.device, shape);
      const descriptor = blockDescriptor(LscOperation.LoadBlock2d, shape, caching, registers);
      const type = vectorType(imageElementOf(piece), shape.count * units);
      const loaded = emitter.emitList(Op.BlockRead, type, operands[number]!, descriptor);
      for (let index = 0; index < shape.count * units; index++)
        images[block + Math.floor(index / units)]!.push(emitter.extract(loaded, index));
    }
    return images.flat();
  };
  const gather = (): Value[] =>
    byBlocks(gatherTile(emitter, access, piece), access).flatMap((pieces) => toImage(emitter, pieces));
  const asTerms = (arm: () => Value[]) => (): Term[] => arm().map((word) => emitter.term(word));
  const words = branch(surface.isUsable, asTerms(read), asTerms(gather)).map(({ value }) => value);
  const perBlock = (elementsPerBlock(access.tile) * access.tile.bits) / bitsOf(piece);
  return byBlocks(words, access).flatMap((image) => fromImage(emitter, image, piece, perBlock));
}

export function storeTile(
  emitter: Emitter,
  access: TileAccess,
  pieces: readonly Value[],
  caching = CacheControl.Default,
): void {
  const piece = emitter.func.type(pieces[0]!);
  const messages = planFor(emitter, access, piece, true);
  if (messages === undefined) return scatterTile(emitter, access, pieces);
  const surface = surfaceOf(emitter, access, messages[0]!.shape.elementBytes);
  const operands = operandsOf(emitter, surface, messages);
  const images = byBlocks(pieces, access).map((block) => toImage(emitter, block));
  const write = (): [] => {
    const unsent = images.map((image) => [...image]);
    for (const [number, message] of messages.entries()) {
      const descriptor = blockDescriptor(LscOperation.StoreBlock2d, message.shape, caching, 0);
      const data = emitter.vector(unsent[message.block]!.splice(0, message.units));
      emitter.emitList(Op.BlockWrite, Type.Void, [...operands[number]!, data], descriptor);
    }
    return [];
  };
  branch(surface.isUsable, write, () => {
    // Unpacking here spares the other arm, and any loop that makes the tile.
    const unpacked = images.flatMap((image) => fromImage(emitter, image, piece, pieces.length / images.length));
    scatterTile(emitter, access, unpacked);
    return [];
  });
}

/** A prefetch changes no value, so one that no message can make is dropped. */
export function prefetchTile(emitter: Emitter, access: TileAccess, requested?: CacheControl): void {
  const messages = planFor(emitter, access, Type.Void, false);
  const caching = requested ?? prefetchCaching[access.cacheLevel ?? 0];
  if (messages === undefined || caching === undefined) return;
  const surface = surfaceOf(emitter, access, messages[0]!.shape.elementBytes);
  const operands = operandsOf(emitter, surface, messages);
  const prefetch = (): [] => {
    for (const [number, message] of messages.entries()) {
      const descriptor = blockDescriptor(LscOperation.LoadBlock2d, message.shape, caching, 0);
      emitter.emitList(Op.BlockPrefetch, Type.Void, operands[number]!, descriptor);
    }
    return [];
  };
  branch(surface.isUsable, prefetch, () => []);
}
