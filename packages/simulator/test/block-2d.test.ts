import * as machine from "@spv2gen/machine";
import { BlockOrder, CacheControl, LscOperation } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { device, run } from "./assembly.ts";

const plain = { elementBytes: 2, width: 2, height: 2, count: 1, order: BlockOrder.Plain };
const surface = { width: 64, height: 3, pitch: 64, x: 2, y: 1, skip: 0, offsets: 0 };

/** Each word of the memory is its own number, and a row has 32. */
function load(shapeChanges: Partial<machine.BlockShape>, surfaceChanges: Partial<typeof surface> = {}) {
  const shape = { ...plain, ...shapeChanges };
  const { width, height, pitch, x, y, skip, offsets } = { ...surface, ...surfaceChanges };
  const registers = shape.count * machine.registersPerBlock(device, shape);
  const descriptor = machine.blockDescriptor(LscOperation.LoadBlock2d, shape, CacheControl.Default, registers);
  const payload = Int32Array.of(0, 0, width - 1, height - 1, pitch - 1, x, y, machine.blockSizeWord(shape));
  const { read } = run(`(W) add r20:q r1:q ${skip}:w; (W) send.ugm (1) r10 r20 null ${descriptor} ${offsets} 0`, {
    registers: { 20: payload },
    buffers: [Uint16Array.from({ length: 96 }, (_, index) => index)],
  });
  return read(Uint16Array, 10, 8);
}

test.each([
  ["plain", {}, {}, [34, 35, 66, 67, 0, 0, 0, 0]],
  ["packed", { order: BlockOrder.Packed }, {}, [34, 66, 35, 67, 0, 0, 0, 0]],
  ["transposed", { order: BlockOrder.Transposed, elementBytes: 4 }, {}, [36, 37, 68, 69, 38, 39, 70, 71]],
  ["over a corner", { width: 4 }, { x: 30, y: 2 }, [94, 95, 0, 0, 0, 0, 0, 0]],
  ["moved by the message", {}, { offsets: machine.blockOffsets(4, -2) }, [0, 0, 6, 7, 0, 0, 0, 0]],
])("a 2D block, %s", (_, shape, changes, expected) => {
  expect(load(shape, changes)).toEqual(expected);
});

test.each([
  [{}, { skip: 32 }, "needs 64-byte alignment"],
  [{}, { width: 32 }, "cannot be 32 bytes wide"],
  [{}, { pitch: 72 }, "cannot have a pitch of 72"],
  [{}, { x: 1 }, "starts at byte 2"],
  [{}, { height: 9, y: 3 }, "out of bounds"],
  [{ width: 64 }, {}, "no 2D block load has the size"],
])("a 2D block that breaks a rule faults: %o %o", (shape, changes, message) => {
  expect(() => load(shape, changes)).toThrow(message);
});
