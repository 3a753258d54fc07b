/** A value's place in a list of 32-bit words: its low bits here, and any others in `next`. */
export interface Field {
  readonly word: number;
  readonly shift: number;
  readonly width: number;
  readonly mask: number;
  readonly next: Field | undefined;
}

/** An instruction is held in four words and a fifth, which gathers every bit that found no place. */
export const overflowWord = 4;
export const newWords = (): Int32Array => new Int32Array(overflowWord + 1);

/** Bits `high` down to `low`, which lie in one word and are fewer than 32. */
export function bits(high: number, low: number = high): Field {
  const width = high - low + 1;
  return { word: low >> 5, shift: low & 31, width, mask: ~(-1 << width), next: undefined };
}

/** Bits of a value that are not stored, and so must be zero. */
export const zeros = (width: number): Field => bits(overflowWord * 32 + width - 1, overflowWord * 32);

/** A field that the format lacks: it reads as zero, and nothing else fits it. */
export const absent: Field = zeros(0);

/** One field made of several, least significant first. */
export function joined(first: Field, ...rest: Field[]): Field {
  const [second, ...others] = rest;
  return { ...first, next: second && joined(second, ...others) };
}

/** Of all its parts. */
export const bitCountOf = (field: Field): number => field.width + (field.next ? bitCountOf(field.next) : 0);

/** The field must hold zero beforehand. */
export function put(words: Int32Array, field: Field, value: number): void {
  for (let part: Field | undefined = field; value !== 0; part = part.next) {
    if (part === undefined) {
      words[overflowWord] = 1;
      return;
    }
    words[part.word]! |= (value & part.mask) << part.shift;
    value = (value >>> part.width) | 0;
  }
}

export function get(words: Int32Array, field: Field): number {
  let value = 0;
  let filled = 0;
  for (let part: Field | undefined = field; part !== undefined; part = part.next) {
    value |= valueIn(words[part.word]!, part) << filled;
    filled += part.width;
  }
  return value;
}

/** For a field of one part within a single word, such as a descriptor. */
export const valueIn = (word: number, field: Field): number => (word >>> field.shift) & field.mask;
export const placed = (field: Field, value: number): number => (value & field.mask) << field.shift;

/** What `Codes` gives for a value or a code that the hardware lacks. It fits no field. */
export const noCode = -1;

/** The hardware's numbers for the members of one of our enumerations, both ways. */
export class Codes<Value extends number> {
  readonly #codes = new Int8Array(128).fill(noCode);
  readonly #values = new Int8Array(128).fill(noCode);

  constructor(codes: Partial<Record<Value, number>>) {
    for (const key in codes) {
      this.#codes[Number(key)] = codes[key]!;
      this.#values[codes[key]!] = Number(key);
    }
  }

  codeOf(value: Value): number {
    return this.#codes[value] ?? noCode;
  }

  valueOf(code: number): Value | undefined {
    const value = this.#values[code] ?? noCode;
    return value === noCode ? undefined : (value as Value);
  }
}

/** For values that are numbered in order from zero. */
export function codesInOrder<Value extends number>(...values: Value[]): Codes<Value> {
  return new Codes(Object.fromEntries(values.map((value, code) => [value, code])) as Partial<Record<Value, number>>);
}
