/** A program's seeded choices. Each program has few types and its own leanings, so that like meets like. */
import { randomFrom } from "../../random.ts";
import { bitsOf } from "../floats.ts";
import { type Data, filled } from "../program.ts";
import { type Scalar, type Type, array, float, i32, integer, struct, vector, vectorCounts } from "../types.ts";

export type Weighted<Result> = Readonly<Record<string, readonly [weight: number, make: () => Result | undefined]>>;

/** What a program goes without: options of `choose`, instructions, and the forms that `allows` is asked about. */
export type Omissions = ReadonlySet<string>;

export class Dice {
  readonly #random: () => number;
  readonly #leanings = new Map<string, number>();
  readonly #omissions: Omissions;

  constructor(seed: number, omissions: Omissions = new Set()) {
    this.#omissions = omissions;
    this.#random = randomFrom(Math.imul(seed, 0x2c1b3c6d));
  }

  below(bound: number): number {
    return Math.floor(this.#random() * bound);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(share: number): boolean {
    return this.#random() < share;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  allows(name: string): boolean {
    return !this.#omissions.has(name);
  }

  instruction(names: readonly string[]): string {
    return this.pick(names.filter((name) => this.allows(name)));
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]!);
  }

  /** Tries options by their weights, which this program scales by name, until one gives something. */
  choose<Result>(options: Weighted<Result>): Result {
    const rest = Object.entries(options).map(([name, [weight, make]]) => {
      if (!this.#leanings.has(name)) this.#leanings.set(name, this.pick([0.1, 1, 1, 3]));
      return { weight: this.allows(name) ? weight * this.#leanings.get(name)! : 0, make };
    });
    for (;;) {
      let left = this.#random() * rest.reduce((sum, { weight }) => sum + weight, 0);
      const chosen = rest.find(({ weight }) => (left -= weight) < 0)!;
      const result = chosen.make();
      if (result !== undefined) return result;
      chosen.weight = 0;
    }
  }
}

const notableFloats = [0, -0, 1, -1, 0.5, 2, Infinity, -Infinity, NaN, 255.5, 2 ** 31, -(2 ** 31), 2 ** 63, 65504];

export class Choices extends Dice {
  readonly integers: readonly Scalar[];
  readonly floats: readonly Scalar[];
  readonly counts: readonly number[];
  readonly #aggregates: Type[] = [];
  #idCount = 0;

  constructor(seed: number, omissions: Omissions) {
    super(seed, omissions);
    const some = (widths: readonly number[], share: number): number[] => widths.filter(() => this.chance(share));
    const integers = some([8, 16, 32, 64], 0.5).map(integer);
    this.integers = integers.length > 0 ? integers : [i32];
    this.floats = some([16, 32, 64], 0.3).map(float);
    this.counts = vectorCounts.filter((count) => this.chance(count > 4 ? 0.1 : 0.3) && this.allowsCount(count));
  }

  allowsCount(count: number): boolean {
    return count <= 4 || this.allows("longVector");
  }

  newId(): number {
    return this.#idCount++;
  }

  integer(): Scalar {
    return this.pick(this.integers);
  }

  scalar(): Scalar {
    return this.pick([...this.integers, ...this.floats]);
  }

  /** A scalar or a vector. */
  numeric(element: Type = this.scalar()): Type {
    return this.counts.length > 0 && this.chance(0.3) ? vector(element, this.pick(this.counts)) : element;
  }

  aggregate(depth = 2): Type {
    if (this.#aggregates.length > 0 && this.chance(0.5)) return this.pick(this.#aggregates);
    const part = (): Type => (depth > 0 && this.chance(0.25) ? this.aggregate(depth - 1) : this.numeric());
    const type = this.chance(0.4)
      ? array(part(), this.between(1, 4))
      : struct(Array.from({ length: this.between(1, 3) }, part), this.chance(0.1) && this.allows("packedStruct"));
    if (type.bytes > 256) return array(this.scalar(), 2);
    this.#aggregates.push(type);
    return type;
  }

  type(): Type {
    return this.chance(0.15) ? this.aggregate() : this.numeric();
  }

  /** Of a parameter or a result. */
  passedType(): Type {
    return this.allows("passedAggregate") ? this.type() : this.numeric();
  }

  #anyBits(): bigint {
    return (BigInt(this.below(2 ** 32)) << 32n) | BigInt(this.below(2 ** 32));
  }

  #integerBits(width: number): bigint {
    const kind = this.below(10);
    if (kind < 3) return BigInt(this.between(-2, 9));
    if (kind > 5) return this.#anyBits() >> BigInt(kind > 7 ? 0 : 64 - this.between(1, width));
    const power = 1n << BigInt(kind === 3 ? this.below(width) : this.pick([7, 8, 15, 16, 31, 32, width - 1]));
    return (this.chance(0.2) ? -power : power) + BigInt(this.pick([-1, -1, 0, 0, 1]));
  }

  #floatBits(width: number): bigint {
    const kind = this.below(12);
    if (kind === 0) return this.#anyBits() >> BigInt(this.pick([0, 0, 64 - width + 6, 64 - width + 12]));
    if (kind < 4) return bitsOf(width, this.pick(notableFloats));
    if (kind < 7) return bitsOf(width, this.between(-12, 20) / 4);
    return bitsOf(width, (Number(this.#anyBits()) / 2 ** 63 - 1) * 2 ** this.between(-3, 9));
  }

  data(type: Type): Data {
    return filled(type, ({ kind, bits }) =>
      BigInt.asUintN(bits, kind === "float" ? this.#floatBits(bits) : this.#integerBits(bits)),
    );
  }
}
