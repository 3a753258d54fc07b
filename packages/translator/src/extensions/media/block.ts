import { Op, Type, type Value, lengthOf, mediaLanes, phaseDwords, vectorType } from "@spv2gen/ir";
import type { TermBuilder, Word } from "../../term-builder.ts";
import { listOf } from "@spv2gen/stage";

export const wordBits = 32;

/** Where a field starts, in bits from the start of a block. */
export const at = (phase: number, dword: number, bit = 0): number => (phase * phaseDwords + dword) * wordBits + bit;

const shuffle = (word: Word, lane: Word): Word => word.binary(Op.WaveShuffleIndex, lane.and(mediaLanes - 1));

/** A payload or a result as it is built or taken apart: a block of message phases. */
export class Block {
  readonly terms: TermBuilder;
  value: Value;

  constructor(terms: TermBuilder, value: Value) {
    this.terms = terms;
    this.value = value;
  }

  static zeros(terms: TermBuilder, elements: number): Block {
    return new Block(terms, terms.nullary(Op.CreateMessagePhases, vectorType(Type.I32, elements)));
  }

  get elements(): Value[] {
    const { terms, value } = this;
    return listOf(lengthOf(terms.func.type(value)), (index) => terms.extract(value, index));
  }

  #lane(): Word {
    return this.terms.term(this.terms.nullary(Op.LaneId, Type.I32));
  }
  #operands(start: number): Value[] {
    const dword = Math.floor(start / wordBits);
    const place = [Math.floor(dword / phaseDwords), dword % phaseDwords];
    return [this.value, ...place.map((number) => this.terms.integer(Type.I32, number))];
  }
  #dword(start: number): Word {
    return this.terms.term(this.terms.emitList(Op.GetMessagePhaseXV, Type.I32, this.#operands(start)));
  }

  /** Clears so many bits, and sets those of a word that is shifted to their start. */
  write(start: number, bits: number, word: Word | number): void {
    const { terms } = this;
    const shift = start % wordBits;
    let dword = typeof word === "number" ? terms.number(Type.I32, word << shift) : word.shl(shift);
    if (bits < wordBits) {
      const cleared = (2 ** bits - 1) << shift;
      dword = this.#dword(start).and(~cleared).or(dword);
    }
    this.value = terms.emitList(Op.SetMessagePhaseXV, terms.func.type(this.value), [
      ...this.#operands(start),
      dword.value,
    ]);
  }

  /** Writes a field for each of the first lanes, one after another. A field of 64 bits is given as two words. */
  writeLanes(start: number, bits: number, lanes: number, words: readonly Word[]): void {
    const { terms, elements } = this;
    const [first, dwords] = [start / wordBits, (bits * lanes) / wordBits];
    const dwordAt = (index: Word): Word => {
      if (bits > wordBits) {
        const [low, high] = words.map((word) => shuffle(word, index.lshr(1)));
        return index.and(1).eq(0).select(low!, high!);
      }
      const parts = wordBits / bits;
      const part = (place: number): Word => shuffle(words[0]!, index.mul(parts).add(place)).shl(place * bits);
      return listOf(parts, (place) => part(place)).reduce((all, one) => all.or(one));
    };
    for (let element = Math.floor(first / mediaLanes); element * mediaLanes < first + dwords; element++) {
      const index = this.#lane().add(element * mediaLanes - first);
      const isWhole = first <= element * mediaLanes && first + dwords >= (element + 1) * mediaLanes;
      const dword = dwordAt(index);
      elements[element] = (isWhole ? dword : index.below(dwords).select(dword, terms.term(elements[element]!))).value;
    }
    this.value = terms.vector(elements);
  }

  /** The words of a field. With several, one after another, each lane gets the one that its number modulo their count names. */
  read(start: number, bits: number, count = 1): Word[] {
    const wordAt = (offset: number): Word => {
      if (count === 1) return this.#dword(offset).lshr(offset % wordBits);
      const bit = this.#lane()
        .and(count - 1)
        .mul(bits)
        .add(offset);
      const dword = bit.lshr(Math.log2(wordBits));
      const elementOf = (field: number): number => Math.floor((offset + field * bits) / wordBits / mediaLanes);
      const from = (element: number): Word => shuffle(this.terms.term(this.terms.extract(this.value, element)), dword);
      let word = from(elementOf(0));
      for (let element = elementOf(0) + 1; element <= elementOf(count - 1); element++)
        word = dword.below(element * mediaLanes).select(word, from(element));
      return bits < wordBits ? word.lshr(bit.and(wordBits - 1)) : word;
    };
    if (bits < wordBits) return [wordAt(start).and(2 ** bits - 1)];
    return listOf(bits / wordBits, (index) => wordAt(start + index * wordBits));
  }
}

/** The option that a selector numbers, or else the last. Only a selector that is no constant costs code. */
export function choose(selector: Word, options: readonly (() => Word)[]): Word {
  if (selector.isConstant) return (options[selector.emitter.func.immediate(selector.value)] ?? options.at(-1)!)();
  return options
    .slice(0, -1)
    .reduce((rest, option, index) => selector.eq(index).select(option(), rest), options.at(-1)!());
}
