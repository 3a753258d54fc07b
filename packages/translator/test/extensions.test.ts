import { readFileSync } from "node:fs";
import { builtinTable } from "@spv2gen/ir";
import { assemble, readModule } from "@spv2gen/reader";
import type { CompileError } from "@spv2gen/stage";
import { expect, test, vi } from "vitest";
import { builtInExtensions } from "../src/extensions/built-in.ts";
import { libraryBounds } from "../src/extensions/floats/error-bounds.ts";
import { type Extension, translate } from "../src/index.ts";
import { kernel, refusal, translated } from "./fragments.ts";
import { moduleText } from "./module-text.ts";

const messages = (error: CompileError) => error.diagnostics.map(({ message }) => message);
const expectations = "%a = OpExpectKHR %u32 %u32_1 %u32_2\n%b = OpExpectKHR %u32 %a %u32_2";

test.each([
  ["OpExpectKHR", "SPV_KHR_expect_assume", kernel(expectations)],
  ["the capability ExpectAssumeKHR", "SPV_KHR_expect_assume", kernel(expectations, "OpCapability ExpectAssumeKHR")],
  ["OpTypeTokenINTEL", "SPV_INTEL_token_type", kernel("%a = OpUndef %token", "%token = OpTypeTokenINTEL")],
  [
    "the decoration RegisterALTERA",
    "SPV_INTEL_fpga_memory_attributes",
    kernel("%a = OpVariable %private_u32 Function", "OpDecorate %a RegisterALTERA\nOpDecorate %a NumbanksALTERA 2"),
  ],
  [
    "the execution mode NoGlobalOffsetINTEL",
    "SPV_INTEL_kernel_attributes",
    kernel("", "OpExecutionMode %k NoGlobalOffsetINTEL\nOpExecutionMode %k MaxWorkDimINTEL 1"),
  ],
])("%s without its extension gets one diagnostic", (what, extension, fragment) => {
  expect(messages(refusal(fragment))).toEqual([
    `${what} needs the extension ${extension}, which the module does not declare`,
  ]);
});

test("what a later version has in its core needs the extension only before it", () => {
  const text = moduleText(kernel("%a = OpIAdd %u32 %u32_1 %u32_2", "OpDecorate %a NoSignedWrap"), ["Kernel"]);
  const run = (version: number) => () =>
    translate({ extensions: ["-all"] }).run(readModule(assemble(text, { version })));
  expect(run(0x10300)).toThrow("SPV_KHR_no_integer_wrap_decoration");
  expect(run(0x10400)).not.toThrow();
});

test("either name of an extension declares it, and forbids it", () => {
  const body = "%a = OpFPGARegALTERA %u32 %u32_1";
  const fragment = kernel(body, 'OpCapability FPGARegALTERA\nOpExtension "SPV_ALTERA_fpga_reg"');
  expect(translated(fragment).functions).toHaveLength(1);
  expect(refusal(fragment, { extensions: ["-SPV_INTEL_fpga_reg"] }).message).toContain("forbidden");
});

test("an extension is activated once for a module that declares it, and never for another", () => {
  const activate = vi.fn<() => object>(() => ({}));
  const extraExtensions: Extension[] = ["SPV_ACME_a", "SPV_ACME_b"].map((name) => ({ name, summary: "", activate }));
  translated(kernel(""), { extraExtensions });
  expect(activate).not.toHaveBeenCalled();
  translated(kernel("", 'OpExtension "SPV_ACME_a"\nOpExtension "SPV_ACME_b"'), { extraExtensions });
  expect(activate).toHaveBeenCalledOnce();
});

test("no name is in the registry twice", () => {
  const names = builtInExtensions().flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});

test("a continuation must follow what it continues", () => {
  const stray = kernel(
    "",
    'OpExtension "SPV_INTEL_long_composites"\n%pair = OpTypeArray %u32 %u32_2\nOpTypeStructContinuedINTEL %u32',
  );
  expect(refusal(stray).message).toContain("does not follow what it continues");
});

test("the bounds that SPV_INTEL_fp_max_error relies on hold the errors that the manual gives", () => {
  const manual = readFileSync(new URL("../../../docs/math.md", import.meta.url), "utf8");
  for (const [builtin, bounds] of libraryBounds()) {
    const [name] = builtinTable[builtin];
    const row = manual.split("\n").find((line) => new RegExp(`^\\| \`${name}\` +\\| (\\d|exact)`).test(line))!;
    const errors = row
      .split("|")
      .slice(3, 5)
      .map((cell) => (cell.includes("exact") ? 0.5 : Number.parseFloat(cell)));
    expect(
      errors.map((error, index) => error <= bounds[index]!),
      name,
    ).toEqual([true, true]);
  }
});
