import type { Device } from "../device.ts";
import { decode } from "../encoding/decode.ts";
import { type Instruction, InstructionOption, sizeOf } from "../instruction.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { printInstruction } from "./instruction-text.ts";

/**
 * Text that `iga64` assembles to the bytes that `encode` gives. Each block has a label named for its byte offset. A
 * target that is no instruction's start stays a number. `comments` has, by byte offset, one line to put above an instruction.
 */
export function printAssembly(
  instructions: readonly Instruction[],
  device: Device,
  comments?: ReadonlyMap<number, string>,
): string {
  const offsets = [0];
  for (const instruction of instructions) offsets.push(offsets.at(-1)! + sizeOf(instruction));
  const starts = new Set(offsets);
  const labelled = new Set([0]);
  const lines = instructions.map((instruction, index) => {
    const { opcode, options } = instruction;
    const endsBlock = formatOf(opcode) === Format.Branch || options & InstructionOption.EndOfThread;
    if (endsBlock) labelled.add(offsets[index + 1]!);
    const comment = comments?.get(offsets[index]!);
    const text = printInstruction(instruction, device, (target) => {
      const offset = opcode === Opcode.Calla ? target : offsets[index]! + target;
      if (!starts.has(offset)) return String(target);
      labelled.add(offset);
      return `L${offset}`;
    });
    return comment === undefined ? text : `// ${comment}\n${text}`;
  });
  return offsets
    .map(
      (offset, index) =>
        (labelled.has(offset) ? `L${offset}:\n` : "") + (index < lines.length ? `${lines[index]}\n` : ""),
    )
    .join("");
}

export const disassemble = (code: Uint8Array, device: Device): string => printAssembly(decode(code, device), device);
