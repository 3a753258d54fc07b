import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { compile } from "@spv2gen/compiler";
import { CompileError } from "@spv2gen/stage";
import { assembleProgram } from "../../../packages/spv2gen/src/assembly/assemble.ts";
import { assemblyText } from "../../../packages/spv2gen/src/assembly/print.ts";
import { repository } from "../../bundle/bundle.ts";
import { corpusModules } from "../../peers/corpus.ts";
import { peerPath } from "../../peers/tools.ts";
import { checkedDevice } from "../binaries.ts";
import { type Check, Excused, type Job } from "../check.ts";
import { commandJob, execute, spv2gen } from "../command.ts";
import { problemOfValidating } from "../validate.ts";

const handWritten = commandJob("examples/scale.asm", async (folder) => {
  const source = join(repository, "examples/scale.asm");
  await spv2gen(["asm", source], folder);
  const binary = await readFile(join(folder, "scale.bin"));
  assert.equal(await problemOfValidating(binary), undefined);
  assert.match(await execute(peerPath("neo-load"), ["--device", "bmg", "scale.bin"], folder), /^kernel: scale$/m);
  await execute(peerPath("iga64"), ["-a", "-p=2", source, "-o", "scale.code"], folder);
  const theirs = await readFile(join(folder, "scale.code"));
  assert.deepEqual(Buffer.from(readZebin(binary).kernels[0]!.code.subarray(0, theirs.length)), theirs);
});

function compiled(spirv: Uint8Array): Uint8Array {
  try {
    return compile(spirv, { device: checkedDevice }).output;
  } catch (error) {
    throw error instanceof CompileError ? new Excused(error.message) : error;
  }
}

function roundTrip(name: string, path: string): Job["run"] {
  return async () => {
    const program = readZebin(compiled(await readFile(path)));
    assert.deepEqual(readZebin(assembleProgram(Buffer.from(assemblyText(program)), {})), program);
    return [{ name, status: "passed" }];
  };
}

export const check: Check = {
  claim: "the driver loads hand-written assembly, and dis then asm gives back the program",
  jobs: () => [
    handWritten,
    ...corpusModules().map(({ name, path, suite }) => ({ name, slow: suite === "apps", run: roundTrip(name, path) })),
  ],
};
