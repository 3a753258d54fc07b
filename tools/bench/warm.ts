import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { bundleOptions, repository } from "../bundle/bundle.ts";
import { type Setting, cleanEnvironment } from "./processes.ts";
import type { WarmJob, WarmTime } from "./warm-process.ts";

/** Times the bundled library on each module in a process that has not seen it: each half warms up for the other. */
export async function measureWarm(paths: readonly string[], { device, folder }: Setting): Promise<WarmTime[]> {
  const outfile = join(folder, "warm.cjs");
  await build({ ...bundleOptions, entryPoints: ["tools/bench/warm-process.ts"], outfile });
  const halves = [0, 1].map((half) => paths.filter((_, index) => index % 2 === half));
  const times = halves.map((timed, half) => {
    const job: WarmJob = { device, timed, warmOn: [join(repository, "examples/saxpy.spvasm"), ...halves[1 - half]!] };
    const options = {
      input: JSON.stringify(job),
      env: cleanEnvironment,
      encoding: "utf8",
      maxBuffer: Infinity,
    } as const;
    return JSON.parse(execFileSync(process.execPath, [outfile], options)) as WarmTime[];
  });
  return paths.map((_, index) => times[index % 2]![index >> 1]!);
}
