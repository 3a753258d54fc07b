import { describe, expect, test } from "vitest";
import * as machine from "../src/index.ts";
import { AddressModel, AddressSize, CacheControl, DataSize, LscOperation, lscDescriptor } from "../src/index.ts";
import { bmg, instructionOf } from "./samples.ts";

const { Flat, BindingTable, SurfaceState } = AddressModel;
const { A32, A64 } = AddressSize;

// The expected descriptors are the ones that IGC gives such messages on bmg.
describe("load-store cache descriptors", () => {
  const block = (model: AddressModel, kind: LscOperation, elements: number, caching?: CacheControl) =>
    machine.lscTransposed(lscDescriptor(kind, model, A32, DataSize.D32, elements, caching));

  test.each([
    [0x08200580, 0, 32, true, lscDescriptor(LscOperation.Load, Flat, A64, DataSize.D32)],
    [0x08000584, 2, 32, false, lscDescriptor(LscOperation.Store, Flat, A64, DataSize.D32)],
    [0x0410058c, 1, 1, true, lscDescriptor(LscOperation.AtomicAdd, Flat, A64, DataSize.D32)],
    [0x04400712, 8, 32, true, lscDescriptor(LscOperation.AtomicCompareExchange, Flat, A32, DataSize.D64)],
    [
      0x44280b00,
      0,
      32,
      true,
      lscDescriptor(LscOperation.Load, SurfaceState, A32, DataSize.D16U32, 1, CacheControl.CachedCached),
    ],
    [
      0x440e3504,
      8,
      32,
      false,
      lscDescriptor(LscOperation.Store, SurfaceState, A32, DataSize.D32, 4, CacheControl.WriteBackWriteBack),
    ],
    [0x6219d500, 0, 1, true, block(BindingTable, LscOperation.Load, 16, CacheControl.CachedConstant)],
    [0x4200f504, 4, 1, false, block(SurfaceState, LscOperation.Store, 64)],
  ])("%#", (expected, src1Length, lanes, returns, descriptor) => {
    expect(machine.withLscLengths(bmg, descriptor, lanes, returns)).toBe(expected);
    expect(machine.lscSrc1Length(bmg, descriptor, lanes)).toBe(src1Length);
  });

  test("atomics have the numbers that iga64 gives them", () => {
    const names =
      `Increment Decrement Load Store Add Subtract SignedMin SignedMax UnsignedMin UnsignedMax CompareExchange
      FloatAdd FloatSubtract FloatMin FloatMax FloatCompareExchange And Or Xor`.split(/\s+/);
    const operationAt = (number: number) => LscOperation[machine.lscOperationOf(0x04100580 + number)];
    expect(names.map((_, index) => operationAt(8 + index))).toEqual(names.map((name) => `Atomic${name}`));
  });

  test("typed stores and fences", () => {
    expect(machine.withLengths(machine.lscTypedDescriptor(LscOperation.StoreQuad, 0xf), 4, 0)).toBe(0x6800f506);
    expect(machine.lscElementsOf(0x6800f506)).toBe(4);
    expect(machine.lscIsTransposed(0x6800f506)).toBe(false);
    expect(machine.lscFenceDescriptor(machine.FenceScope.Group, machine.FenceFlush.None)).toBe(0x0210001f);
  });

  test.each([
    [Flat, 1 << 19],
    [BindingTable, 1 << 11],
    [SurfaceState, 1 << 16],
  ])("model %i has offsets up to %i", (model, limit) => {
    const fits = (offset: number) => machine.lscOffsetFits(bmg, model, offset);
    expect([-limit - 4, -limit, 2, limit - 4, limit, 2 ** 32].map(fits)).toEqual([
      false,
      true,
      false,
      true,
      false,
      false,
    ]);
    expect(machine.lscOffsetFits({ ...bmg, hasMessageOffsets: false }, model, 4)).toBe(false);
  });

  test("extended descriptors", () => {
    expect(machine.lscExtendedDescriptor(BindingTable, 255, 0xc0) >>> 0).toBe(0xff0c0000);
    expect(machine.lscExtendedDescriptor(SurfaceState, 2, -4)).toBe(instructionOf("send.ugm (1|").extendedDescriptor);
  });
});

test("sampler and gateway descriptors", () => {
  const sample = machine.samplerDescriptor(bmg, machine.SamplerOperation.SampleLevelZero, 16, 1, 1, true);
  expect(machine.withLengths(sample, 1, 4)).toBe(0x024b8101);
  const load = machine.samplerDescriptor(bmg, machine.SamplerOperation.LoadLevelZero, 32, 1, 0, false);
  expect(machine.withLengths(load, 2, 8)).toBe(0x0485a001);
  expect(machine.samplerHeaderControl(0b0111)).toBe(0x8000);
  expect(machine.samplerChannelsOf(0xe000)).toBe(0b0001);
  expect([machine.endOfThreadDescriptor, machine.barrierDescriptor]).toEqual([0x02000010, 0x02000004]);
});

test.each([
  ["send.ugm (32", "load, d32, a64, flat"],
  ["send.ugm (1|", "block store, d32x32, a32, surface state, offset -4"],
  ["send.slm", "the message that a0.0 describes"],
  ["(f0.0) send.smpl", "sample level zero, binding 1, sampler 1"],
  ["(W) send.gtwy", "end of thread"],
])("%s is explained", (start, comment) => {
  expect(machine.printInstruction(instructionOf(start), bmg).split("// ")[1]).toBe(comment);
});
