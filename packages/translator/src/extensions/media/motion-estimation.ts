/** SPV_INTEL_device_side_avc_motion_estimation. Its payloads and results are blocks of message phases, held as structs of i32. */
import { SpvOp } from "@spv2gen/headers";
import { Type, mediaLanes } from "@spv2gen/ir";
import { imageOf } from "../../instructions/image-type.ts";
import { type TermBuilder, type Word, termsAt } from "../../term-builder.ts";
import type { Translated, Translator } from "../../translator.ts";
import { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { Block, wordBits } from "./block.ts";
import { costTables, fixedCosts } from "./cost-tables.ts";
import { defaultCost } from "./costs.ts";
import { evaluate, evaluations } from "./evaluations.ts";
import { Kind, type Letters, blockOf, blockResult, elementsIn, resultFrom, wordsOf } from "./operands.ts";
import { type PayloadRow, payloadRows } from "./payload-fields.ts";
import {
  bordersReached,
  readStream,
  referencePolarities,
  resultFields,
  streamFields,
  streamOf,
} from "./result-fields.ts";
import { adjustedOffset, referenceWindowSize } from "./windows.ts";
import { listOf } from "@spv2gen/stage";

type Translate = (translator: Translator, terms: TermBuilder) => Translated;

/** From one kind to another. A result loses its streams, and a stream is those alone. */
const conversions: Partial<Record<SpvOp, readonly [from: SpvOp, to: SpvOp]>> = {
  [SpvOp.SubgroupAvcMceConvertToImePayloadINTEL]: [Kind.McePayload, Kind.ImePayload],
  [SpvOp.SubgroupAvcMceConvertToRefPayloadINTEL]: [Kind.McePayload, Kind.RefPayload],
  [SpvOp.SubgroupAvcMceConvertToSicPayloadINTEL]: [Kind.McePayload, Kind.SicPayload],
  [SpvOp.SubgroupAvcMceConvertToImeResultINTEL]: [Kind.MceResult, Kind.ImeResult],
  [SpvOp.SubgroupAvcMceConvertToRefResultINTEL]: [Kind.MceResult, Kind.RefResult],
  [SpvOp.SubgroupAvcMceConvertToSicResultINTEL]: [Kind.MceResult, Kind.SicResult],
  [SpvOp.SubgroupAvcImeConvertToMcePayloadINTEL]: [Kind.ImePayload, Kind.McePayload],
  [SpvOp.SubgroupAvcRefConvertToMcePayloadINTEL]: [Kind.RefPayload, Kind.McePayload],
  [SpvOp.SubgroupAvcSicConvertToMcePayloadINTEL]: [Kind.SicPayload, Kind.McePayload],
  [SpvOp.SubgroupAvcImeConvertToMceResultINTEL]: [Kind.ImeResult, Kind.MceResult],
  [SpvOp.SubgroupAvcRefConvertToMceResultINTEL]: [Kind.RefResult, Kind.MceResult],
  [SpvOp.SubgroupAvcSicConvertToMceResultINTEL]: [Kind.SicResult, Kind.MceResult],
  [SpvOp.SubgroupAvcImeStripSingleReferenceStreamoutINTEL]: [Kind.SingleStreamOut, Kind.ImeResult],
  [SpvOp.SubgroupAvcImeStripDualReferenceStreamoutINTEL]: [Kind.DualStreamOut, Kind.ImeResult],
  [SpvOp.SubgroupAvcImeGetSingleReferenceStreaminINTEL]: [Kind.SingleStreamOut, Kind.SingleStreamIn],
  [SpvOp.SubgroupAvcImeGetDualReferenceStreaminINTEL]: [Kind.DualStreamOut, Kind.DualStreamIn],
};

function convert(translator: Translator, terms: TermBuilder, [from, to]: readonly [SpvOp, SpvOp]): Translated {
  const block = blockOf(translator, terms, 0, from);
  const kept = block.elements.slice(0, elementsIn(to));
  const isStream = to === Kind.SingleStreamIn || to === Kind.DualStreamIn;
  const streams = (): Word[] => kept.flatMap((_, reference) => block.read(streamOf(reference), wordBits, mediaLanes));
  return blockResult(translator, to, isStream ? streams().map(({ value }) => value) : kept);
}

function writePayload(translator: Translator, terms: TermBuilder, [kind, letters, ...writes]: PayloadRow): Translated {
  const words = wordsOf(translator, terms, letters);
  const payload =
    translator.count > letters.length
      ? blockOf(translator, terms, letters.length, kind)
      : Block.zeros(terms, elementsIn(kind));
  for (const write of writes) write(payload, words);
  return blockResult(translator, kind, payload.elements);
}

/** An instruction that gives a number, from its first operands. */
const computed =
  (
    letters: Letters,
    compute: (words: Word[], translator: Translator, terms: TermBuilder) => Word | Word[],
  ): Translate =>
  (translator, terms) =>
    resultFrom(translator, terms, [compute(wordsOf(translator, terms, letters), translator, terms)].flat());

/** A direction's two bits, plus 1, enable its vectors. */
const skipMask = ([partition, directions]: readonly Word[]): Word =>
  directions!.add(partition!.eq(0).select(partition!.like(1), 0x55)).shl(24);

function vmeImage(translator: Translator): Translated {
  const { type } = translator;
  if (type.opcode !== SpvOp.TypeVmeImageINTEL) translator.invalid("the result type is not a VME image");
  if (imageOf(translator, type.member(0)).typeName !== "image2d_t")
    translator.invalid("a VME image must be a plain 2D image");
  return type.members.flatMap((member, operand) => translator.translated(operand, member));
}

function fromRows<Row>(rows: Partial<Record<SpvOp, Row>>, make: (row: Row) => Translate): Record<string, Translate> {
  return Object.fromEntries(Object.entries(rows).map(([opcode, row]) => [opcode, make(row)]));
}

const translations = (): Record<string, Translate> => ({
  ...fromRows(conversions, (row) => (translator, terms) => convert(translator, terms, row)),
  ...fromRows(payloadRows, (row) => (translator, terms) => writePayload(translator, terms, row)),
  ...fromRows(evaluations, (row) => (translator) => evaluate(translator, row)),
  ...fromRows(costTables, (table) => computed("nn", (words, translator) => defaultCost(translator, table, words))),
  ...fromRows(fixedCosts, (costs) => computed("", (_, __, terms) => costs.map((cost) => terms.number(Type.I32, cost)))),
  ...fromRows(resultFields, ([kind, ...field]) =>
    computed("", (_, translator, terms) => blockOf(translator, terms, 0, kind).read(...field)),
  ),
  ...fromRows(streamFields, ([kind, byShape]) =>
    computed("", (_, translator, terms) => {
      const choices = wordsOf(translator, terms, "n".repeat(translator.count - 1), 1);
      return readStream(blockOf(translator, terms, 0, kind), byShape, choices);
    }),
  ),
  [SpvOp.VmeImageINTEL]: vmeImage,
  [SpvOp.SubgroupAvcImeRefWindowSizeINTEL]: computed("nn", referenceWindowSize),
  [SpvOp.SubgroupAvcImeAdjustRefOffsetINTEL]: computed("pppp", adjustedOffset),
  [SpvOp.SubgroupAvcSicGetMotionVectorMaskINTEL]: computed("nn", skipMask),
  [SpvOp.SubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL]: computed("nn", referencePolarities),
  [SpvOp.SubgroupAvcImeGetBorderReachedINTEL]: computed("n", ([image], translator, terms) =>
    bordersReached(blockOf(translator, terms, 1, Kind.ImeResult), image!),
  ),
});

export function motionEstimationHooks(unit: Unit, name: string): Hooks {
  const { types, spirv } = unit;
  const { target } = unit.linker;
  const intercept =
    (translate: Translate): Interceptor =>
    (translator) =>
      target?.hasMediaSampler === false
        ? translator.unsupported(`${name} needs a motion estimator, and ${target.name} has none`)
        : translate(translator, termsAt(translator));
  const describeBlock = (type: SpirvType): void =>
    types.describeStruct(
      type,
      listOf(elementsIn(type.opcode), () => types.plain(Type.I32)),
    );
  return {
    types: {
      ...Object.fromEntries(Object.values(Kind).map((kind) => [kind, describeBlock])),
      [SpvOp.TypeVmeImageINTEL](type) {
        const id = spirv.words[type.at + 2]!;
        const image = types.member(type, id);
        if (image.opcode !== SpvOp.TypeImage) unit.refuse("invalid", "the id is not an image type", type.at, id);
        types.describeStruct(type, [image, types.describeHandle(new SpirvType(type.at, SpvOp.TypeSampler), "")]);
      },
    },
    instructions: Object.fromEntries(
      Object.entries(translations()).map(([opcode, translate]) => [opcode, intercept(translate)]),
    ),
  };
}
