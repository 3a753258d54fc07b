/** The media units cannot be simulated, so our binaries and those of Gen9's IGC run against the same seeded replies. */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { readZebin } from "@spv2gen/binary/read";
import { type CompileOptions, compile } from "@spv2gen/compiler";
import { opName } from "@spv2gen/ir";
import { type LoadedProgram, loadProgram, recordMedia } from "@spv2gen/simulator";
import { clangSpirv } from "../../peers/clang.ts";
import { igcBinary } from "../../peers/igc.ts";
import { device } from "../binaries.ts";
import { type Check, Excused, type Job, type Outcome } from "../check.ts";
import { spirvOf } from "../extensions/run.ts";
import { problemOfBinary } from "../machine/soundness.ts";
import { analyticsC, analyticsIr, analyticsLaunch, analyticsRows } from "../media/analytics-kernels.ts";
import type { MediaLaunch } from "../media/builder.ts";
import { motionKernels } from "../media/motion-kernels.ts";
import { messageLines } from "../media/transcript.ts";

const seeds = 64;
const configurations: Readonly<Record<string, Omit<CompileOptions, "device">>> = {
  optimized: {},
  "-O0": { optimize: false },
  spilling: { registerBudget: 1 },
};

interface Subject {
  readonly source: () => Uint8Array | string;
  readonly forIgc: () => Promise<Uint8Array> | Uint8Array;
  readonly launch: (seed: number) => MediaLaunch;
  /** What each 16 elements of the output are. */
  readonly outputs?: readonly string[];
}

const totals = { messages: 0, payloadBytes: 0, ours: 0, igc: 0 };

function transcript(
  program: LoadedProgram,
  { launch, outputs }: Subject,
  seed: number,
  side?: "ours" | "igc",
): string[] {
  const { results, ...rest } = launch(seed);
  const { messages, media } = recordMedia(seed);
  const { statistics } = program.run({ ...rest, media });
  if (side) totals[side] += statistics.slots;
  if (side === "igc") {
    totals.messages += messages.length;
    totals.payloadBytes += messages.reduce((sum, { payload }) => sum + payload.length, 0);
  }
  const stored = Array.from<bigint | number, string>(
    results(),
    (value, index) => `${outputs?.[index >> 4] ?? "result"} [${index}] ${value.toString(16)}`,
  );
  return [...messageLines(messages), ...stored];
}

const imageTypes = (binary: Uint8Array): string[] =>
  readZebin(binary)
    .kernels[0]!.payload.flatMap((row) =>
      row.kind === "image" && row.imageType === "image_2d_media" ? [`${row.index} at ${row.binding}`] : [],
    )
    .toSorted();

async function outcomesOf(name: string, subject: Subject): Promise<Outcome[]> {
  if (!device.hasMediaSampler) throw new Excused(`${device.name} has no media units; use SPV2GEN_DEVICE=skl`);
  const built = await igcBinary(await subject.forIgc(), device.name);
  if ("refusal" in built) return [{ name, status: "failed", detail: `IGC does not build it: ${built.refusal}` }];
  const igc = new Uint8Array(await readFile(built.path));
  const peer = loadProgram(igc);
  const expected = Array.from({ length: seeds }, (_, seed) => transcript(peer, subject, seed, "igc"));
  const outcomes: Outcome[] = [];
  for (const [form, options] of Object.entries(configurations)) {
    let detail: string | undefined;
    try {
      const binary = compile(subject.source(), { device: device.name, verify: true, ...options }).output;
      assert.deepEqual(imageTypes(binary), imageTypes(igc));
      const program = loadProgram(binary);
      expected.forEach((lines, seed) => {
        const actual = transcript(program, subject, seed, form === "optimized" ? "ours" : undefined);
        const wrong = lines.findIndex((line, index) => line !== actual[index]);
        assert(
          wrong < 0 && actual.length === lines.length,
          `seed ${seed}:\nours ${actual[wrong]}\nIGC  ${lines[wrong]}`,
        );
      });
      detail = await problemOfBinary(binary, 1);
    } catch (error) {
      detail = String(error);
    }
    outcomes.push({ name: `${name} ${form}`, status: detail === undefined ? "passed" : "failed", detail });
  }
  return outcomes;
}

const jobFor = (name: string, subject: Subject): Job => ({ name, run: () => outcomesOf(name, subject) });

export const check: Check = {
  claim: "we send the media units what IGC sends, and make the same of their replies",
  jobs: () => [
    ...Object.entries(motionKernels).map(([name, kernel]) => {
      const source = (): Uint8Array => spirvOf({ name, source: kernel.text }, device);
      return jobFor(`avc/${name}`, {
        source,
        forIgc: source,
        launch: (seed) => kernel.launch(seed),
        outputs: kernel.outputs,
      });
    }),
    ...analyticsRows.map((row) =>
      jobFor(opName(row.op), {
        source: () => analyticsIr(row),
        forIgc: () => clangSpirv(analyticsC(row), ["-cl-std=CL1.2", "-O2"]),
        launch: analyticsLaunch,
      }),
    ),
  ],
  report() {
    const { messages, payloadBytes, ours, igc } = totals;
    if (igc > 0)
      console.log(
        `${messages} messages, ${payloadBytes} bytes; our kernels take ${(ours / igc).toFixed(2)} times IGC's slots`,
      );
  },
};
