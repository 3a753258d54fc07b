/** What the directives of machine assembly may say. The names are those of `Program`. */
import { RelocationKind } from "@spv2gen/machine";
import { kernelSettingsShape, shaderStateSchema } from "@spv2gen/machine/schema";
import * as z from "zod/mini";

const count = z.uint32();
const name = z.string().check(z.minLength(1));
const maybe = z.optional;

export const programSchema = z.strictObject({ name, implicitArgumentsVersion: maybe(count) });

/** `.entry` gives the second entry. */
const settings = z.partial(
  z.omit(z.strictObject({ ...kernelSettingsShape, shader: shaderStateSchema }), { secondEntryOffset: true }),
);
export const kernelSchema = z.extend(settings, { name });
export const functionsSchema = z.pick(settings, { simdWidth: true, registerCount: true, barrierCount: true });

export const relocationKindNames = {
  address: RelocationKind.Address,
  low: RelocationKind.AddressLow,
  high: RelocationKind.AddressHigh,
  payload: RelocationKind.PerThreadPayloadOffset,
} as const;

/** An `offset` counts from the instruction or the bytes that follow the directive. */
export const relocationSchema = z.strictObject({
  kind: z.literal(Object.keys(relocationKindNames) as (keyof typeof relocationKindNames)[]),
  symbol: z.string(),
  offset: count,
  addend: maybe(z.int()),
});
export const symbolSchema = z.strictObject({ name, size: count, offset: maybe(count) });
export const hostNameSchema = z.strictObject({ symbol: name, hostName: name });

export const dataSectionNames = ["constants", "globals", "strings"] as const;
export const dataSchema = z.strictObject({ name: z.enum(dataSectionNames), zeroBytes: maybe(count) });
