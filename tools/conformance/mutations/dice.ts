import { randomFrom } from "../random.ts";

/** Where sizes, shifts and conversions tend to break. */
const boundaries = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16, 20, 24, 28, 30, 31, 32]
  .flatMap((bits) => [2 ** bits - 1, 2 ** bits, ...(bits < 7 ? [2 ** bits + 1] : [])])
  .filter((number) => number < 2 ** 32);

/** Seeded choices. */
export class Dice {
  readonly #next: () => number;

  constructor(seed: number) {
    this.#next = randomFrom(Math.imul(seed, 0x2c1b3c6d));
  }

  below(end: number): number {
    return Math.floor(this.#next() * end);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)]!;
  }

  weighted<Item>(rows: readonly (readonly [weight: number, item: Item])[]): Item {
    let left = this.below(rows.reduce((sum, [weight]) => sum + weight, 0));
    return rows.find(([weight]) => (left -= weight) < 0)![1];
  }

  /** A boundary of 32 bits, or a neighbour of the number, or the number with one bit flipped. */
  inPlaceOf(number: number): number {
    if (this.oneIn(2)) return this.pick(boundaries);
    return this.oneIn(2) ? number + this.pick([-4, -2, -1, 1, 2, 4]) : (number ^ (1 << this.below(32))) >>> 0;
  }

  /** Drops, repeats, moves or swaps an item. */
  rearrange(items: unknown[]): void {
    if (items.length === 0) return;
    const from = this.below(items.length);
    const to = this.oneIn(2) ? this.below(items.length) : Math.min(from + 1, items.length - 1);
    this.pick([
      () => items.splice(from, 1),
      () => items.splice(to, 0, items[from]),
      () => items.splice(to, 0, ...items.splice(from, 1)),
      () => ([items[from], items[to]] = [items[to], items[from]]),
    ])();
  }
}
