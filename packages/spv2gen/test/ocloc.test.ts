import { spawnSync } from "node:child_process";
import { readZebin } from "@spv2gen/binary/read";
import { expect, test } from "vitest";
import { oclocCommandPath } from "../../../tools/bundle/bundle.ts";
import { folder, kernelsOf, list, read, resultOf, saxpy, succeed, useCommand, write } from "./harness.ts";

useCommand();

const ocloc = (line, ...rest) =>
  spawnSync(process.execPath, [oclocCommandPath, ...line.split(" "), ...rest], { cwd: folder, encoding: "utf8" });
const input = "-file k.spv -spirv_input";

test.each([
  ["-device 20.1.0", "k_bmg.bin"],
  ["-device adl-p -output x.y -out_dir a/b", "a/b/x.y_adlp.bin"],
  ["-device bmg -output x -output_no_suffix", "x.bin"],
  ["-device bmg -output x.out -output_no_suffix", "x.out"],
])("`%s` writes %s", (flags, path) => {
  expect(ocloc(`compile ${input} ${flags}`)).toMatchObject({ status: 0, stdout: "Build succeeded.\n", stderr: "" });
  expect(kernelsOf(path)).toEqual(["saxpy"]);
});

test("options choose the register file, and those that are ignored are named", () => {
  const options = "-cl-strict-aliasing  -ze-opt-large-register-file -cl-kernel-arg-info -DN=1";
  expect(ocloc(`${input} -device bmg -q -options`, options)).toMatchObject({
    stdout: "",
    stderr: "spv2gen: warning: ignoring -cl-strict-aliasing -DN=1\n",
  });
  expect([readZebin(read("k_bmg.bin")).kernels[0].registerCount, resultOf("k_bmg.bin")]).toEqual([
    256,
    [12, 24, 36, 48],
  ]);
});

test.each([
  ["-cl-fp32-correctly-rounded-divide-sqrt", "--exact-divide-sqrt"],
  ["-cl-denorms-are-zero", "--flush-denormals"],
  ["-cl-fast-relaxed-math", "--fast-math all"],
  ["-ze-opt-large-grf-kernel axp -ze-opt-regular-grf-kernel other", "--registers 256"],
  ["-ze-opt-level=0", "-O0"],
  ["-cl-intel-reqd-eu-thread-count 4", "--registers 256"],
])("%s is %s", (option, flag) => {
  const twice =
    "%one = OpExtInst %float %std sqrt %a %two = OpExtInst %float %std sqrt %a %sum = OpFAdd %float %one %two";
  write("k.spv", saxpy.replace(/^(.*fma )%a/m, `${twice}\n$1%sum`));
  ocloc(`${input} -device bmg -options`, option);
  succeed(`k.spv --device bmg -o with.bin ${flag}`);
  succeed("k.spv --device bmg -o without.bin");
  expect(["with.bin", "without.bin"].map((name) => read(name).equals(read("k_bmg.bin")))).toEqual([true, false]);
});

test.each([
  ["-file k.spv -device bmg", "-spirv_input is required"],
  [`${input} -device bmg -outdir x`, "Did you mean -out_dir?"],
  [`${input} -device`, "needs a value"],
])("`%s` is wrong usage", (line, message) => {
  expect(ocloc(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(list()).toEqual(["k.spv", "k.spvasm"]);
});
