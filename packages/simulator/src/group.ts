/** Threads that share a barrier, and take turns: those of a work-group or of a patch, or one alone. */
import { limits, refuse } from "@spv2gen/stage";
import type { Accesses } from "./accesses.ts";
import { codeAddress } from "./code.ts";
import { lowestLane } from "./execute/lanes.ts";
import { Fault, fault, hex, unimplemented } from "./fault.ts";
import type { RunOptions, Statistics, TraceStep } from "./launch.ts";
import { Region, fillWithPoison, poisoned } from "./memory.ts";
import { generalBytes } from "./registers.ts";
import type { Resources } from "./resources.ts";
import { Status, Thread } from "./thread.ts";

/** What lasts over all the groups of a launch or a draw. */
export interface Progress {
  readonly statistics: Statistics;
  readonly instructionBudget: number;
  /** One group's share, which stops an endless kernel long before a large launch would end. */
  readonly groupBudget: number;
  readonly trace: ((step: TraceStep) => void) | undefined;
  readonly reversed: boolean;
  groupsStarted: number;
  threadsStarted: number;
}

export function newProgress(options: RunOptions): Progress {
  const { instructionBudget = limits.simulatedInstructions.most, trace, reversed = false } = options;
  const statistics = { instructions: 0, slots: 0, messages: 0, cycles: 0 };
  const groupBudget = options.instructionBudget ?? limits.groupInstructions.most;
  return { statistics, instructionBudget, groupBudget, trace, reversed, groupsStarted: 0, threadsStarted: 0 };
}

export interface GroupSetting {
  readonly threads: number;
  readonly indirectData: Region;
  /** What a barrier message must hold, on a device with no named barriers. */
  readonly barrierWord: number;
}

/** What a group's threads do this time. */
export interface Work {
  start(thread: Thread): void;
  /** For a fault. */
  describe(thread: Thread, lane: number): string;
  /** Is told all that each instruction accesses. */
  readonly watch?: (accesses: Accesses) => void;
}

/** A thread gives way after this many instructions, so that one which polls memory lets the others run. */
const turnInstructions = 20_000;

export class Group {
  readonly resources: Resources;
  readonly localMemory: Region;
  readonly indirectData: Region;
  readonly #barrierWord: number;
  readonly #progress: Progress;
  readonly #threads: readonly Thread[];
  /** Barriers that every thread has signalled, the signals of the next, and the time of its last signal. */
  #barriers = 0;
  #signals = 0;
  #barrierTime = 0;
  /** The launch's count of instructions when this group started. */
  #started = 0;

  constructor(resources: Resources, { threads, indirectData, barrierWord }: GroupSetting, progress: Progress) {
    this.resources = resources;
    this.localMemory = new Region("local memory", poisoned(resources.localMemoryBytes));
    this.indirectData = indirectData;
    this.#barrierWord = barrierWord;
    this.#progress = progress;
    this.#threads = Array.from({ length: threads }, (_, index) => new Thread(this, index));
  }

