/** A fragment thread's own messages: to the render cache, and to the pixel interpolator. */
import {
  InterpolatorPlace,
  RenderOperation,
  type RenderWrite,
  readInterpolatorMessage,
  readRenderRead,
  readRenderWrite,
  renderHeader,
  renderOperationOf,
} from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { lowestLane, maskOf, maxLanes } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import type { Registers } from "../registers.ts";
import { type Fragments, type SamplePlace, pixelCentre } from "../shaders/fragments.ts";
import { putWeights } from "../shaders/pixel-inputs.ts";
import { sixteenths } from "../shaders/rasteriser.ts";
import { Color, channelCount, mostTargets, readColor } from "../shaders/target.ts";
import type { Thread } from "../thread.ts";
import { type Handler, type Message, requireSize } from "./payload.ts";

const fragmentsOf = ({ group }: Thread): Fragments =>
  group.resources.fragments ?? fault("only a fragment shader can send this message");

function attachmentAt({ group }: Thread, binding: number): number | undefined {
  const entry = group.resources.kernel.shader!.bindingTable[binding];
  if (entry?.kind === "null-target") return undefined;
  return entry?.kind === "render-target" && entry.index < mostTargets
    ? entry.index
    : fault(`entry ${binding} of the binding table is not a render target`);
}

/** The register byte of a byte of the two payloads, taken as one. */
const byteAt = ({ src0, src1 }: Message, offset: number): number =>
  offset < src0.size ? src0.start + offset : src1.start + offset - src0.size;

/** A message of eight lanes has no way to say that they are a half's second eight. */
function checkLanes({ instruction }: Message, { lanes, firstLane }: Pick<RenderWrite, "lanes" | "firstLane">): void {
  if (instruction.lanes !== lanes || instruction.firstLane >> 4 !== firstLane >> 4)
    fault(
      `the message is for ${lanes} lanes from ${firstLane}, and the send has ${instruction.lanes} from ${instruction.firstLane}`,
    );
}

/** Where each part starts in the payload; -1 for one that is not there. */
type WriteParts = Record<"mask" | "color" | "second" | "depth" | "stencil", number>;

function partsOf(message: Message, write: RenderWrite, { state }: Fragments, { i32 }: Registers): WriteParts {
  const { device, src0, src1 } = message;
  const valueBytes = 4 * write.lanes;
  const wanted = { hasMask: state.writesSampleMask, hasDepth: state.computedDepth, hasStencil: state.computesStencil };
  if (device.hasWidePixelPayload)
    for (const key of ["hasMask", "hasDepth", "hasStencil"] as const)
      if (write[key] !== Boolean(wanted[key])) fault(`the write and the stage's state disagree on ${key}`);
  if (!write.isNull && write.dualSource !== Boolean(state.dualSource))
    fault("the write and the stage's state disagree on a second colour");
  let end = 0;
  const take = (isThere: unknown, bytes: number): number => (isThere ? (end += bytes) - bytes : -1);
  take(write.hasHeader, renderHeader.bytes);
  const headerHasAlpha = write.hasHeader && i32[src0.start / 4]! & renderHeader.alphaBit;
  take(device.hasRenderTargetDescriptor ? write.hasAlpha : headerHasAlpha, valueBytes);
  const parts = {
    mask: take(wanted.hasMask, device.registerBytes),
    color: take(true, channelCount * valueBytes),
    second: take(write.dualSource, channelCount * valueBytes),
    depth: take(wanted.hasDepth, valueBytes),
    stencil: take(wanted.hasStencil, alignUp(write.lanes, device.registerBytes)),
  };
  if (src0.size + src1.size !== end) fault(`the write has ${src0.size + src1.size} bytes, and its parts make ${end}`);
  return parts;
}

