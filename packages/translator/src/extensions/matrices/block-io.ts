/** 2D blocks, which go between global memory and an array of each work-item's. */
import { SpvOp } from "@spv2gen/headers";
import {
  Bounds,
  MemoryLayout,
  Op,
  type Region,
  type Tile,
  Type,
  type Value,
  bitsOf,
  elementsPerLane,
  emitTileAccess,
  integerType,
  lengthOf,
  mostTileElements,
  rowsPerWord,
  vectorType,
} from "@spv2gen/ir";
import { alignmentAt, writablePointer } from "../../instructions/memory-access.ts";
import type { Translator } from "../../translator.ts";
import { withConstant } from "../../values.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { lanesOf } from "./lanes.ts";
import { listOf } from "@spv2gen/stage";

export enum BlockAction {
  Load,
  Transform,
  Transpose,
  Prefetch,
  Store,
}

export interface BlockRequest {
  readonly action: BlockAction;
  readonly elementBytes: number;
  readonly width: number;
  readonly height: number;
  readonly count: number;
  readonly lanes: number;
  /** The operand that is the base pointer, which the memory's width, height and pitch and the coordinate follow. */
  readonly base: number;
  /** The operand that points to the work-item's array. */
  readonly own: number;
}

export const paddedToPower = (size: number): number => 2 ** Math.ceil(Math.log2(size));
/** The most elements that a lane may take from a row at once. */
const longestRun = 64;

function regionOf(translator: Translator, { base, elementBytes, action }: BlockRequest): Region {
  const { builder, func } = translator;
  const coordinate = translator.integers(base + 4);
  if (lengthOf(func.type(coordinate)) !== 2) translator.invalid("the coordinate must have two components");
  const [x, y] = [0, 1].map((axis) => builder.resize(Type.I32, builder.extract(coordinate, axis), true));
  return {
    pointer: action === BlockAction.Store ? writablePointer(translator, base) : translator.pointer(base),
    width: withConstant(builder, Op.LShr, translator.integer(base + 1, Type.I32), Math.log2(elementBytes)),
    height: translator.integer(base + 2, Type.I32),
    pitch: translator.integer(base + 3, Type.I32),
    x: x!,
    y: y!,
  };
}

/** The tile that `count` of the request's blocks make. */
function tileOf({ action, elementBytes, width, height, lanes }: BlockRequest, count: number): Tile {
  const bits = 8 * elementBytes;
  const [rows, columns] = action === BlockAction.Transpose ? [width, height] : [height, width];
  const blockWidth = paddedToPower(columns);
  const pack = action === BlockAction.Transform ? rowsPerWord(bits) : 1;
  return { bits, rows, columns: columns * count, blockWidth, pack, run: pack * Math.max(1, blockWidth / lanes), lanes };
}

export function transferBlocks(translator: Translator, request: BlockRequest): void {
  const { builder } = translator;
  const { action, elementBytes, width, height, count } = request;
  if (![1, 2, 4, 8].includes(elementBytes))
    translator.invalid(`a 2D block's elements cannot have ${elementBytes} bytes`);
  if (width * height * count === 0 || (width * elementBytes) % 4 !== 0)
    translator.invalid("a 2D block must have rows, and each a whole number of 32-bit words");
  // Blocks that are padded or turned do not lie side by side in one tile.
  const together = action !== BlockAction.Transpose && width === paddedToPower(width) ? count : 1;
  const tile = tileOf(request, together);
  if (tile.blockWidth * tile.rows * count > mostTileElements || tile.run > longestRun)
    translator.unsupported(`${count} blocks of ${width} by ${height} elements are too large for one instruction`);
  const region = regionOf(translator, request);
  const layout = action === BlockAction.Transpose ? MemoryLayout.ColumnMajor : MemoryLayout.RowMajor;
  const piece = integerType(Math.min(64, tile.run * tile.bits));
  const pieces = (elementsPerLane(tile) * tile.bits) / bitsOf(piece);
  const ownAlignment = elementBytes * tile.pack;

  for (let block = 0; block < count; block += together) {
    const x = withConstant(builder, Op.Add, region.x, block * width);
    const access = { region: { ...region, x }, tile, layout, bounds: Bounds.CheckedAndAligned };
    const offsets = listOf(pieces, (index) => ((block * pieces + index) * bitsOf(piece)) / 8);
    if (action === BlockAction.Prefetch) emitTileAccess(builder, Op.MatrixPrefetch, Type.Void, access);
    else if (action === BlockAction.Store) {
      const own = translator.pointer(request.own);
      const load = (offset: number): Value =>
        builder.load(piece, builder.offset(own, offset), alignmentAt(ownAlignment, offset));
      emitTileAccess(builder, Op.MatrixStore, Type.Void, access, builder.vector(offsets.map(load)));
    } else {
      const own = writablePointer(translator, request.own);
      const loaded = emitTileAccess(builder, Op.MatrixLoad, vectorType(piece, pieces), access);
      offsets.forEach((offset, index) =>
        builder.store(builder.extract(loaded, index), builder.offset(own, offset), alignmentAt(ownAlignment, offset)),
      );
    }
  }
}

function blockInstruction(action: BlockAction): Interceptor {
  return (translator) =>
    transferBlocks(translator, {
      action,
      elementBytes: translator.constant(0),
      width: translator.constant(1),
      height: translator.constant(2),
      count: translator.constant(3),
      lanes: lanesOf(translator),
      ...(action === BlockAction.Store ? { own: 4, base: 5 } : { base: 4, own: 9 }),
    });
}

export const blockHooks = (): Hooks => ({
  variesWithSubgroupSize: true,
  instructions: {
    [SpvOp.Subgroup2DBlockLoadINTEL]: blockInstruction(BlockAction.Load),
    [SpvOp.Subgroup2DBlockLoadTransformINTEL]: blockInstruction(BlockAction.Transform),
    [SpvOp.Subgroup2DBlockLoadTransposeINTEL]: blockInstruction(BlockAction.Transpose),
    [SpvOp.Subgroup2DBlockPrefetchINTEL]: blockInstruction(BlockAction.Prefetch),
    [SpvOp.Subgroup2DBlockStoreINTEL]: blockInstruction(BlockAction.Store),
  },
});
