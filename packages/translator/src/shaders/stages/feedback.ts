/** Which outputs transform feedback captures, and where it puts them. */
import { Decoration, SpvOp } from "@spv2gen/headers";
import { bitsOf, lengthOf } from "@spv2gen/ir";
import { type Feedback, type FeedbackBuffer, alignUp, listOf, mostFeedbackBuffers } from "@spv2gen/stage";
import type { SpirvType } from "../../types.ts";
import { type Place, elementOf, membersOf, wordOf, wordsPerElement } from "./places.ts";

const wordBytes = 4;

function alignmentOf(type: SpirvType): number {
  return type.isAggregate
    ? type.members.reduce((most, member) => Math.max(most, alignmentOf(member)), wordBytes)
    : wordsPerElement(type) * wordBytes;
}

class Captures {
  readonly buffers = new Map<number, FeedbackBuffer>();
  readonly words: Feedback["words"][number][] = [];

  addVariable(variable: Place): void {
    const { spirv } = variable.unit;
    const id = spirv.resultId(variable.at);
    let blocks = [variable];
    while (blocks[0]!.type.opcode === SpvOp.TypeArray && spirv.findDecoration(id, Decoration.Offset) === 0)
      blocks = blocks.flatMap((array) => listOf(array.type.length, (index) => elementOf(array, index)));
    if (blocks[0]!.type.opcode !== SpvOp.TypeStruct || spirv.findDecoration(id, Decoration.Offset) !== 0)
      return this.#add(variable, 0, (decoration) => spirv.findDecoration(id, decoration));
    // Each block of an array goes to the next buffer.
    blocks.forEach((block, index) => {
      const struct = spirv.words[block.type.at + 1]!;
      membersOf(block).forEach((member, number) =>
        this.#add(
          member,
          index,
          (decoration) => spirv.findDecoration(struct, decoration, number) || spirv.findDecoration(id, decoration),
        ),
      );
    });
  }

  /** `find` gives the word of a decoration's parameter, or 0. */
  #add(place: Place, laterBuffers: number, find: (decoration: Decoration) => number): void {
    const { unit, at, stream } = place;
    const parameter = (decoration: Decoration): number =>
      find(decoration) === 0
        ? unit.refuse("invalid", "an output with an Offset needs an XfbBuffer and an XfbStride", at)
        : unit.spirv.words[find(decoration)]!;
    if (find(Decoration.Offset) === 0) return;
    const [buffer, stride] = [parameter(Decoration.XfbBuffer) + laterBuffers, parameter(Decoration.XfbStride)];
    if (buffer >= mostFeedbackBuffers)
      unit.refuse("limit", `transform feedback has ${mostFeedbackBuffers} buffers`, at);
    const known = this.buffers.get(buffer) ?? { buffer, stride, stream };
    if (known.stride !== stride || known.stream !== stream)
      unit.refuse("invalid", `the outputs in buffer ${buffer} differ in XfbStride or in Stream`, at);
    this.buffers.set(buffer, known);
    const offset = parameter(Decoration.Offset);
    if (offset % alignmentOf(place.type) !== 0 || stride % wordBytes !== 0)
      unit.refuse("invalid", "a captured output's Offset or XfbStride is not aligned", at);
    if (this.#pack(place, buffer, offset) > stride)
      unit.refuse("invalid", "a captured output ends past its XfbStride", at);
  }

  /** Components follow each other, and what holds a 64-bit one starts and ends at a multiple of 8. Gives the end. */
  #pack(place: Place, buffer: number, start: number): number {
    const { type } = place;
    let offset = alignUp(start, alignmentOf(type));
    if (type.isAggregate) {
      const isStruct = type.opcode === SpvOp.TypeStruct;
      for (const part of isStruct ? membersOf(place) : listOf(type.length, (index) => elementOf(place, index)))
        offset = this.#pack(part, buffer, offset);
      return alignUp(offset, alignmentOf(type));
    }
    if (bitsOf(type.ir) < 32) place.unit.refuse("invalid", "a captured output has 32 or 64 bits", place.at);
    for (let index = 0; index < lengthOf(type.ir) * wordsPerElement(type); index++, offset += wordBytes)
      this.words.push({ word: wordOf(place) + index, buffer, offset });
    return offset;
  }
}

/** Nothing if no output is captured. */
export function feedbackOf(outputs: readonly Place[]): Feedback | undefined {
  const captures = new Captures();
  for (const variable of outputs) captures.addVariable(variable);
  if (captures.words.length === 0) return undefined;
  return {
    buffers: [...captures.buffers.values()].sort((a, b) => a.buffer - b.buffer),
    words: captures.words.sort((a, b) => a.buffer - b.buffer || a.offset - b.offset),
  };
}
