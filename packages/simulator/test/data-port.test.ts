import * as machine from "@spv2gen/machine";
import { LscOperation, flatSurface, localMemorySurface, statelessSurface } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { type Setup, laneNumbers, poisonWord, run } from "./assembly.ts";

const send = (lanes: number, operands: string, { unit, descriptor, src1Length }: machine.DataPortMessage) =>
  `send.${unit} (${lanes}) ${operands} ${descriptor} 0 ${src1Length}`;
const times = (factor: number, plus = 0) => laneNumbers.map((lane) => factor * lane + plus);
const bound = (data: ArrayBufferView): Setup => ({
  buffers: [data],
  metadata: {
    payload: [{ kind: "buffer", index: 0, offset: 0, size: 8, space: "global", access: "readwrite", binding: 3 }],
  },
});
/** The buffer's address plus the dwords in r10, for 8 lanes, in r20. No test's buffer is large enough to carry. */
const flatAddresses = "add (8) r20<2>:ud r10:ud r2<0;1,0>:ud; mov (8) r20.1<2>:ud r2.1<0;1,0>:ud";

describe.each(["skl", "tgllp"])("the data port of %s", (device) => {
  test("gives each dword of an untyped read its own registers", () => {
    const { read } = run(send(16, "r20 r10 null", machine.dataPortUntyped(false, 3, 16, 2)), {
      device,
      registers: { 10: times(8) },
      ...bound(Int32Array.from({ length: 32 }, (_, index) => index)),
    });
    expect(read(Int32Array, 20, 32)).toEqual([...times(2), ...times(2, 1)]);
  });

  test("takes a store's data from either payload", () => {
    const { unit, descriptor } = machine.dataPortUntyped(true, 3, 8, 1);
    const joined = { unit, descriptor: descriptor + machine.withLengths(0, 1, 0), src1Length: 0 };
    const data = new Int32Array(8);
    run(send(8, "null r10 null", joined), { device, registers: { 10: times(4), 11: times(3) }, ...bound(data) });
    expect(data).toEqual(times(3).slice(0, 8));
  });

  test("leaves the rest of a loaded byte's dword undefined", () => {
    const { read } = run(send(8, "r20 r10 null", machine.dataPortBytes(false, 3, 8, 1)), {
      device,
      registers: { 10: laneNumbers },
      ...bound(Uint8Array.from(times(2))),
    });
    expect(read(Int32Array, 20, 2)).toEqual([0, 2].map((byte) => (poisonWord & ~255) | byte));
  });

  test("needs an untyped address to be aligned, even for one dword", () => {
    const text = send(8, "r20 r10 null", machine.dataPortUntyped(false, localMemorySurface, 8, 1));
    expect(() => run(text, { device, registers: { 10: times(2) }, metadata: { localMemoryBytes: 64 } })).toThrow(
      "misaligned",
    );
  });

  test("scatters qwords to flat addresses", () => {
    const data = new BigInt64Array(8);
    const values = BigInt64Array.from({ length: 8 }, (_, lane) => BigInt(lane) << 40n);
    run(`${flatAddresses}; ${send(8, "null r20 r30", machine.dataPortFlatScattered(true, 8, 8, 1))}`, {
      device,
      buffers: [data],
      registers: { 10: times(-8, 56), 30: values },
    });
    expect(data).toEqual(values.toReversed());
  });

  test("compares with the first operand, and exchanges for the second", () => {
    const data = Int32Array.from({ length: 8 }, (_, lane) => lane % 2);
    const message = machine.dataPortAtomic(LscOperation.AtomicCompareExchange, flatSurface, 8, 4, true)!;
    const { read } = run(`${flatAddresses}; ${send(8, "r40 r20 r30", message)}`, {
      device,
      buffers: [data],
      registers: { 10: times(4), 30: new Int32Array(8).fill(1), 31: times(10) },
    });
    expect([...data]).toEqual([0, 10, 0, 30, 0, 50, 0, 70]);
    expect(read(Int32Array, 40, 4)).toEqual([0, 1, 0, 1]);
  });

  test("counts a block store's address in owords, and a block load's in bytes", () => {
    const data = new Int32Array(16);
    const { read } = run(
      `(W) mov r10.2:ud 1:uw; (W) ${send(8, "null r10 r30", machine.dataPortBlock(true, 3, 32))}
      (W) mov r10.2:ud 20:uw; (W) ${send(8, "r20 r10 null", machine.dataPortBlock(false, 3, 16))}`,
      { device, registers: { 30: times(1, 1) }, ...bound(data) },
    );
    expect([...data.subarray(3, 13)]).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 0]);
    expect(read(Int32Array, 20, 4)).toEqual([2, 3, 4, 5]);
  });

  describe("scratch memory", () => {
    const setup = { device, registers: { 30: times(1, 1) }, metadata: { scratchBytes: 1024 } };
    const spill = (offset: number, header = "r0") =>
      send(16, `null ${header} r30`, machine.dataPortScratch(true, offset, 2));

    test("takes a block's enabled lanes, at the address in r0.5", () => {
      const { read } = run(
        `${spill(64)}; (W) and r9:ud r0.5:ud 0xfffffc00:ud; (W) add (16) r10:ud r12:ud r9<0;1,0>:ud
        (W) ${send(16, "r20 r10 null", machine.dataPortUntyped(false, statelessSurface, 16, 1))}`,
        { ...setup, global: [3], registers: { ...setup.registers, 12: times(4, 64) } },
      );
      expect(read(Int32Array, 20, 4)).toEqual([1, 2, 3, poisonWord]);
    });

    test("ends at its declared size, and is nowhere without r0.5", () => {
      expect(() => run(spill(992), setup)).toThrow("offset 992 of scratch memory");
      expect(() => run(spill(0, "r40"), setup)).toThrow("out of bounds");
    });
  });

  test("writes an image from coordinates that run on into the second payload", () => {
    const data = new Uint32Array(16);
    const { unit, descriptor } = machine.dataPortTyped(true, 0, 1, 1);
    run(send(8, "null r10 r30", { unit, descriptor, src1Length: 2 }), {
      device,
      registers: { 10: laneNumbers, 30: new Int32Array(8).fill(1), 31: times(5) },
      metadata: { payload: [{ kind: "image", index: 0, imageType: "image_2d", access: "writeonly", binding: 0 }] },
      arguments: [{ kind: "image", type: "image_2d", size: [8, 2], order: "r", channelType: "unsigned_int32", data }],
    });
    expect([...data.subarray(7)]).toEqual([0, ...times(5).subarray(0, 8)]);
  });

  test("has a barrier that takes only its id from r0.2", () => {
    const barrier = (mask: number) => () =>
      run(
        `(W) and (8) r5:ud r0.2<0;1,0>:ud ${mask}:ud; (W) send.gateway null r5 null ${machine.barrierDescriptor}
        (W) ${device === "skl" ? "wait n0:ud" : "sync.barrier"}`,
        { device, global: [32], local: [32], metadata: { barrierCount: 1 } },
      );
    expect(barrier(machine.findDevice(device).barrierIdMask)).not.toThrow();
    expect(barrier(0xff000000)).toThrow("the group's barrier is");
  });
});
