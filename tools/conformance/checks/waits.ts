/**
 * Shows that the simulator's scoreboard check can fail. IGC also waits where it need not, so a wait counts as needed
 * only in the plainest cases, which are found here with none of the simulator's logic.
 */
import { readZebin } from "@spv2gen/binary/read";
import {
  Format,
  Instruction,
  InstructionOption,
  Pipe,
  RegisterFile,
  TokenUse,
  byteOf,
  decode,
  encode,
  fileOf,
  formatOf,
  registerOf,
  sizeOf,
} from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { corpusModules } from "../../peers/corpus.ts";
import { binaryOfFile, device, igc } from "../binaries.ts";
import { type Check, Excused, type Outcome } from "../check.ts";
import { testsOf } from "../piglit/parse.ts";
import { runCase } from "../piglit/run.ts";

const computes = ({ opcode }: Instruction): boolean => [Format.Basic, Format.Ternary].includes(formatOf(opcode));
const isSend = ({ opcode }: Instruction): boolean => formatOf(opcode) === Format.Send;
const placeOf = (operand: Instruction["dst"]): number =>
  fileOf(operand) === RegisterFile.General ? registerOf(operand) * device.registerBytes + byteOf(operand) : NaN;
const readsResultOf = (reader: Instruction, writer: Instruction): boolean =>
  [reader.src0, reader.src1, reader.src2].some((source) => placeOf(source) === placeOf(writer.dst));

interface Removal {
  readonly what: string;
  /** Whether instruction `index` of a straight run carries such a wait, and needs it. */
  readonly applies: (run: readonly Instruction[], index: number) => boolean;
  readonly without: Partial<Instruction>;
}

/** The send whose token the instruction waits for, when nothing since has waited for any. */
function awaitedSend(run: readonly Instruction[], index: number, use: TokenUse): Instruction | undefined {
  const { token, tokenUse } = run[index]!;
  const last = run
    .slice(0, index)
    .findLast((earlier) => earlier.tokenUse !== TokenUse.None || formatOf(earlier.opcode) === Format.Sync);
  return tokenUse === use && last && isSend(last) && last.token === token ? last : undefined;
}

const removals: readonly Removal[] = [
  {
    what: "a distance",
    applies: (run, index) =>
      run[index]!.distance === 1 &&
      index > 0 &&
      computes(run[index - 1]!) &&
      readsResultOf(run[index]!, run[index - 1]!),
    without: { distance: 0, pipe: Pipe.Inferred },
  },
  {
    what: "a wait for a load",
    applies(run, index) {
      const send = awaitedSend(run, index, TokenUse.WaitForDestination);
      return send !== undefined && readsResultOf(run[index]!, send);
    },
    without: { tokenUse: TokenUse.None, token: 0 },
  },
  {
    what: "a wait for a payload",
    applies(run, index) {
      const send = awaitedSend(run, index, TokenUse.WaitForSources);
      return send !== undefined && readsResultOf(send, run[index]!);
    },
    without: { tokenUse: TokenUse.None, token: 0 },
  },
];

async function removeWaits(name: string, path: string): Promise<Outcome[]> {
  const program = readZebin(await binaryOfFile(igc, path));
  const test = testsOf(path)[0]!;
  const kernel = program.kernels.find((candidate) => candidate.name === test.kernel)!;
  const instructions = decode(kernel.code, device);
  let end = 0;
  const offsets = instructions.map((instruction) => (end += sizeOf(instruction)) - sizeOf(instruction));
  // From the second entry to the first branch, which every thread runs.
  const first = offsets.indexOf(kernel.secondEntryOffset ?? 0);
  const last = instructions.findIndex(
    ({ opcode, options }) => formatOf(opcode) === Format.Branch || options & InstructionOption.EndOfThread,
  );
  const run = instructions.slice(first, last);
  if (runCase(loadProgram(program), test).some((problem) => problem.startsWith("invalid"))) return [];

  return removals.flatMap(({ what, applies, without }): Outcome[] => {
    const index = run.findLastIndex((_, candidate) => applies(run, candidate));
    if (index < 0) return [];
    const code = kernel.code.slice();
    code.set(encode([Object.assign(new Instruction(), run[index], without)], device), offsets[first + index]);
    const problems = runCase(loadProgram({ ...program, kernels: [{ ...kernel, code }] }), test).join("; ");
    const noticed =
      problems.includes("missing scoreboard wait") && problems.includes(`byte ${offsets[first + index]},`);
    return [
      { name: `${name} without ${what}`, status: noticed ? "passed" : "failed", detail: problems || "the run passes" },
    ];
  });
}

export const check: Check = {
  claim: "removing a needed wait from IGC's code faults there",
  jobs: () =>
    device.hasSoftwareScoreboard
      ? corpusModules("piglit").map(({ name, path }) => ({ name, run: () => removeWaits(name, path) }))
      : [{ name: "waits", run: () => Promise.reject(new Excused(`${device.name}'s hardware does the waiting`)) }],
};
