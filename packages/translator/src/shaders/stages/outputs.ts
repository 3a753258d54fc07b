/**
 * Every stage but tessellation control keeps its outputs in private variables, and hands them on when it ends or emits a
 * vertex. Which words it ever writes is known only once all its functions are translated.
 */
import { Builder, type Func, Op, Type, type Value, mergeReturns, noValue } from "@spv2gen/ir";
import { VertexWord, refuse, slotOf, slotWords } from "@spv2gen/stage";
import type { Linker } from "../../linker.ts";
import type { Translator } from "../../translator.ts";
import { addPrivateVariable } from "../private-variables.ts";
import type { Place } from "./places.ts";
import { type Stage, addModes, stagesOf } from "./stage.ts";

const wordBytes = 4;
const mostDistances = VertexWord.LastDistance + 1 - VertexWord.FirstDistance;

/** What a pointer to an input or an output is in the IR. Nothing may use it. */
export const placeholderOf = (func: Func): Value => func.constant(Type.PrivatePointer, -1, -1);

interface Copy {
  readonly variable: number;
  readonly element: number;
  readonly stream: number;
}

export class Outputs {
  /** One for each component of an array, so that an index at run time chooses among few words. By its first word. */
  readonly #variables = new Map<number, number>();
  readonly #written = new Map<number, Copy>();
  /** How many of the distances are written to clip, and to cull. */
  readonly distances: [clip: number, cull: number] = [0, 0];

  /** Where a word is kept, or the one that lies `slots` further on. */
  address({ unit, builder, func }: Translator, place: Place, word: number, slots: Value, writes: boolean): Value {
    const array = place.array ?? { slot: slotOf(word), slots: 1 };
    const first = array.slot * slotWords + (word % slotWords);
    if (!this.#variables.has(first))
      this.#variables.set(
        first,
        addPrivateVariable(unit.linker, { bytes: array.slots * wordBytes, alignment: wordBytes }),
      );
    const variable = this.#variables.get(first)!;
    const element = slotOf(word) - array.slot;
    const end = slots === noValue ? element + 1 : array.slots;
    for (let each = element; writes && each < end; each++)
      this.#written.set(first + each * slotWords, { variable, element: each, stream: place.stream });
    if (writes && word >= (VertexWord.FirstDistance as number) && word <= (VertexWord.LastDistance as number)) {
      const culls = Number(place.builtIn?.isReversed === true);
      const index = culls ? VertexWord.LastDistance - word : word - VertexWord.FirstDistance;
      this.distances[culls] = Math.max(this.distances[culls]!, index + 1);
    }
    const address = builder.offset(func.globalAddress(Type.PrivatePointer, variable), element * wordBytes);
    if (slots === noValue) return address;
    return builder.binary(Op.GetElementPtr, address, builder.binary(Op.Shl, slots, builder.integer(Type.I32, 2)));
  }

  /** Loads every word that is ever written, or those of one stream. */
  load(builder: Builder, stream?: number): [word: number, value: Value][] {
    return [...this.#written]
      .filter(([, copy]) => (stream ?? copy.stream) === copy.stream)
      .sort(([a], [b]) => a - b)
      .map(([word, { variable, element }]) => {
        const address = builder.offset(builder.func.globalAddress(Type.PrivatePointer, variable), element * wordBytes);
        return [word, builder.load(Type.I32, address, wordBytes)];
      });
  }
}

function finishFunction({ name, outputs }: Stage, func: Func): void {
  const builder = new Builder(func);
  const placeholder = placeholderOf(func);
  if (func.kernel) mergeReturns(func);
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) {
      for (let index = 0; index < func.argCount(value); index++)
        if (func.arg(value, index) === placeholder)
          refuse("unsupported", "a pointer to an input or an output can only be loaded from or stored to", {
            function: func.name,
          });
      const op = func.op(value);
      if (op === Op.GeometryOutput) {
        const stream = func.immediate(value);
        const words = outputs.load(builder.at(value), stream);
        const operands = words.flatMap(([word, held]) => [builder.integer(Type.I32, word), held]);
        builder.emitList(op, Type.Void, operands);
        func.remove(value);
      } else if (op === Op.Ret && func.kernel && name !== "geometry")
        for (const [word, held] of outputs.load(builder.at(value)))
          builder.emit(Op.Output, Type.Void, held, noValue, noValue, word);
    }
}

export function finishStages(linker: Linker): void {
  for (const stage of stagesOf(linker)) {
    if (stage === undefined) continue;
    for (const func of stage.functions) finishFunction(stage, func);
    const [clipDistances, cullDistances] = stage.outputs.distances;
    if (clipDistances + cullDistances > mostDistances)
      refuse("limit", `a vertex has ${mostDistances} clip and cull distances in all`, {
        function: stage.functions[0]!.name,
      });
    if (clipDistances > 0) addModes(stage, { clipDistances });
  }
}
