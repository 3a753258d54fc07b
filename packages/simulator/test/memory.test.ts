import * as machine from "@spv2gen/machine";
import { AddressModel, AddressSize, DataSize, LscOperation, RelocationKind } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { assembleText, device, laneNumbers, lsc, poisonWord, run } from "./assembly.ts";

const global = (operation: LscOperation, size = DataSize.D32, elements = 1) =>
  machine.lscDescriptor(operation, AddressModel.Flat, AddressSize.A64, size, elements);
const local = (operation: LscOperation) =>
  machine.lscDescriptor(operation, AddressModel.Flat, AddressSize.A32, DataSize.D32);
/** r20 gets the first buffer's address plus `stride` for each lane. */
const addresses = (stride: number, start = 0) =>
  `mul (16) r4:d r2:d ${stride}:w; add (16) r6<2>:d r4:d ${start}:w; add (16) r20:q r1<0;1,0>:q r6<2;1,0>:d`;
const registers = { 2: laneNumbers };
const counting = (length: number) => Int32Array.from({ length }, (_, index) => index);

describe("global memory", () => {
  test("a vector's elements each get a register", () => {
    const { read } = run(
      `${addresses(16)}; ${lsc("ugm", 16, "r10", "r20", "null", global(LscOperation.Load, DataSize.D32, 3))}`,
      { registers, buffers: [counting(64)] },
    );
    expect(read(Int32Array, 12, 16)).toEqual(Array.from(laneNumbers, (lane) => 4 * lane + 2));
  });

  test("bytes are stored from dwords, at the message's offset", () => {
    const bytes = new Uint8Array(20);
    const offset = machine.lscExtendedDescriptor(AddressModel.Flat, 0, 4);
    run(`${addresses(1)}; ${lsc("ugm", 16, "null", "r20", "r2", global(LscOperation.Store, DataSize.D8U32), offset)}`, {
      registers,
      buffers: [bytes],
    });
    expect([...bytes]).toEqual([0, 0, 0, 0, ...laneNumbers]);
  });

  test("a widened load reads poison past the end", () => {
    const block = machine.lscTransposed(global(LscOperation.Load, DataSize.D32, 4));
    expect(
      run(`(W) ${lsc("ugm", 1, "r10", "r1", "null", block)}`, { buffers: [counting(3)] }).read(Int32Array, 10, 4),
    ).toEqual([0, 1, 2, poisonWord]);
  });

  test("a descriptor may come from a0", () => {
    const descriptor = machine.withLengths(machine.lscTransposed(global(LscOperation.Load, DataSize.D32, 2)), 1, 1);
    const { read } = run(`(W) mov a0:ud ${descriptor}:ud; (W) send.ugm r10 r1 null 0 {described}`, {
      buffers: [counting(3)],
    });
    expect(read(Int32Array, 10, 3)).toEqual([0, 1, poisonWord]);
  });

  test.each([
    [LscOperation.AtomicAdd, 117],
    [LscOperation.AtomicSignedMax, 15],
    [LscOperation.AtomicUnsignedMax, -3],
    [LscOperation.AtomicStore, 15],
    [LscOperation.AtomicOr, -1],
  ])("atomic %i takes the lanes in turn", (operation, expected) => {
    const cell = Int32Array.of(-3);
    const { read } = run(`${addresses(0)}; ${lsc("ugm", 16, "r10", "r20", "r2", global(operation))}`, {
      registers,
      buffers: [cell],
    });
    expect([cell[0], ...read(Int32Array, 10, 1)]).toEqual([expected, -3]);
  });

  test("a store past the end names the work-item, the address and the instruction", () => {
    const text = `${addresses(4)}; ${lsc("ugm", 16, "null", "r20", "r2", global(LscOperation.Store))}`;
    expect(() => run(text, { registers, buffers: [counting(9)], offset: [100] })).toThrow(
      /out of bounds: store of 4 bytes at 0x\w{12,16}, offset 36 of argument 0, which has 36 bytes; work-item 109,0,0 .*send\.ugm/,
    );
  });

  test("an address that drops its carry hits nothing", () => {
    const text = `(W) mov r20:q r1:q; (W) add r20:ud r1:ud 600:uw; (W) ${lsc("ugm", 1, "r10", "r20", "null", global(LscOperation.Load))}`;
    expect(() => run(text, { buffers: [counting(256)] })).toThrow("out of bounds");
  });

  test("one element may be unaligned, and a vector or an atomic may not", () => {
    const access =
      (descriptor: number, data = "null") =>
      () =>
        run(`${addresses(8, 2)}; ${lsc("ugm", 16, "r10", "r20", data, descriptor)}`, {
          registers,
          buffers: [counting(64)],
        }).read(Int32Array, 10, 1);
    expect(access(global(LscOperation.Load))()).toEqual([0x10000]);
    expect(access(global(LscOperation.Load, DataSize.D32, 2))).toThrow("misaligned: load");
    expect(access(global(LscOperation.AtomicAdd), "r2")).toThrow("misaligned: atomic");
  });
});

