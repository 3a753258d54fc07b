import fs from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { decode } from "fast-png";
import { beforeEach, describe, expect, test } from "vitest";
import { repository } from "../../../tools/bundle/bundle.ts";
import { Status, failureOf } from "../src/failure.ts";
import {
  folder,
  kernelsOf,
  launch,
  list,
  named,
  read,
  resultOf,
  saxpy,
  spv2gen,
  succeed,
  useCommand,
  write,
} from "./harness.ts";

useCommand();

test("-g adds the positions that dis and --emit asm show", () => {
  const named = saxpy.replace(/^\s*Op(Name|Decorate) /m, '%file = OpString "k.cl"\n$&');
  write("g.spvasm", named.replace(/^\s*OpStore /m, "OpLine %file 7 3\n$&"));
  succeed("g.spvasm --device bmg -g -o with.bin");
  succeed("g.spvasm --device bmg -o without.bin");
  const store = /^\/\/ k\.cl:7:3\n.*store/m;
  expect(succeed("dis with.bin")).toMatch(store);
  expect(succeed("g.spvasm --device bmg -g --emit asm")).toMatch(store);
  expect(succeed("dis without.bin")).not.toContain("k.cl");
  expect(resultOf("with.bin")).toEqual([12, 24, 36, 48]);
});

