/** Mutations that know nothing of the format. */
import type { Dice } from "./dice.ts";

/** Changes a bit, a byte or an aligned word, in a copy. */
export function overwrite(original: Uint8Array, dice: Dice): Uint8Array {
  const bytes = Uint8Array.from(original);
  const at = dice.below(bytes.length);
  const word = at & ~3;
  const view = new DataView(bytes.buffer);
  if (dice.oneIn(2)) bytes[at]! ^= 1 << dice.below(8);
  else if (dice.oneIn(2) || word + 4 > bytes.length) bytes[at] = dice.below(256);
  else view.setUint32(word, dice.inPlaceOf(view.getUint32(word, true)), true);
  return bytes;
}

/** May also cut the end, or drop or repeat a stretch. */
export function mutateBytes(bytes: Uint8Array, dice: Dice): Uint8Array {
  if (!dice.oneIn(4)) return overwrite(bytes, dice);
  const at = dice.below(bytes.length);
  const resumed = dice.oneIn(3) ? bytes.length : Math.max(0, at + dice.pick([-64, -16, -4, -1, 1, 4, 16, 64]));
  return Uint8Array.from(Buffer.concat([bytes.subarray(0, at), bytes.subarray(resumed)]));
}
