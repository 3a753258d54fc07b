/** The forms of `--bind`, `--push` and `--attribute`, whose values are those of `--arg`. */
import type { Attribute, Descriptor } from "@spv2gen/simulator";
import { alignUp } from "@spv2gen/stage";
import { UsageError } from "../failure.ts";
import { type Elements, parseArgument } from "./arguments.ts";

export interface Bound {
  /** `SET.BINDING`, and `.ELEMENT` but for the first. */
  readonly place: string;
  readonly descriptor: Descriptor;
  readonly elements: Elements | undefined;
}

function parseBinding(text: string): Bound {
  const [, ...parts] = /^(\d{1,9})\.(\d{1,9})(?:\.(\d{1,6}))?=(.+)$/s.exec(text) ?? [];
  const [set, binding, element] = parts.slice(0, 3).map((part) => Number(part ?? 0)) as [number, number, number];
  if (parts.length === 0) throw new UsageError("--bind is written like 0.1=f32[64], or 0.1.2=f32[64] in an array");
  const { argument, elements } = parseArgument(parts[3]!, "--bind");
  const place = [set, binding, ...(element > 0 ? [element] : [])].join(".");
  const slot = { set, binding, element };
  if (argument.kind === "image") return { place, elements, descriptor: { ...slot, kind: "image", image: argument } };
  if (argument.kind === "sampler")
    return { place, elements, descriptor: { ...slot, kind: "image", sampler: argument } };
  if (!elements) throw new UsageError(`--bind ${place} takes a buffer, an image or a sampler`);
  return { place, elements, descriptor: { ...slot, kind: "buffer", data: elements.view } };
}

/** An image and a sampler at one place become one descriptor. */
export function parseBindings(texts: readonly string[]): Bound[] {
  const found = new Map<string, Bound>();
  for (const bound of texts.map(parseBinding)) {
    const { place } = bound;
    const earlier = found.get(place);
    const parts = [earlier?.descriptor, bound.descriptor].filter((part) => part?.kind === "image");
    if (
      earlier &&
      !(
        parts.some(({ image }) => image) &&
        parts.some(({ sampler }) => sampler) &&
        !(parts[0]!.image && parts[0]!.sampler)
      )
    )
      throw new UsageError(`--bind ${place} is given twice`);
    found.set(place, {
      place,
      descriptor: { ...parts[0], ...bound.descriptor },
      elements: earlier?.elements ?? bound.elements,
    });
  }
  return [...found.values()];
}

/** One after another, each at a multiple of its type's size. */
export function parsePushConstants(texts: readonly string[]): Uint8Array {
  let end = 0;
  const pieces = texts.map((text) => {
    const { argument, elements } = parseArgument(text, "--push");
    if (!elements || argument.kind === "image") throw new UsageError("--push takes values, such as f32:1,2,3,4");
    const start = alignUp(end, elements.type.bytes);
    end = start + elements.view.byteLength;
    return { start, bytes: new Uint8Array(elements.view.buffer) };
  });
  const constants = new Uint8Array(end);
  for (const { start, bytes } of pieces) constants.set(bytes, start);
  return constants;
}

const attributeArrays: Readonly<Partial<Record<string, new (buffer: ArrayBuffer) => Attribute["data"]>>> = {
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

export function parseAttribute(text: string): Attribute {
  const [, location, components, value] = /^(\d{1,9}):([1-4])=(.+)$/s.exec(text) ?? [];
  if (value === undefined)
    throw new UsageError("--attribute is written like 0:2=f32[]:0,0,1,0,0,1: a location, and 1 to 4 components");
  const { elements } = parseArgument(value, "--attribute");
  const View = attributeArrays[elements?.type.name ?? ""];
  if (!View) throw new UsageError(`--attribute takes values of ${Object.keys(attributeArrays).join(", ")}`);
  const data = new View(elements!.view.buffer as ArrayBuffer);
  if (data.length % Number(components) !== 0)
    throw new UsageError(
      `--attribute ${location} has ${data.length} values, which are not whole vertices of ${components}`,
    );
  return { location: Number(location), components: Number(components), data };
}
