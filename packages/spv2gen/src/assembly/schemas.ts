/** What the directives of machine assembly may say. The names are those of `Program`. */
import {
  type ArgumentInfo,
  type InlineSampler,
  type PayloadArgument,
  RelocationKind,
  accessModes,
  addressingModes,
  argumentPropertyKinds,
  filterModes,
  imageTypes,
  implicitArgumentKinds,
} from "@spv2gen/machine";
import * as z from "zod/mini";

const count = z.uint32();
const triple = z.tuple([count, count, count]);
const flag = z.boolean();
const name = z.string().check(z.minLength(1));
const maybe = z.optional;

export const programSchema = z.strictObject({ name, implicitArgumentsVersion: maybe(count) });

const settings = z.partial(
  z.strictObject({
    simdWidth: z.literal([1, 8, 16, 32]),
    registerCount: count,
    barrierCount: count,
    localMemoryBytes: count,
    driverOffsetsLocalArguments: flag,
    scratchBytes: count,
    secondScratchBytes: count,
    privateBytes: count,
    requiredGroupSize: triple,
    requiredSubgroupSize: count,
    walkOrder: triple,
    inlineDataBytes: count,
    localIdBytes: count,
    usesGlobalAtomics: flag,
    usesStackCalls: flag,
    usesPrintf: flag,
    usesSystolicArray: flag,
    usesSampling: flag,
    usesImageFence: flag,
    readsBindlessImages: flag,
    needsImplicitArgumentBuffer: flag,
    needsUnfusedThreads: flag,
    // Reading the binary back checks its fields.
    shader: z.looseObject({}),
  }),
);
export const kernelSchema = z.extend(settings, { name });
export const functionsSchema = z.pick(settings, { simdWidth: true, registerCount: true, barrierCount: true });

const place = { offset: count, size: count };
const [index, access, binding] = [count, z.enum(accessModes), maybe(count)];

export const payloadSchema: z.ZodMiniType<PayloadArgument> = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("value"), index, ...place, sourceOffset: maybe(count) }),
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
    offset: maybe(count),
    size: maybe(count),
  }),
  z.strictObject({ kind: z.literal("sampler"), index, samplerIndex: count }),
  z.strictObject({ kind: z.enum(argumentPropertyKinds), index, ...place }),
  z.strictObject({ kind: z.enum(implicitArgumentKinds), ...place, binding }),
]);

export const infoSchema: z.ZodMiniType<ArgumentInfo> = z.strictObject({
  name: maybe(z.string()),
  typeName: z.string(),
  size: count,
  addressQualifier: z.string(),
  accessQualifier: maybe(z.string()),
  typeQualifiers: maybe(z.string()),
});

export const samplerSchema: z.ZodMiniType<InlineSampler> = z.strictObject({
  samplerIndex: count,
  addressing: z.enum(addressingModes),
  filter: z.enum(filterModes),
  normalized: flag,
});

export const relocationKindNames = {
  address: RelocationKind.Address,
  low: RelocationKind.AddressLow,
  high: RelocationKind.AddressHigh,
  payload: RelocationKind.PerThreadPayloadOffset,
} as const;

/** An `offset` counts from the instruction or the bytes that follow the directive. */
export const relocationSchema = z.strictObject({
  kind: z.keyof(z.object({ address: flag, low: flag, high: flag, payload: flag })),
  symbol: z.string(),
  offset: count,
  addend: maybe(z.int()),
});
export const symbolSchema = z.strictObject({ name, size: count, offset: maybe(count) });
export const hostNameSchema = z.strictObject({ symbol: name, hostName: name });

export const dataSectionNames = ["constants", "globals", "strings"] as const;
export const dataSchema = z.strictObject({ name: z.enum(dataSectionNames), zeroBytes: maybe(count) });
