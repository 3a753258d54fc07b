/** Bundles the command from source, which lets esbuild inline every enum, and saves a V8 code cache for it. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { assemble } from "@spv2gen/reader";
import { type BuildOptions, type Plugin, build } from "esbuild";

export const repository: string = fileURLToPath(new URL("../..", import.meta.url));
export const commandPath: string = join(repository, "packages/spv2gen/bin/spv2gen.cjs");

/** The root tsconfig.json points each package at its source. */
export const bundleOptions: BuildOptions = {
  absWorkingDir: repository,
  tsconfig: "tsconfig.json",
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  logLevel: "warning",
};

/** Keeps out of every start the modules that a compile imports and does not use. */
const lighterStart: Plugin = {
  name: "lighter-start",
  setup(bundler) {
    const replacements: Record<string, string> = {
      // Loads msgpackr and builds the snapshot's schema at the first call.
      "@spv2gen/ir/snapshot": ["loadSnapshot", "saveSnapshot"]
        .map((name) => `export const ${name} = (input) => require("./packages/ir/src/snapshot.ts").${name}(input);`)
        .join("\n"),
      // Commander needs it only for subcommands that are separate programs.
      "node:child_process": "",
      // msgpackr's optional native addon.
      "msgpackr-extract": "module.exports = undefined;",
    };
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(replacements).join("|")})$`) }, ({ path }) => ({
      path,
      namespace: "replaced",
    }));
    bundler.onLoad({ filter: /./, namespace: "replaced" }, ({ path }) => ({
      contents: replacements[path]!,
      resolveDir: repository,
    }));
  },
};

/** Node reads an ASCII file several times faster. esbuild leaves other characters only in regular expressions. */
function asciiOf(source: string): string {
  return source.replaceAll(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function replaceFile(path: string, content: Uint8Array | string): void {
  const temporary = `${path}.${process.pid}`;
  writeFileSync(temporary, content);
  renameSync(temporary, path);
}

export async function bundleCommand(): Promise<void> {
  const { outputFiles } = await build({
    ...bundleOptions,
    entryPoints: ["packages/spv2gen/src/index.ts"],
    // The pool starts its workers from files of its own.
    external: ["tinypool"],
    // A module that is imported on demand is in the bundle, and runs only then.
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": "__dirname" },
    plugins: [lighterStart],
    // Names stay, for the stack trace of an internal error.
    minifyWhitespace: true,
    lineLimit: 200,
    // The loader calls this function.
    banner: { js: "(function (module, require, __dirname) {" },
    footer: { js: "})" },
    write: false,
  });
  const folder = join(repository, "packages/spv2gen/bundle");
  const cachePath = join(folder, "spv2gen.cache");
  mkdirSync(folder, { recursive: true });
  // V8 matches a cache to its source by length alone, so an old one must not outlive the old bundle.
  rmSync(cachePath, { force: true });
  replaceFile(join(folder, "spv2gen.cjs"), asciiOf(outputFiles[0]!.text));
  const warmUp = fileURLToPath(new URL("warm-up.cjs", import.meta.url));
  const input = assemble(readFileSync(new URL("warm-up.spvasm", import.meta.url)));
  replaceFile(cachePath, execFileSync(process.execPath, [warmUp], { input, maxBuffer: Infinity }));
}
