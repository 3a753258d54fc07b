import {
  Assembler,
  type Assembly,
  DataType,
  type Device,
  Instruction,
  InstructionOption,
  Opcode,
  type Operand,
  type Pipe,
  Predicate,
  SyncFunction,
  TokenUse,
  immediate,
  noOperand,
  tokensFor,
  typeOf,
  changesAccumulator,
} from "@spv2gen/machine";
import type { RegisterPlan } from "../register-plan.ts";
import { byDwords, byLanes, widenRegions } from "./pieces.ts";
import { Scoreboard } from "./scoreboard.ts";
import { Workarounds } from "./workarounds.ts";

/** A place in the code that jumps can name before it is reached. */
export class Label {
  index = -1;
  /** The scoreboard's clock there. */
  clock = 0;
  /** What is in flight on each jump to it so far. */
  arrivals: (readonly number[])[] | undefined = undefined;
}

interface Jump {
  readonly index: number;
  readonly opcode: Opcode;
  readonly jip: Label;
  readonly uip: Label;
}

/**
 * A kernel's machine instructions, in order, each with the waits and workarounds that it needs. Each is encoded as it is
 * added: keeping them would make the garbage collector copy them all.
 */
export class Stream {
  /** If this is set, the instructions are also listed here. */
  kept: Instruction[] | undefined = undefined;
  messages = 0;
  /** Set within an unmasked region. */
  ignoresMask = false;
  /** Kept only where the end of a thread has to know. */
  changesAccumulator = false;
  readonly #assembler: Assembler;
  readonly #device: Device;
  readonly #scoreboard: Scoreboard;
  readonly #jumps: Jump[] = [];
  readonly #workarounds: Workarounds;

