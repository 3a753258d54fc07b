/** How a stage hands a vertex on. */
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import type { VertexOutput } from "@spv2gen/machine";
import { VertexWord } from "@spv2gen/stage";
import { components } from "./accesses.ts";
import { takeOutputs } from "./exit.ts";
import { type WordMap, outputLayoutOf } from "./layout.ts";
import type { Stage } from "./stage.ts";
import { type Chunk, chunksOf, liesInRow, writeChunk } from "./urb.ts";

/** The messages for a vertex, of which the last is the cheapest to send from the end of the register file. */
export function vertexChunks(stage: Stage, words: ReadonlyMap<number, Value>, place: WordMap): Chunk[] {
  const placed = new Map([...words].map(([word, value]) => [place(word)!, value]));
  // The rest of the header has to be zero.
  if (components.some((word) => placed.has(word)))
    for (const word of components) placed.set(word, placed.get(word) ?? stage.integer(Type.I32, 0));
  const moves = ({ values }: Chunk): number => (liesInRow(stage, values) ? values.length : 0);
  return chunksOf(stage, placed).sort((a, b) => moves(b) - moves(a));
}

/** Ends a stage that makes one vertex. Each write comes as soon as its words are ready, which frees their registers. */
export function writeVertex(stage: Stage, handleRegister: number): VertexOutput {
  const { func } = stage;
  const { ret, words } = takeOutputs(stage);
  const { place, output } = outputLayoutOf(stage, [...words.keys()]);
  // Only a write can end the thread.
  if (words.size === 0) words.set(VertexWord.Position, func.undef(Type.I32));
  const chunks = vertexChunks(stage, words, place);
  const order = new Map<Value, number>();
  if (chunks.length > 2)
    for (let value = func.first(func.block(ret)); value !== noValue; value = func.next(value))
      if (func.op(value) !== Op.Phi) order.set(value, order.size);
  const ordered = [...order.keys()];
  for (const chunk of chunks) {
    const ready = Math.max(...chunk.values.map((value) => order.get(value!) ?? -1));
    stage.at(chunk === chunks.at(-1) ? ret : (ordered[ready + 1] ?? ret));
    writeChunk(stage, { handle: stage.payloadLanes(handleRegister) }, chunk);
  }
  return output;
}
