/** Hints that change the code. Each has a twin without the hint, which shows that the hint is the cause. */
import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import {
  CacheControl,
  type Device,
  Opcode,
  SharedFunction,
  decode,
  isLscLoad,
  lscCacheControlOf,
  lscOperationOf,
} from "@spv2gen/machine";
import { type ExtensionCase, input, output, scalar, updated } from "../case.ts";
import { elementwiseText, kernelText } from "../kernel-text.ts";

const values = Uint32Array.from({ length: 16 }, (_, index) => index * index);

/** Matches text that has a pattern exactly so many times. */
const times = (count: number, pattern: string): RegExp =>
  new RegExp(`^(?:(?:(?!${pattern})[^])*${pattern}){${count}}(?:(?!${pattern})[^])*$`);

/** A loop of `sum = sum * 12345 ^ (i + 1)`, whose header has the given instruction. `products` counts its bodies after optimization. */
function loop(
  name: string,
  control: string,
  trips: number,
  isKnown: boolean,
  products: number,
  shown: string[] = [],
): ExtensionCase {
  const isFpga = name.startsWith("FPGA");
  const sumOf = (start: number): number =>
    Array.from({ length: trips }).reduce<number>((sum, _, index) => (Math.imul(sum, 12345) ^ (index + 1)) >>> 0, start);
  return {
    name: `loop: ${name}`,
    source: kernelText({
      extensions: [isFpga ? "SPV_INTEL_fpga_loop_controls" : "SPV_INTEL_unstructured_loop_controls"],
      capabilities: [isFpga ? "FPGALoopControlsALTERA" : "UnstructuredLoopControlsINTEL"],
      parameters: { data: "global_u32", count: "u32" },
      body: `%place = OpInBoundsPtrAccessChain %global_u32 %data %id
        %first = OpLoad %u32 %place
        OpBranch %header
        %header = OpLabel
        %i = OpPhi %u32 %u32_0 %entry %next %latch
        %sum = OpPhi %u32 %first %entry %newSum %latch
        ${control}
        OpBranch %latch
        %latch = OpLabel
        %next = OpIAdd %u32 %i %u32_1
        %product = OpIMul %u32 %sum %u32_12345
        %newSum = OpBitwiseXor %u32 %product %next
        %again = OpULessThan %bool %next ${isKnown ? `%u32_${trips}` : "%count"}
        OpBranchConditional %again %header %done
        %done = OpLabel
        %result = OpBitwiseXor %u32 %newSum %next
        OpStore %place %result`,
    }),
    ir: { has: [times(products, ", 12345\\n"), ...shown] },
    launch: () => ({
      global: [values.length],
      arguments: [
        updated(
          values,
          values.map((start) => sumOf(start) ^ trips),
        ),
        scalar(Uint32Array.of(trips)),
      ],
    }),
  };
}

const [unroll, dontUnroll, partialCount] = [0x1, 0x2, 0x100];
const loops = [
  loop("short, with no request", "OpLoopControlINTEL 0", 4, true, 4),
  loop("DontUnroll", `OpLoopControlINTEL ${dontUnroll}`, 4, true, 1, ['"DontUnroll"']),
  loop("long, with no request", "OpLoopControlINTEL 0", 100, true, 1),
  loop("Unroll", `OpLoopControlINTEL ${unroll}`, 100, true, 100, ['"Unroll"']),
  loop("Unroll with no known count", `OpLoopControlINTEL ${unroll}`, 9, false, 1, ['"Unroll"']),
  loop("PartialCount that divides", `OpLoopControlINTEL ${partialCount} 4`, 100, true, 4, ['"PartialCount", i64 4']),
  loop("PartialCount with a remainder", `OpLoopControlINTEL ${partialCount} 3`, 100, true, 3),
  loop("PartialCount with no known count", `OpLoopControlINTEL ${partialCount} 4`, 10, false, 4),
  loop("controls that are cut short or unknown", `OpLoopControlINTEL ${0x40000000 | partialCount}`, 100, true, 1),
  loop(
    "FPGA controls",
    `OpLoopMerge %done %latch !${0x3ff0000} !2 !3 !1 %data !7 !1 !4 !5 !6 !10 !0 !90 !0 !50 !0 !8`,
    100,
    true,
    1,
    [
      '"InitiationIntervalALTERA", i64 2}',
      '"MaxConcurrencyALTERA", i64 3}',
      'i64 7}, !{!"PipelineEnableALTERA", i64 1}',
      '"LoopCoalesceALTERA", i64 4}',
      '"MaxInterleavingALTERA", i64 5}',
      '"SpeculatedIterationsALTERA", i64 6}, !{!"NoFusionALTERA"}',
      '"LoopCountALTERA", i64 10, i64 0, i64 90, i64 0, i64 50, i64 0}',
      '"MaxReinvocationDelayALTERA", i64 8}',
    ],
  ),
];