const scale = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %buffer %constants
OpExecutionMode %main LocalSize 2 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %floats ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 1
OpDecorate %buffer Binding 2
OpDecorate %Constants Block
OpMemberDecorate %Constants 0 Offset 4
%void = OpTypeVoid
%Main = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%uint3 = OpTypeVector %uint 3
%floats = OpTypeRuntimeArray %float
%Buffer = OpTypeStruct %floats
%Constants = OpTypeStruct %float
%toId = OpTypePointer Input %uint3
%toBuffer = OpTypePointer StorageBuffer %Buffer
%toConstants = OpTypePointer PushConstant %Constants
%toFloat = OpTypePointer StorageBuffer %float
%id = OpVariable %toId Input
%buffer = OpVariable %toBuffer StorageBuffer
%constants = OpVariable %toConstants PushConstant
%main = OpFunction %void None %Main
%entry = OpLabel
%ids = OpLoad %uint3 %id
%x = OpCompositeExtract %uint %ids 0
%place = OpAccessChain %toFloat %buffer %zero %x
%pushed = OpLoad %Constants %constants
%factor = OpCompositeExtract %float %pushed 0
%old = OpLoad %float %place
%new = OpFMul %float %old %factor
OpStore %place %new
OpReturn
OpFunctionEnd`;

describe("run of shaders", () => {
  const stages = ["vert", "tesc", "tese", "frag"].map((stage) => `${stage}.spvasm`);
  const drawing = "--vertices 3 --patch-size 1 --depth-test --size 32,32";
  beforeEach(() => {
    write("scale.spvasm", scale);
    for (const stage of stages) write(stage, fs.readFileSync(join(repository, "examples/rings", stage)));
  });

  test("dispatches a compute shader, whose stores past the buffer are dropped", () => {
    const report = succeed("run scale.spvasm --groups 3 --bind 1.2=f32[]:1,2,3 --push u8:9 --push f32:2");
    expect(report).toContain("1.2 (f32[3]): 2 4 6\n");
  });

  test("draws the same picture from sources and from a binary", () => {
    succeed(`run ${stages.join(" ")} ${drawing} -o a.png`);
    succeed(`${stages.join(" ")} --link --device bmg -o rings.bin`);
    succeed(`run rings.bin ${drawing} -o b.png`);
    expect(read("b.png")).toEqual(read("a.png"));
    const { width, height, data } = decode(read("a.png"));
    const strongest = (x, y) => {
      const [red, green, blue, alpha] = data.subarray(4 * (y * width + x));
      return alpha === 0 ? "none" : "rgb"[[red, green, blue].indexOf(Math.max(red, green, blue))];
    };
    expect([width, height, strongest(0, 0), strongest(15, 3), strongest(3, 20), strongest(28, 19)]).toEqual([
      32,
      32,
      "none",
      "r",
      "g",
      "b",
    ]);
  });

  test.each([
    ["scale.spvasm --groups 1 --push f32:1,2", Status.Refused, "set 1, binding 2"],
    ["scale.spvasm --global 2", Status.Refused, "is a shader"],
    ["scale.spvasm --groups 1 --arg f32:1", Status.Usage, "--arg does not go with --groups"],
    ["scale.spvasm --groups 1 --bind 1=f32[1]", Status.Usage, "--bind is written like"],
    ["scale.spvasm --groups 1 --bind 1.2=f32[1] --bind 1.2.0=f32[1]", Status.Usage, "given twice"],
    ["scale.spvasm --vertices 3 -o a.png", Status.Refused, "needs a vertex shader"],
    ["vert.spvasm -o a.png", Status.Usage, "--vertices"],
    ["vert.spvasm --vertices 3 -o vert.spvasm", Status.Usage, "is an input"],
    ["vert.spvasm --vertices 3 --samples 3 -o a.png", Status.Refused, "not 3"],
    ["vert.spvasm --attribute 0:2=f32[3] -o a.png", Status.Usage, "not whole vertices"],
  ])("refuses %s", (line, status, message) => {
    expect(spv2gen(`run ${line}`)).toMatchObject({ status, stderr: expect.stringContaining(message) });
    expect(list()).not.toContain("a.png");
  });
});

describe("run", () => {
  test("prints the buffers", () => {
    expect(succeed(`run k.spvasm ${launch}`)).toMatch(
      /^x \(f32\[4]\): 1 2 3 4\ny \(f32\[4]\): 12 24 36 48\n\d+ instructions/,
    );
  });

  test("prints JSON in the fixed form", () => {
    const { args, stats } = JSON.parse(succeed(`run k.spv ${launch} --json --device bmg --kernel saxpy --local 2`));
    expect(args).toEqual([null, [1, 2, 3, 4], [12, 24, 36, 48]]);
    expect(Object.keys(stats)).toEqual(["instructions", "slots", "messages", "cycles"]);
  });

  test("finds a group size for any global size", () => {
    const { args } = JSON.parse(
      succeed("run k.spv --global 1031 --arg f32:1 --arg f32[1031]:5 --arg f32[1031] --json"),
    );
    expect(args[2]).toEqual([5, ...Array(1030).fill(0)]);
  });

  test.each(["zebin", "ir", "snapshot"])("takes what --emit %s writes", (kind) => {
    succeed(`k.spv --device bmg --emit ${kind} -o saved -O0 --verify`);
    expect(resultOf("saved")).toEqual([12, 24, 36, 48]);
    expect(succeed("dis saved")).toContain("saxpy");
  });

  test("--spec sets a specialization constant", () => {
    const text = saxpy
      .replace("OpDecorate", "OpDecorate %scale SpecId 3 OpDecorate")
      .replace("%saxpy_type =", "%scale = OpSpecConstant %float 1 %saxpy_type =")
      .replace("fma %a", "fma %scale");
    write("spec.spvasm", text);
    expect([resultOf("spec.spvasm"), resultOf("spec.spvasm", "--spec 3=0.5")]).toEqual([
      [11, 22, 33, 44],
      [10.5, 21, 31.5, 42],
    ]);
  });
});

describe("compile", () => {
  test("writes BASENAME.bin, and statistics", () => {
    succeed("compile k.spv --device bmg --stats stats.json");
    expect([list(), kernelsOf("k.bin")]).toEqual([["k.bin", "k.spv", "k.spvasm", "stats.json"], ["saxpy"]]);
    expect(JSON.parse(read("stats.json"))).toMatchObject([
      { file: "k.spv", kernels: [{ name: "saxpy", spillBytes: 0, estimatedCycles: expect.any(Number) }] },
    ]);
  });

  test.each([
    ["ir", /define .*@saxpy/],
    ["genisa", /define .*@saxpy/],
    ["asm", /send/],
  ])("prints --emit %s of standard input", (kind, pattern) => {
    expect(succeed(`- --device bmg --emit ${kind}`, saxpy)).toMatch(pattern);
  });

  test.each([1, 2])("with --jobs %i, a bad file stops no other and keeps its old output", (jobs) => {
    for (const name of ["a", "größe"]) write(`${name}.spvasm`, named(name));
    write("bad.spv", read("k.spv").subarray(0, 200));
    write("out/bad.bin", "old");
    const { status, stderr } = spv2gen(
      `a.spvasm bad.spv gone.spv größe.spvasm --device bmg --out-dir out --jobs ${jobs}`,
    );
    expect(status).toBe(Status.Refused);
    expect(stderr).toMatch(
      /^bad.spv: invalid: .*word \d+.*\n.*OpEntryPoint.*\nspv2gen: cannot read gone.spv: no such file or directory\n$/,
    );
    expect([list("out"), read("out/bad.bin", "utf8")]).toEqual([["a.bin", "bad.bin", "größe.bin"], "old"]);
    expect(["out/a.bin", "out/größe.bin"].map(kernelsOf)).toEqual([["a"], ["größe"]]);
  });

  test("no output replaces another, or an input", () => {
    write("other/k.spvasm", named("other"));
    const { status, stderr } = spv2gen("k.spv ./k.spv other/k.spvasm --device bmg --out-dir out");
    expect([status, kernelsOf("out/k.bin")]).toEqual([Status.Refused, ["saxpy"]]);
    expect(stderr).toMatch(/^spv2gen: other.k.spvasm is left out: .*\n$/);
    fs.symlinkSync("k.spvasm", join(folder, "link"));
    expect(spv2gen("k.spvasm --device bmg -o link").stderr).toContain("would replace the input");
    expect(read("k.spvasm", "utf8")).toBe(saxpy);
  });

  test("--link makes one output of several modules", () => {
    write("other.spvasm", named("other"));
    succeed("k.spv other.spvasm --device bmg --link -o both.bin");
    expect(kernelsOf("both.bin")).toEqual(["saxpy", "other"]);
  });

  test("writes through a link, and to a device", () => {
    write("real.bin", "old");
    fs.symlinkSync("real.bin", join(folder, "link"));
    for (const output of ["link", devNull]) succeed(`k.spv --device bmg -o ${output}`);
    expect([kernelsOf("real.bin"), fs.statSync(devNull).isFile()]).toEqual([["saxpy"], false]);
  });

  test("--spirv-ext forbids an extension", () => {
    write("e.spvasm", saxpy.replace("%std =", 'OpExtension "SPV_KHR_no_integer_wrap_decoration" %std ='));
    succeed("e.spvasm --device bmg");
    const { status, stderr } = spv2gen("e.spvasm --device bmg --spirv-ext=-SPV_KHR_no_integer_wrap_decoration");
    expect([status, stderr]).toEqual([Status.Refused, expect.stringContaining("SPV_KHR_no_integer_wrap_decoration")]);
  });

  test("extensions, which load late, work in the bundle", () => {
    const declared = 'OpExtension "SPV_INTEL_arbitrary_precision_integers" OpExtension "SPV_KHR_expect_assume" %std =';
    write("e.spvasm", saxpy.replace("%std =", declared).replace("%void =", "%odd = OpTypeInt 7 0 %void ="));
    expect(resultOf("e.spvasm", "--device bmg --spirv-ext -SPV_EXT_optnone")).toEqual([12, 24, 36, 48]);
  });

  test("a diagnostic about text gives the line", () => {
    write("typo.spvasm", saxpy.replace("fma %a", "fma %alpha"));
    const line = saxpy.split("\n").findIndex((text) => text.includes("fma %a")) + 1;
    expect(spv2gen("typo.spvasm --device bmg").stderr).toMatch(
      new RegExp(`%alpha: the id is never defined.*line ${line},`),
    );
  });
});

test("asm and dis undo each other", () => {
  write("again.spvasm", succeed("dis k.spv"));
  succeed("asm again.spvasm");
  expect(read("again.spv")).toEqual(read("k.spv"));
  expect(succeed("dis k.spvasm --raw-id")).toContain("%1 = OpExtInstImport");
});

test("names cannot drive a terminal", () => {
  write("escape.spvasm", saxpy.replace('"y"', '"\u001b[2J"'));
  for (const line of ["dis escape.spvasm", "dis \u001b[2J", "run k.spv --global \u001b[2J"]) {
    const { stdout, stderr } = spv2gen(line);
    expect(stdout + stderr).toContain("\\u{1b}[2J");
  }
});

test.each([
  ["devices", { name: "bmg", registerBytes: 64 }],
  ["extensions", { name: "SPV_EXT_image_raw10_raw12", support: expect.objectContaining({ pvc: "refused" }) }],
  ["opcodes", { name: "Shl", modifiers: expect.anything(), regioning: true }],
])("%s lists rows", (command, row) => {
  expect(JSON.parse(succeed(`${command} --json`))).toContainEqual(expect.objectContaining(row));
  expect(succeed(command)).toMatch(new RegExp(`^${row.name}\\b`, "m"));
});

test.each([
  ["", Status.Usage, "Usage: spv2gen"],
  ["rnu k.spv", Status.Usage, "no command or file named rnu"],
  ["k.spv", Status.Usage, "--device is required"],
  ["k.spv --device voodoo", Status.Usage, "the devices are skl, "],
  ["k.spv --device bmg --spirv-ext=+SPV_KHR_expect", Status.Usage, "SPV_KHR_expect is no known extension"],
  ["k.spv --devcie bmg", Status.Usage, "Did you mean --device"],
  ["k.spv k.spvasm --device bmg -o x", Status.Usage, "use --out-dir"],
  ["k.spv --device bmg -o x --out-dir y", Status.Usage, "cannot be used with"],
  ["k.spv --device bmg --jobs 0", Status.Usage, "above 0"],
  ["k.spv --device bmg --spec 4", Status.Usage, "0=16"],
  ["k.spv --device bmg --stats k.spv", Status.Usage, "also an input"],
  ["run k.spv", Status.Usage, "--global"],
  ["run k.spv --global 4 --local 2,2", Status.Usage, "more dimensions"],
  ["run k.spv --global 4 --arg float:2", Status.Usage, "--arg float:2"],
  ["k.spv --device bmg -o missing/k.bin", Status.Refused, "cannot write missing/k.bin"],
  ["dis .", Status.Refused, "cannot read ."],
  ["run k.spv --global 4", Status.Refused, "3 arguments"],
  [`run k.spv ${launch} --kernel other`, Status.Refused, "saxpy"],
  [`run k.spv ${launch} --global 4096`, Status.Refused, "fault"],
])("`%s` ends with status %i", (line, status, message) => {
  expect(spv2gen(line)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
  expect(list()).toEqual(["k.spv", "k.spvasm"]);
});

test("source code is named, with its compiler", () => {
  write("k.cl", "kernel void k(global int *p) {}");
  expect(spv2gen("k.cl --device bmg")).toMatchObject({ status: 1, stderr: expect.stringMatching(/OpenCL C.*clang/) });
});

test("any other error is our own bug", () => {
  expect(failureOf(new TypeError("oops"), "k.spv")).toMatchObject({
    status: 70,
    problems: [{ code: "internal", stack: expect.stringContaining("TypeError: oops") }],
  });
});

test("--help and --version", () => {
  expect(succeed("run --help")).toContain("f32[]:1,2,3");
  expect(succeed("--version").trim()).toBe(JSON.parse(fs.readFileSync(join(repository, "package.json"))).version);
});

test("several devices make an archive, from which run and dis take one member", () => {
  succeed("k.spv --device tgllp,bmg -o fat.bin --stats stats.json");
  expect(JSON.parse(read("stats.json", "utf8")).map(({ device }) => device)).toEqual(["tgllp", "bmg"]);
  for (const device of ["tgllp", "bmg"]) {
    succeed(`k.spv --device ${device} -o one.bin`);
    expect(succeed(`dis fat.bin --device ${device}`)).toBe(succeed("dis one.bin"));
    expect(resultOf("fat.bin", `--device ${device}`)).toEqual([12, 24, 36, 48]);
  }
  for (const [line, status, message] of [
    ["dis fat.bin", 2, "--device is required for this archive, which has tgllp, bmg"],
    [`run fat.bin ${launch} --device pvc`, 1, "no binary for pvc; it has tgllp, bmg"],
    ["dis one.bin --device pvc", 1, "the binary is for bmg, not pvc"],
    [`run k.spv ${launch} --device tgllp,bmg`, 2, "only compile takes several devices"],
    ["k.spv --device tgllp,bmg --emit asm", 2, "takes one device"],
    ["compil k.spv --device tgllp,bmg", 2, "Did you mean compile?"],
    ["k.spv --device tgllp,", 2, "there is no device"],
  ])
    expect(spv2gen(line)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
