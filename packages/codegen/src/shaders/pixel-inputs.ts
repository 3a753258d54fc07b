/** The instructions that unpack a fragment thread's payload, and ask the pixel interpolator for more. */
import { PixelValue } from "@spv2gen/ir";
import {
  ArchitectureRegister,
  DataType,
  InstructionOption,
  InterpolatorPlace,
  Opcode,
  type Operand,
  SharedFunction,
  architecture,
  general,
  immediate,
  interpolatorDescriptor,
  noOperand,
  pixelHalfLanes,
  region,
  scalarRegion,
} from "@spv2gen/machine";
import { type Emitter, consecutive, packed } from "../emit/emitter.ts";
import { createSend } from "../emit/sends.ts";
import { Mode, type Step, flagOfMode } from "../virtual/step.ts";
import type { PixelLayout } from "./pixel-layout.ts";

const { UB, UD, UV, UW } = DataType;
/** Eight lanes of four bits each: their column and their row in a quad, and the bit at which a quad's sample id starts. */
const placesInQuad = [0x10101010, 0x11001100];
const sampleIdShifts = [0x44440000, 0xcccc8888];
/** The interpolator's weights take turns by this many lanes. */
export const weightLanes = 8;

export function emitReordering({ stream, plan, device }: Emitter, { order, firstUnit }: PixelLayout): void {
  const copy = (to: number, from: number): void =>
    stream.unmasked(
      Opcode.Mov,
      device.registerBytes / 4,
      general(to, 0, UD, packed),
      general(from, 0, UD, consecutive),
    );
  const filled = new Set<number>();
  order.forEach((source, index) => {
    const start = firstUnit + index;
    if (source === start || filled.has(start)) return;
    copy(plan.temporary, start);
    for (let to = start; !filled.has(to); to = order[to - firstUnit]!) {
      filled.add(to);
      copy(to, order[to - firstUnit] === start ? plan.temporary : order[to - firstUnit]!);
    }
  });
}

/** The step's detail is one of the `PixelValue`s that arrive packed. */
export function emitUnpacking(emitter: Emitter, step: Step, layout: PixelLayout): void {
  const { code, stream, plan } = emitter;
  const which: PixelValue = code.detail(step);
  const lanes = Math.min(plan.lanes, pixelHalfLanes);
  const fill = (first: number, count: number, nibbles: number): void =>
    stream.unmasked(Opcode.Mov, count, emitter.temporary(2 * first, UW, packed), immediate(UV), noOperand, nibbles | 0);
  if (which <= PixelValue.Y) fill(0, lanes, placesInQuad[which]!);
  else if (which === PixelValue.SampleId)
    for (let lane = 0; lane < lanes; lane += 8) fill(lane, 8, sampleIdShifts[lane / 8]!);
  const words = emitter.temporary(0, UW, consecutive);
  layout.payload.halves.forEach(({ quadOrigins, sampleIds, positionOffsets }, half) => {
    const write = (opcode: Opcode, src0: Operand, src1: Operand): void => {
      const instruction = emitter.begin(opcode, Mode.None, lanes, half * lanes);
      instruction.dst = emitter.destination(code.resultSlot(step), half * lanes);
      instruction.src0 = src0;
      instruction.src1 = src1;
      stream.add(instruction);
    };
    if (which <= PixelValue.Y) write(Opcode.Add, emitter.at(quadOrigins + 2 * which, UW, region(2, 4, 0)), words);
    else if (which === PixelValue.SampleId) write(Opcode.Shr, emitter.at(sampleIds, UW, scalarRegion), words);
    else {
      const first = layout.moved(positionOffsets) + which - PixelValue.SampleX;
      write(Opcode.Mov, emitter.at(first, UB, region(2, 1, 0)), noOperand);
    }
  });
}

/** A word of the flag register that a step's mode names. */
export function flagWord({ plan }: Emitter, mode: number, half: number, shape = scalarRegion): Operand {
  const word = flagOfMode(mode) * plan.flagWords + half;
  return architecture(ArchitectureRegister.Flag + (word >> 1), (word & 1) * 2, UW, shape);
}

/** Sets a flag for the lanes that are no helpers. */
export function emitCoveredLanes(emitter: Emitter, step: Step, layout: PixelLayout): void {
  const mode = emitter.code.mode(step);
  emitter.writtenFlags |= 1 << ((flagOfMode(mode) * emitter.plan.flagWords) >> 1);
  layout.payload.halves.forEach(({ pixelMask }, half) =>
    emitter.stream.unmasked(
      Opcode.Mov,
      1,
      flagWord(emitter, mode, half, packed),
      emitter.at(pixelMask, UW, scalarRegion),
    ),
  );
}

/** What a step has as its descriptor. Its offset is the low byte of the message's. */
export const pullForm = (place: InterpolatorPlace, linear: boolean): number => (place << 1) | Number(linear);

/** Sources: each lane's offsets; or a block with the sample's number, shifted to its place; or none. */
export function emitPull(emitter: Emitter, step: Step): void {
  const { code, stream, plan } = emitter;
  const { lanes } = plan;
  const place: InterpolatorPlace = code.descriptor(step) >> 1;
  const [offsetX, offsetY] = [code.offset(step) & 15, code.offset(step) >> 4];
  const linear = (code.descriptor(step) & 1) !== 0;
  const descriptor = interpolatorDescriptor({ place, linear, lanes, firstLane: 0, offsetX, offsetY });
  const [result, source] = [code.resultSlot(step), code.sourceSlot(step)];
  const dst = lanes > weightLanes ? plan.staging : emitter.registerOf(result);
  const src0 = place === InterpolatorPlace.LaneOffsets ? emitter.registerOf(source) : 0;
  const send = createSend(emitter, SharedFunction.PixelInterpolator, Mode.None, descriptor, dst, src0);
  if (code.sourceCount(step) === 1) {
    const address = architecture(ArchitectureRegister.Address, 0, UD, packed);
    stream.unmasked(Opcode.Or, 1, address, emitter.source(source, 0), immediate(UD), descriptor);
    send.options |= InstructionOption.DescriptorInRegister;
  }
  stream.add(send);
  for (let part = 0; lanes > weightLanes && part < 4; part++) {
    const lane = (part >> 1) * weightLanes;
    const move = emitter.begin(Opcode.Mov, Mode.None, weightLanes, lane);
    move.dst = emitter.destination(result + (part & 1), lane);
    move.src0 = general(plan.staging + part, 0, UD, consecutive);
    stream.add(move);
  }
}
