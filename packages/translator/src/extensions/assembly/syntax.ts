/** Cuts vISA text into statements, and a statement into its parts. */

export interface Line {
  /** From 1. */
  readonly number: number;
  /** One statement, or one brace. */
  readonly text: string;
}

export interface Statement {
  /** What stands in the first parentheses, such as `!P1`. */
  readonly predicate: string | undefined;
  /** The mnemonic, and what follows it after dots; all in lower case. */
  readonly name: string;
  readonly suffixes: readonly string[];
  /** The number of channels; 0 if the statement gives none. */
  readonly size: number;
  readonly firstChannel: number;
  readonly ignoresMask: boolean;
  readonly operands: readonly string[];
}

const channelsPerMaskGroup = 4;

export function linesOf(text: string): Line[] {
  const bare = text.replaceAll(/\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)|attrs=\{[\w, ]*\}/g, (comment) =>
    comment.replaceAll(/[^\n]/g, ""),
  );
  return bare.split("\n").flatMap((line, index) =>
    line
      .split(/([{}])/)
      .map((part) => ({ number: index + 1, text: part.replaceAll(/\s+/g, " ").trim() }))
      .filter((part) => part.text !== ""),
  );
}

/** Splits at the spaces that separate operands, and drops those within one. */
export function wordsOf(text: string): string[] {
  const words = [""];
  let depth = 0;
  for (const character of text.replaceAll(/ ?([:=]) ?| (?=[<[]|\( ?\d)/g, "$1")) {
    if ("(<[".includes(character)) depth++;
    else if (")>]".includes(character)) depth--;
    if (character !== " ") words[words.length - 1] += character;
    else if (depth === 0) words.push("");
  }
  return words.filter((word) => word !== "");
}

export function statementOf(text: string): Statement | undefined {
  const parts = /^(?:\(([^)]*)\) ?)?([\w.]+) ?(?:\( ?(?:M([1-8])(_NM)? ?, ?)?(\d+) ?\))?(.*)$/.exec(text);
  if (parts === null) return undefined;
  const [, predicate, mnemonic, group = "1", noMask, size = "0", rest] = parts;
  const [name = "", ...suffixes] = mnemonic!.toLowerCase().split(".");
  return {
    predicate: predicate?.replaceAll(" ", ""),
    name,
    suffixes,
    size: Number(size),
    firstChannel: (Number(group) - 1) * channelsPerMaskGroup,
    ignoresMask: noMask !== undefined,
    operands: wordsOf(rest!),
  };
}

/** A sum of products and quotients of literals, perhaps in parentheses; NaN for anything else. */
export function integerOf(text: string): number {
  const literal = (digits: string): number => (/^(?:0x[\da-f]+|\d+)$/i.test(digits) ? Number(digits) : NaN);
  const product = (term: string): number =>
    `*${term}`.split(/(?=[*/])/).reduce((result, factor) => {
      const operand = literal(factor.slice(1));
      return factor.startsWith("*") ? result * operand : Math.trunc(result / operand);
    }, 1);
  return text
    .replace(/^\((.*)\)$/, "$1")
    .replaceAll("+-", "-")
    .split(/(?=[+-])/)
    .reduce((sum, term) => sum + (term.startsWith("-") ? -1 : 1) * product(term.replace(/^[+-]/, "")), 0);
}
