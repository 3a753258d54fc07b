/** The public SPIR-V test files that are valid. */
import { readFile } from "node:fs/promises";
import { readZebin } from "@spv2gen/binary/read";
import { assemble } from "@spv2gen/reader";
import { loadProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { igcBinary } from "../../peers/igc.ts";
import { type SpirvTest, spirvTests, spirvTestsFolder } from "../../peers/spirv-tests.ts";
import { compared } from "../apps/check.ts";
import { generated } from "../apps/references.ts";
import { checkedDevice, ours } from "../binaries.ts";
import type { Check, Outcome } from "../check.ts";
import { problemOfBinary } from "../machine/soundness.ts";
import { type ModuleInterface, interfaceOf } from "../spirv-tests/interface.ts";
import { isNamedRefusal } from "../spirv-tests/refusals.ts";

const storesAddress = / ptr_bitcast_test$/;

function missingName(binary: Uint8Array, { kernels, exports }: ModuleInterface): string | undefined {
  const program = readZebin(binary);
  const present = kernels.size > 0 ? program.kernels : (program.functions?.symbols ?? []);
  const wanted = kernels.size > 0 ? [...kernels.keys()] : exports;
  const missing = wanted.find((name) => !present.some((each) => each.name === name));
  return missing === undefined ? undefined : `the binary has no ${missing}`;
}

/**
 * The driver gives IGC's 32-bit binaries only the low half of each buffer's address, so they cannot run. IGC builds such
 * a module with 64-bit addressing instead.
 */
async function withWideAddresses(test: SpirvTest): Promise<Uint8Array> {
  const text = (await readFile(test.path, "utf8")).replace(/OpMemoryModel\s+Physical32/, "OpMemoryModel Physical64");
  return assemble(text, test);
}

async function compareKernels(
  test: SpirvTest,
  binary: Uint8Array,
  { kernels, readsClock }: ModuleInterface,
): Promise<Outcome[]> {
  const file = test.name;
  const built = await igcBinary(await withWideAddresses(test), checkedDevice);
  if ("refusal" in built) return [{ name: `${file} against IGC`, status: "excused", detail: "IGC does not build it" }];
  const theirs = loadProgram(new Uint8Array(await readFile(built.path)));
  const own = loadProgram(binary);
  return [...kernels].map(([kernelName, signature]): Outcome => {
    const name = `${file} ${kernelName}`;
    if (storesAddress.test(name)) return { name, status: "excused", detail: "its result is a private address" };
    const kernel = theirs.program.kernels.find((each) => each.name === kernelName);
    if (!kernel) return { name, status: "excused", detail: "IGC leaves it out" };
    const reference = generated(theirs, kernel, signature);
    if ("reason" in reference)
      return { name, status: reference.isAlarm ? "failed" : "excused", detail: reference.reason };
    const result = compared(own, reference);
    if (typeof result !== "string") return { name, status: "passed" };
    const isTime = readsClock && !result.includes("fault");
    return { name, status: isTime ? "excused" : "failed", detail: isTime ? `its result is a time: ${result}` : result };
  });
}

async function runFile(test: SpirvTest): Promise<Outcome[]> {
  const { name } = test;
  const spirv = assemble(await readFile(test.path), test);
  let binary: Uint8Array;
  try {
    binary = await ours.binaryOf(spirv);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return [{ name, status: isNamedRefusal(error.message) ? "excused" : "failed", detail: error.message }];
  }
  const offered = interfaceOf(spirv);
  const detail = missingName(binary, offered) ?? (await problemOfBinary(binary, offered.kernels.size));
  if (detail !== undefined) return [{ name, status: "failed", detail }];
  const runs = offered.kernels.size > 0 ? await compareKernels(test, binary, offered) : [];
  return [{ name, status: "passed" }, ...runs];
}

export const check: Check = {
  claim: "the public SPIR-V tests compile, load, and give what IGC's binaries give",
  jobs() {
    const name = "spirv-tests";
    const absent: Outcome = { name, status: "pending", detail: `there is no ${spirvTestsFolder}` };
    const tests = spirvTests()?.filter(({ valid }) => valid);
    return (
      tests?.map((test) => ({ name: test.name, run: () => runFile(test) })) ?? [{ name, run: async () => [absent] }]
    );
  },
};
