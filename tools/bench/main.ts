import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "@spv2gen/reader";
import { program } from "commander";
import { bundleCommand } from "../bundle/bundle.ts";
import { type CorpusModule, corpusModules } from "../peers/corpus.ts";
import { inTemporaryFolder } from "../peers/tools.ts";
import { type Measurement, type Setting, measure, measureOcloc, measureOurs } from "./processes.ts";
import { type Results, summarize } from "./summary.ts";
import { measureWarm } from "./warm.ts";

interface Options {
  readonly device: string;
  readonly only?: string;
  readonly every: number;
  readonly repeats: number;
  readonly json?: string;
}

const emptyKernel = `; Version: 1.0
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %empty "empty"
  %void = OpTypeVoid
  %type = OpTypeFunction %void
  %empty = OpFunction %void None %type
  %entry = OpLabel
  OpReturn
  OpFunctionEnd`;
const emptyKernelRepeats = 9;

const count = (text: string): number =>
  /^[1-9]\d*$/.test(text) ? Number(text) : program.error(`${text} is not a count`);

program
  .description("Times spv2gen beside ocloc. Run it on an idle machine.")
  .argument("[modules...]", "suites (apps, piglit) or groups (hashcat, darktable, vload, ...)", ["apps"])
  .option("--device <name>", "the device to compile for", "bmg")
  .option("--only <pattern>", "only the modules whose name matches")
  .option("--every <n>", "only every nth module", count, 1)
  .option("--repeats <n>", "run each process n times, and take the median", count, 1)
  .option("--json <file>", "also save every measurement")
  .parse();
const options = program.opts<Options>();

function chosenModules(): CorpusModule[] {
  const chosen = (program.processedArgs[0] as string[]).flatMap((name) => {
    const modules = corpusModules().filter(({ suite, group }) => suite === name || group === name);
    return modules.length > 0 ? modules : program.error(`there is no suite or group named ${name}`);
  });
  return [...new Map(chosen.map((module) => [module.name, module])).values()]
    .filter(({ name }) => new RegExp(options.only ?? "").test(name))
    .filter((_, index) => index % options.every === 0);
}

function succeeded(what: string, measurement: Measurement): Measurement {
  if (measurement.failure !== undefined) throw new Error(`${what} failed with ${measurement.failure}`);
  return measurement;
}

function measureEmpty(setting: Setting): Results["empty"] {
  const path = join(setting.folder, "empty.spv");
  writeFileSync(path, assemble(emptyKernel));
  const repeated = { ...setting, repeats: emptyKernelRepeats };
  return {
    ours: succeeded("the empty kernel", measureOurs([path], repeated)),
    ocloc: succeeded("ocloc's empty kernel", measureOcloc(path, repeated)),
    node: measure([process.execPath, "-e", "0"], repeated),
  };
}

async function measureAll(modules: readonly CorpusModule[], setting: Setting): Promise<Results> {
  const empty = measureEmpty(setting);
  const cold = modules.flatMap(({ name, path: original }) => {
    // Groups share base names, which would clash in the batch's one output folder.
    const path = join(setting.folder, `${name.replace("/", "-")}.spv`);
    copyFileSync(original, path);
    const ours = measureOurs([path], setting);
    const ocloc = ours.failure === undefined ? measureOcloc(path, setting) : undefined;
    if (ocloc !== undefined && ocloc.failure === undefined) return [{ name, path, ours, ocloc }];
    const reason = ocloc === undefined ? `spv2gen: ${ours.failure}` : `ocloc: ${ocloc.failure}`;
    console.log(`left out ${name}: ${reason.replace(`${path}: `, "")}`);
    return [];
  });
  console.log(`${cold.length} of ${modules.length} modules are measured, for ${setting.device}.`);
  if (cold.length === 0) throw new Error("there is nothing to measure");
  const paths = cold.map(({ path }) => path);
  const batch = succeeded("the batch", measureOurs(paths, setting));
  const warm = await measureWarm(paths, setting);
  return {
    empty,
    batch,
    modules: cold.map(({ name, ours, ocloc }, index) => ({ name, ours, ocloc, warm: warm[index]! })),
  };
}

const modules = chosenModules();
await bundleCommand();
const results = await inTemporaryFolder((folder) => measureAll(modules, { ...options, folder }));
for (const [title, table] of Object.entries(summarize(results))) {
  console.log(`\n${title}`);
  console.table(table);
}
if (options.json !== undefined) writeFileSync(options.json, JSON.stringify(results, undefined, 2));