  constructor(device: Device, plan: RegisterPlan, expectedCount: number) {
    this.#assembler = new Assembler(device, expectedCount);
    this.#device = device;
    const fineRegisters = device.workarounds.waitForWholeRegisters ? 0 : plan.staging;
    this.#scoreboard = new Scoreboard(device, tokensFor(device, plan.registerCount), fineRegisters, {
      onTokens: (tokens, use) => this.#syncOnTokens(tokens, use),
      onDistance: (pipe, distance) => this.#syncOnDistance(pipe, distance),
    });
    this.#workarounds = new Workarounds(device, plan, this.#scoreboard, (instruction) => this.add(instruction));
  }

  get count(): number {
    return this.#assembler.count;
  }

  /** The next instruction is to ignore the mask. An idle one comes first if it does not. */
  startUnmasked(): void {
    this.#workarounds.startsUnmasked = true;
  }

  alignEntry(): void {
    this.#assembler.alignEntry();
  }

  #write(instruction: Instruction): void {
    if (instruction.opcode === Opcode.Send || instruction.opcode === Opcode.Sendc) {
      this.messages++;
      // The scoreboard has needed the length, which these devices take from the register.
      if (instruction.options & InstructionOption.ExtendedDescriptorInRegister && !this.#device.hasLoadStoreCache)
        instruction.src1Length = 0;
    }
    this.#assembler.add(instruction);
    this.kept?.push(instruction);
  }

  /** An instruction to fill in and then `add`. */
  create(
    opcode: Opcode,
    lanes: number,
    options: number,
    dst: Operand = noOperand,
    src0: Operand = noOperand,
    src1: Operand = noOperand,
  ): Instruction {
    const instruction = new Instruction();
    instruction.opcode = opcode;
    instruction.lanes = lanes;
    instruction.options = options;
    instruction.dst = dst;
    instruction.src0 = src0;
    instruction.src1 = src1;
    return instruction;
  }

  add(instruction: Instruction): void {
    if (this.ignoresMask) instruction.options |= InstructionOption.NoMask;
    if (this.#device.prefersWideRegions) widenRegions(instruction, this.#device);
    if (this.#device.workarounds.clearAccumulatorBeforeEnd) this.changesAccumulator ||= changesAccumulator(instruction);
    this.#workarounds.prepareFor(instruction);
    this.#append(instruction);
  }

  #append(instruction: Instruction): void {
    // A result that came after the end would land in the registers of the next thread.
    if (instruction.options & InstructionOption.EndOfThread) this.#scoreboard.awaitResults();
    if (this.#device.hasSoftwareScoreboard) this.#scoreboard.add(instruction);
    this.#write(instruction);
  }

  /** Waits for every instruction that holds a token and has a result. */
  awaitResults(): void {
    this.#scoreboard.awaitResults();
  }

  /** Adds an instruction of one or two sources, however many lanes it has, and even if it moves 64-bit integers. */
  addInPieces(instruction: Instruction): void {
    const device = this.#device;
    const inDwords = !device.hasInt64 && typeOf(instruction.dst) === DataType.UQ;
    if (!inDwords && instruction.lanes * 4 <= device.registerBytes) return this.add(instruction);
    for (const piece of byLanes(instruction, device)) {
      if (inDwords) for (const half of byDwords(piece, device)) this.add(half);
      else this.add(piece);
    }
  }

  /** Adds an instruction that ignores the execution mask. `bits` are those of its immediate source, if it has one. */
  unmasked(opcode: Opcode, lanes: number, dst: Operand, src0: Operand, src1: Operand = noOperand, bits = 0): void {
    const instruction = this.create(opcode, lanes, InstructionOption.NoMask, dst, src0, src1);
    instruction.immediate = bits;
    this.addInPieces(instruction);
  }

  /** Says which bytes of the register file the indirect sources from here on may read. */
  setIndirectReach(start: number, bytes: number): void {
    this.#scoreboard.setIndirectReach(start, bytes);
  }

  #syncOnDistance(pipe: Pipe, distance: number): void {
    const sync = this.create(Opcode.Sync, 1, InstructionOption.NoMask);
    sync.pipe = pipe;
    sync.distance = distance;
    this.#write(sync);
  }

  #syncOnTokens(tokens: number, use: TokenUse): void {
    const sync = this.create(Opcode.Sync, 1, InstructionOption.NoMask);
    if ((tokens & (tokens - 1)) === 0) {
      sync.token = 31 - Math.clz32(tokens);
      sync.tokenUse = use;
    } else {
      sync.subfunction = use === TokenUse.WaitForSources ? SyncFunction.AllRead : SyncFunction.AllWrite;
      sync.src0 = immediate(DataType.UD);
      sync.immediate = tokens;
    }
    this.#write(sync);
  }

  place(label: Label): void {
    label.index = this.count;
    label.clock = this.#scoreboard.clock + 1;
    for (const inFlight of label.arrivals ?? []) this.#scoreboard.merge(inFlight);
    label.arrivals = undefined;
  }

  /** Adds a branch that may take the thread to `target`. */
  jump(instruction: Instruction, target: Label, jip: Label, uip: Label = jip): void {
    const scoreboard = this.#scoreboard;
    if (target.index >= 0) scoreboard.awaitMessagesSince(target.clock);
    // Lanes wake at the label itself, so no `sync` may come between it and its join.
    else if (instruction.opcode !== Opcode.Join) scoreboard.limitInFlight();
    this.#workarounds.prepareFor(instruction);
    scoreboard.settle();
    this.#append(instruction);
    this.#jumps.push({ index: this.count - 1, opcode: instruction.opcode, jip, uip });
    if (target.index < 0) (target.arrivals ??= []).push(scoreboard.inFlight());
    if (instruction.predicate === Predicate.None && instruction.opcode !== Opcode.Join) scoreboard.forget();
  }

  /** Adds a `call` or a `ret`. The other side knows nothing of what is in flight, so nothing is. */
  transfer(instruction: Instruction, callee?: Label): void {
    this.#scoreboard.awaitMessagesSince(0);
    this.#scoreboard.drain();
    this.add(instruction);
    this.#scoreboard.drain();
    if (callee) this.#workarounds.noteCall();
    if (callee) this.#jumps.push({ index: this.count - 1, opcode: instruction.opcode, jip: callee, uip: callee });
  }

  /** Starts code that only a call reaches. */
  enter(label: Label): void {
    this.#scoreboard.forget();
    this.#scoreboard.drain();
    this.#workarounds.noteCall();
    this.place(label);
  }

  /** Points every branch at its target: in the kept instructions, at its index. */
  finish(): Assembly {
    for (const { index, opcode, jip, uip } of this.#jumps) {
      this.#assembler.setTargets(index, opcode, jip.index, uip.index);
      if (!this.kept) continue;
      this.kept[index]!.jip = jip.index;
      if (opcode === Opcode.Goto) this.kept[index]!.uip = uip.index;
    }
    return this.#assembler.finish();
  }
}
