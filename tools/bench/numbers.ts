export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const geometricMean = (values: readonly number[]): number => Math.exp(sum(values.map(Math.log)) / values.length);

export function medianBy<Item>(items: readonly Item[], key: (item: Item) => number): Item {
  return items.toSorted((a, b) => key(a) - key(b))[items.length >> 1]!;
}

/** Three significant digits, or the whole number if that has more. */
export const rounded = (value: number): number =>
  Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3));
