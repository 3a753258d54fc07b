import { join } from "node:path";
import { findDevice } from "@spv2gen/machine";

export interface Naming {
  readonly file: string;
  readonly device: string;
  readonly output?: string;
  readonly o?: string;
  readonly out_dir?: string;
  readonly output_no_suffix?: boolean;
}

/** ocloc's word for each product family, by the driver's number for it. */
const familyNames: Readonly<Record<number, string>> = {
  18: "Gen9core",
  19: "Gen9core",
  20: "Gen9core",
  22: "Gen9lp",
  23: "Gen9lp",
  29: "tgllp",
  30: "rkl",
  31: "adls",
  32: "adlp",
  33: "adln",
  1210: "dg1",
  1270: "dg2",
  1271: "pvc",
  1272: "mtl",
  1273: "arl",
  1274: "bmg",
  1275: "lnl",
  1300: "ptl",
  1340: "nvls",
};

function outputName({ file, device, output, o, output_no_suffix: hasNoSuffix }: Naming): string {
  const trunk = file.replace(/^.*[/\\]/s, "").replace(/\.[^.]*$/, "");
  if (device.includes(",")) return o ?? output ?? `${trunk}.ar`;
  if (o !== undefined) return o;
  const { name, productFamily } = findDevice(device);
  if (!hasNoSuffix) return `${output ?? trunk}_${familyNames[productFamily] ?? name}.bin`;
  return output !== undefined && /\.(out|exe)$/.test(output) ? output : `${output ?? trunk}.bin`;
}

/** Where ocloc would write. */
export const outputPath = (naming: Naming): string => join(naming.out_dir ?? "", outputName(naming));
