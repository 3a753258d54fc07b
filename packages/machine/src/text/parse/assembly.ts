import { CompileError, InternalError, checkLimit, refuse } from "@spv2gen/stage";
import type { Device } from "../../device.ts";
import { encode } from "../../encoding/assemble.ts";
import { decodeAt } from "../../encoding/decode.ts";
import { Instruction, InstructionOption, sizeOf } from "../../instruction.ts";
import { Opcode } from "../../opcodes.ts";
import { printInstruction } from "../instruction-text.ts";
import { Cursor } from "./cursor.ts";
import { type Reference, parseInstruction } from "./instruction.ts";

const lineBreak = /\r\n?|\n/;

/** The lines with spaces in place of comments, so that columns stay. */
function withoutComments(text: string): string[] {
  const opening = /\/[/*]/g;
  let openedAt = 0;
  const lines = text.split(lineBreak).map((line, index) => {
    let kept = "";
    for (;;) {
      if (openedAt > 0) {
        const end = line.indexOf("*/", kept.length);
        if (end < 0) return kept;
        kept += " ".repeat(end + 2 - kept.length);
        openedAt = 0;
      }
      opening.lastIndex = kept.length;
      const found = opening.exec(line);
      kept += line.slice(kept.length, found?.index);
      if (found?.[0] !== "/*") return kept;
      kept += "  ";
      openedAt = index + 1;
    }
  });
  if (openedAt > 0) refuse("invalid", "the comment does not end", { line: openedAt });
  return lines;
}

function hasSameFields(one: Instruction, other: Instruction): boolean {
  const others = Object.values(other);
  return Object.values(one).every((field, index) => field === others[index]);
}

/** As `decode` would give it; none if the encoding cannot hold all that the text says. */
function storedForm(instruction: Instruction, device: Device): Instruction | undefined {
  try {
    const stored = decodeAt(encode([instruction], device), 0, device);
    stored.options |= instruction.options & InstructionOption.NeverCompact;
    if (hasSameFields(stored, instruction)) return stored;
    return printInstruction(stored, device) === printInstruction(instruction, device) ? stored : undefined;
  } catch (error) {
    if (error instanceof InternalError || error instanceof CompileError) return undefined;
    throw error;
  }
}

function storable(instruction: Instruction, device: Device, line: number): Instruction {
  const stored = storedForm(instruction, device);
  if (stored) return stored;
  instruction.options &= ~InstructionOption.Compacted;
  const what = storedForm(instruction, device) ? "compacted form" : "encoding";
  return refuse("invalid", `${device.name} has no ${what} for this instruction`, { line });
}

/**
 * The inverse of `printAssembly`: the instructions that `decode` would give for the text's code, ready for `encode`.
 * An instruction is compacted only if it says so. Legality is not checked. `lineOffsets` receives the byte offset at
 * which each line starts.
 */
export function parseAssembly(text: string, device: Device, lineOffsets?: number[]): Instruction[] {
  checkLimit("machineTextBytes", text.length);
  const instructions: Instruction[] = [];
  const labels = new Map<string, number>();
  const uses: (Reference & { readonly branch: Instruction; readonly offset: number; readonly line: number })[] = [];
  let offset = 0;
  for (const [index, content] of withoutComments(text).entries()) {
    lineOffsets?.push(offset);
    const cursor = new Cursor(content, index + 1);
    for (let label; (label = cursor.match(/([a-z_]\w*):/iy));) {
      if (labels.has(label[1]!)) cursor.fail(`the label ${label[1]} is defined twice`);
      labels.set(label[1]!, offset);
    }
    if (cursor.match(/$/y)) continue;
    const written = new Instruction();
    const references = parseInstruction(cursor, written, device);
    const instruction = storable(written, device, cursor.line);
    for (const reference of references) uses.push({ ...reference, branch: instruction, offset, line: cursor.line });
    instructions.push(instruction);
    offset += sizeOf(instruction);
  }
  for (const { label, field, branch, offset: from, line, column } of uses) {
    const to = labels.get(label) ?? refuse("invalid", `there is no label ${label}`, { line, column });
    branch[field] = branch.opcode === Opcode.Calla ? to : to - from;
  }
  return instructions;
}
