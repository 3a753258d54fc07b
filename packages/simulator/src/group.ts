/** Runs the work-groups of a dispatch, one after another, and the threads of each in turn. */
import type { Triple } from "@spv2gen/machine";
import { refuse, alignUp } from "@spv2gen/stage";
import { codeAddress } from "./code.ts";
import type { Dispatch } from "./driver/dispatch.ts";
import { barrierIdOf, heapAddress, startThread } from "./driver/thread-header.ts";
import { lowestLane } from "./execute/lanes.ts";
import { Fault, fault, hex, unimplemented } from "./fault.ts";
import type { Statistics, TraceStep } from "./launch.ts";
import { Region, cacheLineBytes, fillWithPoison, poisoned } from "./memory.ts";
import { generalBytes } from "./registers.ts";
import type { Resources } from "./resources.ts";
import { Status, Thread } from "./thread.ts";

/** What lasts over all the groups of a launch. */
export interface Progress {
  readonly statistics: Statistics;
  readonly instructionBudget: number;
  readonly trace: ((step: TraceStep) => void) | undefined;
  readonly reversed: boolean;
  groupsStarted: number;
  threadsStarted: number;
}

/** A thread gives way after this many instructions, so that one which polls memory lets the others run. */
const turnInstructions = 20_000;

export class Group {
  readonly resources: Resources;
  readonly localMemory: Region;
  readonly indirectData: Region;
  readonly #dispatch: Dispatch;
  readonly #progress: Progress;
  readonly #threads: readonly Thread[];
  #id: Triple = [0, 0, 0];
  /** Barriers that every thread has signalled, the signals of the next, and the time of its last signal. */
  #barriers = 0;
  #signals = 0;
  #barrierTime = 0;

  constructor(resources: Resources, dispatch: Dispatch, progress: Progress) {
    this.resources = resources;
    this.localMemory = new Region("local memory", poisoned(resources.localMemoryBytes));
    // A prologue may fetch all of the payload's last cache line.
    const indirect = poisoned(alignUp(dispatch.indirectData.length, cacheLineBytes));
    indirect.set(dispatch.indirectData);
    this.indirectData = new Region("the payload", indirect, false, 0, heapAddress);
    this.#dispatch = dispatch;
    this.#progress = progress;
    this.#threads = Array.from({ length: dispatch.threads }, (_, index) => new Thread(this, index));
  }

  run(id: Triple): void {
    const progress = this.#progress;
    this.#id = id;
    this.#barriers = this.#signals = this.#barrierTime = 0;
    fillWithPoison(this.localMemory.bytes);
    for (const thread of this.#threads) startThread(thread, this.#dispatch, id, progress.groupsStarted);
    const order = progress.reversed ? this.#threads.toReversed() : this.#threads;
    let thread: Thread | undefined;
    try {
      for (let ran = true; ran;) {
        ran = false;
        for (thread of order) {
          if (thread.status !== Status.Running) continue;
          this.#takeTurn(thread);
          ran = true;
        }
      }
      thread = this.#threads.find(({ status }) => status === Status.AtBarrier);
      const absent = this.#threads.find(({ signalled }) => signalled === this.#barriers);
      if (thread) fault(`barrier mismatch: thread ${absent!.index} of the group ended without reaching this barrier`);
    } catch (error) {
      if (error instanceof Fault) this.#report(thread!, error);
      throw error;
    }
    progress.groupsStarted++;
    progress.threadsStarted += this.#threads.length;
  }

  #takeTurn(thread: Thread): void {
    const { code } = this.resources;
    const { statistics, instructionBudget, trace } = this.#progress;
    const { scoreboard } = thread;
    const turn = Math.min(turnInstructions, instructionBudget - statistics.instructions);
    if (turn <= 0) fault(`the kernel has not ended after its budget of ${instructionBudget} instructions`);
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
      scoreboard.issue(step, step.resolve(thread), thread.active);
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
      if (word !== barrierIdOf(device)) wrong(`the group's barrier is ${hex(barrierIdOf(device) >>> 0)}`);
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

  #report(thread: Thread, { message, lane }: Fault): never {
    const { code, kernel } = this.resources;
    const { localIds, enqueuedSize, offset, size } = this.#dispatch;
    const instruction = code.textAt(thread.currentAddress);
    const firstActive = thread.active === 0 ? 0 : lowestLane(thread.active);
    const threadLane = lane === undefined ? firstActive : lane + code.instructionAt(thread.currentAddress).firstLane;
    const local = localIds[Math.min(thread.index * kernel.simdWidth + threadLane, size[0] * size[1] * size[2] - 1)]!;
    const item = local.map((id, axis) => offset[axis]! + this.#id[axis]! * enqueuedSize[axis]! + id);
    const who = `work-item ${item.join(",")} (group ${this.#id.join(",")}, thread ${thread.index}, lane ${threadLane})`;
    return refuse("fault", `${message}; ${who}`, {
      function: kernel.name,
      byte: thread.currentAddress - codeAddress,
      instruction,
    });
  }
}
