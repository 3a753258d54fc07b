/** Each application kernel's statistics, and the bytes that IGC spills in it. Nothing is run. */
import { readFileSync } from "node:fs";
import type { KernelStatistics } from "@spv2gen/compiler";
import { binaryOfFile, igcFor } from "../conformance/binaries.ts";
import type { CorpusModule } from "../peers/corpus.ts";
import { loadCompile } from "./library.ts";
import { rounded, sum } from "./numbers.ts";
import type { Setting } from "./processes.ts";
import { isHeldOut, sharesOf } from "./split.ts";
import { type Table, worstCount } from "./table.ts";
import type { LeaveOut } from "./time.ts";

export interface KernelSpills {
  readonly module: string;
  /** With its module's name. */
  readonly kernel: string;
  readonly ours: KernelStatistics;
  readonly igcSpillBytes: number;
}

/** From the `.ze_info` text: a `Kernel` has only its scratch size, which may include private memory. */
export function spillSizesOf(zebin: Uint8Array): Map<string, number> {
  const sizes = new Map<string, number>();
  const text = Buffer.from(zebin).toString("latin1");
  let kernel = "";
  for (const [, name, size] of text.matchAll(/^ {2}- name: +(\S+)|^ +spill_size: +(\d+)/gm)) {
    if (name === undefined) sizes.set(kernel, Number(size));
    else kernel = name;
  }
  return sizes;
}

export async function measureSpills(
  modules: readonly CorpusModule[],
  { build, device }: Setting,
  leaveOut: LeaveOut,
): Promise<KernelSpills[]> {
  const compile = loadCompile(build.library);
  const kernels: KernelSpills[] = [];
  for (const { name: module, path } of modules) {
    try {
      const sizes = spillSizesOf(await binaryOfFile(igcFor(device), path));
      for (const ours of compile(readFileSync(path), { device }).kernels)
        kernels.push({ module, kernel: `${module} ${ours.name}`, ours, igcSpillBytes: sizes.get(ours.name) ?? 0 });
    } catch (error) {
      leaveOut(module, String(error));
    }
  }
  return kernels;
}

export function spillTables(kernels: readonly KernelSpills[]): Table[] {
  const totals = sharesOf(kernels).map(([share, own]) => {
    const [ours, theirs] = [own.map((kernel) => kernel.ours.spillBytes), own.map((kernel) => kernel.igcSpillBytes)];
    return {
      Modules: share,
      Kernels: own.length,
      spv2gen: sum(ours),
      IGC: sum(theirs),
      "spv2gen / IGC": rounded(sum(ours) / sum(theirs)),
      "Kernels that spill": ours.filter(Boolean).length,
      "With IGC": theirs.filter(Boolean).length,
    };
  });
  const excessOf = ({ ours, igcSpillBytes }: KernelSpills): number => ours.spillBytes - igcSpillBytes;
  const worst = kernels
    .filter((kernel) => excessOf(kernel) > 0 && !isHeldOut(kernel.module))
    .sort((a, b) => excessOf(b) - excessOf(a))
    .slice(0, worstCount)
    .map(({ kernel, ours, igcSpillBytes }) => ({ Kernel: kernel, spv2gen: ours.spillBytes, IGC: igcSpillBytes }));
  return [
    { title: "Spilled bytes", rows: totals },
    { title: "The worst tuning kernels, in spilled bytes", rows: worst },
  ];
}
