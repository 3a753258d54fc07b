import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Compiled, type Share, joinShares } from "@spv2gen/compiler";
import { Tinypool } from "tinypool";
import type { Failure } from "../failure.ts";
import { type Outcome, type SharedTask, type Task, performFront } from "./task.ts";

function threads(maxThreads: number, concurrentTasksPerWorker: number, minThreads = 0): Tinypool {
  const filename = join(import.meta.dirname, "../bin/worker.cjs");
  // A worker that stopped would take its optimized code with it.
  const idleTimeout = 2 ** 31 - 1;
  const pool = new Tinypool({ filename, minThreads, maxThreads, concurrentTasksPerWorker, idleTimeout });
  // A worker that dies between tasks has lost none.
  return pool.on("error", () => {});
}

const waiting = new Set<(reason: Error) => void>();

process.on("beforeExit", () => {
  // Node goes on only if it is given something to wait for.
  for (const abandon of waiting) void setImmediate(new Error("a worker thread has died")).then(abandon);
  waiting.clear();
});

/** After a death, the pool may leave a promise open. Node would then end as if all were done. */
function watched<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    waiting.add(reject);
    void work.then(resolve, reject).finally(() => waiting.delete(reject));
  });
}

const stop = (workers: Tinypool): Promise<void> => watched(workers.destroy()).catch(() => {});

/** Worker threads, each started when there is work for it. */
export class Pool {
  readonly #workers: Tinypool;
  #relay: Tinypool | undefined = undefined;

  constructor(size: number) {
    this.#workers = threads(size, 1);
  }

  async whole(task: Task): Promise<Outcome> {
    const runOn = (workers: Tinypool): Promise<Outcome> => watched(workers.run(task, { name: "performTask" }));
    try {
      return await runOn(this.#workers);
    } catch {
      // Another module may have killed the worker, so this one gets a worker of its own.
      const alone = threads(1, 1);
      return await runOn(alone).finally(() => stop(alone));
    }
  }

  /** Several workers generate the kernels of one module. */
  async shared(task: Task, shares: number): Promise<Outcome> {
    const count = Math.min(shares, availableParallelism());
    return (count > 1 && (await split(task, this.#workers, count))) || this.whole(task);
  }

  /** One worker generates code while this thread lowers the next module. V8 then optimizes each stage only once. */
  async relayed(task: Task): Promise<Outcome> {
    // It is handed its tasks ahead, since this thread is too busy to notice when it has started or is free.
    this.#relay ??= threads(1, Number.MAX_SAFE_INTEGER, 1);
    return (await split(task, this.#relay, 1)) ?? this.whole(task);
  }

  async close(): Promise<void> {
    await Promise.all([stop(this.#workers), this.#relay && stop(this.#relay)]);
  }
}

/**
 * Runs the stages before code generation on this thread, and the rest on `length` workers. Gives nothing after any
 * failure: which kernel failed first was chance, and a worker that died took other modules' tasks with it.
 */
async function split(task: Task, workers: Tinypool, length: number): Promise<Compiled | undefined> {
  // Lets finished work be written.
  await setImmediate();
  const front = performFront(task);
  if ("status" in front) return undefined;
  const { subject, options } = task;
  const shared: SharedTask = { subject, options, front, nextUnit: new Int32Array(new SharedArrayBuffer(4)) };
  const share = (): Promise<Share | Failure> => watched(workers.run(shared, { name: "performShare" }));
  const parts = await Promise.all(Array.from({ length }, share)).catch(() => undefined);
  return parts?.every((part) => "program" in part) ? joinShares(parts, options) : undefined;
}
