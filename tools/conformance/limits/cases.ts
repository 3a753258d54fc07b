/** Inputs that are past a limit, and small ones that could grow without bound. */
import { Header } from "@spv2gen/reader";
import { type Limits, limits } from "@spv2gen/stage";
import {
  binaryOf,
  branchNest,
  callTower,
  doubledConstants,
  kernel,
  lines,
  loopNest,
  sums,
  withVariable,
} from "./modules.ts";

export interface LimitCase {
  readonly input: () => Uint8Array | string;
  /** Zeros follow, up to this size. */
  readonly paddedTo?: number;
  /** By default it is compiled. `FILE` stands for the input. */
  readonly command?: string;
  /** The limit that refuses it. Without one it must compile. */
  readonly limit?: keyof Limits;
  /** Of CPU time, if the limit shows only after more than a second's work. */
  readonly seconds?: number;
}

const past = (name: keyof Limits): number => limits[name].most + 1;
const empty = (): Uint8Array => binaryOf(kernel("k", ""));

function withBound(bound: number): Uint8Array {
  const bytes = empty();
  new Uint32Array(bytes.buffer)[Header.Bound] = bound;
  return bytes;
}

const array = (length: string): string => `%type = OpTypeArray %u32 ${length}`;
const indexed = "%e = OpAccessChain %private_u32 %v %k_x\nOpStore %e %k_x Volatile";
const copied = "%w = OpLoad %type %v\nOpStore %v %w Volatile";
const deep = 100_000;

