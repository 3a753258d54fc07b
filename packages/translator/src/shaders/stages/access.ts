/** Loads and stores of inputs and outputs, word by word. A narrow number fills a word, and a 64-bit one takes two. */
import { SpvOp } from "@spv2gen/headers";
import {
  IntPredicate,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  isFloat,
  lengthOf,
  noValue,
  vectorType,
} from "@spv2gen/ir";
import { firstLocationSlot, mostLocations, listOf, slotOf, slotWords } from "@spv2gen/stage";
import type { Translated, Translator } from "../../translator.ts";
import { elementsOf, flatten, withConstant } from "../../values.ts";
import type { WordReader } from "./built-ins.ts";
import {
  type Place,
  type RunTimeIndex,
  elementOf,
  interpolationOf,
  membersOf,
  vertexOf,
  wordOf,
  wordsPerElement,
} from "./places.ts";
import { currentStage } from "./stage.ts";

const { I1, I32, F32 } = Type;
const slotType = vectorType(I32, slotWords);
const pairType = vectorType(I32, 2);

function leavesOf(translator: Translator, place: Place): Place[] {
  const { type } = place;
  if (!type.isAggregate) return [place];
  const element = (index: number): Place =>
    place.lacksVertex ? vertexOf(place, translator.builder.integer(I32, index)) : elementOf(place, index);
  const parts = type.opcode === SpvOp.TypeStruct ? membersOf(place) : listOf(type.length, element);
  return parts.flatMap((part) => leavesOf(translator, part));
}

/** A word that an access may turn out to mean, and when it does. */
interface Candidate {
  readonly offset: number;
  readonly when: Value;
}

/** The run-time indices that rows take are summed, as slots. The others are tried one value after another. */
function resolve(translator: Translator, place: Place): [slots: Value, candidates: Candidate[]] {
  const { builder } = translator;
  const isInRegisters = !place.isOutput && (place.stage === "vertex" || place.stage === "fragment");
  const isSummed = ({ stride }: RunTimeIndex): boolean => stride % slotWords === 0 && !isInRegisters;
  let slots = noValue;
  let candidates: Candidate[] = [{ offset: 0, when: noValue }];
  for (const index of place.indices) {
    const { value, count, stride } = index;
    if (isSummed(index)) {
      const term = withConstant(builder, Op.Mul, value, stride / slotWords);
      slots = slots === noValue ? term : builder.binary(Op.Add, slots, term);
      continue;
    }
    if (count === 0 || candidates.length * count > mostLocations * slotWords)
      translator.invalid(`an input or an output cannot be an array of ${count} elements`);
    candidates = candidates.flatMap(({ offset, when }) =>
      listOf(count, (each) => {
        const matches = builder.icmp(IntPredicate.Eq, value, builder.integer(I32, each));
        return {
          offset: offset + each * stride,
          when: when === noValue ? matches : builder.binary(Op.And, when, matches),
        };
      }),
    );
  }
  return [slots, candidates];
}

function slotRowFor({ stage, isOutput, isPatch }: Place, slot: number): Op {
  const isBuiltIn = slot < firstLocationSlot;
  if (isOutput)
    return !isPatch ? Op.HSOutputCntrlPtInputVec : isBuiltIn ? Op.HSURBPatchHeaderRead : Op.HSPatchConstInputVec;
  if (isPatch) return isBuiltIn ? Op.DSInputTessFactor : Op.DSPatchConstInputVec;
  if (stage === "geometry") return isBuiltIn ? Op.GSsystemValue : Op.GSinputVec;
  return stage === "tessellation-control" ? Op.HSinputVec : Op.ShaderInputVec;
}

const isCopied = ({ isOutput, stage }: Place): boolean => isOutput && stage !== "tessellation-control";

