import { expect, test } from "vitest";
import * as port from "../src/index.ts";
import { LscOperation, SharedFunction, flatSurface, localMemorySurface, statelessSurface } from "../src/index.ts";

const { DataCache0, DataCache1 } = SharedFunction;

// The descriptors and the lengths of src1 are those in IGC's code for skl, tgllp and dg2.
test.each([
  [port.dataPortUntyped(true, statelessSurface, 16, 1), DataCache1, 0x04025eff, 2],
  [port.dataPortUntyped(false, 5, 16, 2), DataCache1, 0x04405c05, 0],
  [port.dataPortUntyped(true, 4, 16, 4), DataCache1, 0x04025004, 8],
  [port.dataPortBytes(false, 1, 16, 2), DataCache0, 0x04210501, 0],
  [port.dataPortBytes(true, localMemorySurface, 16, 1), DataCache0, 0x040301fe, 2],
  [port.dataPortFlatScattered(false, 1, 4, 1), DataCache1, 0x041401ff, 0],
  [port.dataPortFlatScattered(false, 16, 4, 2), DataCache1, 0x084415ff, 0],
  [port.dataPortFlatScattered(false, 16, 8, 1), DataCache1, 0x084412ff, 0],
  [port.dataPortBlock(false, 6, 16), DataCache0, 0x02184006, 0],
  [port.dataPortBlock(false, port.incoherentStatelessSurface, 128), DataCache0, 0x024844fd, 0],
  [port.dataPortAtomic(LscOperation.AtomicAdd, localMemorySurface, 1, 4, true), DataCache1, 0x0210b7fe, 1],
  [port.dataPortAtomic(LscOperation.AtomicAdd, flatSurface, 8, 8, true), DataCache1, 0x0424b7ff, 2],
  [port.dataPortAtomic(LscOperation.AtomicCompareExchange, flatSurface, 8, 4, true), DataCache1, 0x0414aeff, 2],
  [port.dataPortScratch(true, 0x4e * 32, 2), DataCache0, 0x020f104e, 2],
  [port.dataPortTyped(true, 1, 15, 2), DataCache1, 0x04035001, 4],
  [port.dataPortTyped(false, 2, 15, 1), DataCache1, 0x02415002, 0],
  [port.dataPortFence(localMemorySurface, port.DataPortFlush.None), DataCache0, 0x0219e0fe, 0],
  [port.dataPortFence(0, port.DataPortFlush.FirstLevel), DataCache0, 0x0219e100, 0],
  [port.dataPortFence(0, port.DataPortFlush.LastLevelData), DataCache0, 0x0219f000, 0],
])("data-port message %# is IGC's", (message, unit, descriptor, src1Length) => {
  expect(message).toEqual({ unit, descriptor, src1Length });
});

test("the sampler's flush is IGC's", () => {
  expect(port.samplerFlushDescriptor).toBe(0x021ff000);
});

test("a scratch block reads back with its offset and size", () => {
  const { unit, descriptor, src1Length } = port.dataPortScratch(true, port.scratchBlockReach - 128, 4);
  expect([descriptor, src1Length]).toEqual([0x020f2ffc, 4]);
  expect(port.readDataPortMessage(unit, descriptor)).toMatchObject({ offset: 128 * 1024 - 128, bytes: 128 });
});

test("atomics that the port lacks have no message", () => {
  expect(port.dataPortAtomic(LscOperation.AtomicFloatAdd, flatSurface, 8, 4, true)).toBeUndefined();
  expect(port.dataPortAtomic(LscOperation.AtomicAdd, localMemorySurface, 8, 8, true)).toBeUndefined();
});
