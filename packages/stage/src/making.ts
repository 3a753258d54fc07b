/** Two idioms that take a slow path in V8, and make up a tenth of a small shader's compile. */

/** `Array.from({ length }, make)`. */
export function listOf<Item>(length: number, make: (index: number) => Item): Item[] {
  const list: Item[] = [];
  for (let index = 0; index < Math.floor(length); index++) list.push(make(index));
  return list;
}

/** `{ ...base, ...more }`. Where that adds a key, each result has a hidden class of its own, which slows all that read it. */
export function extended<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
