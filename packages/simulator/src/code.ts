/** A kernel's instructions, each decoded and prepared when a thread first reaches it. */
import {
  Condition,
  Footprint,
  Format,
  type Instruction,
  InstructionOption,
  Opcode,
  Pipe,
  TokenUse,
  checkLegality,
  compactedBytes,
  decodeAt,
  formatOf,
  inferredPipeOf,
  isGatherSend,
  isNull,
  isOutOfOrder,
  issueCostOf,
  latencyOf,
  pipeOf,
  printInstruction,
  sizeOf,
  sourceReadLatencyOf,
  typeOf,
  typeSize,
} from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { Accesses, type Range, Storage, rangesOf, wordsWritten } from "./accesses.ts";
import { prepareArithmetic } from "./execute/arithmetic.ts";
import { prepareBranch } from "./execute/branch.ts";
import { enabledLanes, runningLanes } from "./execute/lanes.ts";
import type { Location } from "./execute/location.ts";
import { prepareSync } from "./execute/sync.ts";
import { prepareSystolic } from "./execute/systolic.ts";
import { fault, hex } from "./fault.ts";
import { gatherPayload } from "./messages/gather.ts";
import { prepareSend } from "./messages/send.ts";
import { Place, type Shape } from "./registers.ts";
import { slotsOf } from "./slots.ts";
import type { Thread } from "./thread.ts";

/** Where a kernel's code starts, within the 4 GiB that instruction pointers reach. */
export const codeAddress = 0x10000;

/** IGC parts two reads of one register with such a `mov`, which may read what is still being written. */
const discardsResult = ({ opcode, dst, lanes, condition }: Instruction): boolean =>
  opcode === Opcode.Mov && lanes === 1 && isNull(dst) && condition === Condition.None;

export class Step {
  readonly instruction: Instruction;
  /** From the start of the kernel. */
  readonly offset: number;
  /** The address of the next instruction. */
  readonly next: number;
  readonly run: (thread: Thread) => void;
  /** Less what indirect operands reach. */
  readonly accesses: Accesses;
  /** Bytes are written by reading and rewriting the 16-bit words that they are in. */
  readonly mergedWords: Range | undefined;
  readonly touchesControl: boolean;
  readonly pipe: Pipe | undefined;
  readonly awaitedPipe: Pipe | undefined;
  readonly isSend: boolean;
  readonly isSystolic: boolean;
  readonly isOutOfOrder: boolean;
  readonly slots: number;
  readonly issueCost: number;
  readonly latency: number;
  readonly readLatency: number;
  readonly #indirect: readonly Location[] = [];
  readonly #gathers: boolean;
  readonly #shape: Shape;

