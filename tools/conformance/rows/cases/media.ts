/** Message phases, motion estimation and video analytics. */
import assert from "node:assert/strict";
import { Op, opName } from "@spv2gen/ir";
import { loadProgram, recordMedia } from "@spv2gen/simulator";
import { checkLaunches, spirvOf } from "../../extensions/run.ts";
import { type AnalyticsRow, analyticsIr, analyticsLaunch, analyticsRows } from "../../media/analytics-kernels.ts";
import { lanes } from "../../media/builder.ts";
import { motionKernels } from "../../media/motion-kernels.ts";
import { recordedLaunches } from "../../media/recorded.ts";
import type { RowCase } from "../case.ts";
import { runWords, scatteredWords, wordsText } from "../words.ts";

const restsOn = "the messages of Debian 12's IGC";
const items = 2 * lanes;
const words = scatteredWords(items);

/** Only the second subgroup takes the branch, whose writes must leave the first one's block alone. */
const phasesText = `
  %at = shl i32 %id, 2
  %from = getelementptr i8, PTR %data, i32 %at
  %x = load i32, PTR %from, align 4
  %byte = trunc i32 %x to i8
  %wide = sext i32 %x to i64
  %zeros = call <2 x i32> @GenISA_createMessagePhases()
  %a = call <2 x i32> @GenISA_setMessagePhase(<2 x i32> %zeros, i32 1, i32 %x)
  %b = call <2 x i32> @GenISA_setMessagePhaseXV(<2 x i32> %a, i32 1, i32 5, i8 %byte)
  %c = call <2 x i32> @GenISA_setMessagePhaseXV(<2 x i32> %b, i32 3, i32 1, i64 %wide)
  %phase = call i32 @GenISA_getMessagePhase(<2 x i32> %c, i32 1)
  %d = call <2 x i32> @GenISA_setMessagePhase(<2 x i32> %c, i32 2, i32 %phase)
  %half = call i16 @GenISA_getMessagePhaseXV(<2 x i32> %d, i32 2, i32 7)
  %isSecond = icmp uge i32 %id, ${lanes}
  br i1 %isSecond, label %inside, label %after
inside:
  %e = call i32 @GenISA_setMessagePhaseX(i32 %x, i32 0, i32 3, i16 %half)
  %f = call i32 @GenISA_setMessagePhaseX(i32 %e, i32 1, i32 6, float 1.0)
  br label %after
after:
  %small = phi i32 [ %f, %inside ], [ %x, %entry ]
  %read = call i32 @GenISA_getMessagePhaseX(i32 %small, i32 0, i32 1)
  %first = extractelement <2 x i32> %d, i32 0
  %second = extractelement <2 x i32> %d, i32 1
  %r0 = insertelement <4 x i32> undef, i32 %first, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %second, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %small, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %read, i32 3
  store <4 x i32> %r3, PTR %own, align 4`;

function phasesOf(subgroup: number): number[][] {
  const small = words.slice(subgroup * lanes, (subgroup + 1) * lanes);
  const block = new Uint32Array(2 * lanes);
  block.set(small.subarray(0, 8), 8);
  new Uint8Array(block.buffer)[32 + 5] = small[0]!;
  block.set([small[0]!, small[0]! >> 31], 24 + 2);
  block.copyWithin(16, 8, 16);
  if (subgroup === 1) {
    new Uint16Array(small.buffer)[3] = new Uint16Array(block.buffer)[32 + 7]!;
    new Float32Array(small.buffer)[8 + 6] = 1;
  }
  return Array.from(small, (word, lane) => [block[lane]!, block[lanes + lane]!, word, small[1]!]);
}

const phasesCase = (name: string, options: RowCase["options"]): RowCase => ({
  name,
  rows: [
    Op.CreateMessagePhases,
    Op.SetMessagePhaseX,
    Op.SetMessagePhaseXV,
    Op.GetMessagePhaseX,
    Op.GetMessagePhaseXV,
    Op.GetMessagePhase,
    Op.SetMessagePhase,
  ],
  source: () => wordsText("kernel", items, phasesText),
  options,
  evidence: "values",
  check: (binary) => assert.deepEqual(runWords(binary, "kernel", items, words.slice()), [0, 1].flatMap(phasesOf)),
});

function motionCase(op: Op, name: string): RowCase {
  const subject = { name, source: motionKernels[name]!.text, launch: () => recordedLaunches(name) };
  return {
    name,
    rows: [op],
    source: (device) => spirvOf(subject, device),
    devices: ({ hasMediaSampler }) => hasMediaSampler,
    evidence: "messages",
    restsOn,
    check: (binary, device) => checkLaunches(subject, device, binary),
  };
}

function checkAnalytics({ descriptor, mode, sizes = 0, rows }: AnalyticsRow, binary: Uint8Array): void {
  const seed = 2;
  const { results, ...launch } = analyticsLaunch(seed);
  const { messages, media } = recordMedia(seed);
  loadProgram(binary).run({ ...launch, media });
  assert.deepEqual(
    messages.map((message) => [message.unit, message.descriptor]),
    [["va", descriptor]],
  );
  const payload = new Uint32Array(messages[0]!.payload.buffer);
  const coordinates = new Uint32Array(Float32Array.of(3 / 64, 47 / 64).buffer);
  const thread = payload[5]! & 0x1ff;
  assert.deepEqual(
    [payload[2], ...payload.subarray(8)],
    [0xd000, [0, 0x03, 0xb3][sizes], 0, ...coordinates, 0, 0, 0, mode + thread],
  );
  const { buffer } = media(messages[0]!);
  const stored = (_: unknown, index: number): number =>
    (rows ? new Int16Array(buffer)[(index % 4) * lanes + (index >> 2)] : new Int32Array(buffer)[index]) ?? 0;
  assert.deepEqual(results(), Int32Array.from({ length: 4 * lanes }, stored));
}

export const cases: RowCase[] = [
  phasesCase("phases", {}),
  phasesCase("phases that spill", { registerBudget: 1 }),
  motionCase(Op.VmeSendIME, "two streams"),
  motionCase(Op.VmeSendFBR, "refinements"),
  motionCase(Op.VmeSendSIC, "checks"),
  ...analyticsRows.map((row): RowCase => ({
    name: opName(row.op),
    rows: [row.op],
    source: analyticsIr(row),
    evidence: "messages",
    restsOn,
    check: (binary) => checkAnalytics(row, binary),
  })),
];
