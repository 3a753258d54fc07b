import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { commandPath } from "../../../tools/bundle/bundle.ts";
import { folder, kernelsOf, list, named, read, saxpy, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

/** Runs the command after a script of the test's own, which also runs in each worker. */
function withMock(script, line) {
  write("mock.cjs", script);
  const args = ["--max-old-space-size=48", "--require", "./mock.cjs", commandPath, ...line.split(" ")];
  return spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8", timeout: 50_000 });
}

/** The write of the output that holds `second` stops half way. */
const halfWrite = (ending) => `
  const fs = require("node:fs");
  const { writeFileSync } = fs;
  fs.writeFileSync = (path, content, options) => {
    if (!Buffer.from(content).includes("second")) return writeFileSync(path, content, options);
    writeFileSync(path, content.slice(0, 100), options);
    ${ending};
  };`;
const fullDisk = halfWrite(
  'throw Object.assign(new Error("ENOSPC: no space left on device, write"), { syscall: "write" })',
);

function writeBatch() {
  for (const [file, name] of Object.entries({ a: "first", b: "second", c: "third" })) {
    write(`in/${file}.spvasm`, named(name));
    write(`out/${file}.bin`, "old");
  }
}
const outputs = () =>
  list("out").map((name) => (read(`out/${name}`, "utf8") === "old" ? "old" : kernelsOf(`out/${name}`)[0]));

describe("a failure leaves earlier outputs whole", () => {
  test("a full disk", () => {
    writeBatch();
    const { status, stderr } = withMock(fullDisk, "in --device bmg --out-dir out");
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^spv2gen: cannot write out.b.bin: no space left on device\n$/),
    ]);
    expect(outputs()).toEqual(["first", "old", "third"]);
  });

  test.each([
    "asm k.spvasm -o old",
    "k.spvasm --device bmg -o - --stats old",
    "k.spvasm --device bmg -o - --report old",
  ])("a full disk in %s", (line) => {
    write("k.spvasm", named("second"));
    write("old", "old");
    expect(withMock(fullDisk, line).status).toBe(1);
    expect([list(), read("old", "utf8")]).toEqual([["k.spv", "k.spvasm", "mock.cjs", "old"], "old"]);
  });

  test.skipIf(process.platform === "win32")("a limit on the size of files", () => {
    writeBatch();
    const args = [
      "-c",
      'ulimit -f 1; "$@"',
      "sh",
      process.execPath,
      commandPath,
      "in",
      "--device=bmg",
      "--out-dir=out",
    ];
    expect(spawnSync("sh", args, { cwd: folder, encoding: "utf8" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("too large"),
    });
    expect(outputs()).toEqual(["old", "old", "old"]);
  });

  test("a kill, which leaves only a hidden file", () => {
    writeBatch();
    expect(
      withMock(halfWrite('process.kill(process.pid, "SIGKILL")'), "in --device bmg --out-dir out").status,
    ).not.toBe(0);
    expect([kernelsOf("out/a.bin"), read("out/b.bin", "utf8"), read("out/c.bin", "utf8")]).toEqual([
      ["first"],
      "old",
      "old",
    ]);
    expect(list("out").filter((name) => !name.startsWith("."))).toEqual(["a.bin", "b.bin", "c.bin"]);
  });

  test.each([
    [2, "process.exit(1)", 70],
    [3, "process.exit(1)", 70],
    [2, "for (const all = []; ; ) all.push([all.length])", 1],
    [3, "for (const all = []; ; ) all.push([all.length])", 1],
  ])("with --jobs %i, a worker that dies by %s", (jobs, death, expected) => {
    writeBatch();
    const script = `
      const { encode } = TextEncoder.prototype;
      if (!require("node:worker_threads").isMainThread)
        TextEncoder.prototype.encode = function (text) {
          if (text.includes("second")) ${death};
          return encode.call(this, text);
        };`;
    const { status, stderr } = withMock(script, `in --device bmg --out-dir out --jobs ${jobs}`);
    const [first, second, third] = outputs();
    expect([first, third]).toEqual(["first", "third"]);
    expect([second, status, stderr]).toEqual(
      second === "old" ? ["old", expected, expect.stringContaining("b.spvasm")] : ["second", 0, ""],
    );
  });

  test("a lack of memory is no bug", () => {
    const script = `TextEncoder.prototype.encode = () => { throw new RangeError("Array buffer allocation failed"); };`;
    expect(withMock(script, "k.spv --device bmg")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not enough memory"),
    });
  });
});

describe("text as people save it", () => {
  const forms = {
    "SPIR-V text": ["dis k.spv", "text --device bmg -o out.bin"],
    IR: ["k.spv --device bmg --emit ir", "text --device bmg -o out.bin"],
    "machine assembly": ["dis k.bin", "asm text -o out.bin"],
  };

  test.each(Object.entries(forms))("%s", (_, [print, use]) => {
    write("k.spvasm", named("größe"));
    succeed("asm k.spvasm");
    succeed("k.spv --device bmg");
    const text = succeed(print);
    write("text", `\ufeff${text.replaceAll(" ", "\t").replaceAll("\n", "\r\n")}`);
    succeed(use);
    expect(read("out.bin")).toEqual(read("k.bin"));
    write("text", Buffer.from(`\ufeff${text}`, "utf16le"));
    expect(spv2gen(use).stderr).toMatch(/UTF-16.*PowerShell/);
  });

  test("a flag file in UTF-16", () => {
    write("flags", Buffer.from("\ufeffdevices\r\n", "utf16le"));
    expect(spv2gen("--flagfile=flags").stderr).toMatch(/flags.*UTF-16/);
  });

  test("source code given to asm", () => {
    write("k.cl", "// Adds.\nkernel void k() {}");
    expect(spv2gen("asm k.cl").stderr).toMatch(/OpenCL C.*clang/);
  });
});

test("an error that a module repeats is printed a few times at most", () => {
  write("k.spvasm", saxpy.replace("OpReturn", `${"OpStore %nothing %nothing\n".repeat(1000)}OpReturn`));
  write("k.ll", `define void @f() {\n${"  store i32 0, ptr null, align 3\n".repeat(1000)}  ret void\n}`);
  for (const file of ["k.spvasm", "k.ll"]) {
    const { status, stderr } = spv2gen(`${file} --device bmg`);
    expect([status, stderr.match(/invalid:/g).length <= 10]).toEqual([1, true]);
  }
});

test("--budget stops a run", () => {
  const { status, stderr } = spv2gen("run k.spv --global 4 --arg f32:2 --arg f32[4] --arg f32[4] --budget 3");
  expect([status, stderr]).toEqual([1, expect.stringContaining("budget of 3 instructions")]);
});
