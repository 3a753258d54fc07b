import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "@spv2gen/compiler";
import { parseModule } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { assemble } from "@spv2gen/reader";
import { afterAll, expect, test, vi } from "vitest";

const packages = new URL("../../packages/", import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "spv2gen-"));
afterAll(() => rmSync(folder, { recursive: true }));

const text = readFileSync(new URL("../../examples/saxpy.spvasm", import.meta.url), "utf8");
const bytes = assemble(text);
const ir = new TextDecoder().decode(compile(bytes, { device: "bmg", emit: "ir" }).output);
const zebin = compile(bytes, { device: "bmg" }).output;
const library = assemble(text.replace('"saxpy"', '"other"'));
const specializable = assemble(`
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Linkage
  OpMemoryModel Physical64 OpenCL
  OpDecorate %size SpecId 0
  %u32 = OpTypeInt 32 0
  %size = OpSpecConstant %u32 1`);
writeFileSync(join(folder, "kernel.spv"), bytes);

/** What each example takes for granted, an expression over its variables, and that expression's value. */
const examples: Record<string, [given: object, result: string, expected: unknown]> = {
  binary: [{ device: findDevice("bmg"), code: new Uint8Array(16) }, "readZebin(bytes).kernels[0].name", "fill"],
  codegen: [{ module: parseModule(ir) }, "program.kernels[0].name", "saxpy"],
  compiler: [{}, `new Uint8Array(readFileSync("kernel.bin"))`, zebin],
  genisa: [{}, `printModule(module).includes("udiv")`, false],
  headers: [{}, "enumerantName(OperandKind.StorageClass, StorageClass.Workgroup)", "Workgroup"],
  ir: [{}, "verifyModule(module)", []],
  machine: [{}, "code.length", 8],
  optimizer: [{ text: ir }, "printModule(module)", expect.stringContaining("@saxpy")],
  reader: [{ text }, "module.entryPoints[0].name", "saxpy"],
  simulator: [{ zebin }, "[...y]", [2, 4, 6, 8]],
  stage: [{}, `chain(parse, double).run("21")`, 42],
  translator: [
    { bytes: specializable, main: bytes, library },
    "program.functions.map(({ name }) => name)",
    ["saxpy", "other"],
  ],
};

test.each(readdirSync(packages).filter((name) => name !== "spv2gen"))("the README example of %s runs", async (name) => {
  const [given, result, expected] = examples[name];
  const example = /```ts\n([^]*?)```/.exec(readFileSync(new URL(`${name}/README.md`, packages), "utf8"))![1];
  const imports = /^import .*\n/gm;
  const source = `${example.match(imports)!.join("")}
    export default ({ ${Object.keys(given).join(", ")} }, console) => {
      ${example.replace(imports, "")}
      return ${result};
    };`;
  const path = join(folder, `${name}.ts`);
  writeFileSync(
    path,
    source.replaceAll(/"(kernel\.\w+)"/g, (_, file) => JSON.stringify(join(folder, file))),
  );
  expect((await import(path)).default(given, { log: vi.fn() })).toEqual(expected);
});
