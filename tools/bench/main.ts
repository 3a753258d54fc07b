import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { program } from "commander";
import { repository } from "../bundle/bundle.ts";
import { checkedDevice } from "../conformance/binaries.ts";
import { corpusModules } from "../peers/corpus.ts";
import { inTemporaryFolder } from "../peers/tools.ts";
import { buildCompiler, isRevision } from "./build.ts";
import { comparisonTables } from "./compare.ts";
import { kindsOfDevice } from "../../packages/spv2gen/src/device-kinds.ts";
import { pageWith } from "./page.ts";
import { plotOf } from "./plot.ts";
import { type Part, type Plan, type Results, measurePlan, parts, reportOf } from "./results.ts";
import { shapes } from "./shapes.ts";
import { markdownOf } from "./table.ts";
import { hasWarmTimes } from "./time-tables.ts";
import { vulkanPipelines } from "./shaders.ts";

interface Options {
  readonly device?: readonly string[];
  readonly only?: string;
  readonly every: number;
  readonly repeats: number;
  readonly of?: string;
  readonly compare?: string;
  readonly json?: string;
  readonly plot?: string;
  readonly docs?: boolean;
}

const count = (text: string): number =>
  /^[1-9]\d*$/.test(text) ? Number(text) : program.error(`${text} is not a count`);
const source = (name: string): string =>
  isSaved(name) || isRevision(name) ? name : program.error(`${name} is neither a .json file nor a git revision`);
const isSaved = (name: string): boolean => name.endsWith(".json") && existsSync(name);
const output = (path: string): string =>
  existsSync(dirname(path)) ? path : program.error(`there is no folder ${dirname(path)}`);
const isPart = (name: string): name is Part => parts.some((part) => part === name);

program
  .description("Measures spv2gen beside IGC, and prints Markdown tables. Run it on an idle machine.")
  .argument("[names...]", `parts (${parts.join(", ")}), suites (apps, piglit) or groups (hashcat, vload, ...)`)
  .option("--device <names>", `the device (default: ${checkedDevice}); a list limits the devices part`, (text) =>
    text.split(","),
  )
  .option("--only <pattern>", "only the modules and growth shapes whose name matches")
  .option("--every <n>", "only every nth module", count, 1)
  .option("--repeats <n>", "run each process of the time part n times, and take the median", count, 1)
  .option("--of <source>", "a git revision or saved results, in place of the work tree", source)
  .option("--compare <source>", "print the changes since this git revision or these saved results", source)
  .option("--json <file>", "also save every measurement", output)
  .option("--plot <file>", "also draw compile time against input size, as SVG", output)
  .option("--docs", "also rewrite the figures of these parts in docs/performance.md")
  .parse();
const options = program.opts<Options>();

function planOf(names: readonly string[]): Plan {
  const [named, sets] = [names.filter(isPart), names.filter((name) => !isPart(name))];
  const only = new RegExp(options.only ?? "");
  const known = corpusModules();
  for (const name of sets)
    if (!known.some(({ suite, group }) => suite === name || group === name))
      program.error(`there is no part, suite or group named ${name}`);
  const plan: Plan = {
    parts:
      named.length > 0
        ? named
        : sets.length > 0
          ? ["time"]
          : parts.filter((part) => part !== "devices" && part !== "shaders"),
    modules: known
      .filter(({ suite, group }) => sets.length === 0 || sets.includes(suite) || sets.includes(group))
      .filter(({ name }) => only.test(name))
      .filter((_, index) => index % options.every === 0),
    shapes: Object.keys(shapes).filter((shape) => only.test(shape)),
    pipelines: named.includes("shaders")
      ? vulkanPipelines()
          .filter(({ name }) => only.test(name))
          .filter((_, index) => index % options.every === 0)
      : [],
    devices: options.device ?? kindsOfDevice,
  };
  if (plan.modules.length + plan.pipelines.length === 0 && !(plan.parts.includes("growth") && plan.shapes.length > 0))
    program.error("there is nothing to measure");
  if (plan.devices.length > 1 && options.device && plan.parts.some((part) => part !== "devices"))
    program.error("only the devices part takes several devices");
  if (options.docs && (sets.length > 0 || options.only !== undefined || options.every > 1))
    program.error("--docs needs every module and shape of a part");
  return plan;
}

async function resultsOf(name: string | undefined): Promise<Results> {
  if (name !== undefined && isSaved(name)) {
    const saved = JSON.parse(readFileSync(name, "utf8")) as Results | null;
    return saved?.leftOut ? saved : program.error(`${name} does not hold results that --json saved`);
  }
  const plan = planOf(program.args);
  return inTemporaryFolder(async (folder) =>
    measurePlan(plan, {
      repeats: options.repeats,
      device: options.device?.[0] ?? checkedDevice,
      folder,
      build: await buildCompiler(folder, name),
    }),
  );
}

function writePlot(path: string, { time = [] }: Results): void {
  const modules = time.flatMap((times) => times.modules).filter(hasWarmTimes);
  if (modules.length === 0) program.error("the plot needs the time part");
  writeFileSync(path, plotOf(modules));
}

function writeDocs(results: Results): void {
  const path = join(repository, "docs/performance.md");
  if (results.time) writePlot(join(repository, "docs/compile-time.svg"), results);
  writeFileSync(path, pageWith(readFileSync(path, "utf8"), results));
}

const earlier = options.compare === undefined ? undefined : await resultsOf(options.compare);
const results = await resultsOf(options.of);
if (options.json !== undefined) writeFileSync(options.json, JSON.stringify(results));
const report = earlier ? markdownOf(comparisonTables(earlier, results)) : reportOf(results);
process.stdout.write(report || program.error("the two runs have no measure in common"));
if (options.plot !== undefined) writePlot(options.plot, results);
if (options.docs) writeDocs(results);
