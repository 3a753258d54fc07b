import { generatorNames, opcodeName } from "@spv2gen/headers";
import { checkLimit } from "@spv2gen/stage";
import { Header, versionText, wordsOf } from "../binary/words.ts";
import { FriendlyNames } from "./friendly-names.ts";
import { InstructionParser, type ParsedInstruction } from "./instruction-parser.ts";

export interface DisassembleOptions {
  /** Show ids as numbers, like `spirv-dis --raw-id`. */
  readonly rawIds?: boolean;
}

const opcodeColumn = 15;

function headerLines(words: Uint32Array): string[] {
  const tool = words[Header.Generator]! >>> 16;
  return [
    "; SPIR-V",
    `; Version: ${versionText(words[Header.Version]!)}`,
    `; Generator: ${generatorNames[tool] ?? `Unknown(${tool})`}; ${words[Header.Generator]! & 0xffff}`,
    `; Bound: ${words[Header.Bound]}`,
    `; Schema: ${words[Header.Schema]}`,
  ];
}

/** The text of each instruction, in order. */
export function instructionTexts(bytes: Uint8Array, { rawIds = false }: DisassembleOptions = {}): string[] {
  const words = wordsOf(bytes);
  checkLimit("assemblyBytes", bytes.length);
  const parser = new InstructionParser(words);
  const names = new FriendlyNames();
  const instructions: ParsedInstruction[] = [];
  for (let at: number = Header.Length; at < words.length; at += words[at]! >>> 16) {
    const instruction = parser.parse(at);
    if (!rawIds) names.learn(instruction);
    instructions.push(instruction);
  }
  const lines: string[] = [];
  let length = 0;
  for (const { opcode, result, operands } of instructions) {
    const assignment = result === 0 ? "" : `%${names.of(result)} = `;
    const texts = operands.map((operand) => (typeof operand === "number" ? ` %${names.of(operand)}` : ` ${operand}`));
    lines.push(assignment.padStart(opcodeColumn) + opcodeName(opcode) + texts.join(""));
    checkLimit("assemblyBytes", (length += lines.at(-1)!.length));
  }
  return lines;
}

/** The text that `spirv-dis` prints. The module need not be valid, as long as its instructions fit the grammar. */
export function disassemble(bytes: Uint8Array, options: DisassembleOptions = {}): string {
  return `${headerLines(wordsOf(bytes)).concat(instructionTexts(bytes, options)).join("\n")}\n`;
}