export const cases: Readonly<Record<string, LimitCase>> = {
  "a large file": { input: empty, paddedTo: past("inputBytes"), limit: "inputBytes" },
  "an endless stream": { input: empty, command: "/dev/zero --device bmg -o out", limit: "inputBytes", seconds: 3 },
  "large SPIR-V text": { input: () => "OpNop\n", paddedTo: past("assemblyBytes"), limit: "assemblyBytes" },
  "large IR text": { input: () => "define void @f()\n", paddedTo: past("irTextBytes"), limit: "irTextBytes" },
  "large machine assembly": {
    input: () => "// .device bmg\n",
    paddedTo: past("machineTextBytes"),
    command: "asm FILE -o out",
    limit: "machineTextBytes",
  },
  "a large argument": { input: empty, command: "run FILE --global 1 --arg u64[999999999]", limit: "argumentBytes" },
  "the id bound": { input: () => withBound(2 ** 32 - 1), limit: "idBound" },
  "the largest id bound": { input: () => withBound(limits.idBound.most) },
  "nested types": {
    input: () =>
      withVariable(
        `%t0 = OpTypeStruct %u32\n${lines(deep, (n) => `%t${n + 1} = OpTypeStruct %t${n}`)}\n%type = OpTypeStruct %t${deep}`,
      ),
    limit: "typeNesting",
  },
  "nested types in IR text": { input: () => `@g = global ${"[1 x ".repeat(deep)}`, limit: "typeNesting" },
  "nested metadata in IR text": {
    input: () => `define void @f() !hints ${"!{".repeat(deep)}${"}".repeat(deep)} {\n}`,
    limit: "typeNesting",
  },
  "a long array": { input: () => withVariable(array("%u64_18446744073709551615")), limit: "typeBytes" },
  "a long array in IR text": { input: () => "@g = global [4000000000 x i8] undef", limit: "typeBytes" },
  "a large initializer in IR text": {
    input: () => "@g = global { i8, [2000000000 x i8] } { i8 1, [2000000000 x i8] zeroinitializer }",
    limit: "irInitializerBytes",
  },
  "a large private array": { input: () => withVariable(array("%u32_100000000"), indexed), limit: "privateBytes" },
  "a large value": { input: () => withVariable(array("%u32_1000000"), copied), limit: "aggregateScalars" },
  "many large values": {
    input: () =>
      withVariable(
        array("%u32_200000"),
        lines(100, (n) => `%w${n} = OpLoad %type %v`),
      ),
    limit: "translatedValues",
  },
  "many copies of a large value": {
    input: () =>
      withVariable(
        array("%u32_200000"),
        `%u = OpUndef %type\n${lines(100, (n) => `%w${n} = OpCompositeInsert %type %k_x %u ${n}`)}`,
      ),
    limit: "moduleAggregateScalars",
  },
  "a constant that doubles": {
    input: () =>
      withVariable(`${doubledConstants(27)}\n%type = OpTypeStruct %t27`, "%w = OpCompositeConstruct %type %c27"),
    limit: "aggregateScalars",
  },
  "an initializer that doubles": {
    input: () =>
      binaryOf(`${doubledConstants(27)}
        %g = OpVariable %constant_t27 UniformConstant %c27
        ${kernel("k", "%e = OpBitcast %constant_u32 %g\n%y = OpLoad %u32 %e Volatile")}`),
    limit: "initializerBytes",
  },
  "an empty type that doubles": {
    input: () =>
      withVariable(
        `%t0 = OpTypeStruct\n${lines(60, (n) => `%t${n + 1} = OpTypeStruct %t${n} %t${n}`)}\n%type = OpTypeStruct %t60 %u32`,
        copied,
      ),
  },
  "a long array of nothing": {
    input: () =>
      withVariable(
        "%none = OpTypeStruct\n%many = OpTypeArray %none %u64_4000000000000\n%type = OpTypeStruct %many %u32",
        copied,
      ),
  },
  "an empty type that doubles in IR text": {
    input: () =>
      `%t0 = type {}\n${lines(60, (n) => `%t${n + 1} = type { %t${n}, %t${n} }`)}\n@g = global %t60 zeroinitializer`,
  },
  "metadata that doubles": {
    input:
      () => `define spir_kernel void @k() !kernel !{!"arguments:", !{}, !"pieces:", !{}, !"more:", !60} {\n  ret void\n}
      !0 = !{}\n${lines(60, (n) => `!${n + 1} = !{!${n}, !${n}}`)}`,
    command: "dis FILE",
    limit: "irMetadata",
  },
  "attributes that double": {
    input: () =>
      `declare void @f() #60\nattributes #0 = { }\n${lines(60, (n) => `attributes #${n + 1} = { #${n} #${n} }`)}`,
    limit: "irMetadata",
  },
  "a wide integer": {
    input: () =>
      withVariable(
        'OpCapability ArbitraryPrecisionIntegersINTEL\nOpExtension "SPV_INTEL_arbitrary_precision_integers"\n%type = OpTypeInt 1000000 0',
        copied,
      ),
    limit: "integerBits",
  },
  "many kernels": {
    input: () =>
      binaryOf(`${lines(past("binaryKernels"), (n) => `OpEntryPoint Kernel %k "k${n}"`)}\n${kernel("k", "")}`),
    limit: "binaryKernels",
  },
  "many entry points of a large function": {
    input: () => binaryOf(`${lines(2000, (n) => `OpEntryPoint Kernel %k "k${n}"`)}\n${kernel("k", sums("k", 5000))}`),
    limit: "translatedValues",
  },
  "calls that double": { input: () => callTower(60, 2, "None") },
  "calls that double and must be inlined": { input: () => callTower(60, 2, "Inline") },
  "such calls from many kernels": { input: () => callTower(18, 2, "Inline", 8) },
  "a long chain of calls": { input: () => callTower(20_000, 1, "None") },
  "loops that ask to be unrolled": { input: () => loopNest(30, "%u32_4", "Unroll") },
  "a long loop that asks to be unrolled": { input: () => loopNest(1, "%u32_2000000000", "Unroll") },
  "a large count of copies": { input: () => loopNest(4, "%k_x", "PartialCount 2000000000") },
  "deep loops": { input: () => loopNest(2000, "%k_x", "None") },
  "deep branches": { input: () => branchNest(10_000) },
  "an endless kernel": {
    input: () =>
      binaryOf(
        kernel("k", "OpBranch %top\n%top = OpLabel\nOpStore %k_p %k_x Volatile\nOpBranch %top\n%never = OpLabel"),
      ),
    command: "run FILE --global 65536 --arg u32[1]",
    limit: "groupInstructions",
    seconds: 60,
  },
  "a long copy": {
    input: () =>
      binaryOf(
        kernel("k", "%q = OpPtrAccessChain %global_u32 %k_p %k_x\nOpCopyMemorySized %k_p %q %u64_1000000000000"),
      ),
  },
};