function prepareWrite(message: Message): Handler {
  const { device, descriptor, instruction } = message;
  const write = readRenderWrite(device, descriptor, instruction.extendedDescriptor);
  if (write.lanes === 0) unimplemented("this form of render-target write");
  checkLanes(message, write);
  const { firstLane } = instruction;
  if (write.dualSource && write.firstLane !== firstLane) fault("the write names the wrong eight lanes");
  const wordOf = (part: number, channel: number, slot: number): number =>
    byteAt(message, part + 4 * (channel * write.lanes + slot)) / 4;
  let knownParts: WriteParts | undefined;
  return (thread, enabled) => {
    const fragments = fragmentsOf(thread);
    const { output, state } = fragments;
    const { u8, u16, i32, f32 } = thread.registers;
    // Only a header can change them.
    const parts = (knownParts =
      (!write.hasHeader && knownParts) || partsOf(message, write, fragments, thread.registers));
    const headerMask = write.hasHeader ? u16[byteAt(message, renderHeader.pixelMaskByte) / 2]! >> (firstLane % 16) : -1;
    const lanes = ((enabled & headerMask) << firstLane) & fragments.covered;
    const attachment = write.isNull ? undefined : attachmentAt(thread, write.binding);
    if (lanes & output.kept) fault("a render-target write follows the last one for its lanes");
    if (write.last && !state.kills && lanes !== (fragments.covered & (maskOf(write.lanes) << firstLane)))
      fault("the write leaves out lanes, and the stage's state says that it discards none");
    if (write.last) output.kept |= lanes;
    if (attachment !== undefined) output.written[attachment]! |= lanes;
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const slot = lane - firstLane;
      for (let channel = 0; channel < channelCount && attachment !== undefined; channel++) {
        output.colors[attachment]![channel * maxLanes + lane] = i32[wordOf(parts.color, channel, slot)]!;
        if (parts.second >= 0)
          output.secondColors[channel * maxLanes + lane] = i32[wordOf(parts.second, channel, slot)]!;
      }
      if (parts.depth >= 0) output.depths[lane] = f32[wordOf(parts.depth, 0, slot)]!;
      if (parts.stencil >= 0) output.stencils[lane] = u8[byteAt(message, parts.stencil + slot)]!;
      if (parts.mask >= 0)
        output.sampleMasks[lane] = u16[byteAt(message, parts.mask + ((2 * lane) % device.registerBytes)) / 2]!;
    }
  };
}

const color = new Color();

function prepareRead(message: Message): Handler {
  const { dst, instruction } = message;
  if (!message.device.hasRenderTargetRead) fault(`${message.device.name} cannot read a render target`);
  const read = readRenderRead(message.descriptor);
  checkLanes(message, read);
  requireSize(dst, 4 * channelCount * read.lanes, "results");
  return (thread, enabled) => {
    const fragments = fragmentsOf(thread);
    const attachment = fragments.draw.target.colors[attachmentAt(thread, read.binding) ?? mostTargets];
    fragments.askedByPlace = true;
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const slot = lowestLane(rest);
      const lane = instruction.firstLane + slot;
      const sample = read.perSample ? fragments.sample[lane]! : 0;
      if (attachment && (fragments.covered >> lane) & 1)
        readColor(attachment, fragments.firstSampleOf(lane) + sample, color);
      else color.bits.fill(0);
      color.bits.forEach((bits, channel) => (thread.registers.i32[dst.start / 4 + channel * read.lanes + slot] = bits));
    }
  };
}

export function prepareRenderCache(message: Message): Handler {
  const operation = renderOperationOf(message.descriptor);
  if (operation === RenderOperation.Write) return prepareWrite(message);
  return operation === RenderOperation.Read
    ? prepareRead(message)
    : unimplemented(`render-cache message ${String(operation)}`);
}

/** Four bits, signed, from the pixel's centre. */
const offsetPlace = (bits: number): number => 0.5 + ((bits << 28) >> 28) / sixteenths;

export function prepareInterpolator(message: Message): Handler {
  const { device, instruction, src0, src1, dst } = message;
  if (device.hasWidePixelPayload) fault(`${device.name} has no pixel interpolator`);
  const request = readInterpolatorMessage(message.descriptor);
  const { place: kind, linear, lanes, offsetX, offsetY } = request;
  checkLanes(message, request);
  requireSize(dst, 8 * lanes, "results");
  if (kind === InterpolatorPlace.LaneOffsets)
    requireSize({ start: 0, size: src0.size + src1.size }, 8 * lanes, "offsets");
  return (thread, enabled) => {
    const fragments = fragmentsOf(thread);
    const { i32, f32 } = thread.registers;
    if (!fragments.state.pullsBarycentrics) fault("the stage's state does not say that it uses the pixel interpolator");
    fragments.askedByPlace = true;
    const placeOf = (slot: number): SamplePlace => {
      const sent = (axis: number): number => offsetPlace(i32[byteAt(message, 4 * (axis * lanes + slot)) / 4]!);
      if (kind === InterpolatorPlace.LaneOffsets) return [sent(0), sent(1)];
      if (kind === InterpolatorPlace.SharedOffset) return [offsetPlace(offsetX), offsetPlace(offsetY)];
      if (kind === InterpolatorPlace.Sample) return fragments.samplePlaces[offsetY] ?? pixelCentre;
      return fragments.centroidOf(instruction.firstLane + slot);
    };
    // Nothing is written until every lane has read its offsets, which the results may land on.
    Array.from({ length: lanes }, (_, slot) => placeOf(slot)).forEach((place, slot) => {
      const weight = (vertex: 1 | 2): number => fragments.weightAt(instruction.firstLane + slot, place, vertex, linear);
      if ((enabled >> slot) & 1) putWeights(f32, dst.start, device, slot, weight(1), weight(2));
    });
  };
}