describe("constants", () => {
  const text = (access: string) => `(W) mov r20:ud 0x11111111:ud; (W) mov r20.1:ud 0x11111111:ud; (W) ${access}`;
  const setup = (symbol = "table") => {
    const { offsets } = assembleText(text("sync.nop"));
    const relocations = [RelocationKind.AddressLow, RelocationKind.AddressHigh].map((kind, index) => ({
      kind,
      symbol,
      addend: 4,
      offset: offsets[2 * index] + machine.immediatePosition(device),
    }));
    return {
      metadata: { relocations },
      data: {
        constants: { bytes: new Uint8Array(counting(4).buffer), symbols: [{ name: "table", offset: 8, size: 8 }] },
      },
    };
  };
  const load = lsc("ugm", 1, "r10", "r20", "null", global(LscOperation.Load));

  test("are found through relocations", () => expect(run(text(load), setup()).read(Int32Array, 10, 1)).toEqual([3]));
  test("must be defined", () =>
    expect(() => run(text(load), setup("other"))).toThrow("does not define the symbol other"));
  test("cannot be written", () => {
    expect(() => run(text(lsc("ugm", 1, "null", "r20", "r2", global(LscOperation.Store))), setup())).toThrow(
      "read-only",
    );
  });
});

test("scratch memory starts poisoned, and ends at its declared size", () => {
  const descriptor = machine.lscTransposed(
    machine.lscDescriptor(LscOperation.Load, AddressModel.SurfaceState, AddressSize.A32, DataSize.D32),
  );
  const load = (offset: number) => () =>
    run(
      `(W) and r3:ud r0.5:ud 0xfffffc00:ud; (W) shr a0.2:ud r3:ud 4:ud; (W) mov r4:ud ${offset}:ud; (W) ${lsc("ugm", 1, "r10", "r4", "null", descriptor, 2)} {a0}`,
      {
        metadata: { scratchBytes: 128 },
        registers: { 10: Int32Array.of(0) },
      },
    ).read(Int32Array, 10, 1);
  expect(load(124)()).toEqual([poisonWord]);
  expect(load(128)).toThrow("offset 128 of scratch memory");
});

describe("barriers", () => {
  const signal = `(W) mov r5.2:ud 0x100:ud; (W) mov (2) r5.10:ub r0.11<0;1,0>:ub; (W) send.gateway null r5 null ${machine.barrierDescriptor}`;
  const barrier = `${signal}; (W) sync.barrier 0:ud`;
  const setup = { global: [32], local: [32], metadata: { barrierCount: 1, localMemoryBytes: 8 } };
  const exchange = (
    between: string,
  ) => `(W) and r3:ud r0.2:ud 255:uw; (W) shl r4:ud r3:ud 2:uw; (W) xor r6:ud r4:ud 4:uw
    (W) ${lsc("slm", 1, "null", "r4", "r3", local(LscOperation.Store))}; ${between}; (W) ${lsc("slm", 1, "r10", "r6", "null", local(LscOperation.Load))}`;

  test("let threads see each other's local memory", () => {
    const { read } = run(exchange(barrier), setup);
    expect([0, 1].flatMap((thread) => read(Int32Array, 10, 1, thread))).toEqual([1, 0]);
  });

  test("without one, a thread reads poison, and the order of threads decides which", () => {
    const seen = (reversed: boolean) =>
      [0, 1].flatMap((thread) => run(exchange("nop"), { ...setup, reversed }).read(Int32Array, 10, 1, thread));
    expect([seen(false), seen(true)]).toEqual([
      [poisonWord, 0],
      [1, poisonWord],
    ]);
  });

  test.each([
    [
      "ended without reaching this barrier",
      `(W) and (ne)f0 null:ud r0.2:ud 1:uw; (W) (f0) jmpi end; ${barrier}; end:`,
      setup,
    ],
    ["a wait with no signal", "(W) sync.barrier 0:ud", setup],
    ["a second signal", `${signal}; ${signal}`, setup],
    ["the group has 2 threads", barrier.replace("r0.11", "r0.1"), setup],
    ["declares no barrier", barrier, { ...setup, metadata: {} }],
  ])("mismatch: %s", (message, text, given) => {
    expect(() => run(text, given)).toThrow(message);
  });
});

test("a message that is not implemented is named", () => {
  expect(() => run(`(W) send.raytracing null r2 null ${machine.withLengths(0, 1, 0)}`)).toThrow(
    "does not implement messages to the unit RayTracing",
  );
});
