/** A message names one surface and one sampler for all its lanes. These give it values that all its lanes share. */
import { Op, Type } from "@spv2gen/ir";
import { isGroupInvariant } from "../facts.ts";
import { branch, repeat } from "../flow.ts";
import type { Term } from "../term.ts";

/** A word of the first active lane, which code generation knows to be uniform. It is free if the word is. */
export function fromFirstLane(word: Term): Term {
  const { emitter } = word;
  const active = emitter.term(emitter.emit(Op.WaveBallot, Type.I32, emitter.integer(Type.I1, 1)));
  return emitter.term(emitter.keep(Op.WaveShuffleIndex, Type.I32, word.value, active.unary(Op.FirstBitLow).value));
}

/** Runs `body` once for each distinct list of words, in the lanes that have it. Gives each lane its own results. */
export function forEachDistinct(words: readonly Term[], body: (shared: Term[]) => Term[]): Term[] {
  const { emitter } = words[0]!;
  const varying = [...words.keys()].filter((index) => !isGroupInvariant(emitter, words[index]!.value));
  if (varying.length === 0) return body(words.map(fromFirstLane));
  let results: Term[] = [];
  const unusedState = emitter.number(Type.I32, 0);
  repeat<[Term]>([unusedState], () => {
    const shared = words.map(fromFirstLane);
    const isServed = varying.map((index) => words[index]!.eq(shared[index]!)).reduce((all, one) => all.and(one));
    results = branch(
      isServed,
      () => (results = body(shared)),
      () => results.map(({ type }) => emitter.term(emitter.func.undef(type))),
    );
    return { next: [unusedState], again: isServed.not() };
  });
  return results;
}
