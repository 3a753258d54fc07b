/** The instructions that send a payload. */
import { SpvOp } from "@spv2gen/headers";
import { ImageShape, Op, Type, type Value, vectorType } from "@spv2gen/ir";
import { termsAt } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import { flatten } from "../../values.ts";
import { Block } from "./block.ts";
import { Kind, blockOf, blockResult, elementsIn, wordsOf } from "./operands.ts";
import { setPolarities, setReferenceIds } from "./payload-fields.ts";
import { listOf } from "@spv2gen/stage";

type Message = readonly [row: Op, payload: SpvOp, result: SpvOp];

/** How many reference images follow the source; how many packed numbers follow those; and any stream after the payload. */
export type Evaluation = readonly [message: Message, references: number, numbers?: number, streamIn?: SpvOp];

const { SingleStreamIn, DualStreamIn } = Kind;
const search: Message = [Op.VmeSendIME, Kind.ImePayload, Kind.ImeResult];
const searchOneOut: Message = [Op.VmeSendIME, Kind.ImePayload, Kind.SingleStreamOut];
const searchTwoOut: Message = [Op.VmeSendIME, Kind.ImePayload, Kind.DualStreamOut];
const refinement: Message = [Op.VmeSendFBR, Kind.RefPayload, Kind.RefResult];
const check: Message = [Op.VmeSendSIC, Kind.SicPayload, Kind.SicResult];

export const evaluations: Partial<Record<SpvOp, Evaluation>> = {
  [SpvOp.SubgroupAvcImeEvaluateWithSingleReferenceINTEL]: [search, 1],
  [SpvOp.SubgroupAvcImeEvaluateWithDualReferenceINTEL]: [search, 2],
  [SpvOp.SubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL]: [search, 1, 0, SingleStreamIn],
  [SpvOp.SubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL]: [search, 2, 0, DualStreamIn],
  [SpvOp.SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL]: [searchOneOut, 1],
  [SpvOp.SubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL]: [searchTwoOut, 2],
  [SpvOp.SubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL]: [searchOneOut, 1, 0, SingleStreamIn],
  [SpvOp.SubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL]: [searchTwoOut, 2, 0, DualStreamIn],
  [SpvOp.SubgroupAvcRefEvaluateWithSingleReferenceINTEL]: [refinement, 1],
  [SpvOp.SubgroupAvcRefEvaluateWithDualReferenceINTEL]: [refinement, 2],
  [SpvOp.SubgroupAvcRefEvaluateWithMultiReferenceINTEL]: [refinement, 0, 1],
  [SpvOp.SubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL]: [refinement, 0, 2],
  [SpvOp.SubgroupAvcSicEvaluateIpeINTEL]: [check, 0],
  [SpvOp.SubgroupAvcSicEvaluateWithSingleReferenceINTEL]: [check, 1],
  [SpvOp.SubgroupAvcSicEvaluateWithDualReferenceINTEL]: [check, 2],
  [SpvOp.SubgroupAvcSicEvaluateWithMultiReferenceINTEL]: [check, 0, 1],
  [SpvOp.SubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL]: [check, 0, 2],
};

/** An integer search sends this much of its payload, and then any stream. */
const searchElements = 3;
const everyBlock = 0x01010101;

export function evaluate(
  translator: Translator,
  [[row, payloadKind, resultKind], references, numbers = 0, streamIn]: Evaluation,
): readonly Value[] {
  const terms = termsAt(translator);
  const [source, ...others] = listOf(
    1 + references,
    (operand) => flatten(translator.translated(operand, translator.typeOf(operand, SpvOp.TypeVmeImageINTEL)))[0]!,
  );
  const [ids, polarities] = wordsOf(translator, terms, "n".repeat(numbers), 1 + references);
  const payloadOperand = 1 + references + numbers;
  const payload = blockOf(translator, terms, payloadOperand, payloadKind);
  if (references > 0) {
    // Pairs of references follow the source among the kernel's images, and a handle is an image's place there.
    const [first, ...places] = [source!, ...others].map((image) => terms.term(image).resize(Type.I32, false));
    const pairs = places.map((place) => place.sub(first!).sub(1).lshr(1));
    setReferenceIds(payload, [pairs[0]!.or(pairs.at(-1)!.shl(4)).mul(everyBlock)]);
  }
  if (ids) setReferenceIds(payload, [ids]);
  if (polarities) setPolarities(payload, [polarities]);
  const stream = streamIn === undefined ? [] : blockOf(translator, terms, payloadOperand + 1, streamIn).elements;
  const sent =
    row === Op.VmeSendIME ? terms.vector([...payload.elements.slice(0, searchElements), ...stream]) : payload.value;
  const type = vectorType(Type.I32, elementsIn(resultKind));
  const reply = terms.emitList(row, type, [source!, sent, ...others], ImageShape.Plane);
  return blockResult(translator, resultKind, new Block(terms, reply).elements);
}
