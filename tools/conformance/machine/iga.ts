/** Intel's assembler and disassembler, on code of the checked device. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Device, type Instruction, InstructionOption, printInstruction, sizeOf } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { device } from "../binaries.ts";

export { device };

/** By core family. */
const platforms: Readonly<Record<number, string>> = {
  12: "9",
  18: "12p1",
  0xc07: "12p71",
  0xc08: "12p72",
  0xc09: "2",
  0x1e00: "3",
};
export const igaPlatformOf = ({ coreFamily }: Device): string => `-p=${platforms[coreFamily]}`;

function runIga(flags: readonly string[], input: Uint8Array | string): Promise<Buffer> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "input"), input);
    const { ok, stderr } = await runPeer("iga64", [igaPlatformOf(device), ...flags, "input", "-o", "output"], folder);
    if (!ok) throw new Error(`iga64 ${flags[0]}: ${stderr.slice(0, 2000)}`);
    return readFile(join(folder, "output"));
  });
}

export const igaAssemble = (text: string, ...flags: string[]): Promise<Uint8Array> => runIga(["-a", ...flags], text);

/** Unless `flags` are given, `bfn` has its truth table as a number, as we print it. */
export async function igaDisassemble(code: Uint8Array, flags = ["-Xno-print-bfnexprs"]): Promise<string> {
  return (await runIga(["-d", ...flags], code)).toString();
}

const essentialLines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) =>
      line
        .replace(/\/\/.*/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter(Boolean);

/** The first line that differs, white space and comments aside. */
export function textDifference(ours: string, theirs: string): string | undefined {
  const [our, their] = [essentialLines(ours), essentialLines(theirs)];
  for (let line = 0; line < Math.max(our.length, their.length); line++)
    if (our[line] !== their[line]) return `we print "${our[line]}" where iga64 prints "${their[line]}"`;
  return undefined;
}

const gen9UnitByte = 3;

/** Gen9's text does not name the unit of a send whose extended descriptor is in `a0`. We encode it all the same, as Mesa does. */
function asTextHasIt({ options }: Instruction, bytes: Uint8Array): Uint8Array {
  if (device.hasSoftwareScoreboard || !(options & InstructionOption.ExtendedDescriptorInRegister)) return bytes;
  return bytes.map((byte, index) => (index === gen9UnitByte ? byte & 0xf0 : byte));
}

/** The first of `instructions` for which the two encodings differ. What follows the last is padding. */
export function byteDifference(
  instructions: readonly Instruction[],
  ours: Uint8Array,
  theirs: Uint8Array,
): string | undefined {
  let offset = 0;
  for (const instruction of instructions) {
    const end = offset + sizeOf(instruction);
    const [our, their] = [ours.subarray(offset, end), theirs.subarray(offset, end)];
    if (Buffer.compare(asTextHasIt(instruction, our), their) !== 0) {
      const [ourHex, theirHex] = [our, their].map((bytes) => Buffer.from(bytes).toString("hex"));
      return `at byte ${offset} we have ${ourHex}, not ${theirHex}: ${printInstruction(instruction, device)}`;
    }
    offset = end;
  }
  return undefined;
}