  run(work: Work): void {
    const progress = this.#progress;
    this.#barriers = this.#signals = this.#barrierTime = 0;
    this.#started = progress.statistics.instructions;
    fillWithPoison(this.localMemory.bytes);
    for (const thread of this.#threads) work.start(thread);
    const order = progress.reversed ? this.#threads.toReversed() : this.#threads;
    let thread: Thread | undefined;
    try {
      for (let ran = true; ran;) {
        ran = false;
        for (thread of order) {
          if (thread.status !== Status.Running) continue;
          this.#takeTurn(thread, work);
          ran = true;
        }
      }
      thread = this.#threads.find(({ status }) => status === Status.AtBarrier);
      const absent = this.#threads.find(({ signalled }) => signalled === this.#barriers);
      if (thread) fault(`barrier mismatch: thread ${absent!.index} of the group ended without reaching this barrier`);
    } catch (error) {
      if (error instanceof Fault) this.#report(thread!, error, work);
      throw error;
    }
    progress.groupsStarted++;
    progress.threadsStarted += this.#threads.length;
  }

  #takeTurn(thread: Thread, { watch }: Work): void {
    const { code } = this.resources;
    const { statistics, instructionBudget, groupBudget, trace } = this.#progress;
    const { scoreboard } = thread;
    const turn = Math.min(turnInstructions, instructionBudget - statistics.instructions);
    if (turn <= 0) fault(`the kernel has not ended after its budget of ${instructionBudget} instructions`);
    if (statistics.instructions - this.#started >= groupBudget)
      fault(
        `the kernel has not ended after ${groupBudget} ${limits.groupInstructions.of}; give it a budget if it needs more`,
      );
    let instructions = 0;
    let slots = 0;
    let messages = 0;
    for (; instructions < turn && thread.status === Status.Running; instructions++) {
      thread.currentAddress = thread.ip;
      const step = code.stepOf(thread);
      trace?.({
        thread: this.#progress.threadsStarted + thread.index,
        address: step.offset,
        text: step.text,
        mask: thread.active >>> 0,
        registers: thread.registers.u8.subarray(
          0,
          generalBytes({ device: this.resources.device, registerCount: this.resources.kernel.registerCount }),
        ),
      });
      thread.ip = step.next;
      const accesses = step.resolve(thread);
      watch?.(accesses);
      scoreboard.issue(step, accesses, thread.active);
      step.run(thread);
      if (thread.ip !== step.next) scoreboard.branchTaken();
      slots += step.slots;
      if (step.isSend) messages += step.slots;
    }
    statistics.instructions += instructions;
    statistics.slots += slots;
    statistics.messages += messages;
  }

  /**
   * `word` holds a named barrier's id in byte 0, and the numbers of threads that signal and that wait in bytes 2 and 3.
   * Older devices take the id that the thread was given.
   */
  signalBarrier(thread: Thread, word: number): void {
    const threads = this.#threads.length;
    const { device, kernel } = this.resources;
    const wrong = (fact: string): never => fault(`barrier mismatch: the message holds ${hex(word >>> 0)}, and ${fact}`);
    if (!kernel.barrierCount) fault("barrier mismatch: the kernel's metadata declares no barrier");
    if (!device.hasNamedBarriers) {
      if (word !== this.#barrierWord) wrong(`the group's barrier is ${hex(this.#barrierWord >>> 0)}`);
    } else if ((word & 0xc0ff) !== 0) unimplemented(`named barriers (the message holds ${hex(word >>> 0)})`);
    else if (word >>> 16 !== threads * 0x101) wrong(`the group has ${threads} threads`);
    if (thread.signalled++ > thread.passed) fault("barrier mismatch: a second signal with no wait between");
    this.#barrierTime = Math.max(this.#barrierTime, thread.scoreboard.clock);
    if (++this.#signals < threads) return;
    this.#signals = 0;
    this.#barriers++;
    for (const other of this.#threads) {
      if (other.status === Status.AtBarrier) other.status = Status.Running;
      other.scoreboard.clock = Math.max(other.scoreboard.clock, this.#barrierTime);
    }
  }

  waitAtBarrier(thread: Thread): void {
    if (++thread.passed > thread.signalled) fault("barrier mismatch: a wait with no signal before it");
    if (thread.passed > this.#barriers) thread.status = Status.AtBarrier;
  }

  endThread(thread: Thread): void {
    if (thread.waiting !== 0) {
      const lane = lowestLane(thread.waiting);
      fault(`the thread ends while a lane still waits at ${hex(thread.waitingAt[lane]! - codeAddress)}`, lane);
    }
    thread.status = Status.Ended;
    this.#progress.statistics.cycles += thread.scoreboard.clock;
  }

  #report(thread: Thread, { message, lane }: Fault, work: Work): never {
    const { code, kernel } = this.resources;
    const instruction = code.textAt(thread.currentAddress);
    const firstActive = thread.active === 0 ? 0 : lowestLane(thread.active);
    const threadLane = lane === undefined ? firstActive : lane + code.instructionAt(thread.currentAddress).firstLane;
    return refuse("fault", `${message}; ${work.describe(thread, threadLane)}`, {
      function: kernel.name,
      byte: thread.currentAddress - codeAddress,
      instruction,
    });
  }
}
