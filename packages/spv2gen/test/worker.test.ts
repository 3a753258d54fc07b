import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { commandPath } from "../../../tools/bundle/bundle.ts";
import { folder, kernelsOf, named, read, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

test("a worker answers each request before the next arrives, and outlives failures", async () => {
  const worker = spawn(process.execPath, [commandPath, "--persistent_worker"], { cwd: folder });
  const answers = createInterface(worker.stdout)[Symbol.asyncIterator]();
  async function ask(line, fields) {
    worker.stdin.write(JSON.stringify({ arguments: line.split(" "), ...fields }, undefined, 2));
    return JSON.parse((await answers.next()).value);
  }
  try {
    expect(await ask("k.spv --device bmg", { inputs: [{ path: 'a"}\\' }] })).toEqual({
      exitCode: 0,
      output: "",
      requestId: 0,
    });
    worker.stdin.write('{"cancel": true}');
    expect(await ask("größe --device bmg", { requestId: 7 })).toEqual({
      exitCode: 1,
      output: expect.stringContaining("cannot read größe"),
      requestId: 7,
    });
    expect(await ask("- --device bmg")).toMatchObject({ exitCode: 2 });
    write("box/k.spv", named("boxed"));
    await ask("k.spv --device bmg", { sandboxDir: "box" });
    expect(await ask("k.spv --device bmg --emit asm")).toMatchObject({ output: expect.stringContaining("saxpy") });
    expect(["k.bin", "box/k.bin"].map(kernelsOf)).toEqual([["saxpy"], ["boxed"]]);
  } finally {
    worker.stdin.end();
  }
  expect(await once(worker, "exit")).toEqual([0, null]);
});

test("the protocol's binary form is named", () => {
  expect(spv2gen("--persistent_worker", "\u0005\n\u0003abc")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("requires-worker-protocol"),
  });
});

test("--flagfile holds an argument a line", () => {
  write("flags", "\ufeffk.spv\r\n--device\r\nbmg\r\n-o\r\nwith space.bin\r\n");
  succeed("--flagfile=flags");
  succeed("k.spv --device bmg");
  expect(read("with space.bin")).toEqual(read("k.bin"));
});
