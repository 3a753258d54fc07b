/** The work of a tiled half-precision matrix multiply, beside IGC's, on the devices that have 2D blocks and `dpas`. */
import { readFile } from "node:fs/promises";
import { findDevice } from "@spv2gen/machine";
import { compile } from "@spv2gen/compiler";
import { igcBinary } from "../../peers/igc.ts";
import type { Check, Outcome } from "../check.ts";
import { checkLaunches, spirvOf } from "../extensions/run.ts";
import { type Tiling, tiledLaunch, tiledProduct } from "../extensions/tiled-product.ts";
import { loadProgram } from "@spv2gen/simulator";

const mostRatio = 1.1;
const depth = 256;
const tilings: readonly Tiling[] = [
  { rows: 16, columns: 32, step: 32, style: "prefetching" },
  { rows: 8, columns: 16, step: 16, style: "plain" },
  { rows: 32, columns: 32, step: 16, style: "plain", testsFirst: true },
  { rows: 32, columns: 64, step: 32, style: "plain" },
  { rows: 16, columns: 32, step: 32, style: "ahead" },
];
const figures: string[] = [];

async function compare(name: string, tiling: Tiling, deviceName: string): Promise<Outcome[]> {
  const device = findDevice(deviceName);
  const launch = (): ReturnType<typeof tiledLaunch> => tiledLaunch(tiling, 32, 64, depth);
  const subject = { ...tiledProduct(tiling), launch };
  const spirv = spirvOf(subject, device);
  const built = await igcBinary(spirv, deviceName);
  if ("refusal" in built) return [{ name, status: "failed", detail: `IGC does not build it: ${built.refusal}` }];
  const binaries = [
    compile(spirv, { device: deviceName, verify: true }).output,
    new Uint8Array(await readFile(built.path)),
  ];
  const [ours = 0, theirs = 0] = binaries.map((binary) => {
    checkLaunches(subject, device, binary);
    return loadProgram(binary).run(launch()).statistics.slots;
  });
  const detail = `${ours} slots against IGC's ${theirs}: ${(ours / theirs).toFixed(2)}x`;
  figures.push(`${name}: ${detail}`);
  return [{ name, status: ours <= mostRatio * theirs ? "passed" : "failed", detail }];
}

export const check: Check = {
  claim: `a tiled matrix multiply takes at most ${mostRatio}x IGC's slots`,
  jobs: () =>
    ["bmg", "pvc"].flatMap((device) =>
      tilings.map((tiling, index) => {
        const name = `${tiledProduct(tiling).name} ${device}`;
        return { name, slow: index > 0, run: () => compare(name, tiling, device) };
      }),
    ),
  report: () => console.log(figures.join("\n")),
};
