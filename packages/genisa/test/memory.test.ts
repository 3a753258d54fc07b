import {
  AddressSpace,
  AtomicOperation,
  type Builder,
  Flag,
  Op,
  Type,
  type Value,
  byteSizeOf,
  noValue,
  pointerType,
  typeName,
  vectorType,
} from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { findDevice } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { bmg, distinctDevices, hardware, lowerModule, moduleOf, pairDevice } from "./harness.ts";

const { I8, I16, I32, I64, F16, F32, F64 } = Type;
const spaces = [AddressSpace.Global, AddressSpace.Local, AddressSpace.Private];
const bufferBytes = 1024;

/**
 * Runs a body on a seeded buffer of each space, before and after lowering, by a pointer of that space and by a generic one.
 * The interpreter refuses a misaligned access.
 */
function expectSameMemory(body: (builder: Builder, buffer: Value) => void, device = bmg, among = spaces) {
  for (const space of among)
    for (const isGeneric of [false, true]) {
      const build = () =>
        moduleOf([pointerType(space)], (builder, buffer) => {
          body(builder, isGeneric ? builder.cast(Op.AddrSpaceCast, Type.GenericPointer, buffer) : buffer);
          return builder.integer(I32, 0);
        });
      const [before, after] = [build(), lowerModule(build(), device).module].map((module) => {
        const interpreter = new Interpreter(module, hardware());
        const address = interpreter.memory.allocate(space, bufferBytes);
        const words = Array.from({ length: bufferBytes / 4 }, (_, index) =>
          BigInt((Math.imul(index + 1, 0x9e3779b1) >>> 0) & 0x3bff3bff),
        );
        interpreter.memory.store(space, address, I32, words);
        interpreter.call(module.functions[0]!, [address]);
        return String(interpreter.memory.load(space, address, vectorType(I32, bufferBytes / 4)));
      });
      expect(after, AddressSpace[space]).toBe(before);
    }
}

describe.each([I8, I16, I32, I64, F16, F64, Type.GlobalPointer].map((type) => ({ type, name: typeName(type) })))(
  "$name",
  ({ type: element }) => {
    test.each([bmg, pairDevice, findDevice("mtl")])(
      "loads and stores of every length and alignment on $name",
      (device) => {
        for (const alignment of [1, 2, 4, 8])
          expectSameMemory((builder, buffer) => {
            let offset = alignment;
            for (const length of [1, 2, 3, 7, 16]) {
              const type = vectorType(element, length);
              const loaded = builder.load(type, builder.offset(buffer, offset), alignment);
              builder.store(loaded, builder.offset(buffer, 512 + offset + (alignment % 8) * 2), alignment);
              offset += Math.ceil(byteSizeOf(type) / 16) * 16;
            }
          }, device);
      },
    );
  },
);

test.each([1, 2, 4, 16])("copies and fills aligned to %d", (alignment) => {
  for (const bytes of [0, 7, 31, 275])
    expectSameMemory((builder, buffer) => {
      const at = (offset: number) => builder.offset(buffer, offset);
      builder.store(builder.integer(I64, bytes), buffer, 8);
      for (const [size, to] of [
        [builder.integer(I64, bytes), 304],
        [builder.load(I64, buffer, 8), 608],
      ] as const) {
        builder.emit(
          Op.MemoryCopy,
          Type.Void,
          at(to + alignment),
          at(alignment + 8 * (alignment < 16 ? 1 : 0)),
          size,
          alignment,
        );
        builder.emit(Op.MemorySet, Type.Void, at(16 + alignment), builder.load(I8, at(1000), 1), size, alignment);
      }
    });
});

const atomicTypes = [I16, I32, I64, F16, F32, F64].map((type) => ({ type, name: typeName(type) }));

test.each(distinctDevices.flatMap((device) => atomicTypes.map((row) => ({ ...row, device }))))(
  "atomics on $name on $device.name",
  ({ type, device }) => {
    const isFloat = type === F16 || type === F32 || type === F64;
    // Only a kernel opens the lock.
    const needsLock = byteSizeOf(type) === 8 && !device.hasLocalCompareExchange64;
    const among = spaces.filter((space) => !needsLock || space !== AddressSpace.Local);
    const operations = Object.values(AtomicOperation)
      .filter((operation) => typeof operation === "number")
      .filter((operation) => operation <= AtomicOperation.FMax)
      .filter((operation) => operation <= AtomicOperation.Exchange || operation >= AtomicOperation.FAdd === isFloat);
    expectSameMemory(
      (builder, buffer) => {
        const operand = builder.load(type, builder.offset(buffer, 800), 8);
        for (const operation of operations) {
          const old = builder.emit(
            Op.Atomic,
            type,
            builder.offset(buffer, operation * (8 + (byteSizeOf(type) % 8))),
            operand,
            noValue,
            operation,
          );
          builder.store(old, builder.offset(buffer, 256 + operation * 8), 8);
        }
        for (const offset of isFloat ? [] : [800, 808]) {
          const old = builder.emit(
            Op.CompareExchange,
            type,
            builder.offset(buffer, offset),
            operand,
            builder.integer(type, 5),
          );
          builder.store(old, builder.offset(buffer, offset + 16), 8);
        }
      },
      device,
      among,
    );
  },
);

test("constants leave an index only where it cannot wrap", () => {
  expectSameMemory((builder, buffer) => {
    builder.store(builder.integer(I32, -3), buffer, 4);
    const minusThree = builder.load(I32, buffer, 4);
    const indices = [
      builder.cast(Op.ZExt, I64, builder.binary(Op.Add, minusThree, builder.integer(I32, 9))),
      builder.cast(Op.SExt, I64, builder.binary(Op.Add, minusThree, builder.integer(I32, 20), Flag.NoSignedWrap)),
      builder.binary(Op.Add, builder.cast(Op.SExt, I64, minusThree), builder.integer(I64, 40)),
      builder.binary(
        Op.Or,
        builder.binary(Op.Mul, builder.cast(Op.SExt, I64, minusThree), builder.integer(I64, -6)),
        builder.integer(I64, 3),
      ),
    ];
    for (const index of indices) {
      const offset = builder.binary(Op.Shl, index, builder.integer(I64, 2));
      builder.store(minusThree, builder.binary(Op.GetElementPtr, builder.offset(buffer, 8), offset), 4);
    }
  });
});
