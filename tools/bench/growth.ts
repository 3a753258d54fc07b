/** How time and memory grow when a generated kernel grows tenfold. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "@spv2gen/reader";
import { medianBy, rounded } from "./numbers.ts";
import { type Setting, measureOcloc, measureOurs } from "./processes.ts";
import { shapes } from "./shapes.ts";
import type { Start } from "./start.ts";
import type { Row, Table } from "./table.ts";
import { slowestStage } from "./time-tables.ts";
import type { LeaveOut } from "./time.ts";
import type { WarmTime } from "./warm-process.ts";
import { measureWarm } from "./warm.ts";

/** Time and memory over what an empty kernel takes, or why there are none. */
type Point = { readonly cpuMs: number; readonly peakMb: number; readonly stageMs?: WarmTime["stageMs"] } | string;

export interface Growth {
  readonly shape: string;
  readonly size: number;
  /** Of work on each value, at every size. */
  readonly rounds: number;
  /** At n and 10n. */
  readonly ours: readonly [Point, Point];
  /** At n/10 and n. */
  readonly ocloc: readonly [Point, Point];
}

const factor = 10;
const leastMs = 50;
const warmUpMs = 1500;
const runs = { small: 5, large: 3 } as const;
/** A size that takes longer than this is timed once. */
const slowMs = 3000;
const timeoutSeconds = { ours: 30, ocloc: 6 } as const;

export function measureGrowth(shape: string, empty: Start, setting: Setting, leaveOut: LeaveOut): Growth {
  const { smallest, growsByRounds, text } = shapes[shape]!;
  let rounds = 1;
  function fileOf(size: number): string {
    const path = join(setting.folder, `growth-${size}.spv`);
    writeFileSync(path, assemble(text(size, rounds)));
    return path;
  }
  function failed(reason: string): Point {
    if (reason.startsWith("over")) return reason;
    leaveOut(shape, reason);
    return "failed";
  }
  function ours(path: string, warmOn: string, wantedRuns: number): Point {
    const cold = measureOurs([path], { ...setting, repeats: 1, timeoutSeconds: timeoutSeconds.ours });
    if (cold.failure !== undefined) return failed(cold.failure.replace(`${path}: `, ""));
    const timed = Array<string>(cold.cpuMs > slowMs ? 1 : wantedRuns).fill(path);
    const warm = medianBy(measureWarm({ warmUpMs, warmOn: [warmOn], timed }, setting), ({ cpuMs }) => cpuMs);
    return { ...warm, peakMb: cold.peakMb - empty.ours.peakMb };
  }
  function ocloc(size: number): Point {
    const run = measureOcloc(fileOf(size), { ...setting, repeats: 1, timeoutSeconds: timeoutSeconds.ocloc });
    if (run.failure !== undefined) return failed(run.failure);
    return { cpuMs: run.cpuMs - empty.ocloc.cpuMs, peakMb: run.peakMb - empty.ocloc.peakMb };
  }

  for (let size = smallest; ;) {
    const path = fileOf(size);
    const small = ours(path, path, runs.small);
    if (typeof small !== "string" && small.cpuMs < leastMs) {
      // Aims a little past the least time.
      const more = Math.min(4, (1.2 * leastMs) / small.cpuMs);
      if (growsByRounds) rounds = Math.ceil(rounds * more);
      else size = factor * Math.ceil((size * more) / factor);
      continue;
    }
    const large = typeof small === "string" ? "not run" : ours(fileOf(factor * size), path, runs.large);
    const tenth = ocloc(size / factor);
    return {
      shape,
      size,
      rounds,
      ours: [small, large],
      ocloc: [tenth, typeof tenth === "string" ? "not run" : ocloc(size)],
    };
  }
}

/** How many times the second point's figure is the first's. */
export function growthOf([small, large]: readonly [Point, Point], figure: "cpuMs" | "peakMb"): number {
  return typeof small === "string" || typeof large === "string" || small[figure] <= 0
    ? NaN
    : large[figure] / small[figure];
}

function figuresOf(points: readonly [Point, Point], [small, large]: readonly [string, string]): Row {
  const ms = (point: Point): number | string => (typeof point === "string" ? point : rounded(point.cpuMs));
  const mb = (point: Point): number => (typeof point === "string" ? NaN : rounded(point.peakMb));
  return {
    [`ms at ${small}`]: ms(points[0]),
    [`ms at ${large}`]: ms(points[1]),
    "Time grows": rounded(growthOf(points, "cpuMs")),
    [`MB at ${small}`]: mb(points[0]),
    [`MB at ${large}`]: mb(points[1]),
    "Memory grows": rounded(growthOf(points, "peakMb")),
  };
}

export function growthTables(growths: readonly Growth[]): Table[] {
  return [
    {
      title: "Growth of spv2gen",
      rows: growths.map(({ shape, size, rounds, ours }) => ({
        Shape: rounds > 1 ? `${shape}, ${rounds} rounds` : shape,
        n: size,
        ...figuresOf(ours, ["n", "10n"]),
        "Slowest stage": typeof ours[1] === "string" ? "" : slowestStage(ours[1].stageMs ?? {}),
      })),
    },
    {
      title: "Growth of ocloc",
      rows: growths.map(({ shape, size, ocloc }) => ({ Shape: shape, n: size, ...figuresOf(ocloc, ["n/10", "n"]) })),
    },
  ];
}
