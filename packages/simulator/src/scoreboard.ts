/**
 * Checks the software scoreboard, and estimates time.
 *
 * Results appear at once in the simulator, so a missing wait would never show in them. Instead, an instruction stays
 * "in flight" here until something makes hardware wait for it, and an access that conflicts with one in flight faults.
 */
import { type Device, InstructionOption, Pipe, TokenUse } from "@spv2gen/machine";
import { type Accesses, type Range, Storage } from "./accesses.ts";
import type { Step } from "./code.ts";
import { lowestLane } from "./execute/lanes.ts";
import { fault, hex } from "./fault.ts";

/** More than any pipe's depth, and a power of two. */
const remembered = 32;

/** The least that a peer's code relies on. These are Mesa's; IGC, and spv2gen with it, allows for deeper pipes. */
const depthOf = (pipe: Pipe): number => (pipe === Pipe.Long ? 14 : pipe === Pipe.Scalar ? 2 : 10);

/** Instructions are numbered from 1 as they enter; those up to `finished` are known to be done. */
class InOrderPipe {
  readonly kind: Pipe;
  readonly depth: number;
  readonly steps: Step[] = [];
  readonly accesses: Accesses[] = [];
  readonly readBits = new Int32Array(remembered);
  readonly writeBits = new Int32Array(remembered);
  readonly finishTimes = new Float64Array(remembered);
  entered = 0;
  finished = 0;
  freeAt = 0;

  constructor(kind: Pipe) {
    this.kind = kind;
    this.depth = depthOf(kind);
  }
}

export interface Scoreboard {
  /** When the next instruction can start. */
  clock: number;
  reset(): void;
  /** `active` are the lanes that control flow has left on. */
  issue(step: Step, accesses: Accesses, active: number): void;
  waitForTokens(tokens: number, onlySources: boolean): void;
  branchTaken(): void;
}

export class SoftwareScoreboard implements Scoreboard {
  clock = 0;
  readonly #device: Device;
  readonly #pipes: readonly InOrderPipe[];
  readonly #holders: Step[] = [];
  readonly #heldAccesses: Accesses[] = [];
  readonly #heldLanes = new Int32Array(32);
  readonly #tokenTimes = new Float64Array(32);
  /** Tokens whose holder may not have read its sources, and may not be done. */
  #reading = 0;
  #running = 0;
  #afterControl = false;

  constructor(device: Device) {
    this.#device = device;
    const count = device.inOrderPipes + Number(device.scalarRegisterBytes > 0);
    this.#pipes = Array.from({ length: count }, (_, index) => new InOrderPipe(Pipe.Integer + index));
  }

