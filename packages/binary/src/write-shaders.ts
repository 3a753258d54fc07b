/** The shader section. It is apart because only shaders need msgpackr, which is slow to load. */
import type { Kernel } from "@spv2gen/machine";
import { Packr } from "msgpackr/pack";
import { shaderFields, shaderSectionVersion } from "./format.ts";

/** Plain MessagePack, which any reader takes: maps with text keys, and no extension types. */
const packr = new Packr({ useRecords: false, variableMapSize: true, skipValues: [undefined, false] });

export function writeShaderSection(kernels: readonly Kernel[]): Uint8Array {
  const shaders = kernels.map((kernel) => Object.fromEntries(shaderFields.map((field) => [field, kernel[field]])));
  return packr.pack({ version: shaderSectionVersion, shaders });
}
