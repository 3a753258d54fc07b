/** The scoreboard's field, and the workarounds that ask for a wait where no dependence does. */
import { type Device, tokensFor } from "../device.ts";
import { isOutOfOrder, pipeDepth, pipeOf } from "../execution/pipes.ts";
import { Footprint } from "../execution/footprint.ts";
import { type Instruction, InstructionOption, Pipe, TokenUse } from "../instruction.ts";
import { src0LengthOf } from "../messages/descriptor.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { Opcode, SyncFunction, waitsForTokens } from "../opcodes.ts";
import { isGeneral, isImmediate, isNull, registerOf } from "../operand.ts";
import { Space, isFenceOf, memoryUseOf } from "./message-facts.ts";
import { type Rule, arithmetic, executed } from "./rule.ts";
import { type SequenceRule, endsRun, indicesOf } from "./sequence.ts";
import { listOf } from "@spv2gen/stage";

export const waitRules: readonly Rule[] = [
  {
    name: "token-range",
    says: "an instruction names only the tokens that its register count gives the thread",
    source: "vISA GRFMode",
    formats: [...executed, Format.Bare],
    isBroken({ instruction, device, registerCount }) {
      const tokens = tokensFor(device, registerCount);
      const { opcode, subfunction, src0, immediate } = instruction;
      const hasMask = opcode === Opcode.Sync && waitsForTokens(subfunction) && isImmediate(src0);
      // A mask may also be all 32 tokens but for some of the thread's.
      const beyond = tokens < 32 ? immediate >> tokens : 0;
      return (
        (instruction.tokenUse !== TokenUse.None && instruction.token >= tokens) ||
        (hasMask && beyond !== 0 && beyond !== -1)
      );
    },
  },
  {
    name: "send-token",
    says: "an instruction that runs out of order sets a token, unless it ends the thread or is joined to the next",
    source: "Mesa gather_inst_dependencies",
    formats: [...arithmetic, Format.Send, Format.Systolic],
    isBroken: ({ instruction, device }) =>
      isOutOfOrder(instruction, device) &&
      instruction.tokenUse !== TokenUse.Set &&
      !(instruction.options & (InstructionOption.EndOfThread | InstructionOption.Atomic)),
  },
  {
    name: "named-pipe",
    says: "a distance names its pipe",
    source: "vISA finalizeDistanceType2",
    workaround: "namePipes",
    formats: arithmetic,
    isBroken: ({ instruction }) => instruction.distance !== 0 && instruction.pipe === Pipe.Inferred,
  },
];

/** As a mask, the tokens whose holders are done when this instruction starts. */
function finishedTokens({ opcode, subfunction, src0, immediate, token, tokenUse }: Instruction): number {
  const kind: SyncFunction = subfunction;
  const listed = opcode === Opcode.Sync && kind === SyncFunction.AllWrite ? (isNull(src0) ? -1 : immediate) : 0;
  return listed | (tokenUse === TokenUse.Set || tokenUse === TokenUse.WaitForDestination ? 1 << token : 0);
}

function earlyLocalFences(code: readonly Instruction[]): number[] {
  let loading = 0;
  return indicesOf(code, (instruction) => {
    loading &= endsRun(instruction) ? 0 : ~finishedTokens(instruction);
    const use = memoryUseOf(instruction);
    if (isFenceOf(use, Space.Local)) return loading !== 0;
    if (use?.space === Space.Local && !isNull(instruction.dst)) loading |= 1 << instruction.token;
    return false;
  });
}

/** Calls `visit` for each general register that a range of the footprint reaches into. */
function forEachRegister(
  footprint: Footprint,
  { registerBytes }: Device,
  visit: (register: number, writes: boolean) => void,
): void {
  for (let range = 0; range < footprint.count; range++) {
    const end = Math.min(footprint.end[range]!, footprint.accumulatorBase);
    for (let register = Math.floor(footprint.start[range]! / registerBytes); register * registerBytes < end; register++)
      visit(register, footprint.writes[range] === 1);
  }
}

function lastRegistersSent({ src0, src1, descriptor, src1Length }: Instruction): number[] {
  const sent = [
    [src0, src0LengthOf(descriptor)],
    [src1, src1Length],
  ] as const;
  return sent
    .flatMap(([first, length]) => (isGeneral(first) ? listOf(length, (index) => registerOf(first) + index) : []))
    .slice(-2);
}

function overwrittenPayloads(code: readonly Instruction[], device: Device): number[] {
  const footprint = new Footprint(device);
  let unread = new Set<number>();
  let holder = 0;
  return indicesOf(code, (instruction) => {
    if (formatOf(instruction.opcode) === Format.Send) {
      unread = new Set(endsRun(instruction) ? [] : lastRegistersSent(instruction));
      holder = 1 << instruction.token;
      return false;
    }
    if (endsRun(instruction) || finishedTokens(instruction) & holder) unread.clear();
    if (unread.size === 0) return false;
    let overwrites = false;
    forEachRegister(footprint.of(instruction), device, (register, writes) => {
      if (writes) overwrites ||= unread.has(register);
      else if (isNull(instruction.dst)) unread.delete(register);
    });
    return overwrites;
  });
}

/** For a device with one pipe. */
function staleSharedRegisters(code: readonly Instruction[], device: Device): number[] {
  const footprint = new Footprint(device);
  const writtenAt = new Int32Array(device.registerCounts.at(-1)!);
  let issued = 0;
  let done = 0;
  return indicesOf(code, (instruction) => {
    if (instruction.distance > 0) done = Math.max(done, issued - instruction.distance + 1);
    if (pipeOf(instruction, device) === undefined) return false;
    done = endsRun(instruction) ? issued : Math.max(done, issued - pipeDepth(Pipe.Integer) + 1);
    issued++;
    const read: number[] = [];
    let isStale = false;
    forEachRegister(footprint.of(instruction), device, (register, writes) => {
      if (writes) return void (writtenAt[register] = issued);
      isStale ||= read.includes(register) && writtenAt[register]! > done;
      read.push(register);
    });
    return isStale;
  });
}

export const waitSequenceRules: readonly SequenceRule[] = [
  {
    name: "local-fence-order",
    says: "a fence on local memory comes after the results of earlier messages to it",
    source: "vISA clearSLMWARWAissue",
    workaround: "awaitLocalLoadsBeforeFence",
    breakers: earlyLocalFences,
  },
  {
    name: "payload-reread",
    says: "the last two registers of the latest send's payload are overwritten only once it is done, or after a mov to null has read them",
    source: "vISA insertPVCWA",
    workaround: "rereadSendSources",
    breakers: overwrittenPayloads,
  },
  {
    name: "shared-register-wait",
    says: "an instruction with two sources in one register waits for the last write to any part of it",
    source: "vISA hasIntraReadSuppression",
    workaround: "waitForWholeRegisters",
    breakers: staleSharedRegisters,
  },
];