  reset(): void {
    this.clock = this.#reading = this.#running = 0;
    this.#afterControl = false;
    for (const pipe of this.#pipes) pipe.entered = pipe.finished = pipe.freeAt = 0;
  }

  /** Applies the instruction's waits, checks its accesses, and puts it in flight. */
  issue(step: Step, accesses: Accesses, active: number): void {
    const { distance, token, tokenUse } = step.instruction;
    const pipes = this.#pipes;
    if (distance > 0)
      for (let index = 0; index < pipes.length; index++) {
        const pipe = pipes[index]!;
        if (step.awaitedPipe === Pipe.All || step.awaitedPipe === pipe.kind)
          this.#finish(pipe, pipe.entered + 1 - distance);
      }
    if (tokenUse !== TokenUse.None) this.waitForTokens(1 << token, tokenUse === TokenUse.WaitForSources);
    if (step.touchesControl || this.#afterControl) this.#checkDrained(step);

    const { readBits, writeBits } = accesses;
    for (let index = 0; index < pipes.length; index++) {
      const pipe = pipes[index]!;
      // A pipe keeps its own reads and writes ahead of its later writes.
      const overwrites = step.pipe === pipe.kind ? 0 : writeBits;
      for (let number = pipe.entered; number > pipe.finished; number--) {
        const slot = number & (remembered - 1);
        if ((pipe.writeBits[slot]! & (readBits | overwrites)) | (pipe.readBits[slot]! & overwrites))
          this.#checkInOrder(pipe, number, step, accesses);
      }
    }
    for (let rest = this.#running; rest !== 0; rest &= rest - 1) {
      const earlier = this.#heldAccesses[lowestLane(rest)]!;
      if ((earlier.writeBits & (readBits | writeBits)) | (earlier.readBits & writeBits))
        this.#checkToken(lowestLane(rest), step, accesses, active);
    }

    if (step.mergedWords) this.#checkMerge(pipes[step.pipe! - Pipe.Integer]!, step.mergedWords);
    if (step.pipe !== undefined) this.#enter(this.#pipes[step.pipe - Pipe.Integer]!, step, accesses);
    else if (tokenUse === TokenUse.Set) {
      this.#holders[token] = step;
      this.#heldAccesses[token] = accesses;
      this.#heldLanes[token] = active;
      this.#tokenTimes[token] = this.clock;
      this.#reading |= 1 << token;
      this.#running |= 1 << token;
    }
    this.clock++;
  }

  waitForTokens(tokens: number, onlySources: boolean): void {
    for (let rest = tokens & (onlySources ? this.#reading : this.#running); rest !== 0; rest &= rest - 1) {
      const holder = this.#holders[lowestLane(rest)]!;
      this.#reading &= ~this.#sendsAhead(lowestLane(rest));
      this.clock = Math.max(
        this.clock,
        this.#tokenTimes[lowestLane(rest)]! + (onlySources ? holder.readLatency : holder.latency),
      );
    }
    this.#reading &= ~tokens;
    if (!onlySources) this.#running &= ~tokens;
  }

  /** The tokens of the earlier sends that read their payloads before this token's holder does. */
  #sendsAhead(token: number): number {
    let ahead = 0;
    for (let rest = this.#reading; rest !== 0; rest &= rest - 1) {
      const other = lowestLane(rest);
      if (
        this.#tokenTimes[other]! < this.#tokenTimes[token]! &&
        staysBehind(this.#holders[token]!, this.#holders[other]!)
      )
        ahead |= 1 << other;
    }
    return ahead;
  }

  /** Fetching from a new address outlasts everything in the in-order pipes, and IGC's code counts on that. */
  branchTaken(): void {
    for (const pipe of this.#pipes) this.#finish(pipe, pipe.entered);
  }

  #finish(pipe: InOrderPipe, number: number): void {
    if (number <= pipe.finished) return;
    pipe.finished = number;
    this.clock = Math.max(this.clock, pipe.finishTimes[number & (remembered - 1)]!);
  }

  #enter(pipe: InOrderPipe, step: Step, accesses: Accesses): void {
    this.clock = Math.max(this.clock, pipe.freeAt);
    pipe.freeAt = this.clock + step.issueCost;
    const slot = ++pipe.entered & (remembered - 1);
    pipe.steps[slot] = step;
    pipe.accesses[slot] = accesses;
    pipe.readBits[slot] = accesses.readBits;
    pipe.writeBits[slot] = accesses.writeBits;
    pipe.finishTimes[slot] = this.clock + step.latency;
    pipe.finished = Math.max(pipe.finished, pipe.entered - pipe.depth);
  }

  #checkDrained(step: Step): void {
    if (this.#pipes.some((pipe) => pipe.finished < pipe.entered))
      fault("missing scoreboard wait: an instruction that uses a control or state register, and the next, need A@1");
    this.#afterControl = step.touchesControl;
  }

  #checkInOrder(pipe: InOrderPipe, number: number, step: Step, accesses: Accesses): void {
    const slot = number & (remembered - 1);
    const samePipe = step.pipe === pipe.kind;
    const { ranges } = pipe.accesses[slot]!;
    for (let index = ranges.length - 1; index >= 0; index--) {
      const earlier = ranges[index]!;
      if (samePipe && !earlier.writes) continue;
      for (let laterIndex = 0; laterIndex < accesses.ranges.length; laterIndex++) {
        const later = accesses.ranges[laterIndex]!;
        if (!conflict(earlier, later)) continue;
        const readsResult = !later.writes;
        if (readsResult && later.storage !== Storage.General && later.storage !== Storage.Scalar) {
          // Hardware stalls for these by itself. Within a pipe it forwards the value, before the writer is done.
          if (!samePipe) return this.#finish(pipe, number);
          this.clock = Math.max(this.clock, pipe.finishTimes[slot]!);
        } else if (readsResult || (!samePipe && needsWaitToOverwrite(earlier))) {
          this.#missing(distanceTo(pipe, number), pipe.steps[slot]!, earlier, later);
        }
      }
    }
  }

  /** Hardware merges a run of byte writes itself when all but the last are `Atomic`. */
  #checkMerge(pipe: InOrderPipe, words: Range): void {
    for (let number = pipe.entered; number > pipe.finished; number--) {
      const earlierStep = pipe.steps[number & (remembered - 1)]!;
      const earlier = earlierStep.accesses.ranges.find((range) => range.writes && conflict(range, words));
      if (earlier && !(earlierStep.instruction.options & InstructionOption.Atomic))
        this.#missing(distanceTo(pipe, number), earlierStep, earlier, words);
    }
  }

