/** The pipelines of the Vulkan corpus, and those that are written here. */
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { corpusFolder } from "../../peers/corpus.ts";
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
  readonly load: () => Promise<Pipeline>;
}

function modulesIn(folder: string): Pipeline["modules"] {
  const pathOf = (stage: string): string => join(folder, `${stage}.spv`);
  const stages = stageFiles.filter((stage) => existsSync(pathOf(stage)));
  return new Map(stages.map((stage) => [stage, new Uint8Array(readFileSync(pathOf(stage)))]));
}

/** `SPV2GEN_VULKAN_SCALE=5` takes the larger sample that `corpus-vulkan.cjs 5` builds. */
export function corpusPipelines(): PipelineSource[] {
  const scale = process.env.SPV2GEN_VULKAN_SCALE ?? "1";
  const root = join(corpusFolder, scale === "1" ? "vulkan" : `vulkan-${scale}`);
  return readdirSync(root).flatMap((source) =>
    readdirSync(join(root, source)).map((name): PipelineSource => {
      const testPath = join(root, source, name, "test");
      const hasTest = existsSync(testPath);
      const load = async (): Promise<Pipeline> => ({
        modules: modulesIn(join(root, source, name)),
        test: hasTest ? readFileSync(testPath, "utf8") : "",
      });
      return { name: `${source}/${name}`, hasTest, load };
    }),
  );
}

/** A scene has a section of GLSL for each stage, as `[vert]`, and then its test. */
function buildScene(text: string): Promise<Pipeline> {
  const sections = text.split(/^(?=\[[a-z ]+\]$)/m).map((section) => /^\[([a-z ]+)\]\n(.*)$/s.exec(section) ?? []);
  const shaders = sections.filter(([, title]) => stageFiles.includes(title!));
  return inTemporaryFolder(async (folder) => {
    for (const [, stage, body] of shaders) await writeFile(join(folder, `source.${stage}`), `#version 460\n${body}`);
    const sources = shaders.map(([, stage]) => `source.${stage}`);
    const { ok, stdout } = await runPeer("glslang", ["-V", "--target-env", "vulkan1.2", ...sources], folder);
    if (!ok) throw new Error(stdout);
    const test = sections.filter((section) => !shaders.includes(section)).map(([whole = ""]) => whole);
    return { modules: modulesIn(folder), test: test.join("") };
  });
}

export function scenePipelines(): PipelineSource[] {
  const folder = fileURLToPath(new URL("scenes", import.meta.url));
  return readdirSync(folder).map((file) => ({
    name: `scenes/${file.replace(/\.\w+$/, "")}`,
    hasTest: true,
    load: () => buildScene(readFileSync(join(folder, file), "utf8")),
  }));
}

export const testedPipelines = (): PipelineSource[] =>
  [...corpusPipelines(), ...scenePipelines()].filter(({ hasTest }) => hasTest);
