import fs from "node:fs";
import { join } from "node:path";
import { assemble } from "@spv2gen/reader";
import { expect, test } from "vitest";
import { repository } from "../../../tools/bundle/bundle.ts";
import { folder, saxpy, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

/** A module whose `fma` is given a pointer, and that says where in `file` it comes from. */
const broken = (file) =>
  saxpy
    .replace(/^\s*Op(Name|Decorate) /m, `%file = OpString "${file}"\n$&`)
    .replace(/^.*fma %a/m, (line) => `OpLine %file 2 5\n${line.replace("fma %a", "fma %x")}`);

test("a diagnostic shows the instruction and the source line", () => {
  write("in/bad.spv", assemble(broken("k.cl")));
  write("in/k.cl", "\ufeffkernel\r\n\ty = fma(x);\r\n");
  const [, instruction, ...source] = spv2gen("in/bad.spv k.spv --device bmg --jobs 2").stderr.split("\n");
  expect(instruction).toMatch(/^ {2}SPIR-V \| %\d+ = OpExtInst %\d+ %1 fma /);
  expect(source).toEqual(["       2 |  y = fma(x);", "         |     ^", ""]);
});

test("text from standard input is shown by its line", () => {
  const { stderr } = spv2gen("- --device bmg", "OpCapability Kernel\nOpCapability Kernle\n");
  expect(stderr).toContain("       2 | OpCapability Kernle\n         |              ^\n");
});

test("only source files are quoted", () => {
  write("bad.spv", assemble(broken("notes.txt")));
  write("notes.txt", "one\nprivate\n");
  expect(spv2gen("bad.spv --device bmg").stderr).not.toContain("private");
});

test("--diagnostics json prints an object a line", () => {
  write("größe.spv", assemble(broken("k.cl")));
  write("k.cl", "one\ntwo\n");
  const problemsOf = (line) =>
    spv2gen(line)
      .stderr.trimEnd()
      .split("\n")
      .map((text) => JSON.parse(text));
  expect(problemsOf("größe.spv gone.spv --device bmg --diagnostics json")).toMatchObject([
    {
      file: "größe.spv",
      code: "invalid",
      position: { word: expect.any(Number), source: { file: "k.cl", line: 2, column: 5 } },
      inputText: expect.stringContaining("fma"),
      sourceText: "two",
    },
    { file: "gone.spv", code: "file" },
  ]);
  expect(problemsOf("dis --raw --diagnostics=json k.spv")).toMatchObject([{ code: "usage" }]);
});

test.each([
  ["k.spv --device bgm", "Did you mean bmg?"],
  ["k.spv --device bmg,tglp", "tgllp"],
  ["k.spv --device bmg --cahce c", "Did you mean --cache?"],
  ["k.spv --device bmg --spirv-ext=+SPV_KHR_expect_asume", "Did you mean SPV_KHR_expect_assume?"],
  ["rnu k.spv", "Did you mean run?"],
])("`%s` gets a suggestion", (line, message) => {
  expect(spv2gen(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("the examples in the help work", () => {
  fs.cpSync(join(repository, "examples"), join(folder, "examples"), { recursive: true });
  for (const command of ["", "compile", "dis", "asm"]) {
    const examples = succeed(`${command} --help`).match(/(?<=^ {2}spv2gen ).*/gm);
    expect(examples.length).toBeGreaterThan(1);
    for (const example of examples) succeed(example.replaceAll("'", ""));
  }
});
