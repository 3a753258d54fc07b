import { type Compiler, device, igc } from "./binaries.ts";
import { Excused } from "./check.ts";

export const stringsOnHost =
  "IGC 22.43 puts an array of constant chars among the printf strings, which the driver keeps on the host";

/** The modules of which IGC's binary for a device is no reference, by device and name. */
const reasons: Readonly<Record<string, string>> = {
  "skl kernels/groups/flow":
    "IGC 22.43 builds the recursive function for 8 lanes only, and enters it by jmpi, so the caller's waiting lanes join in",
  "skl hashcat/m11700_a3-optimized": stringsOnHost,
  "skl hashcat/m21700-pure": stringsOnHost,
};

export const igcFaultOf = (deviceName: string, module: string): string | undefined =>
  reasons[`${deviceName} ${module}`];

export function excuseWhereIgcIsWrong(compiler: Compiler, module: string): void {
  const reason = igcFaultOf(device.name, module);
  if (compiler === igc && reason !== undefined) throw new Excused(reason);
}
