import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import { type ExtensionCase, input, onGen9, output } from "../case.ts";
import { elementwiseText, kernelText } from "../kernel-text.ts";

const count = 6;
const explicit = { extensions: ["SPV_INTEL_vector_compute"], capabilities: ["VectorComputeINTEL", "VectorAnyINTEL"] };
const words = (length: number, make: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => make(index));

const namesNoDevice = onGen9("Gen9's IGC writes an explicit-SIMD binary that names no device");

/** A stack function reverses a vector and adds it to itself as it was. Then one element is replaced. */
function longVector(length: number): ExtensionCase {
  const vector = `u32x${length}`;
  const room = 2 ** Math.ceil(Math.log2(length));
  const untouched = 0xcdcdcdcd;
  const element = (id: number, index: number): number => (id * room + index) ** 2;
  const expected = (id: number, index: number): number =>
    index >= length ? untouched : index === id % length ? 9 : element(id, index) + 3 * element(id, length - 1 - index);
  return {
    name: `${length} elements`,
    source: elementwiseText({
      ...explicit,
      declarations: `
        OpDecorate %k VectorComputeFunctionINTEL
        OpDecorate %mirror VectorComputeFunctionINTEL
        OpDecorate %mirror StackCallINTEL
        %threes = OpConstantComposite %${vector} ${"%u32_3 ".repeat(length)}
        %mirror = OpFunction %${vector} None %fn_${vector}_${vector}
        %given = OpFunctionParameter %${vector}
        %mirrorEntry = OpLabel
        %reversed = OpVectorShuffle %${vector} %given %given ${words(length, (index) => length - 1 - index).join(" ")}
        %tripled = OpIMul %${vector} %reversed %threes
        %sum = OpIAdd %${vector} %given %tripled
        OpReturnValue %sum
        OpFunctionEnd`,
      inputs: { x: vector },
      outputs: { y: vector },
      body: `
        %mirrored = OpFunctionCall %${vector} %mirror %x
        %index = OpUMod %u64 %id %u64_${length}
        %y = OpVectorInsertDynamic %${vector} %mirrored %u32_9 %index`,
    }),
    translated: { has: ["StackCallINTEL"] },
    igcDiffers: namesNoDevice,
    launch: () => ({
      global: [count],
      arguments: [
        input(words(count * room, (at) => at ** 2)),
        // What a store leaves in a vector's padding is open.
        output(
          words(count * room, (at) => expected(Math.floor(at / room), at % room)),
          (_actual, _expected, at) => at % room >= length,
        ),
      ],
    }),
  };
}

export const cases: readonly ExtensionCase[] = [
  ...[5, 23, 64].map(longVector),
  {
    name: "register globals, a surface and local memory",
    source: kernelText({
      ...explicit,
      declarations: `
        OpExecutionMode %k SharedLocalMemorySizeINTEL 64
        OpExecutionMode %k NamedBarrierCountINTEL 0
        OpDecorate %k VectorComputeFunctionINTEL
        OpDecorate %bump VectorComputeFunctionINTEL
        OpDecorate %bump SIMTCallINTEL 8
        OpDecorate %named SingleElementVectorINTEL
        OpDecorate %out FuncParamIOKindINTEL 0
        OpDecorate %counter VectorComputeVariableINTEL
        OpDecorate %counter GlobalVariableOffsetINTEL 256
        %surface = OpTypeBufferSurfaceINTEL ReadWrite
        %register = OpTypePointer Private %u32
        %counter = OpVariable %register Private %u32_100
        %named = OpVariable %local_u32 Workgroup
        %bump = OpFunction %void None %fn_void_u32
        %amount = OpFunctionParameter %u32
        %bumpEntry = OpLabel
        %before = OpLoad %u32 %counter
        %after = OpIAdd %u32 %before %amount
        OpStore %counter %after
        OpReturn
        OpFunctionEnd`,
      parameters: { out: "global_u32", buffer: "surface" },
      body: `
        %own = OpUConvert %u32 %id
        %offset = OpIMul %u64 %id %u64_4
        %numbered = OpConvertUToPtr %local_u32 %offset
        OpStore %numbered %own Volatile
        OpStore %named %u32_50 Volatile
        %kept = OpLoad %u32 %numbered Volatile
        %once = OpFunctionCall %void %bump %kept
        %twice = OpFunctionCall %void %bump %own
        %result = OpLoad %u32 %counter
        %place = OpInBoundsPtrAccessChain %global_u32 %out %id
        OpStore %place %result`,
    }),
    igcDiffers: namesNoDevice,
    launch: () => ({
      global: [count],
      arguments: [output(words(count, (id) => 100 + 2 * id)), input(new Uint32Array(4))],
    }),
  },
  {
    name: "fast composite marks reach the binary",
    source: kernelText({
      extensions: ["SPV_INTEL_fast_composite"],
      capabilities: ["FastCompositeINTEL"],
      declarations: `
        OpExecutionMode %k FastCompositeKernelINTEL
        OpName %stage "stage"
        OpDecorate %stage VectorComputeCallableFunctionINTEL
        %stage = OpFunction %void None %fn_void
        %stageEntry = OpLabel
        OpReturn
        OpFunctionEnd`,
      parameters: {},
      body: "",
    }),
    inspect(binary) {
      const { functions, constants } = readZebin(binary);
      assert.deepEqual(
        functions?.symbols?.map(({ name }) => name),
        ["stage"],
      );
      assert.deepEqual(
        constants?.symbols?.map(({ name }) => name),
        ["__spv2gen_fast_composite"],
      );
      assert.equal(new TextDecoder().decode(constants.bytes), "kernel k\0callable stage\0");
    },
  },
];
