import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { scalarTypes } from "../scalars.ts";

export const precisions = ["half", "float", "double"] as const;
export type Precision = (typeof precisions)[number];

const view = new DataView(new ArrayBuffer(8));

export function bitsOf(precision: Precision, value: number): bigint {
  view.setBigUint64(0, 0n);
  scalarTypes[precision]!.write(view, 0, value);
  return view.getBigUint64(0, true);
}

function fromBits(precision: Precision, bits: bigint): number {
  view.setBigUint64(0, bits, true);
  return scalarTypes[precision]!.read(view, 0) as number;
}

/** The float this many places further from zero than the one nearest to a value. */
export const neighbour = (precision: Precision, value: number, places: number): number =>
  fromBits(precision, bitsOf(precision, value) + BigInt(places));

function edges(precision: Precision): number[] {
  const { minExponent, precision: digits } = scalarTypes[precision]!.float!;
  const octaves = [minExponent, minExponent - digits, 2 - minExponent, digits - 1, digits];
  const sizes = [
    0,
    0.25,
    0.5,
    Math.SQRT1_2,
    1,
    Math.SQRT2,
    1.5,
    2,
    2.5,
    3,
    10,
    Math.PI / 4,
    Math.PI / 2,
    Math.PI,
    Infinity,
  ];
  // Where powers and exponentials overflow and underflow, and the double that is nearest to a multiple of pi / 2.
  sizes.push(...octaves.flatMap((octave) => [2 ** octave, octave, octave * Math.LN2]), 6381956970095103 * 2 ** 797);
  const near = sizes.flatMap((size) => [-1, 0, 1].map((places) => neighbour(precision, size, places)));
  return [...new Set(near)].flatMap((size) => [size, -size]);
}

const integerEdges = [0, 1, 2, 3, 4, 5, 23, 127, 150, 277, 1023, 2098, 2 ** 24 + 1, 2 ** 31 - 1].flatMap((n) => [
  n,
  -n | 0,
  ~n,
]);

export interface Inputs {
  readonly first: readonly number[];
  readonly second: readonly number[];
  /** Addends for the product of the other two: some cancel it, and all are near enough for the sum to be exact. */
  readonly third: readonly number[];
}

const drawn = new Map<string, Inputs>();

/** Every half if there is one operand; otherwise all pairs of edges, and `count` seeded inputs. */
export function inputsFor(precision: Precision, second: "float" | "int" | undefined, count: number): Inputs {
  const key = `${precision} ${second} ${count}`;
  if (!drawn.has(key)) drawn.set(key, drawInputs(precision, second, count));
  return drawn.get(key)!;
}

function drawInputs(precision: Precision, second: "float" | "int" | undefined, count: number): Inputs {
  if (precision === "half" && second === undefined) {
    const first = Array.from({ length: 1 << 16 }, (_, bits) => fromBits(precision, BigInt(bits)));
    return { first, second: [], third: [] };
  }
  const draw = new Draw(precision);
  const others = second === undefined ? [0] : second === "int" ? integerEdges : edges(precision);
  const pairs = edges(precision).flatMap((x) => others.map((y) => [x, y]));
  for (let index = 0; index < count; index++) {
    const x = draw.float();
    pairs.push([x, second === "int" ? draw.integerFor(x) : draw.floatFor(x)]);
  }
  return {
    first: pairs.map(([x]) => x!),
    second: pairs.map(([, y]) => y!),
    third: pairs.map(([x, y]) => draw.addendFor(x! * y!)),
  };
}

/** Random operands, of kinds that reach every branch and every hard case. */
class Draw {
  readonly #precision: Precision;
  readonly #generator = xoroshiro128plus(1);
  /** The octaves from the least denormal up to 1. */
  readonly #octaves: number;

  constructor(precision: Precision) {
    const format = scalarTypes[precision]!.float!;
    this.#precision = precision;
    this.#octaves = format.precision - format.minExponent;
  }

  #between(least: number, most: number): number {
    return least + (most - least) * uniformFloat64(this.#generator);
  }
  #oneOf(...kinds: (() => number)[]): number {
    const size = kinds[Math.floor(this.#between(0, kinds.length))]!();
    return neighbour(this.#precision, size, 0);
  }
  #signed(size: number): number {
    return this.#between(0, 1) < 0.35 ? -size : size;
  }
  #ofOctaves(least: number, most: number): number {
    return this.#signed(this.#between(1, 2) * 2 ** Math.floor(this.#between(least, most)));
  }
  #near(value: number): number {
    return neighbour(this.#precision, value, Math.round(this.#between(-3, 3)));
  }

  float(): number {
    const whole = (): number => Math.round(this.#ofOctaves(0, 32));
    return this.#oneOf(
      () => this.#ofOctaves(-this.#octaves, this.#octaves),
      () => this.#ofOctaves(-30, 34),
      () => this.#ofOctaves(-3, 3),
      () => this.#between(-1, 1),
      () => this.#ofOctaves(0, Math.log2(this.#octaves)),
      () => 1 + this.#ofOctaves(-scalarTypes[this.#precision]!.float!.precision, -1),
      () => this.#near(whole() * (Math.PI / 2)),
      () => this.#near(Math.round(this.#between(-400, 400)) / 2),
    );
  }

  /** An exponent that takes `x` to some number in range. */
  #exponentFor(x: number): number {
    return this.#between(-this.#octaves, this.#octaves) / Math.log2(Math.abs(x));
  }
  floatFor(x: number): number {
    return this.#oneOf(
      () => this.float(),
      () => this.#exponentFor(x),
      () => Math.round(this.#exponentFor(x)),
      () => x * this.#ofOctaves(-3, 3),
      // Quotients next to whole numbers, halves and the ties of denormals.
      () => this.#near(x / (Math.round(this.#between(1, 99)) / 2)),
      () => this.#near((x * 2 ** (this.#octaves / 2) * 2 ** (this.#octaves / 2)) / Math.round(this.#between(1, 99))),
    );
  }
  addendFor(product: number): number {
    return this.#oneOf(
      () => -product,
      () => product * this.#ofOctaves(-16, 16),
    );
  }
  integerFor(x: number): number {
    const kinds = [this.#between(-9, 9), this.#ofOctaves(0, 31), this.#exponentFor(x), this.#ofOctaves(0, 12)];
    return kinds[Math.floor(this.#between(0, kinds.length))]! | 0;
  }
}
