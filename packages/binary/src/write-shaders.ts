/** The shader section. It is apart because only shaders need msgpackr, which is slow to load. */
import type { Kernel } from "@spv2gen/machine";
import { Packr } from "msgpackr/pack";
import { shaderFields, shaderSectionVersion } from "./format.ts";

/** Plain MessagePack, which any reader takes: maps with text keys, and no extension types. */
const packr = new Packr({ useRecords: false, variableMapSize: true, skipValues: [undefined, false] });

/** Equal states give equal bytes, in whichever order their fields were set. */
function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(fields.map(([key, field]) => [key, withSortedKeys(field)]));
}

export function writeShaderSection(kernels: readonly Kernel[]): Uint8Array {
  const shaders = kernels.map((kernel) => Object.fromEntries(shaderFields.map((field) => [field, kernel[field]])));
  return packr.pack({ version: shaderSectionVersion, shaders: withSortedKeys(shaders) });
}