function readerFor(place: Place, slots: Value): WordReader {
  if (typeof place.builtIn?.source === "function") return place.builtIn.source;
  let [lastSlot, lastRow] = [-1, noValue];
  return (translator, word) => {
    const { builder } = translator;
    if (isCopied(place))
      return builder.load(I32, currentStage(translator)!.outputs.address(translator, place, word, slots, false), 4);
    if (place.stage === "fragment")
      return builder.emit(Op.InputVec, I32, builder.integer(I32, interpolationOf(place)), noValue, noValue, word);
    if (slotOf(word) !== lastSlot) {
      const zero = builder.integer(I32, 0);
      lastSlot = slotOf(word);
      const row = slotRowFor(place, lastSlot);
      lastRow = builder.emit(row, slotType, place.vertex ?? zero, slots || zero, noValue, lastSlot);
    }
    return builder.extract(lastRow, word % slotWords);
  };
}

function fromWords({ builder }: Translator, type: Type, word: (index: number) => Value): Value {
  if (type === I1) return builder.icmp(IntPredicate.Ne, word(0), builder.integer(I32, 0));
  if (bitsOf(type) === 64) return builder.emit(Op.JoinPair, type, word(0), word(1));
  if (!isFloat(type)) return builder.resize(type, word(0), false);
  return builder.cast(Op.FPTrunc, type, builder.emit(Op.BitCast, F32, word(0)));
}

function loadLeaf(translator: Translator, place: Place, custom: WordReader | undefined): Value {
  const { builder } = translator;
  const [slots, [first, ...others]] = resolve(translator, place);
  const read = custom ?? readerFor(place, slots);
  const word = (at: number): Value =>
    others.reduce(
      (otherwise, { offset, when }) => builder.select(when, read(translator, at + offset), otherwise),
      read(translator, at + first!.offset),
    );
  const { type } = place;
  const element = (index: number): Value =>
    fromWords(translator, elementType(type.ir), (half) => word(wordOf(place) + index * wordsPerElement(type) + half));
  return builder.vector(listOf(lengthOf(type.ir), element));
}

/** `read` takes the place of the row that would read each word. */
export function loadPlace(translator: Translator, place: Place, read?: WordReader): Translated {
  translator.unit.countLeaves(place.type.leafCount, translator.at);
  const leaves = leavesOf(translator, place).map((leaf) => loadLeaf(translator, leaf, read));
  return place.type.isAggregate ? leaves : leaves[0]!;
}

function toWords({ builder, func, words }: Translator, place: Place, scalar: Value): Value[] {
  const type = func.type(scalar);
  if (bitsOf(type) === 64) return elementsOf(builder, builder.emit(Op.SplitPair, pairType, scalar));
  if (isFloat(type)) return [builder.emit(Op.BitCast, I32, builder.cast(Op.FPExt, F32, scalar))];
  const declared = place.type.members[0] ?? place.type;
  const isSigned = declared.opcode === SpvOp.TypeInt && words[declared.at + 3] === 1;
  return [builder.resize(I32, scalar, isSigned)];
}

function storeWord(translator: Translator, place: Place, word: number, slots: Value, when: Value, value: Value): void {
  const { builder } = translator;
  if (isCopied(place)) {
    const address = currentStage(translator)!.outputs.address(translator, place, word, slots, true);
    builder.store(when === noValue ? value : builder.select(when, value, builder.load(I32, address, 4)), address, 4);
    return;
  }
  const zero = builder.integer(I32, 0);
  const operands = [place.vertex ?? zero, slots || zero, when || builder.integer(I1, 1), value];
  builder.emitList(place.isPatch ? Op.PatchConstantOutput : Op.OutputTessControlPoint, Type.Void, operands, word);
}

export function storePlace(translator: Translator, place: Place, value: Translated): void {
  if (!place.isOutput) translator.invalid("an input cannot be written");
  translator.unit.countLeaves(place.type.leafCount, translator.at);
  const values = flatten(value);
  leavesOf(translator, place).forEach((leaf, index) => {
    const [slots, candidates] = resolve(translator, leaf);
    const words = elementsOf(translator.builder, values[index]!).flatMap((scalar) => toWords(translator, leaf, scalar));
    for (const { offset, when } of candidates)
      words.forEach((word, at) => storeWord(translator, leaf, wordOf(leaf) + offset + at, slots, when, word));
  });
}
