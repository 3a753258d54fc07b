/** What starting a process costs. */
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "@spv2gen/reader";
import { corpusModules } from "../peers/corpus.ts";
import { medianBy, rounded } from "./numbers.ts";
import { type Cost, type Setting, measure, measureOcloc, measureOurs, succeeded } from "./processes.ts";
import { emptyKernel } from "./shapes.ts";
import type { Row, Table } from "./table.ts";

export interface Start {
  readonly bytes: number;
  readonly ours: Cost;
  readonly ocloc: Cost;
  /** Node with nothing to do. */
  readonly node: Cost;
}

export interface StartResults {
  readonly empty: Start;
  readonly small: Start;
}

const rounds = 15;
const smallBytes = 1024;

/** The three take turns, so that a change in the machine's load reaches them alike. */
function measureInTurn(path: string, setting: Setting): Start {
  const once = { ...setting, repeats: 1 };
  const runs = Array.from({ length: rounds }, () => ({
    ours: succeeded(`spv2gen on ${path}`, measureOurs([path], once)),
    ocloc: succeeded(`ocloc on ${path}`, measureOcloc(path, once)),
    node: succeeded("node", measure([process.execPath, "-e", "0"], once)),
  }));
  const median = (who: keyof (typeof runs)[number]): Cost => medianBy(runs, (run) => run[who].wallMs)[who];
  return { bytes: statSync(path).size, ours: median("ours"), ocloc: median("ocloc"), node: median("node") };
}

export function measureEmpty(setting: Setting): Start {
  const path = join(setting.folder, "empty.spv");
  writeFileSync(path, assemble(emptyKernel));
  return measureInTurn(path, setting);
}

/** On the module of the corpora that is nearest to 1 KB. */
export function measureSmall(setting: Setting): Start {
  const distances = corpusModules().map(({ path }) => ({ path, by: Math.abs(statSync(path).size - smallBytes) }));
  return measureInTurn(distances.sort((a, b) => a.by - b.by)[0]!.path, setting);
}

export function startTable({ empty, small }: StartResults): Table {
  const rowOf = (kernel: string, { bytes, ours, ocloc, node }: Start): Row => ({
    Kernel: kernel,
    Bytes: bytes,
    spv2gen: rounded(ours.wallMs),
    "`node -e 0`": rounded(node.wallMs),
    "Over Node": rounded(ours.wallMs - node.wallMs),
    ocloc: rounded(ocloc.wallMs),
  });
  return { title: "Cold start, in wall ms", rows: [rowOf("1 KB", small), rowOf("empty", empty)] };
}
