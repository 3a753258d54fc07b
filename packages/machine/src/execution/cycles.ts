import type { Device } from "../device.ts";
import { type Instruction, Pipe, Predicate, TokenUse } from "../instruction.ts";
import { Opcode, SyncFunction } from "../opcodes.ts";
import { isNull } from "../operand.ts";
import { writesFlag } from "./footprint.ts";
import { inferredPipeOf, pipeOf } from "./pipes.ts";
import { issueCostOf, latencyOf, sourceReadLatencyOf } from "./timing.ts";
import { estimateTrackedCycles } from "./tracked-cycles.ts";

const tokenCount = 32;
const flagCount = 16;

/** The tokens that a `sync.allrd` or `sync.allwr` waits for, as a mask. */
function tokensOf({ src0, immediate }: Instruction): number {
  return isNull(src0) ? -1 : immediate;
}

/**
 * An estimate of the clocks that one thread takes, alone on its unit, to run each instruction once and in order: no
 * branch is taken. It stalls at the code's scoreboard waits, at a busy pipe, and at a flag that is not yet written.
 */
export function estimateCycles(instructions: readonly Instruction[], device: Device): number {
  if (!device.hasSoftwareScoreboard) return estimateTrackedCycles(instructions, device);
  const pipes = [Pipe.Integer, Pipe.Float, Pipe.Long, Pipe.Math, Pipe.Scalar].map((kind) => ({
    kind,
    freeAt: 0,
    doneAt: [] as number[],
  }));
  const tokenReadAt = new Float64Array(tokenCount);
  const tokenDoneAt = new Float64Array(tokenCount);
  const flagWrittenAt = new Float64Array(flagCount);
  let clock = 0;
  for (const instruction of instructions) {
    const { opcode, distance, token, tokenUse, flag } = instruction;
    // The padding after the code.
    if (opcode === Opcode.Illegal) continue;
    if (distance > 0) {
      const awaited = instruction.pipe === Pipe.Inferred ? inferredPipeOf(instruction, device) : instruction.pipe;
      for (const { kind, doneAt } of pipes)
        if (awaited === Pipe.All || awaited === kind) clock = Math.max(clock, doneAt.at(-distance) ?? 0);
    }
    if (tokenUse !== TokenUse.None)
      clock = Math.max(clock, (tokenUse === TokenUse.WaitForSources ? tokenReadAt : tokenDoneAt)[token]!);
    const sync: SyncFunction = opcode === Opcode.Sync ? instruction.subfunction : SyncFunction.Nop;
    if (sync === SyncFunction.AllRead || sync === SyncFunction.AllWrite) {
      const times = sync === SyncFunction.AllRead ? tokenReadAt : tokenDoneAt;
      for (let awaited = 0; awaited < tokenCount; awaited++)
        if ((tokensOf(instruction) >> awaited) & 1) clock = Math.max(clock, times[awaited]!);
    }
    if (instruction.predicate !== Predicate.None) clock = Math.max(clock, flagWrittenAt[flag]!);

    const kind = pipeOf(instruction, device);
    if (kind !== undefined) {
      const pipe = pipes[kind - Pipe.Integer]!;
      clock = Math.max(clock, pipe.freeAt);
      pipe.freeAt = clock + issueCostOf(instruction, device);
      const doneAt = clock + latencyOf(instruction, device);
      pipe.doneAt.push(doneAt);
      if (writesFlag(instruction)) flagWrittenAt[flag] = doneAt;
    } else if (tokenUse === TokenUse.Set) {
      tokenReadAt[token] = clock + sourceReadLatencyOf(instruction);
      tokenDoneAt[token] = clock + latencyOf(instruction, device);
    }
    clock++;
  }
  return clock;
}
