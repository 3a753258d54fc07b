import assert from "node:assert/strict";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { compile } from "@spv2gen/compiler";
import { commandPath, repository } from "../../bundle/bundle.ts";
import { peerPath } from "../../peers/tools.ts";
import type { Check } from "../check.ts";
import { commandJob, execute } from "../command.ts";

type Tool = (...args: string[]) => Promise<string>;

/** Copies the examples, and returns a way to run a tool in its own, with `spv2gen` on the PATH. */
async function prepare(tool: string, root: string): Promise<Tool> {
  await cp(join(repository, "examples"), root, { recursive: true });
  await mkdir(join(root, "bin"));
  await symlink(commandPath, join(root, "bin/spv2gen"));
  const path = `PATH=${join(root, "bin")}:${dirname(process.execPath)}:${process.env.PATH}`;
  return (...args) => execute("env", [path, peerPath(tool), ...args], join(root, tool));
}

/** The targets that both examples have. */
async function expectOutputs(folder: string, source: string): Promise<void> {
  const text = await readFile(source);
  const wanted = { saxpy: { device: "bmg" }, saxpy_fat: { device: "tgllp,dg2", exactDivideSqrt: true } };
  for (const [name, options] of Object.entries(wanted))
    assert.ok(
      (await readFile(join(folder, `${name}.bin`))).equals(compile(text, options).output),
      `${name}.bin differs`,
    );
}

async function renameKernel(source: string): Promise<void> {
  await writeFile(source, (await readFile(source, "utf8")).replace('"saxpy"', '"renamed"'));
}

const cmakeJob = commandJob("cmake", async (folder) => {
  const root = join(folder, "with space");
  const cmake = await prepare("cmake", root);
  const [source, outputs] = [join(root, "saxpy.spvasm"), join(root, "cmake/build")];
  await cmake("-B", "build");
  await cmake("--build", "build");
  await expectOutputs(outputs, source);
  await renameKernel(source);
  await cmake("--build", "build");
  await expectOutputs(outputs, source);
});

/** Bazel's own module asks for these. The rule needs none of them, so empty ones spare the check the network. */
async function offlineFlags(root: string, installation: string): Promise<string[]> {
  const declared = await readFile(join(installation, "embedded_tools/MODULE.bazel"), "utf8");
  const flags = [`--registry=file://${root}/modules`, "--repository_disable_download", "--lockfile_mode=off"];
  for (const [name] of declared.matchAll(/(?<=bazel_dep\(name = ")[^"]+(?=")(?!.*repo_name = None)/g)) {
    const folder = join(root, "modules", name);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, "MODULE.bazel"), `module(name = "${name}")\n`);
    flags.push(`--override_module=${name}=${folder}`);
  }
  await mkdir(join(root, "bazel/host"));
  await writeFile(join(root, "bazel/host/BUILD.bazel"), 'platform(name = "host")\n');
  return [...flags, "--host_platform=//host", "--platforms=//host"];
}

/** Only the worker strategy: the others need `process-wrapper`, which in conda-forge's Bazel 9.0.0 cannot find its libraries. */
const bazelJob = commandJob("bazel", async (root) => {
  const tool = await prepare("bazel", root);
  const installation = join(root, "installation");
  const bazel: Tool = (...args) =>
    tool("--ignore_all_rc_files", `--output_user_root=${root}/work`, `--install_base=${installation}`, ...args);
  const [source, outputs] = [join(root, "bazel/saxpy.spvasm"), join(root, "bazel/bazel-bin")];
  await cp(join(root, "saxpy.spvasm"), source);
  try {
    await bazel("license");
    const flags = await offlineFlags(root, installation);
    const log = await bazel("build", "//:all", ...flags, "--worker_max_instances=1", "--worker_verbose");
    assert.match(log, /\b2 worker\b/);
    assert.equal(log.match(/Created new .*Spv2gen worker/g)?.length, 1, log);
    await expectOutputs(outputs, source);
  } finally {
    // Bazel leaves folders that cannot be emptied.
    await execute("chmod", ["-R", "u+w", root], root);
  }
});

export const check: Check = {
  claim: "the Bazel rule, on one warm worker, and the CMake function build what the library does",
  jobs: () => [cmakeJob, bazelJob],
};
