/**
 * Rewrites bfloat16 and integers of odd widths to the IR's own types. Until then, handlers use them like any other.
 *
 * Needs: every function translated, with no unreachable blocks.
 * Leaves: valid IR.
 * Cost: linear in the words of the values; a product takes their square, up to a bound past which it is a loop.
 */
import type { Linker } from "../linker.ts";
import { rewriteBFloats } from "./bfloat.ts";
import { splitOddIntegers } from "./integers/split.ts";

export function rewriteOddNumbers(linker: Linker): void {
  let values = 0;
  // Rewriting adds the functions that it calls, which lengthens the list.
  for (const func of linker.output.functions) {
    rewriteBFloats(func, linker);
    splitOddIntegers(func, linker, values);
    values += func.valueBound;
  }
}