/** `%copy` stores to `to`, and then reads `from` for the second time. */
function aliasing(
  name: string,
  operands: readonly [read: string, write: string],
  calls: string,
  loads: number,
  expected: number[],
): ExtensionCase {
  return {
    name: `aliasing: ${name}`,
    source: kernelText({
      extensions: ["SPV_INTEL_memory_access_aliasing"],
      capabilities: ["MemoryAccessAliasingINTEL"],
      declarations: `%domain = OpAliasDomainDeclINTEL
        %scope = OpAliasScopeDeclINTEL %domain
        %other = OpAliasScopeDeclINTEL %domain
        %one = OpAliasScopeListDeclINTEL %scope
        %both = OpAliasScopeListDeclINTEL %scope %other
        %copy = OpFunction %u32 None %fn_u32_global_u32_global_u32
        %from = OpFunctionParameter %global_u32
        %to = OpFunctionParameter %global_u32
        %start = OpLabel
        %before = OpLoad %u32 %from ${operands[0]}
        %more = OpIAdd %u32 %before %u32_1
        OpStore %to %more ${operands[1]}
        %after = OpLoad %u32 %from ${operands[0]}
        OpReturnValue %after
        OpFunctionEnd`,
      parameters: { data: "global_u32", step: "u64", also: "u64" },
      body: `%second = OpInBoundsPtrAccessChain %global_u32 %data %step
        %same = OpInBoundsPtrAccessChain %global_u32 %data %also
        %third = OpInBoundsPtrAccessChain %global_u32 %data %u64_2
        ${calls}
        OpStore %third %result`,
    }),
    translated: { has: operands[0] === "" ? [] : ["AliasScopeINTEL", "NoAliasINTEL"] },
    ir: { has: [times(loads, "= load ")] },
    launch: () => ({
      global: [1],
      arguments: [
        updated(Uint32Array.of(10, 20, 0), Uint32Array.from(expected)),
        ...[1n, 1n].map((index) => scalar(BigUint64Array.of(index))),
      ],
    }),
  };
}

const once = "%result = OpFunctionCall %u32 %copy %data %second";
const scoped = ["Aligned|AliasScopeINTELMask 4 %one", "NoAliasINTELMask %both"] as const;
const aliasings = [
  aliasing("no scopes", ["", ""], once, 2, [10, 11, 10]),
  aliasing("excluded", scoped, once, 1, [10, 11, 10]),
  aliasing("excluded only in part", ["AliasScopeINTELMask %both", "NoAliasINTELMask %one"], once, 2, [10, 11, 10]),
  // What the second call writes, the first and the third read.
  aliasing(
    "scopes hold within one call",
    scoped,
    `%a = OpFunctionCall %u32 %copy %second %data
    %b = OpFunctionCall %u32 %copy %data %same
    %result = OpFunctionCall %u32 %copy %second %data`,
    2,
    [23, 22, 22],
  ),
];

function sentCaching(binary: Uint8Array, device: Device): CacheControl[] {
  const { code, secondEntryOffset } = readZebin(binary).kernels[0]!;
  const sends = decode(code.subarray(secondEntryOffset), device).filter(
    ({ opcode, subfunction }) => opcode === Opcode.Send && subfunction === (SharedFunction.Ugm as number),
  );
  const lastLoad = sends.findLast(({ descriptor }) => isLscLoad(lscOperationOf(descriptor)))!;
  return [lastLoad, sends[sends.indexOf(lastLoad) + 1]!].map(({ descriptor }) => lscCacheControlOf(descriptor));
}

