/** The shader section. It is apart because only shaders need msgpackr, which is slow to load. */
import type { Kernel } from "@spv2gen/machine";
import { Packr } from "msgpackr/pack";
import { shaderFields, shaderSectionVersion } from "./format.ts";

/** Plain MessagePack, which any reader takes: maps with text keys, and no extension types. */
const packr = new Packr({ useRecords: false, variableMapSize: true });

/** Equal states give equal bytes, in whichever order their fields were set. One that is off is left out. */
function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value !== "object" || value === null) return value;
  const sorted = new Map<string, unknown>();
  for (const key of Object.keys(value).sort()) {
    const field: unknown = Reflect.get(value, key);
    if (field !== undefined && field !== false) sorted.set(key, withSortedKeys(field));
  }
  return sorted;
}

export function writeShaderSection(kernels: readonly Kernel[]): Uint8Array {
  const shaders = kernels.map((kernel) => Object.fromEntries(shaderFields.map((field) => [field, kernel[field]])));
  return packr.pack({ version: shaderSectionVersion, shaders: withSortedKeys(shaders) });
}
