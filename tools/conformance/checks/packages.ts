/** What a user installs, tried outside the checkout. `npm run build` has to come first. */
import assert from "node:assert/strict";
import { cp, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { repository } from "../../bundle/bundle.ts";
import type { Check, Job } from "../check.ts";
import { commandJob, execute, saxpyModule } from "../command.ts";

const toolPath = (name: string): string => join(repository, "node_modules/.bin", name);
const install = (folder: string, ...what: string[]): Promise<string> =>
  execute("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...what], folder);

/** Gives the tarballs' paths by their packages' names. */
async function pack(folder: string, ...flags: string[]): Promise<Map<string, string>> {
  await execute("npm", ["pack", "--ignore-scripts", "--pack-destination", folder, ...flags], repository);
  const files = (await readdir(folder)).filter((file) => file.endsWith(".tgz"));
  return new Map(files.map((file) => [file.split("-")[1]!, join(folder, file)]));
}

const libraries = async (): Promise<string[]> =>
  (await readdir(join(repository, "packages"))).filter((name) => name !== "spv2gen");

const packLibraries = (folder: string, names: readonly string[]): Promise<Map<string, string>> =>
  pack(folder, ...names.map((name) => `--workspace=packages/${name}`));

async function gitUrlOfWorkTree(folder: string): Promise<string> {
  const path = join(folder, "spv2gen.git");
  const flags = [`--git-dir=${path}`, `--work-tree=${repository}`, "-c", "user.name=check", "-c", "user.email="];
  await execute("git", ["init", "--bare", path], folder);
  await execute("git", [...flags, "add", "--all"], repository);
  await execute("git", [...flags, "commit", "--message", "The work tree"], repository);
  return `git+${pathToFileURL(path).href}`;
}

async function runSaxpy(folder: string, source: string): Promise<void> {
  await writeFile(join(folder, "package.json"), "{}");
  await install(folder, source);
  await writeFile(join(folder, "saxpy.spv"), await saxpyModule());
  const command = join(folder, "node_modules/.bin/spv2gen");
  await execute(command, ["saxpy.spv", "--device", "bmg", "-o", "saxpy.bin"], folder);
  const values = ["f32:2", "f32[]:1,2", "f32[]:10,20"].flatMap((value) => ["--arg", value]);
  assert.match(await execute(command, ["run", "saxpy.bin", "--global", "2", ...values], folder), /12\D+24/);
}

/** Installs only the named packages and what they declare, checks `main.ts` strictly, and gives what it prints. */
async function runProject(folder: string, names: readonly string[], main: string): Promise<string> {
  const tarballs = await packLibraries(folder, await libraries());
  const entry = (name: string): [string, string] => [`@spv2gen/${name}`, `file:${tarballs.get(name)!}`];
  const manifest = {
    type: "module",
    dependencies: Object.fromEntries(names.map(entry)),
    overrides: Object.fromEntries([...tarballs.keys()].map(entry)),
  };
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: [],
    rewriteRelativeImportExtensions: true,
  };
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
  await writeFile(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.ts"] }));
  const text = await readFile(join(repository, "examples/saxpy.spvasm"), "utf8");
  await writeFile(join(folder, "main.ts"), `const text = ${JSON.stringify(text)};\n${main}`);
  await install(folder);
  await execute(toolPath("tsc"), [], folder);
  return (await execute(process.execPath, ["main.js"], folder)).trim();
}

const readerAlone = `
  import { assemble, readModule } from "@spv2gen/reader";
  console.log(readModule(assemble(text)).entryPoints[0]?.name);`;

const wholePipeline = `
  import { zebinStage } from "@spv2gen/binary";
  import { compile } from "@spv2gen/compiler";
  import { assemble, reader } from "@spv2gen/reader";
  import { loadProgram } from "@spv2gen/simulator";
  import { chain } from "@spv2gen/stage";
  import { compileWithOwnPass } from "./own-pass.ts";
  // @ts-expect-error The stages do not fit.
  chain(reader, zebinStage);
  for (const binary of [compile(text, { device: "bmg" }).output, compileWithOwnPass(assemble(text), "dg2")]) {
    const [a, x, y] = [Float32Array.of(3), Float32Array.of(4), Float32Array.of(10)];
    loadProgram(binary).run({
      global: [1],
      arguments: [{ kind: "value", data: a }, { kind: "buffer", data: x }, { kind: "buffer", data: y }],
    });
    console.log(String(y[0]));
  }`;

const jobs = (): Job[] => [
  commandJob("the root's tarball", async (folder) => runSaxpy(folder, [...(await pack(folder)).values()][0]!)),
  commandJob("a git URL", async (folder) => runSaxpy(folder, await gitUrlOfWorkTree(folder))),
  commandJob("the reader alone", async (folder) =>
    assert.equal(await runProject(folder, ["reader"], readerAlone), "saxpy"),
  ),
  commandJob("the whole pipeline", async (folder) => {
    await cp(join(repository, "examples/own-pass.ts"), join(folder, "own-pass.ts"));
    assert.equal(await runProject(folder, await libraries(), wholePipeline), "22\n22");
  }),
  commandJob("publint and attw", async (folder) => {
    for (const tarball of (await packLibraries(folder, await libraries())).values()) {
      await execute(toolPath("publint"), ["run", tarball, "--strict"], folder);
      await execute(toolPath("attw"), [tarball, "--profile", "esm-only"], folder);
    }
  }),
];

export const check: Check = { claim: "the command and the packages work when installed outside the checkout", jobs };