  #checkToken(token: number, step: Step, accesses: Accesses, active: number): void {
    const holder = this.#holders[token]!;
    // A masked instruction writes only its own lanes, which the other side of a branch does not use.
    const masked = ((step.instruction.options | holder.instruction.options) & InstructionOption.NoMask) === 0;
    const apart = masked && (this.#heldLanes[token]! & active) === 0;
    const reading = ((this.#reading >> token) & 1) !== 0 && !staysBehind(step, holder);
    for (const earlier of this.#heldAccesses[token]!.ranges)
      for (const later of accesses.ranges)
        if (conflict(earlier, later) && (earlier.writes ? !apart : reading && this.#isReadLate(earlier)))
          this.#missing(`$${token}.${earlier.writes ? "dst" : "src"}`, holder, earlier, later);
  }

  #isReadLate(range: Range): boolean {
    return range.storage === Storage.Address ? this.#device.sendsReadAddressLate : needsWaitToOverwrite(range);
  }

  #missing(wait: string, earlierStep: Step, earlier: Range, later: Range): void {
    if (later.spoil) return later.spoil();
    const byte = Math.max(earlier.start, later.start);
    const { registerBytes } = this.#device;
    const general = `r${Math.floor(byte / registerBytes)} (byte ${byte % registerBytes})`;
    const place = [general, "an accumulator", "a flag", "a0", "s0"][later.storage]!;
    const other = `"${earlierStep.text}" at ${hex(earlierStep.offset)}`;
    fault(
      `missing scoreboard wait ${wait}: ${later.writes ? "writes" : "reads"} ${place}, which ${other} may still be ${earlier.writes ? "writing" : "reading"}`,
    );
  }
}

const distanceTo = ({ kind, entered }: InOrderPipe, number: number): string =>
  `${Pipe[kind][0]!}@${Math.min(entered + 1 - number, 7)}`;

const conflict = (earlier: Range, later: Range): boolean =>
  (earlier.writes || later.writes) && earlier.start < later.end && later.start < earlier.end;

/** Hardware orders every access to the flags, and writes to `a0`. */
const needsWaitToOverwrite = ({ storage, writes }: Range): boolean =>
  storage === Storage.Address ? !writes : storage !== Storage.Flag;

/**
 * A unit takes the messages for one set of lanes in order. One for other lanes might be empty, and be dropped early. The
 * math unit and the systolic array each start their instructions in order.
 */
function staysBehind(step: Step, holder: Step): boolean {
  const { instruction: later, isSend } = step;
  const { instruction: earlier } = holder;
  const maskOptions = InstructionOption.NoMask | InstructionOption.InvertPredicate;
  if (!isSend) return step.isOutOfOrder && !holder.isSend && step.isSystolic === holder.isSystolic;
  return (
    later.opcode === earlier.opcode &&
    later.subfunction === earlier.subfunction &&
    later.predicate === earlier.predicate &&
    later.flag === earlier.flag &&
    later.firstLane === earlier.firstLane &&
    ((later.options ^ earlier.options) & maskOptions) === 0
  );
}
