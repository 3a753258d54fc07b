/** What the cases of the subgroup extensions share. */
import type { Device } from "@spv2gen/machine";
import type { ExtensionCase } from "./case.ts";

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** Scattered bits, the same on every run. */
export const noise = (index: number): number => Math.imul(index + 1, 0x9e3779b1) >>> 0;

/** A case for each subgroup size, on the devices that have it. The quick tests take one with the data port and one without. */
export function bySubgroupSize(
  make: (lanes: number) => ExtensionCase,
  sizes: readonly number[] = [8, 16, 32],
): ExtensionCase[] {
  return sizes.map((lanes) => {
    const subject = make(lanes);
    const devices = (device: Device): boolean =>
      device.simdWidths.includes(lanes) && (subject.devices?.(device) ?? true);
    return {
      hardware: ({ hasDataPort }) => !hasDataPort,
      ...subject,
      name: `${subject.name} in ${lanes} lanes`,
      devices,
    };
  });
}

export const builtInText = (name: string, type = "u32"): string =>
  `OpDecorate %${name} BuiltIn ${name}\n%${name} = OpVariable %input_${type} Input`;
