/** Many files, threads or a cache. A plain compile of one file loads none of this. */
import { failureOf } from "../failure.ts";
import { sizeOfFile } from "../files.ts";
import type { Pool } from "./pool.ts";
import { Progress } from "./progress.ts";
import { type Outcome, type Task, performTask, readTask, subjectOf } from "./task.ts";
import { tuneFor } from "./tuning.ts";

export interface BatchFlags {
  readonly jobs: number;
  readonly cache?: string;
}

/** Below this, starting a thread takes longer than a module's kernels do. */
const leastSharedBytes = 1 << 17;
/** So that a thread's next task is ready when it finishes one. */
const tasksPerThread = 2;
/** Past this, two threads' separate warm-ups cost less than the uneven halves of a relay. */
const mostRelayedBytes = 1 << 26;
const relayedAhead = 32;

/** In a relay one thread waits for the first module and the other for the last, so both had better be small. */
function largestInMiddle(bySize: readonly number[]): number[] {
  const half = (parity: number): number[] => bySize.filter((_, rank) => rank % 2 === parity);
  return [...half(0).reverse(), ...half(1)];
}

/** Results in the order of the groups, whichever thread makes them. The files of a group are linked. */
export async function* compileBatch(
  groups: readonly (readonly string[])[],
  options: Task["options"],
  { jobs, cache: folder }: BatchFlags,
): AsyncGenerator<Outcome> {
  const cache = folder === undefined ? undefined : new (await import("./cache.ts")).Cache(folder);
  const sizes = groups.map((paths) => paths.reduce((sum, path) => sum + sizeOfFile(path), 0));
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  const progress = groups.length > 1 ? new Progress(groups.length, totalBytes) : undefined;
  const mayShare = !options.device.includes(",") && (options.emit === "zebin" || options.emit === "asm");
  const sharesOf = (bytes: number): number =>
    mayShare && bytes >= leastSharedBytes ? Math.round((jobs * bytes) / totalBytes) : 1;
  const usesThreads = jobs > 1 && (groups.length > 1 || sharesOf(totalBytes) > 1);
  const relays = jobs === 2 && mayShare && groups.length > 1 && totalBytes <= mostRelayedBytes;
  tuneFor(totalBytes);
  let pool: Promise<Pool> | undefined;

  async function perform(task: Task, bytes: number): Promise<Outcome> {
    if (!usesThreads) return performTask(task);
    pool ??= import("./pool.ts").then(({ Pool }) => new Pool(jobs));
    const shares = sharesOf(bytes);
    return relays && shares < 2 ? (await pool).relayed(task) : (await pool).shared(task, shares);
  }

  async function outcomeOf(index: number): Promise<Outcome> {
    try {
      const task = readTask(groups[index]!, options);
      const key = cache?.keyOf(task) ?? "";
      const found = cache?.find(key);
      if (found) return found;
      const outcome = await perform(task, sizes[index]!);
      if ("output" in outcome) cache?.store(key, outcome);
      return outcome;
    } catch (error) {
      return failureOf(error, subjectOf(groups[index]!));
    } finally {
      progress?.advance(sizes[index]!);
    }
  }

  if (!usesThreads) {
    for (const index of groups.keys()) yield outcomeOf(index);
    return;
  }
  const { default: limitTo } = await import("p-limit");
  const limited = limitTo(relays ? relayedAhead : jobs * tasksPerThread);
  // The largest go first, so that the threads finish together.
  const bySize = [...groups.keys()].sort((a, b) => sizes[b]! - sizes[a]!);
  const order = relays ? largestInMiddle(bySize) : bySize;
  const outcomes = new Map(order.map((index) => [index, limited(outcomeOf, index)]));
  try {
    for (const index of groups.keys()) {
      yield outcomes.get(index)!;
      outcomes.delete(index);
    }
  } finally {
    await (await pool)?.close();
  }
}