function caching(
  load: string,
  store: string,
  type: string,
  expected: (device: Device) => readonly CacheControl[],
): ExtensionCase {
  const decorations = (subject: string, kind: string, policies: string): string[] =>
    policies
      .split(" ")
      .map((policy, level) => `OpDecorate ${subject} CacheControl${kind}INTEL ${level} ${policy}INTEL`);
  return {
    name: `cache: ${load}, ${store}`,
    source: elementwiseText({
      extensions: ["SPV_INTEL_cache_controls"],
      capabilities: ["CacheControlsINTEL"],
      declarations: [...decorations("%xAddress", "Load", load), ...decorations("%yAddress", "Store", store)].join("\n"),
      inputs: { x: type },
      outputs: { y: type },
      body: `%y = OpNot %${type} %x`,
    }),
    hardware: (device) => device.hasLoadStoreCache,
    ir: { has: [/load .*!hints/, /store .*!hints/] },
    inspect: (binary, device) =>
      device.hasLoadStoreCache && assert.deepEqual(sentCaching(binary, device), expected(device)),
    launch: () => ({
      global: [values.length / (type === "u32" ? 1 : 2)],
      arguments: [input(values), output(values.map((value) => ~value))],
    }),
  };
}

const { Default, UncachedUncached, UncachedCached, CachedCached, CachedConstant, StreamingCached, WriteBackWriteBack } =
  CacheControl;
const cachings = [
  caching("Uncached Uncached", "Streaming WriteBack", "u32", () => [UncachedUncached, StreamingCached]),
  // Lowering makes these accesses anew.
  caching("Streaming Cached", "WriteBack WriteBack", "u16x4", () => [StreamingCached, WriteBackWriteBack]),
  caching("Uncached", "WriteThrough", "u64", () => [UncachedCached, CachedCached]),
  caching("Cached ConstCached", "Uncached Uncached Uncached", "u32", ({ hasMessageOffsets }) => [
    hasMessageOffsets ? CachedConstant : CachedCached,
    UncachedUncached,
  ]),
  caching("ConstCached Streaming", "WriteBack Uncached", "u32", () => [Default, Default]),
];

function registers(mode: string, expected: (counts: readonly number[]) => number | undefined): ExtensionCase {
  return {
    name: `registers: ${mode}`,
    source: elementwiseText({
      extensions: ["SPV_INTEL_maximum_registers"],
      capabilities: ["RegisterLimitsINTEL"],
      declarations: `OpExecutionMode${mode.includes("%") ? "Id" : ""} %k ${mode}`,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: "%y = OpIAdd %u32 %x %x",
    }),
    hardware: (device) => device.registerCounts.length > 1,
    ir: { has: ["MaximumRegistersINTEL"] },
    inspect(binary, { registerCounts }) {
      const { registerCount } = readZebin(binary).kernels[0]!;
      assert.equal(registerCount, expected(registerCounts) ?? Math.min(registerCount, 128));
    },
    launch: () => ({ global: [values.length], arguments: [input(values), output(values.map((value) => 2 * value))] }),
  };
}

const registerCases = [
  registers("MaximumRegistersINTEL 256", (counts) => counts.at(-1)),
  registers("MaximumRegistersIdINTEL %u32_9999", (counts) => counts.at(-1)),
  registers("MaximumRegistersINTEL 150", (counts) => (counts.includes(160) ? 160 : 128)),
  registers("MaximumRegistersINTEL 60", (counts) => (counts.includes(64) ? 64 : 128)),
  registers("NamedMaximumRegistersINTEL AutoINTEL", () => undefined),
];

