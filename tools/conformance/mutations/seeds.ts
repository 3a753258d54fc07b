/** The valid inputs that mutations start from: the project's own tests, and the small modules of the corpora. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { CompileOptions } from "@spv2gen/compiler";
import type { Device } from "@spv2gen/machine";
import { assemble } from "@spv2gen/reader";
import { kernelCapabilities, moduleText } from "../../../packages/translator/test/module-text.ts";
import { repository } from "../../bundle/bundle.ts";
import { corpusModules } from "../../peers/corpus.ts";
import { spirvTests } from "../../peers/spirv-tests.ts";
import { loadCases } from "../extensions/load.ts";
import { spirvOf } from "../extensions/run.ts";
import { randomFrom } from "../random.ts";
import { loadRowCases } from "../rows/run.ts";
import { cases as textureCases } from "../textures/cases.ts";
import { withUsedResources } from "../textures/jobs.ts";
import { modulesOf } from "../textures/shaders.ts";
import { type PipelineSource, corpusPipelines, scenePipelines } from "../vulkan/pipelines.ts";
import type { Dice } from "./dice.ts";

export interface Seed {
  readonly name: string;
  /** SPIR-V binaries, which are linked; or one IR text. */
  readonly load: (device: Device) => Promise<readonly Uint8Array[]>;
  readonly options?: Omit<CompileOptions, "device">;
}

function filesIn(folder: string, ending: string): string[] {
  const names = readdirSync(join(repository, folder)).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => join(folder, name));
}

const read = (path: string): Buffer => readFileSync(join(repository, path));

const pipelineSeed = ({ name, load }: PipelineSource): Seed => ({
  name,
  load: async () => [...(await load()).modules.values()],
});

async function loadFamilies(): Promise<[weight: number, seeds: Seed[]][]> {
  const extensions = (await loadCases()).map((subject): Seed => ({
    ...subject,
    load: async (device) => [spirvOf(subject, device)],
  }));
  const rows = (await loadRowCases()).map(({ name, source, options }): Seed => {
    const bytesOf = (input: string | Uint8Array): Uint8Array =>
      typeof input !== "string" ? input : input.includes("OpMemoryModel") ? assemble(input) : Buffer.from(input);
    const load: Seed["load"] = async (device) =>
      [typeof source === "function" ? source(device) : source].flat().map(bytesOf);
    return { name, options, load };
  });
  const irTests = ["packages/optimizer/test/files", "packages/codegen/test/selection"]
    .flatMap((folder) => filesIn(folder, ".ll"))
    .map((name): Seed => ({ name, load: async () => [read(name)] }));
  const examples = [filesIn("examples", "saxpy.spvasm"), filesIn("examples/rings", ".spvasm")].map((names): Seed => ({
    name: names[0]!,
    load: async () => names.map((name) => assemble(read(name))),
  }));
  const instructions = filesIn("packages/translator/test/files", ".spvasm").map((name): Seed => ({
    name,
    load: async () => [assemble(moduleText(read(name).toString(), kernelCapabilities))],
  }));
  const piglit = corpusModules("piglit").map(({ name, path }): Seed => ({
    name,
    load: async () => [readFileSync(path)],
  }));
  const published = (spirvTests() ?? []).map((test): Seed => ({
    name: test.name,
    load: async () => [assemble(readFileSync(test.path), test)],
  }));
  const textures = Object.entries(textureCases).map(([name, subject]): Seed => {
    // The whole case is too long.
    const short = withUsedResources({ ...subject, expressions: subject.expressions.slice(0, 2) });
    return { name, load: async () => [...(await modulesOf(short, "frag")).values()] };
  });
  return [
    [8, extensions],
    [4, rows],
    [2, irTests],
    [2, [...examples, ...instructions]],
    [3, piglit],
    [published.length > 0 ? 3 : 0, published],
    [4, corpusPipelines().map(pipelineSeed)],
    [1, textures],
    [2, scenePipelines().map(pipelineSeed)],
  ];
}

const families = await loadFamilies();

const hashOf = (name: string): number => Buffer.from(name).reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0);
const hashes = new Map(families.flatMap(([, seeds]) => seeds.map((seed) => [seed, hashOf(seed.name)] as const)));

/** Each seed draws a lot by its name, so a new test changes only the cases that it wins. */
export function pickSeed(dice: Dice): Seed {
  const [seeds, round] = [dice.weighted(families), dice.below(2 ** 32)];
  const lots = seeds.map((seed) => randomFrom(hashes.get(seed)! ^ round)());
  return seeds[lots.indexOf(Math.max(...lots))]!;
}
