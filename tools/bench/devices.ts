/** Batch speed and slots beside IGC's on one device, over the application modules that both compile. */
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { igcFaultOf } from "../conformance/igc-faults.ts";
import type { CorpusModule } from "../peers/corpus.ts";
import { type CodeResults, measureCode, slotRatios } from "./code.ts";
import { geometricMean, rounded, sum } from "./numbers.ts";
import { type Setting, measureOcloc, measureOurs, ourOutputs, succeeded } from "./processes.ts";
import type { Row, Table } from "./table.ts";
import { type LeaveOut, uniqueCopyOf } from "./time.ts";

export interface DeviceResults {
  readonly device: string;
  /** Those that both compile. */
  readonly modules: number;
  readonly weRefuse: number;
  /** Of the modules that we compile. */
  readonly igcRefuses: number;
  readonly batchMs: number;
  readonly oclocMs: number;
  readonly code: CodeResults;
  /** Kernels, or whole modules, that faulted or disagreed with IGC's. */
  readonly failures: number;
}

/** ocloc runs once on each module, and not at all on those that we refuse. */
export async function measureDevice(
  modules: readonly CorpusModule[],
  setting: Setting,
  leaveOut: LeaveOut,
): Promise<DeviceResults> {
  const { device } = setting;
  const inputs = modules.map((module) => ({ module, path: uniqueCopyOf(module, setting) }));
  rmSync(ourOutputs(setting), { recursive: true, force: true });
  const pathsOf = (own: typeof inputs): string[] => own.map(({ path }) => path);
  const whole = measureOurs(pathsOf(inputs), setting);
  const compiled = inputs.filter(({ module, path }) => {
    if (existsSync(join(ourOutputs(setting), `${basename(path, ".spv")}.bin`))) return true;
    leaveOut(`${device} ${module.name}`, "spv2gen does not compile it");
    return false;
  });
  const shared = compiled.flatMap((input) => {
    const { failure, cpuMs } = measureOcloc(input.path, { ...setting, repeats: 1 });
    if (failure !== undefined) leaveOut(`${device} ${input.module.name}`, `ocloc: ${failure}`);
    return failure === undefined ? [{ ...input, cpuMs }] : [];
  });
  const batchMs =
    shared.length === 0
      ? NaN
      : succeeded("the batch", shared.length === inputs.length ? whole : measureOurs(pathsOf(shared), setting)).cpuMs;
  let failures = 0;
  const sharedModules = shared.flatMap(({ module }) => {
    const fault = igcFaultOf(device, module.name);
    if (fault !== undefined) leaveOut(`${device} ${module.name}`, `timed but not run: ${fault}`);
    return fault === undefined ? [module] : [];
  });
  const code = await measureCode(sharedModules, setting, (name, reason) => {
    failures++;
    leaveOut(`${device} ${name}`, reason);
  });
  return {
    device,
    modules: shared.length,
    weRefuse: inputs.length - compiled.length,
    igcRefuses: compiled.length - shared.length,
    batchMs,
    oclocMs: sum(shared.map(({ cpuMs }) => cpuMs)),
    code,
    failures,
  };
}

/** Each row names its commit, since the page's rows may come from different runs. */
export function devicesTable(results: readonly DeviceResults[], build: string): Table {
  const rowOf = ({ device, modules, weRefuse, igcRefuses, batchMs, oclocMs, code, failures }: DeviceResults): Row => ({
    Device: device,
    Modules: modules,
    "spv2gen refuses": weRefuse,
    "IGC refuses": igcRefuses,
    "Batch ms": rounded(batchMs),
    "ocloc ms": rounded(oclocMs),
    "ocloc / spv2gen": rounded(oclocMs / batchMs),
    "Kernels run": code.runs.length,
    Failed: failures,
    "Slots / IGC's": rounded(geometricMean(slotRatios(code.runs))),
    "Worst slots": rounded(Math.max(...slotRatios(code.runs))),
    Commit: `\`${build}\``,
  });
  return { title: "Devices, on `apps`", rows: results.map(rowOf) };
}
