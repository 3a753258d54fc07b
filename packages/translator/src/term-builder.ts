import { Builder, type Func, Term, type Type, type Value, isFloat, noValue } from "@spv2gen/ir";
import type { Translator } from "./translator.ts";

export type Word = Term<TermBuilder>;

export class TermBuilder extends Builder {
  term(value: Value): Word {
    return new Term<TermBuilder>(this, value);
  }
  number(type: Type, value: number): Word {
    return this.term(isFloat(type) ? this.float(type, value) : this.integer(type, value));
  }
}

/** A builder that adds where the translator's own does. */
export function termsAt({ func, builder: { block, before, location } }: Translator): TermBuilder {
  return Object.assign(new TermBuilder(func), { block, before, location });
}

export function instructionsOf(func: Func): Value[] {
  const values: Value[] = [];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) values.push(value);
  return values;
}
