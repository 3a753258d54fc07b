/** Turns a fragment shader's outputs into writes to its render targets. */
import { type Builder, Op, TargetWrite, Type, type Value } from "@spv2gen/ir";
import {
  type FragmentFacts,
  FragmentWord,
  colorChannels,
  firstLocationSlot,
  listOf,
  mostColorAttachments,
  secondSourceLocation,
  slotWords,
} from "@spv2gen/stage";
import type { Stage } from "../stages/stage.ts";

const { I32, F32 } = Type;
const alphaChannel = 3;
/** Where the pipeline does not say, alpha covers this many samples at a time. */
const usualSamples = 4;
const everySample = 0xffff;

type TargetFacts = Pick<
  FragmentFacts,
  "targets" | "writesColor" | "writesDepth" | "writesStencil" | "writesSampleMask" | "dualSource"
>;

/** The hardware leaves alpha to coverage to a shader that writes the mask. */
function coverageOf(builder: Builder, alpha: Value, samples: number): Value {
  const share = builder.unary(Op.FSaturate, builder.emit(Op.BitCast, F32, alpha));
  const rounded = builder.ternary(Op.Fma, share, builder.float(F32, samples), builder.float(F32, 0.5));
  const past = builder.binary(Op.Shl, builder.integer(I32, 1), builder.emit(Op.FPToSI, I32, rounded));
  const covered = builder.binary(Op.Sub, past, builder.integer(I32, 1));
  return builder.binary(Op.Mul, covered, builder.integer(I32, everySample / (2 ** samples - 1)));
}

/** `words` has each word that is ever written. `kept` holds in the lanes that were not discarded. */
export function writeTargets(builder: Stage, words: ReadonlyMap<number, Value>, kept: Value): TargetFacts {
  const { modes, pipeline } = builder.graphics;
  const undefinedWord = builder.func.undef(I32);
  const channelsAt = (location: number): (Value | undefined)[] =>
    listOf(colorChannels, (channel) => words.get((firstLocationSlot + location) * slotWords + channel));
  const colorAt = (location: number): Value[] => channelsAt(location).map((word) => word ?? undefinedWord);
  const isWritten = (location: number): boolean => channelsAt(location).some((word) => word !== undefined);

  const attachments = pipeline.colorAttachments ?? mostColorAttachments;
  const dualSource = attachments > 0 && isWritten(0) && isWritten(secondSourceLocation);
  const targets = [...Array(dualSource ? 1 : attachments).keys()].filter(isWritten);
  const alpha = pipeline.alphaToCoverage ? channelsAt(0)[alphaChannel] : undefined;
  let mask = words.get(FragmentWord.SampleMask);
  if (mask && alpha) mask = builder.binary(Op.And, mask, coverageOf(builder, alpha, pipeline.samples ?? usualSamples));
  // After early tests there is nothing left for these to change.
  const depth = modes.earlyTests || modes.depthMode === "unchanged" ? undefined : words.get(FragmentWord.Depth);
  const stencil = modes.earlyTests ? undefined : words.get(FragmentWord.Stencil);

  const writesColor = targets.length > 0;
  // A thread ends only by a write. The hardware heeds neither alpha nor the mask in one that has no colour.
  const noColor = !writesColor && !alpha && !mask ? TargetWrite.NoColor : 0;
  const reads = builder.find((op) => op === Op.RTRead).map((read) => builder.func.immediate(read) & TargetWrite.Target);
  const count = reads.reduce((most, target) => Math.max(most, target), targets.at(-1) ?? -1) + 1;
  if (!writesColor) targets.push(0);
  // The first target needs no header to name it, so it makes the shortest last message.
  if (!builder.device.hasRenderTargetDescriptor) targets.reverse();
  for (const target of targets) {
    const firstAlpha = target > 0 && !mask ? alpha : undefined;
    const parts = [firstAlpha, mask, ...colorAt(target), ...(dualSource ? colorAt(secondSourceLocation) : [])];
    const immediate =
      target |
      noColor |
      (target === targets.at(-1) ? TargetWrite.Last : 0) |
      (firstAlpha ? TargetWrite.Alpha : 0) |
      (mask ? TargetWrite.Mask : 0) |
      (depth ? TargetWrite.Depth : 0) |
      (stencil ? TargetWrite.Stencil : 0);
    const operands = [kept, ...parts, depth, stencil].filter((part) => part !== undefined);
    builder.emitList(dualSource ? Op.RTDualBlendSource : Op.RTWrite, Type.Void, operands, immediate);
  }
  return {
    targets: count,
    writesColor,
    writesDepth: !!depth,
    writesStencil: !!stencil,
    writesSampleMask: !!mask,
    dualSource,
  };
}
