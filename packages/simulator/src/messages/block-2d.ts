/** Loads, stores and prefetches of 2D blocks. What lies outside the surface reads as 0 and is not written. */
import {
  BlockField,
  BlockOrder,
  type BlockShape,
  LscOperation,
  blockOffsetsOf,
  blockRowPitch,
  blockShapeOf,
  blockSurface,
  isBlockShape,
  lscOperationOf,
  maxDstLength,
  registersPerBlock,
} from "@spv2gen/machine";
import { fault, hex } from "../fault.ts";
import { joinAddress, twoTo32 } from "../memory.ts";
import { type Handler, type Message, requireSize } from "./payload.ts";

interface Surface {
  readonly low: number;
  readonly high: number;
  readonly width: number;
  readonly height: number;
  readonly pitch: number;
}

/** The hardware does not report a surface that breaks its rules: it moves the wrong data. */
function checkSurface({ low, width, height, pitch }: Surface, x: number, elementBytes: number): void {
  const { baseAlignment, pitchAlignment, leastWidth, largest } = blockSurface;
  const unit = Math.max(4, elementBytes);
  if (low % baseAlignment !== 0) fault(`misaligned: the base of a 2D surface needs ${baseAlignment}-byte alignment`);
  if (width < leastWidth || width > largest || width % unit !== 0) fault(`a 2D surface cannot be ${width} bytes wide`);
  if (height > largest) fault(`a 2D surface cannot have ${height} rows`);
  if (pitch < width || pitch > largest || pitch % pitchAlignment !== 0)
    fault(`a 2D surface that is ${width} bytes wide cannot have a pitch of ${pitch}`);
  if ((x * elementBytes) % unit !== 0) fault(`misaligned: a 2D block starts at byte ${x * elementBytes} of its row`);
}

/** Which of its block's elements in the registers one is. */
function indexOf(shape: BlockShape, row: number, column: number): number {
  const pitch = blockRowPitch(shape);
  if (shape.order === BlockOrder.Transposed) return column * pitch + row;
  const pack = shape.order === BlockOrder.Packed ? 4 / shape.elementBytes : 1;
  return (row - (row % pack)) * pitch + column * pack + (row % pack);
}

export function prepareBlock({ descriptor, instruction, device, src0, src1, dst }: Message): Handler {
  const stores = lscOperationOf(descriptor) === LscOperation.StoreBlock2d;
  const verb = stores ? "store" : "load";
  const data = stores ? src1 : dst;
  const [offsetX, offsetY] = blockOffsetsOf(instruction.extendedDescriptor);
  requireSize(src0, 4 * (BlockField.Size + 1), "surface");

  return ({ registers, group }) => {
    const field = (name: number): number => registers.u32[src0.start / 4 + name]!;
    const shape = blockShapeOf(descriptor, field(BlockField.Size));
    if (shape === undefined || !isBlockShape(shape, stores))
      return fault(`no 2D block ${verb} has the size ${hex(field(BlockField.Size))} with these elements`);
    if (data.size === 0 && !stores) return;
    const { elementBytes, width, height, count } = shape;
    const surface: Surface = {
      low: field(BlockField.Base),
      high: field(BlockField.Base + 1),
      width: field(BlockField.Width) + 1,
      height: field(BlockField.Height) + 1,
      pitch: field(BlockField.Pitch) + 1,
    };
    const x = (field(BlockField.X) + offsetX) | 0;
    const y = (field(BlockField.Y) + offsetY) | 0;
    checkSurface(surface, x, elementBytes);
    const length = count * registersPerBlock(device, shape);
    const blockBytes = (length / count) * device.registerBytes;
    if ((length === maxDstLength ? length + 1 : length) * device.registerBytes !== data.size)
      fault(`the message has ${data.size} bytes for its block, and needs ${count * blockBytes}`);
    const { u8 } = registers;
    if (!stores) u8.fill(0, data.start, data.start + count * blockBytes);

    for (let row = Math.max(0, -y); row < Math.min(height, surface.height - y); row++) {
      const end = Math.min(width * count, surface.width / elementBytes - x);
      for (let column = Math.max(0, -x); column < end; column++) {
        const low = surface.low + (y + row) * surface.pitch + (x + column) * elementBytes;
        const region =
          group.resources.memory.near(surface.high) ??
          fault(
            `out of bounds: ${verb} of a 2D block at ${hex(joinAddress(surface.high, low))}, where nothing is mapped`,
          );
        const offset = (surface.high - region.high) * twoTo32 + low - region.low;
        if (offset < 0 || offset + elementBytes > region.bytes.length)
          region.outOfBounds(verb, offset, elementBytes, 0);
        if (stores && !region.writable) fault(`store to ${region.name}, which is read-only`);
        const block = data.start + Math.floor(column / width) * blockBytes;
        const at = block + indexOf(shape, row, column % width) * elementBytes;
        for (let byte = 0; byte < elementBytes; byte++) {
          if (stores) region.bytes[offset + byte] = u8[at + byte]!;
          else u8[at + byte] = region.bytes[offset + byte]!;
        }
      }
    }
  };
}
