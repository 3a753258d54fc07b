import type { SourceLine } from "@spv2gen/stage";
import * as z from "zod/mini";
import {
  type ArgumentInfo,
  type InlineSampler,
  type PayloadArgument,
  accessModes,
  addressingModes,
  argumentPropertyKinds,
  filterModes,
  imageTypes,
  implicitArgumentKinds,
} from "../kernel-arguments.ts";
import {
  type Code,
  type DataSection,
  type HostName,
  type Kernel,
  type LineRow,
  type Linkable,
  type Program,
  type ProgramSymbol,
  type Relocation,
  RelocationKind,
  type SourceModule,
  linkProblemOf,
} from "../program.ts";
import { type Shape, amount, count, flag, recordOf } from "@spv2gen/stage/schema";
import { shaderStateSchema } from "./shader.ts";

const listOf = <Item>(item: z.ZodMiniType<Item>): z.ZodMiniType<Item[] | undefined> => z.optional(z.array(item));
const text = z.optional(z.string());
const triple = z.optional(z.tuple([count, count, count]));

/** The fields of a kernel that are no bytes and no list. */
export type KernelSettings = Omit<
  Kernel,
  keyof Linkable | "name" | "code" | "lines" | "payload" | "inlineSamplers" | "argumentInfo" | "modules" | "shader"
>;

export const kernelSettingsShape: Shape<KernelSettings> = {
  simdWidth: z.literal([1, 8, 16, 32]),
  registerCount: count,
  barrierCount: amount,
  localMemoryBytes: amount,
  driverOffsetsLocalArguments: flag,
  scratchBytes: amount,
  secondScratchBytes: amount,
  privateBytes: amount,
  requiredGroupSize: triple,
  requiredSubgroupSize: amount,
  walkOrder: triple,
  inlineDataBytes: amount,
  secondEntryOffset: amount,
  localIdBytes: amount,
  usesGlobalAtomics: flag,
  usesStackCalls: flag,
  usesPrintf: flag,
  usesSystolicArray: flag,
  usesSampling: flag,
  usesImageFence: flag,
  readsBindlessImages: flag,
  needsImplicitArgumentBuffer: flag,
  needsUnfusedThreads: flag,
};

const place = { offset: count, size: count };
const [index, access, binding] = [count, z.enum(accessModes), amount];

export const payloadArgumentSchema: z.ZodMiniType<PayloadArgument> = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("value"), index, ...place, sourceOffset: amount }),
  z.strictObject({
    kind: z.literal("buffer"),
    index,
    ...place,
    space: z.enum(["global", "constant"]),
    access,
    binding,
  }),
  z.strictObject({ kind: z.literal("local"), index, ...place, alignment: count }),
  z.strictObject({
    kind: z.literal("image"),
    index,
    imageType: z.enum(imageTypes),
    access,
    binding,
    offset: amount,
    size: amount,
  }),
  z.strictObject({ kind: z.literal("sampler"), index, samplerIndex: count }),
  z.strictObject({ kind: z.enum(argumentPropertyKinds), index, ...place }),
  z.strictObject({ kind: z.enum(implicitArgumentKinds), ...place, binding }),
]);

export const argumentInfoSchema: z.ZodMiniType<ArgumentInfo> = z.strictObject({
  name: text,
  typeName: z.string(),
  size: count,
  addressQualifier: z.string(),
  accessQualifier: text,
  typeQualifiers: text,
});

export const inlineSamplerSchema: z.ZodMiniType<InlineSampler> = z.strictObject({
  samplerIndex: count,
  addressing: z.enum(addressingModes),
  filter: z.enum(filterModes),
  normalized: z.boolean(),
});

const links: Shape<Linkable> = {
  symbols: listOf(recordOf<ProgramSymbol>({ name: z.string(), ...place })),
  relocations: listOf(
    recordOf<Relocation>({
      offset: count,
      kind: z.enum(RelocationKind),
      symbol: z.string(),
      addend: z.optional(z.int()),
    }),
  ),
};

const source = recordOf<SourceLine>({ file: z.string(), line: z.int(), column: z.int() });
const { simdWidth, registerCount, barrierCount } = kernelSettingsShape;

const codeShape: Shape<Code> = {
  code: z.instanceof(Uint8Array),
  simdWidth,
  registerCount,
  barrierCount,
  lines: listOf(recordOf<LineRow>({ offset: count, source: z.optional(source) })),
  ...links,
};

const holdsItsParts = z.refine<Code>(
  ({ code, lines = [], ...linkable }) =>
    linkProblemOf(linkable, code.length) === undefined &&
    lines.every(({ offset }, row) => offset <= (lines[row + 1]?.offset ?? code.length)),
);

const sourceModule = recordOf<SourceModule>({
  name: z.string(),
  line: count,
  macros: z.string(),
  includePath: z.string(),
  isDeclaration: z.boolean(),
  holdsKernel: z.boolean(),
});

const kernel = recordOf<Kernel>({
  name: z.string(),
  ...codeShape,
  ...kernelSettingsShape,
  payload: z.array(payloadArgumentSchema),
  inlineSamplers: listOf(inlineSamplerSchema),
  argumentInfo: listOf(argumentInfoSchema),
  modules: listOf(sourceModule),
  shader: z.optional(shaderStateSchema),
}).check(holdsItsParts);

const data = z.optional(
  recordOf<DataSection>({
    bytes: z.instanceof(Uint8Array),
    zeroBytes: z.optional(z.int().check(z.gte(0))),
    ...links,
  }).check(z.refine((section) => linkProblemOf(section, section.bytes.length, section.zeroBytes) === undefined)),
);

export const programSchema: z.ZodMiniType<Program> = recordOf<Program>({
  ipVersion: count,
  productFamily: count,
  implicitArgumentsVersion: amount,
  kernels: z.array(kernel),
  functions: z.optional(recordOf<Code>(codeShape).check(holdsItsParts)),
  constants: data,
  globals: data,
  strings: data,
  hostNames: listOf(recordOf<HostName>({ symbol: z.string(), hostName: z.string() })),
});
