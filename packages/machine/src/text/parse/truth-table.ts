import type { Cursor } from "./cursor.ts";

const allOnes = 0xff;
const terms = new Map([
  ["s0", 0xaa],
  ["s1", 0xcc],
  ["s2", 0xf0],
  ["zeros", 0],
  ["ones", allOnes],
]);
/** From the loosest. */
const operators = "(|^&~";

/** The function of `bfn`: a number, or an expression in brackets such as `(s0&~s1|s2)`. */
export function parseTruthTable(cursor: Cursor): number {
  const number = cursor.match(/0x[\da-f]+\b|\d+\b/iy);
  if (number) return cursor.number(number[0], 0, allOnes, "a truth table");
  const values: number[] = [];
  const pending = [cursor.expect(/\(/y, "a truth table")[0]];
  const applyFrom = (loosest: number): void => {
    while (operators.indexOf(pending.at(-1)!) >= loosest) {
      const [operator, right] = [pending.pop(), values.pop()!];
      const left = operator === "~" ? allOnes : values.pop()!;
      values.push(operator === "&" ? left & right : operator === "|" ? left | right : left ^ right);
    }
  };
  for (;;) {
    for (let prefix; (prefix = cursor.match(/[(~]/y));) pending.push(prefix[0]);
    values.push(cursor.lookUp(terms, cursor.expect(/\w+/y, "a source")[0], "s0, s1, s2, zeros or ones"));
    while (cursor.match(/\)/y)) {
      applyFrom(1);
      pending.pop();
      if (pending.length === 0) return values[0]!;
    }
    const [operator] = cursor.expect(/[|^&]/y, 'an operator or ")"');
    applyFrom(operators.indexOf(operator));
    pending.push(operator);
  }
}
