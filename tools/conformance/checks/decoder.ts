import { checkCode, encode, printAssembly } from "@spv2gen/machine";
import { igc } from "../binaries.ts";
import type { Check } from "../check.ts";
import { withoutUnprintedBits } from "../machine/gen9.ts";
import { byteDifference, device, igaDisassemble, textDifference } from "../machine/iga.ts";
import { type DecodedCode, binaryJobs, holdsForIgc, problemOfJoinedCodes } from "../machine/programs.ts";

async function problemOf({ code, instructions }: DecodedCode): Promise<string | undefined> {
  const compared = (bytes: Uint8Array): Uint8Array =>
    device.hasAlign16Ternary ? withoutUnprintedBits(instructions, bytes) : bytes;
  return (
    textDifference(printAssembly(instructions, device), await igaDisassemble(code)) ??
    byteDifference(instructions, compared(encode(instructions, device)), compared(code))
  );
}

export const check: Check = {
  claim: "IGC's code decodes as in iga64, encodes back, and is legal",
  jobs: () =>
    binaryJobs(igc, (binary) =>
      problemOfJoinedCodes(
        binary,
        (code, registers) => checkCode(code, device, registers).find(holdsForIgc),
        problemOf,
      ),
    ),
};
