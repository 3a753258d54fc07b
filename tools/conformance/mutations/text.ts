/** Mutations of any of the text formats, by lines and by tokens. */
import type { Dice } from "./dice.ts";

const token = /!?"[^"\n]*"|[%@!#][\w.]+|0x[\da-f]+|\d+|[a-z_]\w*|[^\s\w]/gi;
const oddNumbers = "-1 -0 0.5 1e40 -2147483649 4294967296 9007199254740993 18446744073709551616 0x NaN".split(" ");
const oddTokens = [
  ...'" \\ ( ) { } [ ] < > , ; : = * - % @ ! # & | \0 \r \t \u001b \ufeff é 😀 "" !"" !{} [] {} \\00'.split(" "),
  ..."null undef poison true void __proto__ constructor toString".split(" "),
];
/** Enough to overflow the stack of a parser that recurses without a limit. */
const deepNesting = 20_000;

/** Tokens of one class can often stand for each other: ids, numbers, names of operations, types. */
function classOf(text: string): string {
  if (/^\d/.test(text)) return "number";
  if (/^(i\d+|half|float|double|ptr|bfloat)$/.test(text)) return "type";
  if (/^Op[A-Z]/.test(text)) return "Op";
  return /^\w/.test(text) ? (text[0]! < "a" ? "Word" : "word") : /^!?./.exec(text)![0].replace(/\w/, "");
}

function tokensByClass(texts: readonly string[]): Map<string, string[]> {
  const classes = new Map<string, string[]>();
  for (const each of new Set(texts.flatMap((text) => text.match(token) ?? [])))
    classes.set(classOf(each), [...(classes.get(classOf(each)) ?? []), each]);
  return classes;
}

export class TextMutator {
  readonly #lines: readonly string[];
  readonly #tokens: ReadonlyMap<string, readonly string[]>;

  /** New tokens come from the text itself, and from a vocabulary. */
  constructor(text: string, vocabulary = "") {
    this.#lines = text.split("\n");
    this.#tokens = tokensByClass([text, vocabulary]);
  }

  mutate(dice: Dice, changes: number): string {
    const lines = [...this.#lines];
    for (let change = 0; change < changes; change++)
      if (dice.oneIn(7)) dice.rearrange(lines);
      else this.#changeToken(lines, dice);
    return lines.join("\n");
  }

  #changeToken(lines: string[], dice: Dice): void {
    // A long line has more to break.
    let left = dice.below(lines.reduce((sum, { length }) => sum + length, 0));
    const number = lines.findIndex(({ length }) => (left -= length) < 0);
    const line = lines[number] ?? "";
    const tokens = [...line.matchAll(token)];
    const words = tokens.filter(([text]) => /\w/.test(text));
    const chosen = dice.pick(words.length > 0 && !dice.oneIn(8) ? words : tokens) as RegExpExecArray | undefined;
    if (!chosen) return;
    const [old] = chosen;
    const replacement = this.#inPlaceOf(old, dice);
    if (dice.oneIn(8))
      for (const [index, each] of lines.entries())
        lines[index] = each.includes(old) ? each.replace(token, (text) => (text === old ? replacement : text)) : each;
    else lines[number] = line.slice(0, chosen.index) + replacement + line.slice(chosen.index + old.length);
  }

  #inPlaceOf(old: string, dice: Dice): string {
    if (dice.oneIn(8))
      return dice.weighted<() => string>([
        [20, () => ""],
        [20, () => dice.pick(oddTokens)],
        [20, () => old.slice(0, -1) + dice.pick(oddTokens) + old.slice(-1)],
        [10, () => `${old} ${old}`],
        [1, () => (/^[[({<]$/.test(old) ? old.repeat(deepNesting) : old)],
      ])();
    const kind = classOf(old);
    const hasNumber = kind === "number" || (/\d/.test(old) && dice.oneIn(8));
    if (!hasNumber || dice.oneIn(4)) return dice.pick(this.#tokens.get(kind) ?? oddTokens);
    if (dice.oneIn(8)) return old.replace(/\d\w*/, dice.pick(oddNumbers));
    return old.replace(/0x[\da-f]+|\d+/i, (digits) =>
      digits.startsWith("0x")
        ? `0x${dice.inPlaceOf(Number(digits)).toString(16)}`
        : `${dice.inPlaceOf(Number(digits))}`,
    );
  }
}
