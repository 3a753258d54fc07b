/** Vulkan pipelines beside Mesa: warm compile time, and instructions at equal SIMD width. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { corpusFolder } from "../peers/corpus.ts";
import { runPeer } from "../peers/tools.ts";
import { loadCompile } from "./library.ts";
import { geometricMean, rounded } from "./numbers.ts";
import type { Setting } from "./processes.ts";
import { isHeldOut, sharesOf } from "./split.ts";
import { type Row, type Table, worstCount } from "./table.ts";
import { type LeaveOut, measureHalves } from "./time.ts";

export interface Pipeline {
  /** `SOURCE/NAME`. */
  readonly name: string;
  readonly paths: readonly string[];
}

export interface ProgramSize {
  readonly name: string;
  /** With every `sync` and `nop`, which Mesa leaves out of its own count. */
  readonly ours: number;
  readonly mesa: number;
}

export interface PipelineResult {
  readonly module: string;
  readonly oursMs: number;
  /** After a warm-up that outlasts V8's optimizing. */
  readonly settledMs: number;
  readonly mesaMs: number;
  readonly programs: readonly ProgramSize[];
}

interface MesaStatistics {
  readonly cpu_ms: number;
  readonly programs: readonly { readonly stage: string; readonly simd: number; readonly instructions: number }[];
}

const settlingMs = 30_000;

const stageNames: Readonly<Record<string, string>> = {
  vert: "vertex",
  tesc: "tessellation-control",
  tese: "tessellation-evaluation",
  geom: "geometry",
  frag: "fragment",
  comp: "compute",
};

export function vulkanPipelines(): Pipeline[] {
  const root = join(corpusFolder, "vulkan");
  return readdirSync(root).flatMap((source) =>
    readdirSync(join(root, source)).map((name) => {
      const folder = join(root, source, name);
      const files = readdirSync(folder).filter((file) => file.endsWith(".spv"));
      return { name: `${source}/${name}`, paths: files.map((file) => join(folder, file)) };
    }),
  );
}

async function mesaStatistics({ paths }: Pipeline, { device, folder }: Setting): Promise<MesaStatistics> {
  const output = join(folder, "mesa");
  const { ok, stderr } = await runPeer("anv-compile", ["--device", device, "--repeat", "1", "-o", output, ...paths]);
  if (!ok) throw new Error(stderr);
  return JSON.parse(readFileSync(join(output, "stats.json"), "utf8")) as MesaStatistics;
}

/** One for each of Mesa's programs whose stage we can compile at that width. */
function sizesOf({ name, paths }: Pipeline, { programs }: MesaStatistics, { build, device }: Setting): ProgramSize[] {
  const compile = loadCompile(build.library);
  const inputs = paths.map((path) => readFileSync(path));
  return [...new Set(programs.map(({ simd }) => simd))].flatMap((simd) => {
    const { kernels } = compile(inputs, { device, simd, pipeline: { samples: 1 } });
    return programs.flatMap(({ stage, simd: lanes, instructions }) => {
      const ours = kernels.find(
        (kernel) => kernel.name.startsWith(`${stageNames[stage]}.`) && kernel.simdWidth === simd,
      );
      return lanes === simd && ours
        ? [{ name: `${name} ${stage} SIMD${simd}`, ours: ours.instructions, mesa: instructions }]
        : [];
    });
  });
}

export async function measureShaders(
  pipelines: readonly Pipeline[],
  setting: Setting,
  leaveOut: LeaveOut,
): Promise<PipelineResult[]> {
  const measured: (Pipeline & Omit<PipelineResult, "module" | "oursMs" | "settledMs">)[] = [];
  for (const pipeline of pipelines) {
    try {
      const mesa = await mesaStatistics(pipeline, setting);
      measured.push({ ...pipeline, mesaMs: mesa.cpu_ms, programs: sizesOf(pipeline, mesa, setting) });
    } catch (error) {
      leaveOut(pipeline.name, String(error));
    }
  }
  const inputs = measured.map(({ paths }) => paths);
  const [times, settled] = [measureHalves(inputs, setting), measureHalves(inputs, setting, settlingMs)];
  return measured.map(({ name, mesaMs, programs }, index) => ({
    module: name,
    oursMs: times[index]!.cpuMs,
    settledMs: settled[index]!.cpuMs,
    mesaMs,
    programs,
  }));
}

const ratioOf = ({ ours, mesa }: ProgramSize): number => ours / mesa;

function meansOf(label: string, results: readonly PipelineResult[]): Row {
  const programs = results.flatMap((result) => result.programs);
  const [ours, settled, mesa] = (["oursMs", "settledMs", "mesaMs"] as const).map((side) =>
    geometricMean(results.map((result) => result[side])),
  );
  return {
    Pipelines: label,
    Count: results.length,
    "Mesa, ms": rounded(mesa!),
    "Warm, ms": rounded(ours!),
    "Mesa / warm": rounded(mesa! / ours!),
    "Settled, ms": rounded(settled!),
    "Mesa / settled": rounded(mesa! / settled!),
    Programs: programs.length,
    "Instructions, spv2gen / Mesa": rounded(geometricMean(programs.map(ratioOf))),
  };
}

export function shaderTables(results: readonly PipelineResult[]): Table[] {
  const sourceOf = ({ module }: PipelineResult): string => module.split("/")[0]!;
  const sources = [...new Set(results.map(sourceOf))].map(
    (source) => [source, results.filter((result) => sourceOf(result) === source)] as const,
  );
  const worst = results
    .filter(({ module }) => !isHeldOut(module))
    .flatMap(({ programs }) => programs)
    .sort((a, b) => ratioOf(b) - ratioOf(a))
    .slice(0, worstCount);
  return [
    {
      title: "Vulkan pipelines, warm",
      rows: [...sharesOf(results), ...sources].map(([label, own]) => meansOf(label, own)),
    },
    {
      title: "The worst tuning shaders, in instructions",
      rows: worst.map((size) => ({
        Shader: size.name,
        spv2gen: size.ours,
        Mesa: size.mesa,
        "spv2gen / Mesa": rounded(ratioOf(size)),
      })),
    },
  ];
}
