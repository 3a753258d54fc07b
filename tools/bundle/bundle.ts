/** Bundles the command from source, which lets every enum and constant be inlined, and saves a V8 code cache for it. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { assemble } from "@spv2gen/reader";
import { type InputOptions, type Plugin, build } from "rolldown";

export const repository: string = fileURLToPath(new URL("../..", import.meta.url));
export const commandPath: string = join(repository, "packages/spv2gen/bin/spv2gen.cjs");
export const oclocCommandPath: string = join(repository, "packages/spv2gen/bin/spv2gen-ocloc.cjs");

export const constantInlining: InputOptions["optimization"] = { inlineConst: { mode: "all", pass: 3 } };

/** The root tsconfig.json points each package at its source. */
const inputOptions = (root: string): InputOptions => ({
  cwd: root,
  tsconfig: join(root, "tsconfig.json"),
  platform: "node",
  resolve: { mainFields: ["module", "main"] },
  optimization: constantInlining,
});

/** Bundles one module of a source tree, and all that it imports, as one CommonJS file. */
export async function bundleModule(input: string, file: string, root: string = repository): Promise<void> {
  await build({ ...inputOptions(root), input, output: { file, format: "cjs", codeSplitting: false } });
}

/** Stands for a module of functions, and loads it at the first call, which cannot wait. */
function loadedLate(path: string, functions: readonly string[]): string {
  // The `import()` never runs: it makes the file that is required.
  const file = `(require("./${basename(path, ".ts")}.cjs") ?? import(${JSON.stringify(join(repository, path))}))`;
  return functions.map((name) => `export const ${name} = (...args) => ${file}.${name}(...args);`).join("\n");
}

const replacements: Readonly<Record<string, string>> = {
  "./snapshots.ts": loadedLate(
    "packages/compiler/src/snapshots.ts",
    ["Spirv", "Ir", "Program"].flatMap((form) => [`load${form}Snapshot`, `save${form}Snapshot`]),
  ),
  "./write-shaders.ts": loadedLate("packages/binary/src/write-shaders.ts", ["writeShaderSection"]),
  "./built-in.ts": loadedLate("packages/translator/src/extensions/built-in.ts", ["builtInExtensions"]),
  "./extensions/floats/controls.ts": loadedLate("packages/translator/src/extensions/floats/controls.ts", [
    "flushDenormalsByDefault",
  ]),
  "./numbers/rewrite.ts": loadedLate("packages/translator/src/numbers/rewrite.ts", ["rewriteOddNumbers"]),
  "./motion-estimation.ts": loadedLate("packages/translator/src/extensions/media/motion-estimation.ts", [
    "motionEstimationHooks",
  ]),
  "./media/lower-media.ts": loadedLate("packages/genisa/src/media/lower-media.ts", [
    "lowerMediaRow",
    "isLoweredMediaRow",
  ]),
  "./resumed.ts": loadedLate("packages/genisa/src/resumed.ts", ["checkResumed"]),
  "./media-rows.ts": loadedLate("packages/codegen/src/select/media-rows.ts", ["selectMediaRow"]),
  "./media-steps.ts": loadedLate("packages/codegen/src/emit/media-steps.ts", ["emitMediaStep"]),
  "./legality/check.ts": loadedLate("packages/machine/src/legality/check.ts", ["checkCode", "checkLegality"]),
  "./text/parse.ts": loadedLate("packages/ir/src/text/parse.ts", ["parseModule"]),
  "../shaders/dialect.ts": loadedLate("packages/translator/src/shaders/dialect.ts", ["shaderHooks"]),
  "../shaders/stages/hooks.ts": loadedLate("packages/translator/src/shaders/stages/hooks.ts", ["stageHooks"]),
  "../shaders/images/lower.ts": loadedLate("packages/genisa/src/shaders/images/lower.ts", [
    "lowerShaderImageOperation",
  ]),
  // Commander needs it only for subcommands that are separate programs.
  "node:child_process": "",
  // msgpackr's optional native addon.
  "msgpackr-extract": "module.exports = undefined;",
};

/** Keeps out of every start the modules that a compile imports and does not use. */
const lighterStart: Plugin = {
  name: "lighter-start",
  resolveId: { filter: { id: new RegExp(`^(${Object.keys(replacements).join("|")})$`) }, handler: (id) => `\0${id}` },
  load: (id) => (id.startsWith("\0") ? replacements[id.slice(1)] : undefined),
};

/** Node reads an ASCII file several times faster. */
function asciiOf(source: string): string {
  return source.replaceAll(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function replaceFile(path: string, content: Uint8Array | string): void {
  const temporary = `${path}.${process.pid}`;
  writeFileSync(temporary, content);
  renameSync(temporary, path);
}

export async function bundleCommand(): Promise<void> {
  const { output } = await build({
    ...inputOptions(repository),
    input: { spv2gen: "packages/spv2gen/src/index.ts" },
    // The pool starts its workers from files of its own.
    external: ["tinypool", /^\.\/[\w-]+\.cjs$/],
    makeAbsoluteExternalsRelative: false,
    transform: { define: { "import.meta.dirname": "__dirname" } },
    plugins: [lighterStart],
    preserveEntrySignatures: "allow-extension",
    output: {
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name].cjs",
      dynamicImportInCjs: false,
      // All that a compile needs is in one scope, and each `import()` has a file of its own.
      codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
      // Functions keep their names, for the stack trace of an internal error.
      minify: { mangle: { keepNames: true }, compress: false },
    },
    write: false,
  });
  const folder = join(repository, "packages/spv2gen/bundle");
  const cachePath = join(folder, "spv2gen.cache");
  mkdirSync(folder, { recursive: true });
  // V8 matches a cache to its source by length alone, so an old one must not outlive the old bundle.
  rmSync(cachePath, { force: true });
  const chunks = output.filter((file) => file.type === "chunk");
  // The key of a cached result names the build that made it.
  const buildHash = chunks.reduce((hash, { code }) => hash.update(code), createHash("sha256")).digest("hex");
  for (const chunk of chunks) {
    // The loader calls this function.
    const source = `(function (module, exports, require, __dirname) {${chunk.code.replace("<spv2gen build>", buildHash)}\n})`;
    replaceFile(join(folder, chunk.fileName), asciiOf(source));
  }
  // For build tools, which must compile again when the compiler changes.
  replaceFile(join(folder, "build.txt"), buildHash);
  const warmUp = fileURLToPath(new URL("warm-up.cjs", import.meta.url));
  const input = assemble(readFileSync(new URL("warm-up.spvasm", import.meta.url)));
  replaceFile(cachePath, execFileSync(process.execPath, [warmUp], { input, maxBuffer: Infinity }));
}