  /** `alsoReads` adds to what the instruction's operands access. */
  constructor(
    instruction: Instruction,
    offset: number,
    shape: Shape,
    footprint: Footprint,
    alsoReads: readonly Range[] = [],
  ) {
    const { device, registerCount } = shape;
    const format = formatOf(instruction.opcode);
    if (instruction.opcode === Opcode.Illegal)
      fault("the thread ran into an illegal instruction, or past the end of its code");
    const broken = checkLegality(instruction, device, registerCount);
    if (broken.length > 0) fault(`hardware forbids the instruction: ${broken.join("; ")}`);
    this.instruction = instruction;
    this.offset = offset;
    this.next = codeAddress + offset + sizeOf(instruction);
    this.#shape = shape;
    const ranges = [...alsoReads, ...rangesOf(footprint.of(instruction))];
    this.accesses = new Accesses(discardsResult(instruction) ? [] : ranges);
    this.#gathers = isGatherSend(instruction);
    this.mergedWords =
      format === Format.Basic && typeSize(typeOf(instruction.dst)) === 1 && device.rewritesWordsForBytes
        ? wordsWritten(this.accesses)
        : undefined;
    this.touchesControl = footprint.touchesControl;
    this.pipe = pipeOf(instruction, device);
    this.awaitedPipe = instruction.pipe === Pipe.Inferred ? inferredPipeOf(instruction, device) : instruction.pipe;
    this.isSend = format === Format.Send;
    this.isSystolic = format === Format.Systolic;
    this.isOutOfOrder = isOutOfOrder(instruction, device);
    this.slots = slotsOf(instruction, device);
    this.issueCost = issueCostOf(instruction, device);
    this.latency = latencyOf(instruction, device);
    this.readLatency = this.isSend ? sourceReadLatencyOf(instruction) : 0;

    const needsToken = device.hasSoftwareScoreboard && this.isOutOfOrder && !this.isSystolic;
    if (needsToken && instruction.tokenUse !== TokenUse.Set && !(instruction.options & InstructionOption.EndOfThread))
      fault("missing scoreboard token: nothing can wait for this instruction");

    if (this.isSend) this.run = prepareSend(instruction, shape);
    else if (format === Format.Bare) this.run = () => {};
    else if (format === Format.Sync) this.run = prepareSync(instruction);
    else if (format === Format.Branch) this.run = prepareBranch(instruction, codeAddress + offset, shape);
    else if (format === Format.Systolic) this.run = prepareSystolic(instruction, shape);
    else ({ run: this.run, indirect: this.#indirect } = prepareArithmetic(instruction, shape));
  }

  get text(): string {
    return textOf(this.instruction, this.#shape);
  }

  /** Resolves the indirect operands, which `run` needs, and gives all that the instruction will access. */
  resolve(thread: Thread): Accesses {
    if (this.#gathers)
      return new Accesses([...this.accesses.ranges, ...gatherPayload(thread, this.instruction, this.#shape)]);
    if (this.#indirect.length === 0) return this.accesses;
    const enabled = (this.instruction.opcode === Opcode.Sel ? runningLanes : enabledLanes)(thread, this.instruction);
    const ranges = [...this.accesses.ranges];
    for (const location of this.#indirect) {
      location.resolve(thread.registers, enabled);
      const { size } = location;
      location.elements.forEach((element, lane) => {
        if ((enabled >> lane) & 1)
          ranges.push({
            start: element * size,
            end: (element + 1) * size,
            storage: Storage.General,
            writes: location.isDestination,
            // The index of "the first lane that is on" is -1 when none is, and IGC's code then drops what it reads.
            spoil: location.count === 1 && !location.isDestination ? () => location.spoil() : undefined,
          });
      });
    }
    return new Accesses(ranges);
  }
}

const textOf = (instruction: Instruction, { device }: Shape): string =>
  printInstruction(instruction, device).replace(/\s+/g, " ").trim();

export class Code {
  readonly #bytes: Uint8Array;
  readonly #shape: Shape;
  readonly #footprint: Footprint;
  readonly #steps: (Step | undefined)[];
  /** Sends whose descriptor is in `a0`, by offset and descriptor. */
  readonly #describedSends = new Map<string, Step>();

  constructor(bytes: Uint8Array, shape: Shape) {
    this.#bytes = bytes;
    this.#shape = shape;
    this.#footprint = new Footprint(shape.device);
    this.#steps = Array.from({ length: Math.ceil(bytes.length / compactedBytes) });
  }

  /** The instruction that the thread is at. */
  stepOf(thread: Thread): Step {
    const offset = thread.ip - codeAddress;
    return this.#steps[offset / compactedBytes] ?? this.#prepare(offset, thread);
  }

  instructionAt(address: number): Instruction {
    return this.#decode(address - codeAddress);
  }

  #prepare(offset: number, { registers }: Thread): Step {
    const instruction = this.#decode(offset);
    const footprint = this.#footprint;
    if (!(instruction.options & InstructionOption.DescriptorInRegister))
      return (this.#steps[offset / compactedBytes] = new Step(instruction, offset, this.#shape, footprint));
    instruction.descriptor = registers.i32[Place.Address / 4]!;
    const key = `${offset} ${instruction.descriptor}`;
    if (!this.#describedSends.has(key)) {
      const addresses = rangesOf(footprint.of(instruction)).filter(({ storage }) => storage === Storage.Address);
      instruction.options &= ~InstructionOption.DescriptorInRegister;
      this.#describedSends.set(key, new Step(instruction, offset, this.#shape, footprint, addresses));
    }
    return this.#describedSends.get(key)!;
  }

  /** For a fault's message; undefined where there is no instruction. */
  textAt(address: number): string | undefined {
    try {
      return textOf(this.instructionAt(address), this.#shape);
    } catch {
      return undefined;
    }
  }

  #decode(offset: number): Instruction {
    if (offset < 0 || offset >= this.#bytes.length || offset % compactedBytes !== 0)
      fault(`the thread jumped to ${hex(codeAddress + offset)}, where no instruction starts`);
    try {
      return decodeAt(this.#bytes, offset, this.#shape.device);
    } catch (error) {
      if (error instanceof CompileError) fault(error.diagnostics[0]!.message);
      throw error;
    }
  }
}
