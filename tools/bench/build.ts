/** The compiler under test: the work tree's, or a git revision's. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { bundleModule, commandPath, repository } from "../bundle/bundle.ts";
import { buildWithDependencies } from "../bundle/library.ts";

export interface Build {
  /** The commit, and whether the work tree differs from it. */
  readonly name: string;
  readonly command: string;
  /** `@spv2gen/compiler`, as it is published. */
  readonly library: string;
  /** The script that times the library in a warmed process. */
  readonly warmer: string;
}

const git = (...args: string[]): string => execFileSync("git", args, { cwd: repository, encoding: "utf8" }).trim();

export function isRevision(name: string): boolean {
  try {
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`) !== "";
  } catch {
    return false;
  }
}

/** It borrows the work tree's dependencies. */
function unpack(revision: string, folder: string): string {
  const [root, archive] = [join(folder, "revision"), join(folder, "revision.tar")];
  mkdirSync(root);
  git("archive", "--output", archive, revision);
  execFileSync("tar", ["-xf", archive, "-C", root]);
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"));
  return root;
}

async function installLibrary(root: string, folder: string): Promise<string> {
  const packages = join(folder, "library/node_modules/@spv2gen");
  cpSync(join(root, "packages"), packages, { recursive: true, filter: (path) => basename(path) !== "dist" });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  const built = new Set<string>();
  for (const name of ["compiler", "simulator"]) await buildWithDependencies(join(packages, name), built);
  return join(packages, "compiler/dist/index.js");
}

export async function buildCompiler(folder: string, revision?: string): Promise<Build> {
  const root = revision === undefined ? repository : unpack(revision, folder);
  execFileSync("npm", ["run", "--silent", "bundle"], { cwd: root, stdio: ["ignore", "ignore", "inherit"] });
  const library = await installLibrary(root, folder);
  const warmer = join(folder, "warm.cjs");
  await bundleModule("tools/bench/warm-process.ts", warmer);
  const name = git("describe", "--always", revision ?? "--dirty");
  return { name, command: join(root, relative(repository, commandPath)), library, warmer };
}
