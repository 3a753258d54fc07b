/** Cuts a tile into the 2D block messages that leave it in registers just as it should be. */
import { MemoryLayout, type TileAccess, blockCountOf, rowsPerWord } from "@spv2gen/ir";
import {
  BlockOrder,
  type BlockShape,
  type Device,
  blockLimits,
  blockRowPitch,
  isBlockShape,
  maxDstLength,
  registersPerBlock,
} from "@spv2gen/machine";

export interface BlockMessage {
  readonly shape: BlockShape;
  /** From the tile's start in memory, in the message's elements and in lines. */
  readonly x: number;
  readonly y: number;
  /** The first block of the tile that it moves. It adds `units` elements to the image of each. */
  readonly block: number;
  readonly units: number;
}

function orderFor({ tile, layout }: TileAccess): BlockOrder | undefined {
  const isPacked = tile.pack === rowsPerWord(tile.bits);
  if (tile.rows % tile.pack !== 0 || (tile.pack > 1 && !isPacked)) return undefined;
  if (layout === MemoryLayout.ColumnMajor) return isPacked ? BlockOrder.Transposed : undefined;
  if (layout === MemoryLayout.Packed) return isPacked ? BlockOrder.Plain : undefined;
  if (tile.pack === 1) return BlockOrder.Plain;
  return tile.bits >= 8 && tile.blockWidth <= blockLimits.packedWidth ? BlockOrder.Packed : undefined;
}

/** Nothing if the messages cannot do it. A prefetch has no image, which `unitBytes` of 0 says. */
export function planBlocks(
  device: Device,
  access: TileAccess,
  unitBytes: number,
  stores: boolean,
): BlockMessage[] | undefined {
  const { bits, rows, columns, blockWidth, pack } = access.tile;
  const order = orderFor(access);
  if (!device.has2dBlockMessages || order === undefined) return undefined;
  // A line is a row of the image: as many of the matrix's rows as are interleaved.
  const lineBytes = (blockWidth * pack * bits) / 8;
  const elementBytes = Math.max(1, (order === BlockOrder.Packed ? bits : bits * pack) / 8);
  const rowsPerLine = order === BlockOrder.Packed ? pack : 1;
  const perColumn = (bits * pack) / 8 / elementBytes / rowsPerLine;
  const isTransposed = order === BlockOrder.Transposed;
  const mostRows = stores ? blockLimits.storeRows : blockLimits.loadRows;
  const mostLines = isTransposed ? blockLimits.transposedBytes / elementBytes : mostRows / rowsPerLine;
  const messages: BlockMessage[] = [];

  for (let line = 0; line < rows / pack; line += mostLines) {
    const lines = Math.min(mostLines, rows / pack - line);
    const fillsUnits = unitBytes === 0 || (lines * lineBytes) % unitBytes === 0;
    if (!fillsUnits && line + lines < rows / pack) return undefined;
    const shapeAt = (block: number, count: number): BlockShape => {
      const across = Math.min(blockWidth, columns - block * blockWidth) * perColumn;
      const [width, height] = isTransposed ? [lines, across] : [across, lines * rowsPerLine];
      return { elementBytes, width, height, count, order };
    };
    for (let block = 0; block < blockCountOf(access.tile); block += messages.at(-1)!.shape.count) {
      const whole = fillsUnits ? Math.floor(columns / blockWidth) - block : 1;
      const shape = [4, 2, 1]
        .filter((count) => count === 1 || count <= whole)
        .map((count) => shapeAt(block, count))
        .find((candidate) => isBlockShape(candidate, stores));
      if (shape === undefined) return undefined;
      const isLaidOutRight = blockRowPitch(shape) === blockWidth * perColumn;
      if (unitBytes > 0 && (!isLaidOutRight || registersPerBlock(device, shape) === maxDstLength)) return undefined;
      const across = block * blockWidth * perColumn;
      const [x, y] = isTransposed ? [line, across] : [across, line * rowsPerLine];
      messages.push({ shape, x, y, block, units: unitBytes && Math.ceil((lines * lineBytes) / unitBytes) });
    }
  }
  return messages;
}
