/** Runs the bundled command as a user does, in a folder of each test's own. */
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { assemble } from "@spv2gen/reader";
import { afterEach, beforeAll, beforeEach, expect } from "vitest";
import { bundleCommand, commandPath, repository } from "../../../tools/bundle/bundle.ts";

export const saxpy = fs.readFileSync(join(repository, "examples/saxpy.spvasm"), "utf8");
export const launch = "--global 4 --arg f32:2 --arg f32[]:1,2,3,4 --arg f32[]:10,20,30,40";
export let folder;

export function write(name, content) {
  fs.mkdirSync(join(folder, name, ".."), { recursive: true });
  fs.writeFileSync(join(folder, name), content);
}
export const read = (name, encoding) => fs.readFileSync(join(folder, name), encoding);
export const list = (name = ".") => fs.readdirSync(join(folder, name)).sort();
export const kernelsOf = (name) => readZebin(read(name)).kernels.map((kernel) => kernel.name);
export const named = (kernel) => saxpy.replace('"saxpy"', `"${kernel}"`);
export const spv2gen = (line, input) =>
  spawnSync(process.execPath, [commandPath, ...line.split(" ").filter(Boolean)], {
    cwd: folder,
    input,
    encoding: "utf8",
  });

export function succeed(line, input) {
  const { status, stdout, stderr } = spv2gen(line, input);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}
export const resultOf = (file, flags = "") => JSON.parse(succeed(`run ${file} ${launch} --json ${flags}`)).args[2];

let bundled;

export function useCommand() {
  beforeAll(() => (bundled ??= bundleCommand()), 60_000);
  beforeEach(() => {
    folder = fs.mkdtempSync(join(tmpdir(), "spv2gen-test-"));
    write("k.spvasm", saxpy);
    write("k.spv", assemble(saxpy));
  });
  afterEach(() => fs.rmSync(folder, { recursive: true }));
}
