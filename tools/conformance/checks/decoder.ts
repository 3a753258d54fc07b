import { checkCode, decode, encode, printAssembly, sequenceRules } from "@spv2gen/machine";
import { igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { withoutUnprintedBits } from "../machine/gen9.ts";
import { byteDifference, device, igaDisassemble, textDifference } from "../machine/iga.ts";
import { type NamedCode, binaryJobs, problemOfCodes } from "../machine/programs.ts";

/** IGC knows which of its branches are uniform, and the code does not show it. */
const presumptions = sequenceRules.filter((rule) => rule.presumesDivergence).map(({ name }) => `${name}:`);

async function problemOf({ code, registerCount }: NamedCode): Promise<string | undefined> {
  const instructions = decode(code, device);
  const compared = (bytes: Uint8Array): Uint8Array =>
    device.hasAlign16Ternary ? withoutUnprintedBits(instructions, bytes) : bytes;
  return (
    textDifference(printAssembly(instructions, device), await igaDisassemble(code)) ??
    byteDifference(instructions, compared(encode(instructions, device)), compared(code)) ??
    checkCode(instructions, device, registerCount).find(
      (problem) => !presumptions.some((name) => problem.startsWith(name)),
    )
  );
}

export const check: Check = {
  claim: "IGC's code decodes as in iga64, encodes back, and is legal",
  jobs: () => binaryJobs(igc, (binary) => problemOfCodes(binary, problemOf)),
};
