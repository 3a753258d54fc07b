import {
  type Device,
  Footprint,
  type Instruction,
  Pipe,
  TokenUse,
  canCarry,
  inferredPipeOf,
  isOutOfOrder,
  pipeDepth,
  pipeOf,
  typeOf,
  typeSize,
  isNull,
} from "@spv2gen/machine";
import { temporaryTable } from "@spv2gen/stage";

const pipes = [Pipe.Integer, Pipe.Float, Pipe.Long, Pipe.Math];
const pipeSlots = 8;

/** Emits the `sync` instructions that wait for what an instruction cannot. */
export interface Syncs {
  readonly onTokens: (tokens: number, use: TokenUse) => void;
  readonly onDistance: (pipe: Pipe, distance: number) => void;
}

/** A range of cells that a message in flight reads or writes, packed with its token. */
type Claim = number;

const claim = (token: number, writes: number, first: number, last: number): Claim =>
  token | (writes << 5) | (first << 6) | (last << 18);
const tokenOf = (packed: Claim): number => packed & 31;
const claimWrites = (packed: Claim): boolean => (packed & 32) !== 0;
const firstCell = (packed: Claim): number => (packed >> 6) & 0xfff;
const lastCell = (packed: Claim): number => packed >> 18;
const lowestBit = (mask: number): number => 31 - Math.clz32(mask & -mask);

/** Past this many claims, a jump waits for everything, which keeps merging linear. */
const mostClaims = 96;

/**
 * The hardware leaves it to the code to wait for earlier results. This gives each instruction, as it is emitted, the
 * distance and the token that it needs.
 *
 * Every jump waits for the in-order pipes, so distances never cross a taken edge. Messages in flight are carried to a
 * forward jump's target; a backward jump waits for those that its loop sent.
 */
export class Scoreboard {
  readonly #device: Device;
  readonly #footprint: Footprint;
  readonly #sync: Syncs;
  readonly #tokenCount: number;
  /** A message says that it has read its sources before it has, so only its end can be trusted. */
  readonly #rereadsSources: boolean;
  /** Registers below this byte hold scalars, and are tracked by the dword; the rest, whole. */
  readonly #fineBytes: number;
  readonly #registerShift: number;
  readonly #firstImplicitCell: number;

  /** For each pipe, how many instructions it has been given, and how many of them are known to be done. */
  readonly #issued = new Int32Array(pipeSlots);
  readonly #done = new Int32Array(pipeSlots);
  /** For the current instruction, the latest instruction of each pipe that it must wait for. */
  readonly #needed = new Int32Array(pipeSlots);
  /** For each cell, its last in-order writer, as its number times `pipeSlots` plus its pipe. */
  readonly #writers: Int32Array;
  /** For each cell and pipe, its last reader. */
  readonly #readers: Int32Array;

  /** For each cell, the tokens of the messages that will write it, and that have yet to read it. */
  readonly #writingTokens: Int32Array;
  readonly #readingTokens: Int32Array;
  readonly #claims: Claim[] = [];
  /** When each token was last set, in instructions. */
  readonly #setAt = new Int32Array(32);
  #clock = 0;
  #nextToken = 0;
  #drainsNext = false;
  /** The last instruction used a control register, so whatever comes next must wait for it, even a `sync`. */
  #followsControl = false;

  constructor(device: Device, tokenCount: number, fineRegisters: number, sync: Syncs) {
    this.#device = device;
    this.#footprint = new Footprint(device);
    this.#sync = sync;
    this.#tokenCount = tokenCount;
    this.#rereadsSources = device.workarounds.rereadSendSources;
    this.#fineBytes = fineRegisters * device.registerBytes;
    this.#registerShift = 31 - Math.clz32(device.registerBytes);
    this.#firstImplicitCell = this.#cellOf(this.#footprint.accumulatorBase);
    const cells = this.#cellOf(this.#footprint.size - 1) + 1;
    this.#writers = temporaryTable(cells);
    this.#readers = temporaryTable(cells * pipes.length);
    this.#writingTokens = temporaryTable(cells);
    this.#readingTokens = temporaryTable(cells);
  }

  get clock(): number {
    return this.#clock;
  }

