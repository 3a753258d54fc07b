/** Rectangles of an image's bytes. They ignore the execution mask and the image's format. */
import { mediaBlockBytes, mediaBlockHeader, mediaBlockPitch, readMediaBlockMessage } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { poison } from "../memory.ts";
import { type Handler, type Message, requireSize, sentAt } from "./payload.ts";
import { imageNamed, lscBindingNamed } from "./surfaces.ts";

const clamp = (value: number, end: number): number => Math.max(0, Math.min(value, end - 1));

/** Undefined for any other message. Outside the image a read repeats the nearest pixel, and a write is dropped. */
export function prepareMediaBlock(message: Message): Handler | undefined {
  const { instruction, descriptor, device, src0, dst } = message;
  const block = readMediaBlockMessage(instruction.subfunction, descriptor);
  if (block === undefined) return undefined;
  const { first, heightShift } = mediaBlockHeader(device);
  requireSize(src0, device.registerBytes, "header");
  return (thread) => {
    const { i32, u8 } = thread.registers;
    const image = imageNamed(message, thread, block.surface ?? lscBindingNamed(message, thread));
    const [x = 0, y = 0, size = 0] = i32.subarray(src0.start / 4 + first);
    const [width, height] = [(size & 0x3f) + 1, ((size >> heightShift) & 0x3f) + 1];
    const pitch = mediaBlockPitch(width);
    if (pitch * height > mediaBlockBytes) fault(`a block of ${width} by ${height} bytes is too large`);
    if (block.writes && (x | width) & 3) fault("misaligned: a block that is written must be whole dwords");
    if (image.dimensions !== 2 || image.layered) fault("a block needs a 2D image");
    if (!block.writes) requireSize(dst, pitch * height, "results");
    const start = block.writes ? sentAt(message, device.registerBytes, pitch * height, "data") : dst.start;
    i32.fill(poison, dst.start / 4, (dst.start + dst.size) / 4);
    const { view, pixelBytes } = image;
    const [columns = 0, rows = 0] = image.size;
    for (let row = 0; row < height; row++)
      for (let byte = 0; byte < width; byte++) {
        const column = Math.floor((x + byte) / pixelBytes);
        const pixel = clamp(y + row, rows) * columns + clamp(column, columns);
        const at = pixel * pixelBytes + x + byte - column * pixelBytes;
        if (!block.writes) u8[start + row * pitch + byte] = view.getUint8(at);
        else if (column === clamp(column, columns) && y + row === clamp(y + row, rows))
          view.setUint8(at, u8[start + row * pitch + byte]!);
      }
  };
}
