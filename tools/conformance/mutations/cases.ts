/** A case is a number. Its batch chooses a format, a seed and a device, and the whole number the mutation. */
import { Script, createContext } from "node:vm";
import { testedDevices } from "../extensions/devices.ts";
import { bundledFormats } from "./bundled.ts";
import { mutateBytes } from "./bytes.ts";
import { Dice } from "./dice.ts";
import type { Subject } from "./formats.ts";
import { pickSeed } from "./seeds.ts";

/** A stack trace is easier to read from source. */
const { emitted, formats, isRefusal } = await (process.argv.includes("--case")
  ? import("./formats.ts")
  : bundledFormats());

export const batchSize = 200;

export interface Batch extends Subject {
  readonly format: string;
  /** The seed and the device. */
  readonly title: string;
}

export interface Tally {
  accepted: number;
  refused: number;
  readonly failures: { readonly case: number; readonly detail: string }[];
}

const mostSeedBytes = 6000;
const mostCodeBytes = 5000;
/** A case takes about a millisecond and a megabyte. Only one that takes longer is worth a call to the system. */
const unsuspiciousMilliseconds = 100;
const mostSeconds = 5;
const mostGrowthBytes = 1 << 29;
/** Of wall time, so with room for a busy machine. */
const watchdogMilliseconds = 20_000;

const shares = Object.entries(formats).map(([name, { share }]) => [share, name] as const);

export const formatOfBatch = (number: number): string => new Dice(~number).weighted(shares);

async function drawBatch(format: string, dice: Dice): Promise<Batch | undefined> {
  const [seed, device] = [pickSeed(dice), dice.pick(testedDevices())];
  const options = { ...seed.options, device: device.name, optimize: !dice.oneIn(5) };
  // A test need not be written for every device.
  const inputs = await seed.load(device).catch(() => []);
  if (inputs.length === 0 || inputs.some(({ length }) => length > mostSeedBytes)) return undefined;
  try {
    if (emitted({ inputs, options }, "zebin").length > mostCodeBytes) return undefined;
    const subject = await formats[format]!.prepare({ inputs, options }, dice);
    if (!subject || subject.original.length > formats[format]!.mostBytes) return undefined;
    return { ...subject, format, title: `${seed.name} on ${device.name}${options.optimize ? "" : " at -O0"}` };
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw new Error(`the seed ${seed.name} fails on ${device.name}`, { cause: error });
  }
}

/** Draws until a seed is small, and compiles for its device. */
export async function batchOf(number: number): Promise<Batch> {
  const dice = new Dice(~number);
  const format = dice.weighted(shares);
  for (;;) {
    const batch = await drawBatch(format, dice);
    if (batch) return batch;
  }
}

/** It always differs from the original. */
export function inputOf({ original, mutate }: Batch, dice: Dice): Uint8Array {
  for (;;) {
    const input = dice.oneIn(12) ? mutateBytes(original, dice) : mutate(dice, dice.pick([1, 1, 1, 1, 2, 2, 3]));
    if (Buffer.compare(input, original) !== 0) return input;
  }
}

function runCase(batch: Batch, number: number, tally: Tally, before: NodeJS.ResourceUsage): void {
  const dice = new Dice(number);
  const input = inputOf(batch, dice);
  const started = performance.now();
  const fail = (detail: string): void => void tally.failures.push({ case: number, detail });
  try {
    batch.use(input, dice);
    tally.accepted++;
  } catch (error) {
    if (isRefusal(error)) tally.refused++;
    else return fail(error instanceof Error ? error.stack! : String(error));
  }
  const milliseconds = performance.now() - started;
  if (milliseconds < unsuspiciousMilliseconds) return;
  const after = process.resourceUsage();
  const seconds = (after.userCPUTime + after.systemCPUTime - before.userCPUTime - before.systemCPUTime) / 1e6;
  const growth = (after.maxRSS - before.maxRSS) * 1024;
  if (Math.min(seconds, milliseconds / 1000) > mostSeconds) fail(`it takes ${Math.round(milliseconds)} ms`);
  else if (growth > mostGrowthBytes) fail(`it takes ${growth} more bytes of memory`);
}

/** V8 can interrupt a script, whatever that calls. */
const watched = new Script("work()");
const context = createContext();

/** Runs the cases from `first` up to `end`, which are of one batch. */
export function runCases(batch: Batch, first: number, end: number): Tally {
  const tally: Tally = { accepted: 0, refused: 0, failures: [] };
  for (let next = first; next < end;) {
    const started = next;
    const before = process.resourceUsage();
    const work = (): void => {
      for (; next < end; next++) runCase(batch, next, tally, before);
    };
    try {
      watched.runInContext(Object.assign(context, { work }), { timeout: watchdogMilliseconds });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      // A case that shared its time with others gets another turn.
      if (next === started) tally.failures.push({ case: next++, detail: "it hangs" });
    }
  }
  return tally;
}