  #cellOf(byte: number): number {
    const fine = this.#fineBytes;
    if (byte < fine) return byte >> 2;
    const { flagBase } = this.#footprint;
    if (byte < flagBase) return (fine >> 2) + ((byte - fine) >> this.#registerShift);
    return (fine >> 2) + ((flagBase - fine) >> this.#registerShift) + ((byte - flagBase) >> 2);
  }

  setIndirectReach(start: number, bytes: number): void {
    this.#footprint.indirectStart = start;
    this.#footprint.indirectBytes = bytes;
  }

  /** The next instruction waits for all in-order work. */
  drain(): void {
    this.#drainsNext = true;
  }

  /** The messages in flight, for `merge` at a forward jump's target. */
  inFlight(): readonly Claim[] {
    return this.#claims.slice();
  }
  merge(claims: readonly Claim[]): void {
    const own = this.#claims;
    // Most are here already, and in the same order.
    let next = 0;
    for (const packed of claims) {
      const index = own[next] === packed ? next : own.indexOf(packed);
      if (index < 0) this.#record(packed);
      else next = (index + 1) % own.length;
    }
  }
  /** After a jump that is always taken, nothing falls through. */
  forget(): void {
    this.#retire(-1, -1);
  }
  limitInFlight(): void {
    if (this.#claims.length > mostClaims) this.awaitMessagesSince(0);
  }

  awaitMessagesSince(clock: number): void {
    let writing = 0;
    let reading = 0;
    for (const packed of this.#claims) {
      if (this.#setAt[tokenOf(packed)]! < clock) continue;
      if (claimWrites(packed) || this.#rereadsSources) writing |= 1 << tokenOf(packed);
      else reading |= 1 << tokenOf(packed);
    }
    this.#syncOn(writing, reading & ~writing);
  }

  /** Waits for every result, read or not. */
  awaitResults(): void {
    this.#syncOn(this.#loadingTokens(), 0);
  }

  #loadingTokens(): number {
    let tokens = 0;
    for (const packed of this.#claims) if (claimWrites(packed)) tokens |= 1 << tokenOf(packed);
    return tokens;
  }

  #syncOn(writing: number, reading: number): void {
    if (this.#followsControl && (writing | reading) !== 0) {
      this.#sync.onDistance(this.#spellingOf(Pipe.All), 1);
      this.#followsControl = false;
    }
    if (writing !== 0) this.#sync.onTokens(writing, TokenUse.WaitForDestination);
    if (reading !== 0) this.#sync.onTokens(reading, TokenUse.WaitForSources);
    this.#retire(writing, reading);
  }

  /** Annotates an instruction, after emitting any `sync` that must come before it. */
  add(instruction: Instruction): void {
    const footprint = this.#footprint.of(instruction);
    const pipe = pipeOf(instruction, this.#device) ?? Pipe.Inferred;
    const needed = this.#needed;
    const writesBytes = typeSize(typeOf(instruction.dst)) === 1 && !isNull(instruction.dst);
    let writing = 0;
    let reading = 0;
    this.#clock++;
    for (let range = 0; range < footprint.count; range++) {
      const writes = footprint.writes[range] === 1;
      const last = this.#cellOf(footprint.end[range]! - 1);
      for (let cell = this.#cellOf(footprint.start[range]!); cell <= last; cell++) {
        writing |= this.#writingTokens[cell]!;
        // The hardware itself orders a read of an accumulator, a flag or an address after an in-order write.
        if (!writes && cell >= this.#firstImplicitCell) continue;
        const writer = this.#writers[cell]!;
        const writerPipe: Pipe = writer & (pipeSlots - 1);
        if (!writes || writerPipe !== pipe || writesBytes)
          needed[writerPipe] = Math.max(needed[writerPipe]!, writer >> 3);
        if (!writes) continue;
        reading |= this.#readingTokens[cell]!;
        for (let other = Pipe.Integer; other <= Pipe.Math; other++) {
          if (other !== pipe)
            needed[other] = Math.max(needed[other]!, this.#readers[cell * pipes.length + other - Pipe.Integer]!);
        }
      }
    }
    if (this.#rereadsSources) writing |= reading;
    this.#setDistance(instruction, footprint.touchesControl);
    if (isOutOfOrder(instruction, this.#device)) this.#send(instruction, writing, reading & ~writing);
    else {
      if ((writing | reading) !== 0) this.#awaitTokens(instruction, writing, reading & ~writing);
      if (pipe !== Pipe.Inferred) this.#recordInOrder(pipe);
    }
    this.#followsControl = footprint.touchesControl;
  }

  /** The next instruction is a jump, and waits for in-order work if there is any. */
  settle(): void {
    for (const pipe of pipes) this.#needed[pipe] = this.#issued[pipe]!;
  }

  #setDistance(instruction: Instruction, touchesControl: boolean): void {
    const issued = this.#issued;
    const done = this.#done;
    const needed = this.#needed;
    let distance = this.#device.maxDistance;
    let awaited = Pipe.Inferred;
    for (let pipe = Pipe.Integer; pipe <= Pipe.Math; pipe++) {
      const back = issued[pipe]! - needed[pipe]! + 1;
      if (needed[pipe]! > done[pipe]! && back <= pipeDepth(pipe)) {
        distance = Math.min(distance, back);
        awaited = awaited === Pipe.Inferred ? pipe : Pipe.All;
      }
      needed[pipe] = 0;
    }
    if (touchesControl || this.#drainsNext) [awaited, distance] = [Pipe.All, 1];
    this.#drainsNext = touchesControl;
    if (awaited === Pipe.Inferred) return;
    instruction.pipe = this.#spellingOf(awaited);
    instruction.distance = distance;
    for (let pipe = Pipe.Integer; pipe <= Pipe.Math; pipe++) {
      if (awaited === pipe || awaited === Pipe.All) done[pipe] = Math.max(done[pipe]!, issued[pipe]! - distance + 1);
    }
  }

  #spellingOf(pipe: Pipe): Pipe {
    return this.#device.inOrderPipes === 1 ? Pipe.Inferred : pipe;
  }

  /** Finds a spelling of the instruction's distance that leaves room for a token. */
  #makeRoomFor(instruction: Instruction, use: TokenUse): boolean {
    const device = this.#device;
    const { pipe } = instruction;
    if (canCarry(device, instruction, instruction.distance === 0 ? undefined : pipe, use)) return true;
    if (instruction.distance === 0) return false;
    const isInferred = !device.workarounds.namePipes && inferredPipeOf(instruction, device) === pipe;
    const spelling = isInferred ? Pipe.Inferred : Pipe.All;
    if (!canCarry(device, instruction, spelling, use)) return false;
    instruction.pipe = spelling;
    return true;
  }

  #awaitTokens(instruction: Instruction, writing: number, reading: number): void {
    const carried = writing !== 0 ? writing : reading;
    const use = writing !== 0 ? TokenUse.WaitForDestination : TokenUse.WaitForSources;
    if ((carried & (carried - 1)) !== 0 || !this.#makeRoomFor(instruction, use)) return this.#syncOn(writing, reading);
    this.#syncOn(0, writing !== 0 ? reading : 0);
    instruction.token = lowestBit(carried);
    instruction.tokenUse = use;
    this.#retire(writing, reading);
  }

  /** Taking a token waits for its last holder, so a message takes the token of one that it must wait for anyway. */
  #send(instruction: Instruction, writing: number, reading: number): void {
    const inherits = writing !== 0 && (writing & (writing - 1)) === 0;
    const token = inherits ? lowestBit(writing) : this.#chooseToken();
    this.#syncOn(writing & ~(1 << token), reading & ~(1 << token));
    this.#retire(1 << token, 0);
    if (!canCarry(this.#device, instruction, undefined, TokenUse.Set)) return;
    if (!this.#makeRoomFor(instruction, TokenUse.Set)) {
      this.#sync.onDistance(instruction.pipe, instruction.distance);
      instruction.pipe = Pipe.Inferred;
      instruction.distance = 0;
    }
    instruction.token = token;
    instruction.tokenUse = TokenUse.Set;
    this.#setAt[token] = this.#clock;
    const footprint = this.#footprint;
    for (let range = 0; range < footprint.count; range++) {
      this.#record(
        claim(
          token,
          footprint.writes[range]!,
          this.#cellOf(footprint.start[range]!),
          this.#cellOf(footprint.end[range]! - 1),
        ),
      );
    }
  }

  /** In rotation, passing over the tokens of loads that nobody has waited for, while there are others. */
  #chooseToken(): number {
    const loading = this.#loadingTokens();
    let token = this.#nextToken;
    for (let tried = 0; tried < this.#tokenCount && loading & (1 << token); tried++)
      token = (token + 1) % this.#tokenCount;
    this.#nextToken = (token + 1) % this.#tokenCount;
    return token;
  }

  #recordInOrder(pipe: Pipe): void {
    const footprint = this.#footprint;
    const number = ++this.#issued[pipe]!;
    for (let range = 0; range < footprint.count; range++) {
      const last = this.#cellOf(footprint.end[range]! - 1);
      for (let cell = this.#cellOf(footprint.start[range]!); cell <= last; cell++) {
        if (footprint.writes[range]) this.#writers[cell] = number * pipeSlots + pipe;
        else this.#readers[cell * pipes.length + pipe - Pipe.Integer] = number;
      }
    }
  }

  #record(packed: Claim): void {
    const tokens = claimWrites(packed) ? this.#writingTokens : this.#readingTokens;
    for (let cell = firstCell(packed); cell <= lastCell(packed); cell++) tokens[cell]! |= 1 << tokenOf(packed);
    this.#claims.push(packed);
  }

  /** Drops every claim of the finished tokens, and the reads of those that have read their sources. */
  #retire(finished: number, read: number): void {
    if ((finished | read) === 0) return;
    const claims = this.#claims;
    let kept = 0;
    for (let index = 0; index < claims.length; index++) {
      const packed = claims[index]!;
      const bit = 1 << tokenOf(packed);
      if ((bit & (claimWrites(packed) ? finished : finished | read)) === 0) claims[kept++] = packed;
      else {
        const tokens = claimWrites(packed) ? this.#writingTokens : this.#readingTokens;
        for (let cell = firstCell(packed); cell <= lastCell(packed); cell++) tokens[cell]! &= ~bit;
      }
    }
    claims.length = kept;
  }
}
