import type { Device } from "../device.ts";
import type { Instruction } from "../instruction.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { Footprint } from "./footprint.ts";
import { gen9SourceReadLatency } from "./gen9-timing.ts";
import { issueCostOf, latencyOf } from "./timing.ts";

const flagBytes = 4;

/** `estimateCycles` where the hardware tracks dependences: an instruction stalls until each of its registers is free. */
export function estimateTrackedCycles(instructions: readonly Instruction[], device: Device): number {
  const footprint = new Footprint(device);
  const { flagBase, start, end, writes } = footprint;
  const unitOf = (byte: number): number =>
    byte < flagBase
      ? Math.floor(byte / device.registerBytes)
      : flagBase / device.registerBytes + Math.floor((byte - flagBase) / flagBytes);
  const writtenAt = new Float64Array(unitOf(footprint.size) + 1);
  const readAt = new Float64Array(writtenAt.length);
  let clock = 0;
  for (const instruction of instructions) {
    // The padding after the code.
    if (instruction.opcode === Opcode.Illegal) continue;
    const { count } = footprint.of(instruction);
    for (let range = 0; range < count; range++)
      for (let unit = unitOf(start[range]!); unit <= unitOf(end[range]! - 1); unit++)
        clock = Math.max(clock, writtenAt[unit]!, writes[range] ? readAt[unit]! : 0);
    const readLatency = formatOf(instruction.opcode) === Format.Send ? gen9SourceReadLatency : 0;
    for (let range = 0; range < count; range++) {
      const [first, after] = [unitOf(start[range]!), unitOf(end[range]! - 1) + 1];
      if (writes[range]) writtenAt.fill(clock + latencyOf(instruction, device), first, after);
      else if (readLatency > 0) readAt.fill(clock + readLatency, first, after);
    }
    clock += issueCostOf(instruction, device);
  }
  return clock;
}
