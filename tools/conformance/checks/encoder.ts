/** Compilers use a small part of the instruction set, so this check draws legal instructions of every opcode. */
import {
  type Instruction,
  Opcode,
  assemble,
  checkLegality,
  decode,
  encode,
  opcodeTable,
  printAssembly,
  printInstruction,
} from "@spv2gen/machine";
import { parseAssembly } from "@spv2gen/machine/parse";
import type { Check } from "../check.ts";
import { byteDifference, device, igaAssemble, igaDisassemble, textDifference } from "../machine/iga.ts";
import { InstructionSource } from "../machine/random-instruction.ts";

const wanted = 400;
const mostDraws = 400_000;

function legalInstructions(opcode: Opcode): Instruction[] {
  const source = new InstructionSource(opcode);
  const instructions: Instruction[] = [];
  for (let draws = 0; draws < mostDraws && instructions.length < wanted; draws++) {
    const instruction = source.draw(opcode);
    if (checkLegality(instruction, device, device.registerCounts.at(-1)).length === 0) instructions.push(instruction);
  }
  return instructions;
}

async function problemOf(opcode: Opcode): Promise<string | undefined> {
  const instructions = legalInstructions(opcode);
  if (instructions.length < wanted) return `only ${instructions.length} draws were legal`;
  const { code } = assemble(instructions, device);
  const decoded = decode(code, device);
  const text = instructions.map((instruction) => printInstruction(instruction, device, () => "L0"));
  return (
    byteDifference(decoded, code, await igaAssemble(`L0:\n${text.join("\n")}\n`, "-Xautocompact")) ??
    textDifference(printAssembly(decoded, device), await igaDisassemble(code)) ??
    byteDifference(decoded, encode(parseAssembly(printAssembly(decoded, device), device), device), code)
  );
}

/** A layout may serve devices that lack some of its opcodes, or must not use them. */
const isOffered = (opcode: Opcode): boolean =>
  opcode !== Opcode.Illegal &&
  device.layout().opcodes.codeOf(opcode) >= 0 &&
  (opcode !== Opcode.Madm || device.hasMathMacros) &&
  (opcode !== Opcode.Dpas || device.hasSystolic) &&
  (opcode !== Opcode.Jmpi || !device.workarounds.guardNoMask);

export const check: Check = {
  claim: `${wanted} random legal instructions of each opcode encode, compact, print and parse as in iga64`,
  jobs: () =>
    Object.entries(opcodeTable)
      .filter(([opcode]) => isOffered(Number(opcode)))
      .map(([opcode, { name }]) => ({
        name,
        async run() {
          const detail = await problemOf(Number(opcode));
          return [{ name, status: detail === undefined ? "passed" : "failed", detail }];
        },
      })),
};
