import { type ExtensionCase, input, output, scalar, updated } from "../case.ts";
import { type KernelText, kernelText } from "../kernel-text.ts";

const untyped = (kernel: Omit<KernelText, "extensions">): string =>
  kernelText({
    ...kernel,
    extensions: ["SPV_KHR_untyped_pointers"],
    capabilities: ["UntypedPointersKHR", "Groups"],
    declarations: `%anyGlobal = OpTypeUntypedPointerKHR CrossWorkgroup
      %anyLocal = OpTypeUntypedPointerKHR Workgroup
      %anyPrivate = OpTypeUntypedPointerKHR Function
      %anyGeneric = OpTypeUntypedPointerKHR Generic
      %triple = OpTypeArray %u32 %u32_3
      %record = OpTypeStruct %u16 %triple
      ${kernel.declarations ?? ""}`,
  });

const words = Uint32Array.from({ length: 16 }, (_, index) => 100 + index);
const bytes = Uint8Array.from({ length: 64 }, (_, index) => index);
const store = (index: number, value: string): string =>
  `%out${index} = OpUntypedPtrAccessChainKHR %anyGlobal %u32 %out %u32_${index}\nOpStore %out${index} ${value}`;

export const cases: readonly ExtensionCase[] = [
  {
    name: "untyped access chains",
    source: untyped({
      parameters: { data: "anyGlobal", out: "anyGlobal" },
      body: `%element = OpUntypedInBoundsPtrAccessChainKHR %anyGlobal %record %data %id
        %field = OpUntypedAccessChainKHR %anyGlobal %record %element %u32_1
        %last = OpUntypedInBoundsAccessChainKHR %anyGlobal %triple %field %u32_2
        OpUntypedPrefetchKHR %last %u32_4 %u32_0 %u32_3 %u32_1
        %word = OpLoad %u32 %last
        %short = OpLoad %u16 %element
        %distance = OpPtrDiff %u32 %last %data
        %wide = OpUConvert %u32 %short
        %result = OpCompositeConstruct %u32x4 %word %wide %distance %u32_0
        %place = OpUntypedPtrAccessChainKHR %anyGlobal %u32x4 %out %id
        OpStore %place %result`,
    }),
    launch: () => ({
      global: [4],
      arguments: [
        input(words),
        output(Uint32Array.from([0, 1, 2, 3].flatMap((id) => [103 + 4 * id, 100 + 4 * id, 16 * id + 12, 0]))),
      ],
    }),
  },
  {
    name: "untyped variables, copies and array length",
    source: untyped({
      declarations: `%numbers = OpConstantComposite %triple %u32_7 %u32_8 %u32_9
        %table = OpUntypedVariableKHR %anyGlobal CrossWorkgroup %triple %numbers
        %middle = OpSpecConstantOp %anyGlobal UntypedInBoundsAccessChainKHR %triple %table %u32_1
        %link = OpUntypedVariableKHR %anyGlobal CrossWorkgroup %anyGlobal %middle
        %open = OpTypeRuntimeArray %u16
        %sized = OpTypeStruct %u32 %open`,
      parameters: { out: "anyGlobal" },
      body: `%own = OpUntypedVariableKHR %anyPrivate Function %f32 %f32_1
        %blank = OpUntypedVariableKHR %anyPrivate Function %u64
        %typed = OpVariable %private_u32 Function
        %generic = OpPtrCastToGeneric %anyGeneric %own
        %bits = OpLoad %u32 %generic
        ${store(0, "%bits")}
        %target = OpLoad %anyGlobal %link
        OpCopyMemory %typed %target
        %eight = OpLoad %u32 %typed
        ${store(1, "%eight")}
        OpCopyMemorySized %blank %target %u64_8
        %pair = OpLoad %u32x2 %blank
        %nine = OpCompositeExtract %u32 %pair 1
        ${store(2, "%nine")}
        %length = OpUntypedArrayLengthKHR %u32 %sized %table 1
        ${store(3, "%length")}`,
    }),
    launch: () => ({ global: [1], arguments: [output(Uint32Array.of(0x3f800000, 8, 9, 4))] }),
  },
  {
    name: "untyped atomics and library calls",
    source: untyped({
      parameters: { data: "anyGlobal", out: "anyGlobal" },
      body: `%old = OpAtomicIAdd %u32 %data %u32_1 %u32_0 %u32_5
        %second = OpUntypedPtrAccessChainKHR %anyGlobal %u32 %data %u32_1
        OpAtomicStore %second %u32_1 %u32_0 %old
        %pair = OpExtInst %u32x2 %cl vloadn %u64_1 %data 2
        %written = OpExtInst %void %cl vstoren %pair %u64_0 %out
        %exponent = OpUntypedPtrAccessChainKHR %anyGlobal %u32 %out %u32_2
        %mantissa = OpExtInst %f32 %cl frexp %f32_24 %exponent
        ${store(3, "%mantissa")}`,
    }),
    launch: () => ({
      global: [1],
      arguments: [
        updated(Uint32Array.of(1, 2, 3, 4), Uint32Array.of(6, 1, 3, 4)),
        output(Uint32Array.of(3, 4, 5, 0x3f400000)),
      ],
    }),
  },
  {
    name: "untyped asynchronous copy",
    source: untyped({
      declarations: "%event = OpTypeEvent\n%noEvent = OpConstantNull %event",
      parameters: { data: "anyGlobal", out: "anyGlobal", shared: "anyLocal", size: "u64" },
      body: `%events = OpVariable %private_event Function
        %list = OpPtrCastToGeneric %generic_event %events
        %gathered = OpUntypedGroupAsyncCopyKHR %event %u32_2 %shared %data %size %u64_6 %u64_10 %noEvent
        OpStore %events %gathered
        OpGroupWaitEvents %u32_2 %u32_1 %list
        %scattered = OpUntypedGroupAsyncCopyKHR %event %u32_2 %out %shared %u64_2 %u64_9 %u64_2 %noEvent
        OpStore %events %scattered
        OpGroupWaitEvents %u32_2 %u32_1 %list`,
    }),
    launch: () => ({
      global: [4],
      arguments: [
        input(bytes),
        output(Uint8Array.from({ length: 18 }, (_, index) => 10 * Math.floor(index / 3) + (index % 3))),
        { kind: "local", size: 18 },
        scalar(BigUint64Array.of(3n)),
      ],
    }),
  },
  {
    name: "the length of an array in a kernel's buffer",
    source: untyped({
      declarations: "%open = OpTypeRuntimeArray %u32\n%sized = OpTypeStruct %open",
      parameters: { data: "anyGlobal" },
      body: "%length = OpUntypedArrayLengthKHR %u32 %sized %data 0",
    }),
    refusal: /only within a variable/,
  },
  {
    name: "a typed copy between untyped pointers",
    source: untyped({
      declarations: "%event = OpTypeEvent\n%noEvent = OpConstantNull %event",
      parameters: { data: "anyGlobal", shared: "anyLocal" },
      body: "%copied = OpGroupAsyncCopy %event %u32_2 %shared %data %u64_6 %u64_1 %noEvent",
    }),
    refusal: /both pointers are untyped/,
  },
  {
    name: "device-only and host-only memory",
    source: kernelText({
      extensions: ["SPV_INTEL_usm_storage_classes"],
      capabilities: ["USMStorageClassesALTERA"],
      declarations: "%onDevice = OpTypePointer DeviceOnlyALTERA %u32\n%onHost = OpTypePointer HostOnlyALTERA %u32",
      parameters: { data: "onDevice", out: "global_u32" },
      body: `%own = OpInBoundsPtrAccessChain %onDevice %data %id
        %first = OpLoad %u32 %own
        %shared = OpPtrCastToCrossWorkgroupALTERA %global_u32 %own
        %second = OpAtomicIAdd %u32 %shared %u32_1 %u32_0 %u32_0
        %sum = OpIAdd %u32 %first %second
        %host = OpCrossWorkgroupCastToPtrALTERA %onHost %out
        %place = OpInBoundsPtrAccessChain %onHost %host %id
        %generic = OpPtrCastToGeneric %generic_u32 %place
        OpStore %generic %sum`,
    }),
    launch: () => ({
      global: [words.length],
      arguments: [input(words.slice()), output(words.map((word) => 2 * word))],
    }),
  },
];
