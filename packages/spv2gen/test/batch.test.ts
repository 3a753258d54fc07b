import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { compile, compileFront, compileShare, joinShares } from "@spv2gen/compiler";
import { describe, expect, test } from "vitest";
import { commandPath, repository } from "../../../tools/bundle/bundle.ts";
import { folder, kernelsOf, list, named, read, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

const filesIn = (name) =>
  fs
    .readdirSync(join(folder, name), { recursive: true })
    .filter((path) => fs.statSync(join(folder, name, path)).isFile())
    .sort();
const contentsOf = (name) => filesIn(name).map((path) => [path, read(join(name, path), "hex")]);

function writeTree() {
  for (const [path, kernel] of Object.entries({ a: "a", "deep/a": "b", "deep/er/c": "c", ".hidden/d": "d" }))
    write(`in/${path}.spvasm`, named(kernel));
  write("in/notes.txt", "no module");
}

/** Kernels that call one function, in a module large enough to be shared among threads. */
function largeModule(count) {
  const each = (line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
  const steps = (n) => Array.from({ length: 300 }, (_, s) => `%v${n}_${s + 1} = OpIMul %int %v${n}_${s} %w${n}`);
  return `OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL
    ${each((n) => `OpEntryPoint Kernel %k${n} "k${n}"`)}
    %void = OpTypeVoid %int = OpTypeInt 32 0 %pointer = OpTypePointer CrossWorkgroup %int
    %kernel = OpTypeFunction %void %pointer %int %unary = OpTypeFunction %int %int
    %square = OpFunction %int DontInline %unary %x = OpFunctionParameter %int %s = OpLabel
    %y = OpIMul %int %x %x OpReturnValue %y OpFunctionEnd
    ${each(
      (n) => `%k${n} = OpFunction %void None %kernel %p${n} = OpFunctionParameter %pointer
        %w${n} = OpFunctionParameter %int %b${n} = OpLabel %v${n}_0 = OpLoad %int %p${n} ${steps(n).join("\n")}
        %r${n} = OpFunctionCall %int %square %v${n}_${300 - n} OpStore %p${n} %r${n} OpReturn OpFunctionEnd`,
    )}`;
}

test("a folder's outputs keep its layout, and are the same whatever the jobs and the cache", () => {
  writeTree();
  succeed("in --device bmg --out-dir plain --stats plain.json");
  expect(filesIn("plain")).toEqual(["a.bin", "deep/a.bin", "deep/er/c.bin"]);
  expect(kernelsOf("plain/deep/a.bin")).toEqual(["b"]);
  for (const [index, flags] of ["--jobs 3", "--jobs 2", "--jobs 2 --cache c", "--cache c"].entries()) {
    succeed(`in --device bmg --out-dir out${index} --stats again.json ${flags}`);
    expect([contentsOf(`out${index}`), read("again.json")]).toEqual([contentsOf("plain"), read("plain.json")]);
  }
  succeed("in/deep/er/c.spvasm in/a.spvasm --device bmg --out-dir reversed");
  expect(read("reversed/a.bin")).toEqual(read("plain/a.bin"));
});

test("a file that fails in a relay gets the message of one job, and stops no other", () => {
  writeTree();
  write("in/bad.spvasm", "OpNoSuchThing");
  const [one, two] = [1, 2].map((jobs) => spv2gen(`in --device bmg --out-dir out${jobs} --jobs ${jobs}`));
  expect([two.status, two.stderr, contentsOf("out2")]).toEqual([1, one.stderr, contentsOf("out1")]);
  expect(filesIn("out2")).toHaveLength(3);
});

test("a folder without modules is named", () => {
  write("in/notes.txt", "");
  expect(spv2gen("in --device bmg")).toMatchObject({ status: 1, stderr: expect.stringContaining("in has no .spv") });
});

test("the kernels of one module give the same bytes on any thread", () => {
  const text = largeModule(14);
  expect(text.length).toBeGreaterThan(1 << 17);
  write("large.spvasm", text);
  succeed("large.spvasm --device bmg -o shared.bin --jobs 2");
  const options = { device: "bmg" };
  const whole = compile(text, options);
  expect(read("shared.bin").equals(whole.output)).toBe(true);
  const front = compileFront(text, options);
  const shares = [2, 1, 0].map((share) => compileShare(structuredClone(front), options, (unit) => unit % 3 === share));
  expect(shares[0].program.kernels.map(({ name }) => name)).toEqual(["k2", "k5", "k8", "k11"]);
  expect(joinShares(shares, options)).toEqual(whole);
});

test("a terminal gets a progress bar, which is gone at the end", () => {
  writeTree();
  write("terminal.cjs", "process.stderr.isTTY = true;");
  const args = ["-r", "./terminal.cjs", commandPath, "in", "--device", "bmg"];
  const { stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8", env: { TERM: "xterm" } });
  expect(stderr).toMatch(/\[#{16}-{8}] 2\/3 files/);
  expect(stderr.endsWith("\r\u001b[K")).toBe(true);
});

describe("--cache", () => {
  const line = "k.spv --device bmg --cache c";
  const entry = () => join("c", filesIn("c")[0]);

  test("a hit leaves its entry alone, whatever the file is called", () => {
    succeed(line);
    const { ino } = fs.statSync(join(folder, entry()));
    write("renamed.spv", read("k.spv"));
    succeed("renamed.spv --device bmg --cache c");
    expect([fs.statSync(join(folder, entry())).ino, filesIn("c").length]).toEqual([ino, 1]);
    expect(read("renamed.bin")).toEqual(read("k.bin"));
  });

  test("content, options and the build are in the key", () => {
    for (const flags of ["", "-O0", "--device dg2", "--emit asm"]) succeed(`${line} ${flags}`);
    write("k.spv", named("other"));
    succeed(line);
    expect([filesIn("c").length, kernelsOf("k.bin")]).toEqual([5, ["other"]]);
    expect(fs.readFileSync(join(repository, "packages/spv2gen/bundle/cache.cjs"), "utf8")).toMatch(
      /["`][\da-f]{64}["`]/,
    );
  });

  test("a damaged entry is a miss, and is mended", () => {
    succeed(line);
    const [good, output] = [read(entry()), read("k.bin")];
    for (const damaged of ["", good.subarray(0, 500), good.map((byte, at) => (at === 500 ? ~byte : byte))]) {
      write(entry(), damaged);
      succeed(line);
      expect([read("k.bin"), read(entry())]).toEqual([output, good]);
    }
  });

  test("a cache that cannot be filled costs only a warning", () => {
    succeed(line);
    const shelf = join("c", list("c")[0]);
    fs.rmSync(join(folder, shelf), { recursive: true });
    write(shelf, "in the way");
    expect(spv2gen(line)).toMatchObject({ status: 0, stderr: expect.stringContaining("warning: the cache") });
  });

  test("processes may share it", async () => {
    writeTree();
    const args = (name) => [commandPath, "in", "--device", "bmg", "--cache", "c", "--out-dir", name];
    await Promise.all(
      ["x", "y", "z"].map((name) => promisify(execFile)(process.execPath, args(name), { cwd: folder })),
    );
    expect([contentsOf("y"), contentsOf("z"), filesIn("c").length]).toEqual([contentsOf("x"), contentsOf("x"), 3]);
  });
});
