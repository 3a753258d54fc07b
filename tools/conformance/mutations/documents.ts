/** Mutations of a MessagePack document that leave it MessagePack. */
import { Packr } from "msgpackr";
import { mutateBytes } from "./bytes.ts";
import type { Dice } from "./dice.ts";

type Holder = Record<string, unknown>;

const packr = new Packr({ useRecords: false, mapsAsObjects: true });
const oddValues = [
  null,
  undefined,
  true,
  false,
  "",
  "x",
  "__proto__",
  -1,
  0.5,
  NaN,
  2 ** 32,
  2 ** 53,
  1n << 63n,
  [],
  {},
];

function placesIn(holder: Holder, places: [Holder, string][] = []): [Holder, string][] {
  for (const [key, value] of Object.entries(holder)) {
    // Code and initializers are much of a document, though few of its fields.
    const weight = ArrayBuffer.isView(value) ? Math.min(1 + value.byteLength / 16, 64) : 1;
    for (let count = 0; count < weight; count++) places.push([holder, key]);
    if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) placesIn(value as Holder, places);
  }
  return places;
}

function inPlaceOf(value: unknown, others: readonly unknown[], dice: Dice): unknown {
  if (dice.oneIn(8)) return structuredClone(dice.pick(oddValues));
  if (typeof value === "number") return dice.inPlaceOf(value);
  if (typeof value === "boolean") return !value;
  if (value instanceof Uint8Array)
    return value.length % 4 !== 0 || dice.oneIn(8) ? mutateBytes(value, dice) : withOtherWord(value, dice);
  if (!Array.isArray(value)) return structuredClone(dice.pick(others.filter((other) => typeof other === typeof value)));
  dice.rearrange(value);
  return value;
}

function withOtherWord(bytes: Uint8Array, dice: Dice): Uint8Array {
  const words = new Int32Array(Uint8Array.from(bytes).buffer);
  const at = dice.below(words.length);
  words[at] = dice.oneIn(2) ? dice.pick(words) : dice.inPlaceOf(words[at]!);
  return new Uint8Array(words.buffer);
}

export function mutateDocument(bytes: Uint8Array, dice: Dice, changes: number): Uint8Array {
  const document = packr.unpack(Uint8Array.from(bytes)) as Holder;
  const places = placesIn(document);
  const values = places.map(([holder, key]) => holder[key]);
  for (let change = 0; change < changes; change++) {
    const [holder, key] = dice.pick(places);
    if (dice.oneIn(12)) delete holder[key];
    else holder[key] = inPlaceOf(holder[key], values, dice);
  }
  return Uint8Array.from(packr.pack(document));
}
