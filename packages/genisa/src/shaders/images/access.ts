/** One image instruction of a shader, as the messages that it becomes see it. */
import {
  type ImageOperandName,
  type ImageOperands,
  type ImageShape,
  Op,
  Type,
  type Value,
  dimensionsOf,
  emitImageRow,
  isCube,
  takesSampler,
  vectorType,
} from "@spv2gen/ir";
import { ImageView } from "@spv2gen/stage";
import type { Emitter } from "../../emitter.ts";
import { forEachDistinct, fromFirstLane } from "../../groups/distinct.ts";
import { bindlessHandle } from "../../images/bindless.ts";
import { firstSamplerArgument } from "../../images/handles.ts";
import { high } from "../../integers/halves.ts";
import { elementsOf } from "../../memory/access.ts";
import { wordBytes } from "../../memory/layout.ts";
import type { Term } from "../../term.ts";
import { loadEntry, tableOf } from "../buffers.ts";

export type Terms = Partial<Record<ImageOperandName, Term>>;

export const fourWords: Type = vectorType(Type.I32, 4);

export class ImageAccess {
  readonly emitter: Emitter;
  readonly shape: ImageShape;
  /** Descriptors' numbers, which all lanes share. */
  readonly #image: Term;
  readonly #sampler: Term | undefined;
  readonly #handles = new Map<ImageView, Value>();

  constructor(shape: ImageShape, image: Term, sampler: Term | undefined) {
    this.emitter = image.emitter;
    this.shape = shape;
    this.#image = image;
    this.#sampler = sampler;
  }

  /** From the binding or the sampler table if it can be, and else from the descriptor table. */
  #handle(view: ImageView): Value {
    const { emitter } = this;
    const table = tableOf(emitter);
    const descriptor = view === ImageView.Sampler ? this.#sampler! : this.#image;
    if (descriptor.isConstant && view <= ImageView.Sampler) {
      const number = emitter.func.immediate(descriptor.value);
      const entry = view === ImageView.Sampler ? table.samplerOf(number) : table.bindingOf(number);
      if (entry !== undefined)
        return emitter.integer(Type.I64, entry + (view === ImageView.Sampler ? firstSamplerArgument : 0));
    }
    if (!this.#handles.has(view))
      this.#handles.set(view, bindlessHandle(emitter.term(loadEntry(descriptor, Type.I32, view * wordBytes))).value);
    return this.#handles.get(view)!;
  }

  /** Gives the result's elements. The operands need no handles. */
  send(op: Op, type: Type, terms: Terms, view = ImageView.Whole, shape = this.shape): Term[] {
    const operands: ImageOperands = {};
    for (const name of Object.keys(terms) as ImageOperandName[]) operands[name] = terms[name]?.value;
    operands.image = this.#handle(view);
    if (takesSampler(op)) operands.sampler = this.#handle(ImageView.Sampler);
    const result = emitImageRow(this.emitter, op, type, shape, operands);
    return type === Type.Void ? [] : elementsOf(this.emitter, result);
  }

  /** Of the first level, as floats. */
  extents(): Term[] {
    const sizes = this.send(Op.QuerySize, fourWords, {});
    return sizes
      .slice(0, isCube(this.shape) ? 1 : dimensionsOf(this.shape))
      .map((size) => size.cast(Op.SIToFP, Type.F32));
  }
}

/** Runs a body with descriptors that all its lanes share. */
export function withDescriptors(
  shape: ImageShape,
  { image, sampler }: Terms,
  body: (access: ImageAccess) => Term[],
): Term[] {
  const { emitter } = image!;
  const imageNumber = high(image!);
  const samplerNumber = sampler && (sampler.value === image!.value ? imageNumber : high(sampler));
  const unknown = [...new Set([imageNumber, samplerNumber])].filter((number) => number?.isConstant === false) as Term[];
  const run = (shared: readonly Term[]): Term[] => {
    const known = (number: Term): Term => shared[unknown.indexOf(number)] ?? number;
    return body(new ImageAccess(shape, known(imageNumber), samplerNumber && known(samplerNumber)));
  };
  if (unknown.length === 0) return run([]);
  return tableOf(emitter).shader.hasNonUniformIndices ? forEachDistinct(unknown, run) : run(unknown.map(fromFirstLane));
}
