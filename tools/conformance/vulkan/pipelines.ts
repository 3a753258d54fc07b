/** The pipelines of the Vulkan corpus, and those that are written here. */
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { corpusFolder } from "../../peers/corpus.ts";
import { ProducerError } from "../../peers/producers.ts";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";

/** In the pipeline's order. */
const stageFiles = ["vert", "tesc", "tese", "geom", "frag", "comp"];

export interface Pipeline {
  /** By the name of each stage's file. */
  readonly modules: ReadonlyMap<string, Uint8Array>;
  /** In piglit's test language; empty if there is none. */
  readonly test: string;
}

export const samplesOf = (test: string): number => Number(/^samples (\d+)/m.exec(test)?.[1] ?? 1);

export interface PipelineSource {
  /** `SOURCE/NAME`. */
  readonly name: string;
  readonly hasTest: boolean;
  /** With flags, glslang builds it anew from its GLSL, which those with a test have. */
  readonly load: (glslangFlags?: readonly string[]) => Promise<Pipeline>;
}

function modulesIn(folder: string): Pipeline["modules"] {
  const pathOf = (stage: string): string => join(folder, `${stage}.spv`);
  const stages = stageFiles.filter((stage) => existsSync(pathOf(stage)));
  return new Map(stages.map((stage) => [stage, new Uint8Array(readFileSync(pathOf(stage)))]));
}

function buildStages(
  sources: readonly (readonly [stage: string, glsl: string])[],
  flags: readonly string[],
): Promise<Pipeline["modules"]> {
  return inTemporaryFolder(async (folder) => {
    for (const [stage, glsl] of sources) await writeFile(join(folder, `source.${stage}`), glsl);
    const files = sources.map(([stage]) => `source.${stage}`);
    const { ok, stdout, signal } = await runPeer("glslang", ["-V", ...flags, ...files], folder);
    if (!ok) throw new ProducerError("glslang", signal ?? stdout);
    return modulesIn(folder);
  });
}

/** With the flags of `corpus-vulkan.cjs`, which let OpenGL's shaders through. */
function rebuildStages(folder: string, flags: readonly string[]): Promise<Pipeline["modules"]> {
  const stages = [...modulesIn(folder).keys()];
  const sources = stages.map((stage) => [stage, readFileSync(join(folder, `source.${stage}`), "utf8")] as const);
  return buildStages(sources, ["-R", "-l", "--aml", "--amb", ...flags]);
}

/** `SPV2GEN_VULKAN_SCALE=5` takes the larger sample that `corpus-vulkan.cjs 5` builds. */
export function corpusPipelines(): PipelineSource[] {
  const scale = process.env.SPV2GEN_VULKAN_SCALE ?? "1";
  const root = join(corpusFolder, scale === "1" ? "vulkan" : `vulkan-${scale}`);
  return readdirSync(root).flatMap((source) =>
    readdirSync(join(root, source)).map((name): PipelineSource => {
      const folder = join(root, source, name);
      const testPath = join(folder, "test");
      const hasTest = existsSync(testPath);
      const load = async (flags?: readonly string[]): Promise<Pipeline> => ({
        modules: flags ? await rebuildStages(folder, flags) : modulesIn(folder),
        test: hasTest ? readFileSync(testPath, "utf8") : "",
      });
      return { name: `${source}/${name}`, hasTest, load };
    }),
  );
}

/** A scene has a section of GLSL for each stage, as `[vert]`, and then its test. */
async function buildScene(text: string, flags: readonly string[] = []): Promise<Pipeline> {
  const sections = text.split(/^(?=\[[a-z ]+\]$)/m).map((section) => /^\[([a-z ]+)\]\n(.*)$/s.exec(section) ?? []);
  const shaders = sections.filter(([, title]) => stageFiles.includes(title!));
  const sources = shaders.map(([, stage, body]) => [stage!, `#version 460\n${body}`] as const);
  const test = sections.filter((section) => !shaders.includes(section)).map(([whole = ""]) => whole);
  return { modules: await buildStages(sources, ["--target-env", "vulkan1.2", ...flags]), test: test.join("") };
}

export function scenePipelines(): PipelineSource[] {
  const folder = fileURLToPath(new URL("scenes", import.meta.url));
  return readdirSync(folder).map((file) => ({
    name: `scenes/${file.replace(/\.\w+$/, "")}`,
    hasTest: true,
    load: (flags) => buildScene(readFileSync(join(folder, file), "utf8"), flags),
  }));
}

export const testedPipelines = (): PipelineSource[] =>
  [...corpusPipelines(), ...scenePipelines()].filter(({ hasTest }) => hasTest);
