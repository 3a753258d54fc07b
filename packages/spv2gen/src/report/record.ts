/** Watches a compile, and keeps what the report shows. */
import { type CompileOptions, type GeneratedProgram, type PressurePoint, compile } from "@spv2gen/compiler";
import { type Func, Module, noValue, printFunction } from "@spv2gen/ir";

export interface Line {
  readonly text: string;
  /** The input's line that it was made from; 0 if there is none. */
  readonly origin: number;
}

export interface Listing {
  readonly title: string;
  readonly lines: readonly Line[];
  readonly endsStage: boolean;
}

export interface Timing {
  readonly stage: string;
  /** Absent for the stage's time outside its passes. */
  readonly pass?: string;
  runs: number;
  milliseconds: number;
}

export interface Recording {
  /** By function. A pass that changes nothing has none. */
  readonly listings: ReadonlyMap<string, readonly Listing[]>;
  /** Whether some passes' listings were left out for their size. */
  readonly isCut: boolean;
  readonly timings: readonly Timing[];
  readonly pressures: ReadonlyMap<string, readonly PressurePoint[]>;
  readonly lowered: Module;
  readonly program: GeneratedProgram;
}

/** Past this many lines of IR, only the end of each stage is kept. */
const mostPassLines = 200_000;

/** A heading, then each block's label and instructions, then a brace. */
function linesOf(func: Func, module: Module): Line[] {
  const origins = [0];
  for (const block of func.blocks) {
    origins.push(0);
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      origins.push(module.sourceLines[func.location(value) - 1]?.line ?? 0);
  }
  const withoutPositions = Object.assign(new Module(), module, { sourceLines: [] });
  return printFunction(func, withoutPositions).map((text, index) => ({ text, origin: origins[index] ?? 0 }));
}

const areAlike = (a: readonly Line[], b: readonly Line[] = []): boolean =>
  a.length === b.length && a.every(({ text }, index) => text === b[index]!.text);

export function record(input: Uint8Array | readonly Uint8Array[], options: CompileOptions): Recording {
  const listings = new Map<string, Listing[]>();
  const pressures = new Map<string, readonly PressurePoint[]>();
  const [timings, outputs]: [Timing[], Map<string, unknown>] = [[], new Map()];
  const passes = new Map<string, Omit<Timing, "stage">>();
  let [keptLines, stageMilliseconds, resumedAt] = [0, 0, performance.now()];

  function keep(title: string, func: Func, module: Module, endsStage: boolean): void {
    if (func.blocks.length === 0 || (!endsStage && keptLines > mostPassLines)) return;
    const [lines, earlier] = [linesOf(func, module), listings.get(func.name) ?? []];
    if (!endsStage && areAlike(lines, earlier.at(-1)?.lines)) return;
    keptLines += lines.length;
    listings.set(func.name, [...earlier, { title, lines, endsStage }]);
  }

  function aroundPass(pass: string, func: unknown, module: unknown): () => void {
    const startedAt = performance.now();
    stageMilliseconds += startedAt - resumedAt;
    return () => {
      const timing = passes.get(pass) ?? { pass, runs: 0, milliseconds: 0 };
      timing.milliseconds += performance.now() - startedAt;
      timing.runs++;
      passes.set(pass, timing);
      keep(pass, func as Func, module as Module, false);
      resumedAt = performance.now();
    };
  }

  function afterStage(stage: string, output: unknown): void {
    const milliseconds = stageMilliseconds + performance.now() - resumedAt;
    timings.push({ stage, runs: 1, milliseconds }, ...Array.from(passes.values(), (timing) => ({ ...timing, stage })));
    passes.clear();
    const result = stage === "genisa" ? (output as { module: Module }).module : output;
    outputs.set(stage, result);
    if (result instanceof Module) for (const func of result.functions) keep(stage, func, result, true);
    [stageMilliseconds, resumedAt] = [0, performance.now()];
  }

  const onPressure = (kernel: string, points: readonly PressurePoint[]): void => void pressures.set(kernel, points);
  compile(input, {
    ...options,
    emit: "zebin",
    stopAfter: undefined,
    lineTable: true,
    estimateCycles: true,
    aroundPass,
    afterStage,
    onPressure,
  });
  const [lowered, program] = [outputs.get("genisa") as Module, outputs.get("codegen") as GeneratedProgram];
  return { listings, isCut: keptLines > mostPassLines, timings, pressures, lowered, program };
}
