/** Bundles the command from source, which lets esbuild inline every enum, and saves a V8 code cache for it. */
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";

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

function replaceFile(path: string, content: Uint8Array): void {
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
    write: false,
  });
  const folder = join(repository, "packages/spv2gen/bundle");
  const cachePath = join(folder, "spv2gen.cache");
  mkdirSync(folder, { recursive: true });
  // V8 matches a cache to its source by length alone, so an old one must not outlive the old bundle.
  rmSync(cachePath, { force: true });
  replaceFile(join(folder, "spv2gen.cjs"), outputFiles[0]!.contents);
  const warmUp = fileURLToPath(new URL("warm-up.cjs", import.meta.url));
  replaceFile(
    cachePath,
    execFileSync(process.execPath, [warmUp], { maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] }),
  );
}
