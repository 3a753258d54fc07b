import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Share, joinShares } from "@spv2gen/compiler";
import { Tinypool } from "tinypool";
import type { Failure } from "../failure.ts";
import type { Outcome, SharedTask, Task } from "./task.ts";

/** Worker threads, each started when there is work for it. */
export class Pool {
  readonly #threads: Tinypool;

  constructor(size: number) {
    const filename = join(import.meta.dirname, "../bin/worker.cjs");
    // A worker that stopped would take its optimized code with it.
    const idleTimeout = 2 ** 31 - 1;
    this.#threads = new Tinypool({ filename, minThreads: 0, maxThreads: size, idleTimeout });
  }

  /** Each of the `shares` threads repeats the stages before code generation, which pays only on a core of its own. */
  async perform(task: Task, shares: number): Promise<Outcome> {
    const length = Math.min(shares, availableParallelism());
    if (length > 1) {
      const shared: SharedTask = { ...task, nextUnit: new Int32Array(new SharedArrayBuffer(4)) };
      const share = (): Promise<Share | Failure> => this.#threads.run(shared, { name: "performShare" });
      const parts = await Promise.all(Array.from({ length }, share));
      if (parts.every((part) => "program" in part)) return joinShares(parts, task.options);
      // Which kernel failed first was chance, so one thread finds the failure again.
    }
    return this.#threads.run(task, { name: "performTask" });
  }

  close(): Promise<void> {
    return this.#threads.destroy();
  }
}
