import { maxLanes } from "./execute/lanes.ts";
import { unimplemented } from "./fault.ts";
import type { Group } from "./group.ts";
import { HardwareScoreboard } from "./hardware-scoreboard.ts";
import { Region, fillWithPoison, poisoned } from "./memory.ts";
import { Rounding } from "./numbers/formats.ts";
import { Place, Registers } from "./registers.ts";
import { type Scoreboard, SoftwareScoreboard } from "./scoreboard.ts";

export enum Status {
  Running,
  AtBarrier,
  Ended,
}

const alternativeFloats = 1 << 0;
const roundedFloatToInteger = 1 << 12;
const roundingShift = 4;

/** One hardware thread. Each serves many work-groups in turn. */
export class Thread {
  readonly group: Group;
  /** Within the work-group. */
  readonly index: number;
  readonly registers: Registers = new Registers();
  readonly scoreboard: Scoreboard;
  readonly scratch: readonly Region[];
  /** What r0.5 says of its scratch memory. */
  scratchAddress = 0;
  status: Status = Status.Ended;
  /** Of the next instruction, from the moment that one starts. */
  ip = 0;
  /** Of the instruction that runs, or last ran. */
  currentAddress = 0;

  active = 0;
  /** Lanes that control flow has turned off, and where each comes back on. */
  waiting = 0;
  readonly waitingAt: Float64Array = new Float64Array(maxLanes);
  /** The lanes that entered the current call and have not returned. */
  callMask = 0;
  /** Up to this address, a fused partner may have gone another way. */
  divergentUntil = 0;
  /** How many barriers the thread has signalled, and how many it has passed. */
  signalled = 0;
  passed = 0;

  /** `cr0.0`, and the rounding mode in it. */
  control = 0;
  rounding: Rounding = Rounding.NearestEven;

  constructor(group: Group, index: number) {
    const { device, kernel } = group.resources;
    this.group = group;
    this.index = index;
    this.scoreboard = device.hasSoftwareScoreboard ? new SoftwareScoreboard(device) : new HardwareScoreboard(device);
    this.scratch = [kernel.scratchBytes, kernel.secondScratchBytes].map(
      (size) => new Region("scratch memory", poisoned(size ?? 0)),
    );
  }

  start(ip: number, lanes: number): void {
    this.registers.poison();
    for (const { bytes } of this.scratch) fillWithPoison(bytes);
    this.scoreboard.reset();
    this.status = Status.Running;
    this.ip = ip;
    this.active = lanes;
    this.callMask = -1;
    this.waiting = this.divergentUntil = this.signalled = this.passed = 0;
    this.controlChanged();
  }

  controlChanged(): void {
    this.control = this.registers.i32[Place.Control / 4]!;
    this.rounding = (this.control >> roundingShift) & 3;
    if (this.control & (alternativeFloats | roundedFloatToInteger))
      unimplemented("the float modes of bits 0 and 12 of cr0");
  }

  /** Brings the architecture registers that mirror the thread's state up to date. */
  publishState(): void {
    const { i32 } = this.registers;
    i32[Place.ChannelEnable / 4] = this.active;
    i32[Place.InstructionPointer / 4] = this.currentAddress;
    i32[Place.Timestamp / 4] = this.scoreboard.clock;
    i32[Place.Timestamp / 4 + 1] = this.scoreboard.clock / 2 ** 32;
  }
}
