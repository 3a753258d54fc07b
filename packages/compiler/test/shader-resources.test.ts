import { describe, expect, test } from "vitest";
import { buffer, load, read, write, writeFloats } from "./compute-shader.ts";

const counting = (length: number) => Float32Array.from({ length }, (_, index) => index);
const atBinding2 = (name: string) => `OpDecorate ${name} DescriptorSet 0\nOpDecorate ${name} Binding 2`;

describe.each(["bmg", "dg2", "tgllp", "skl"])("on %s", (device) => {
  test("past a buffer's end, a load gives 0 and a store is dropped", () => {
    const out = new Uint32Array(8).fill(9);
    load({ body: `${read("x", "%id")}\n${write("x", "%id")}`, size: 8 }, device).dispatch({
      groups: [1],
      descriptors: [buffer(0, Uint32Array.of(1, 2, 3)), buffer(1, out.subarray(0, 5))],
    });
    expect([...out]).toEqual([1, 2, 3, 0, 0, 9, 9, 9]);
  });

  test("an address in the push constants is used as it is", () => {
    const out = new Uint32Array(1);
    const program = load(
      {
        capabilities: "OpCapability PhysicalStorageBufferAddresses",
        decorations: "OpDecorate %constants Block\nOpMemberDecorate %constants 0 Offset 0",
        declarations: `%address = OpTypePointer PhysicalStorageBuffer %u32\n%constants = OpTypeStruct %address
          %pConstants = OpTypePointer PushConstant %constants\n%pAddress = OpTypePointer PushConstant %address
          %pushed = OpVariable %pConstants PushConstant`,
        body: "%at = OpAccessChain %pAddress %pushed %u0\n%target = OpLoad %address %at\nOpStore %target %u7 Aligned 4",
      },
      device,
    );
    program.dispatch({ groups: [1], pushConstants: BigUint64Array.of(program.map(out)) });
    expect([...out]).toEqual([7]);
  });

  test.each([512, 1024])("a work-group of %i, which OpenCL's driver may refuse, meets at a barrier", (size) => {
    const out = new Uint32Array(size);
    const parts = {
      declarations: `%size = OpConstant %u32 ${size}\n%last = OpConstant %u32 ${size - 1}\n%ordered = OpConstant %u32 264
        %slots = OpTypeArray %u32 %size\n%pSlots = OpTypePointer Workgroup %slots\n%pSlot = OpTypePointer Workgroup %u32
        %shared = OpVariable %pSlots Workgroup`,
      body: `%own = OpAccessChain %pSlot %shared %id\nOpStore %own %id
        OpControlBarrier %u2 %u2 %ordered
        %mirror = OpISub %u32 %last %id\n%other = OpAccessChain %pSlot %shared %mirror\n%x = OpLoad %u32 %other
        %square = OpIMul %u32 %x %id\n${write("square", "%id")}`,
      size,
    };
    load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out)] });
    expect([...out]).toEqual([...out.keys()].map((id) => id * (size - 1 - id)));
  });

  test.each(["OpTypeArray %block %u3", "OpTypeRuntimeArray %block"])(
    "lanes index %s, robustly, and ask each length",
    (array) => {
      const out = new Uint32Array(3);
      const parts = {
        decorations: atBinding2("%many"),
        declarations: `%array = ${array}\n%pArray = OpTypePointer StorageBuffer %array\n%many = OpVariable %pArray StorageBuffer`,
        body: `%one = OpAccessChain %pBlock %many %id
        %length = OpArrayLength %u32 %one 0
        %at = OpAccessChain %pWord %one %u0 %u1
        %word = OpLoad %u32 %at
        %sum = OpIAdd %u32 %word %length\n${write("sum", "%id")}`,
        size: 3,
      };
      const many = [[1, 20], [1], [1, 40, 1]].map((words, element) => buffer(2, Uint32Array.from(words), element));
      load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out), ...many] });
      expect([...out]).toEqual([22, 1, 43]);
    },
  );

  test.each([
    ["ColMajor", "%u1", [8, 9]],
    ["RowMajor", "%u1", [5, 9]],
    ["RowMajor", "%id", [4, 8]],
  ])("a %s matrix of a uniform buffer gives column %s", (order, column, expected) => {
    const out = new Float32Array(2);
    const parts = {
      decorations: `${atBinding2("%uniforms")}\nOpDecorate %fields Block
        ${[order, "Offset 16", "MatrixStride 16"].map((each) => `OpMemberDecorate %fields 0 ${each}`).join("\n")}`,
      declarations: `%mat = OpTypeMatrix %f32x2 2\n%fields = OpTypeStruct %mat
        %pFields = OpTypePointer Uniform %fields\n%pMat = OpTypePointer Uniform %mat\n%pColumn = OpTypePointer Uniform %f32x2
        %uniforms = OpVariable %pFields Uniform`,
      body: `%m = OpAccessChain %pMat %uniforms %u0\n%at = OpAccessChain %pColumn %m ${column}
        %v = OpLoad %f32x2 %at\n${writeFloats("v", ["0", "1"])}`,
    };
    load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out), buffer(2, counting(16))] });
    expect([...out]).toEqual(expected);
  });

  test("push constants give a byte at a constant place, and one at a lane's own", () => {
    const out = new Uint32Array(4);
    const parts = {
      capabilities: "OpCapability Int8\nOpCapability StoragePushConstant8",
      decorations: "OpDecorate %bytes ArrayStride 1\nOpDecorate %fields Block\nOpMemberDecorate %fields 0 Offset 64",
      declarations: `%u8t = OpTypeInt 8 0\n%bytes = OpTypeArray %u8t %u8\n%fields = OpTypeStruct %bytes
        %pFields = OpTypePointer PushConstant %fields\n%pByte = OpTypePointer PushConstant %u8t
        %push = OpVariable %pFields PushConstant`,
      body: `${["%u6", "%id"].map((index, n) => `%p${n} = OpAccessChain %pByte %push %u0 ${index}\n%b${n} = OpLoad %u8t %p${n}`).join("\n")}
        %small = OpIAdd %u8t %b0 %b1\n%sum = OpUConvert %u32 %small\n${write("sum", "%id")}`,
      size: 4,
    };
    const pushConstants = Uint8Array.from({ length: 72 }, (_, index) => index);
    load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out)], pushConstants });
    expect([...out]).toEqual([134, 135, 136, 137]);
  });

  test("a private variable reaches a callee, local memory starts as zeros, and atomics count", () => {
    const out = new Uint32Array(1);
    const parts = {
      declarations: `%pPrivate = OpTypePointer Private %u32\n%own = OpVariable %pPrivate Private %u2
        %table = OpTypeArray %u32 %u16\n%zeros = OpConstantNull %table\n%pTable = OpTypePointer Workgroup %table
        %pShared = OpTypePointer Workgroup %u32\n%shared = OpVariable %pTable Workgroup %zeros`,
      functions: `%bump = OpFunction %void None %fn\n%start = OpLabel
        %old = OpLoad %u32 %own\n%new = OpIAdd %u32 %old %u1\nOpStore %own %new\nOpReturn\nOpFunctionEnd`,
      body: `%call = OpFunctionCall %void %bump\n%three = OpLoad %u32 %own
        %last = OpAccessChain %pShared %shared %u15\n%zero = OpLoad %u32 %last\n%sum = OpIAdd %u32 %three %zero
        %total = OpAccessChain %pWord %out %u0 %u0\n%before = OpAtomicIAdd %u32 %total %u1 %u0 %sum`,
      size: 5,
    };
    load(parts, device).dispatch({ groups: [2], descriptors: [buffer(1, out)] });
    expect([...out]).toEqual([30]);
  });

  test("a physical pointer steps by its own stride", () => {
    const out = new Uint32Array(3);
    const shader = load(
      {
        capabilities: "OpCapability PhysicalStorageBufferAddresses",
        decorations: "OpDecorate %pFar ArrayStride 8",
        declarations: "%u32x2 = OpTypeVector %u32 2\n%pFar = OpTypePointer PhysicalStorageBuffer %u32",
        body: `${read("low", "%u0")}\n${read("high", "%u1")}\n%pair = OpCompositeConstruct %u32x2 %low %high
        %first = OpBitcast %pFar %pair\n%at = OpPtrAccessChain %pFar %first %id
        %x = OpLoad %u32 %at Aligned 4\n${write("x", "%id")}`,
        size: 3,
      },
      device,
    );
    const address = BigUint64Array.of(shader.map(Uint32Array.of(1, 2, 3, 4, 5, 6)));
    shader.dispatch({ groups: [1], descriptors: [buffer(0, address), buffer(1, out)] });
    expect([...out]).toEqual([1, 3, 5]);
  });
});
