/** What the shader section holds. docs/shader-section.md says what it means. */
import { type ImplicitArgument, type Kernel, implicitArgumentKinds } from "@spv2gen/machine";
import { kernelSettingsShape, shaderStateSchema } from "@spv2gen/machine/schema";
import { recordOf } from "@spv2gen/stage/schema";
import { limits, refuse } from "@spv2gen/stage";
import { Unpackr } from "msgpackr/unpack";
import * as z from "zod/mini";
import { shaderFields, shaderSection, shaderSectionVersion } from "./format.ts";

/** A shader's `Kernel`, less its code and what links that. */
export type ShaderEntry = Pick<Kernel, (typeof shaderFields)[number]>;

const payloadPlace = z.uint32().check(z.lte(limits.payloadBytes.most));

const implicitArgument = recordOf<ImplicitArgument>({
  kind: z.enum(implicitArgumentKinds),
  offset: payloadPlace,
  size: payloadPlace,
  binding: z.optional(z.uint32()),
});

const fields = {
  ...kernelSettingsShape,
  name: z.string(),
  payload: z.array(implicitArgument),
  shader: shaderStateSchema,
};
const entry = recordOf<ShaderEntry>(
  Object.fromEntries(shaderFields.map((field) => [field, fields[field]])) as typeof fields,
);

export interface ShaderSection {
  readonly version: number;
  readonly shaders: readonly ShaderEntry[];
}

export const shaderSectionSchema: z.ZodMiniType<ShaderSection> = recordOf<ShaderSection>({
  version: z.literal(shaderSectionVersion),
  shaders: z.array(entry),
});

export function parseShaderSection(bytes: Uint8Array): ShaderSection {
  let content: unknown;
  try {
    content = new Unpackr({ useRecords: false, mapsAsObjects: true, structuredClone: false }).unpack(bytes);
  } catch {
    refuse("invalid", `${shaderSection} is not MessagePack`);
  }
  const version = z.object({ version: z.int() }).safeParse(content).data?.version ?? shaderSectionVersion;
  if (version !== shaderSectionVersion)
    refuse("unsupported", `${shaderSection} has version ${version}, and this reader knows ${shaderSectionVersion}`);
  const result = shaderSectionSchema.safeParse(content);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  return refuse(
    "invalid",
    `${shaderSection} has a wrong or missing value at ${path.join(".") || "its top"}: ${message}`,
  );
}