/** `for (i = x; i < x + 3; i++)` has three trips only if neither sum wraps. */
function wrapping(decorations: string, products: number): ExtensionCase {
  return {
    name: `no-wrap: ${products > 1 ? "promised" : "not promised"}`,
    source: elementwiseText({
      extensions: ["SPV_KHR_no_integer_wrap_decoration"],
      declarations: decorations,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: `%end = OpIAdd %u32 %x %u32_3
        OpBranch %body
        %body = OpLabel
        %i = OpPhi %u32 %x %entry %next %body
        %sum = OpPhi %u32 %x %entry %y %body
        %product = OpIMul %u32 %sum %u32_12345
        %y = OpBitwiseXor %u32 %product %i
        %next = OpIAdd %u32 %i %u32_1
        %again = OpSLessThan %bool %next %end
        OpBranchConditional %again %body %done
        %done = OpLabel`,
    }),
    translated: { has: products > 1 ? ["add nsw", "add nuw nsw"] : [] },
    ir: { has: [times(products, ", 12345\\n")] },
    launch: () => ({
      global: [values.length],
      arguments: [
        input(values),
        output(values.map((x) => [0, 1, 2].reduce((sum, step) => Math.imul(sum, 12345) ^ (x + step), x))),
      ],
    }),
  };
}

/** The product of this with itself, less 1, has a bit that rounding the product loses. */
const nearOne = 1 + 2 ** -12;

function contraction(mode: string | undefined): ExtensionCase {
  const product = mode ? nearOne * nearOne : Math.fround(nearOne * nearOne);
  return {
    name: `fast math: ${mode ?? "none"}`,
    source: elementwiseText({
      extensions: ["SPV_INTEL_fp_fast_math_mode"],
      capabilities: ["FPFastMathModeINTEL"],
      declarations: `OpExecutionMode %k ContractionOff
        ${mode ? ["%product", "%y"].map((id) => `OpDecorate ${id} FPFastMathMode ${mode}`).join("\n") : ""}`,
      inputs: { x: "f32" },
      outputs: { y: "f32" },
      body: "%product = OpFMul %f32 %x %x\n%y = OpFAdd %f32 %product %f32_m1",
    }),
    ir: mode ? { has: ["fmul reassoc contract"] } : { lacks: ["contract"] },
    asm: () => (mode ? { has: [/mad .*:f/] } : { lacks: [/mad .*:f/] }),
    launch: () => ({
      global: [1],
      // Another compiler need not take the permission.
      arguments: [
        input(Float32Array.of(nearOne)),
        output(Float32Array.of(product - 1), (actual) => mode !== undefined && actual === 2 ** -11),
      ],
    }),
  };
}

function optnone(extension: string, control: string): ExtensionCase {
  const traces = ["call i32", "alloca", /add i32 %v\d+, 0/];
  return {
    name: `${extension}: ${control}`,
    source: elementwiseText({
      extensions: [extension],
      capabilities: ["OptNoneEXT"],
      declarations: `%plain = OpFunction %u32 ${control} %fn_u32_u32
        %given = OpFunctionParameter %u32
        %start = OpLabel
        %variable = OpVariable %private_u32 Function
        OpStore %variable %given
        %back = OpLoad %u32 %variable
        %same = OpIAdd %u32 %back %u32_0
        OpReturnValue %same
        OpFunctionEnd`,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: "%y = OpFunctionCall %u32 %plain %x",
    }),
    ir: control === "None" ? { lacks: traces } : { has: [...traces, "noinline", "optnone"] },
    launch: () => ({ global: [values.length], arguments: [input(values), output(values)] }),
  };
}

export const cases: readonly ExtensionCase[] = [
  ...loops,
  ...aliasings,
  ...cachings,
  ...registerCases,
  wrapping("", 1),
  wrapping("OpDecorate %end NoSignedWrap\nOpDecorate %next NoSignedWrap\nOpDecorate %next NoUnsignedWrap", 3),
  contraction(undefined),
  contraction("AllowContractFastINTEL|AllowReassocINTEL"),
  optnone("SPV_EXT_optnone", "None"),
  optnone("SPV_EXT_optnone", "OptNoneEXT"),
  optnone("SPV_INTEL_optnone", "OptNoneINTEL|Inline"),
];
