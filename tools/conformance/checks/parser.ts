import { isDeepStrictEqual } from "node:util";
import { type Instruction, decode, printAssembly, printInstruction } from "@spv2gen/machine";
import { parseAssembly } from "@spv2gen/machine/parse";
import { igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { device, igaDisassemble } from "../machine/iga.ts";
import { type NamedCode, binaryJobs, problemOfCodes } from "../machine/programs.ts";

function difference(whose: string, text: string, wanted: readonly Instruction[]): string | undefined {
  const parsed = parseAssembly(text, device);
  if (parsed.length !== wanted.length) return `${whose} text gives ${parsed.length} instructions, not ${wanted.length}`;
  const index = wanted.findIndex((instruction, at) => !isDeepStrictEqual(parsed[at], instruction));
  if (index < 0) return undefined;
  const fields = Object.entries(wanted[index]!).filter(
    ([key, value]) => parsed[index]![key as keyof Instruction] !== value,
  );
  return `${whose} text loses ${fields.map((field) => field.join(" ")).join(", ")} of ${printInstruction(wanted[index]!, device)}`;
}

async function problemOf({ code }: NamedCode): Promise<string | undefined> {
  const instructions = decode(code, device);
  return (
    difference("our", printAssembly(instructions, device), instructions) ??
    difference("iga64's", await igaDisassemble(code, []), instructions)
  );
}

export const check: Check = {
  claim: "our text and iga64's of IGC's code parse to the same instructions",
  jobs: () => binaryJobs(igc, (binary) => problemOfCodes(binary, problemOf)),
};
