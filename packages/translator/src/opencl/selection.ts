import { OpenClStd, SpvOp } from "@spv2gen/headers";
import {
  IntPredicate,
  Op,
  type Type,
  TypeKind,
  type Value,
  bitsOf,
  elementType,
  integerType,
  isFloat,
  isVector,
  lengthOf,
  withElement,
} from "@spv2gen/ir";
import { extractAt } from "../instructions/composites.ts";
import type { Handlers, Translator } from "../translator.ts";
import { mapElements, withConstant } from "../values.ts";

const numberResult = (translator: Translator): Type =>
  translator.resultOf(isFloat(translator.type.ir) ? TypeKind.Float : TypeKind.Integer);
const bitsLike = (type: Type): Type => withElement(type, integerType(bitsOf(type)));

/** A vector chooses by each element's top bit, and a scalar by any bit. */
function select(translator: Translator): Value {
  const { builder } = translator;
  const type = numberResult(translator);
  const conditionType = withElement(type, elementType(translator.func.type(translator.integers(2))));
  const holds = builder.icmp(
    isVector(type) ? IntPredicate.Slt : IntPredicate.Ne,
    translator.value(2, conditionType),
    builder.integer(conditionType, 0),
  );
  return builder.select(holds, translator.value(1, type), translator.value(0, type));
}

function bitselect(translator: Translator): Value {
  const { builder } = translator;
  const type = numberResult(translator);
  const bits = (operand: number): Value => builder.cast(Op.BitCast, bitsLike(type), translator.value(operand, type));
  const whenClear = bits(0);
  const changes = builder.binary(Op.And, builder.binary(Op.Xor, whenClear, bits(1)), bits(2));
  return builder.cast(Op.BitCast, type, builder.binary(Op.Xor, whenClear, changes));
}

/** Only the bits of the mask that can number an element count. */
function shuffle(translator: Translator): Value {
  const { builder, func } = translator;
  const type = translator.typeOf(0, SpvOp.TypeVector).ir;
  const first = translator.value(0, type);
  const mask = translator.integers(translator.count - 1);
  if (translator.count === 2) return mapElements(builder, mask, (index) => extractAt(builder, first, index));
  const second = translator.value(1, type);
  return mapElements(builder, mask, (index) => {
    if (func.isConstant(index))
      return extractAt(builder, func.immediate(index) & lengthOf(type) ? second : first, index);
    const isFirst = builder.icmp(
      IntPredicate.Eq,
      withConstant(builder, Op.And, index, lengthOf(type)),
      builder.integer(func.type(index), 0),
    );
    return builder.select(isFirst, extractAt(builder, first, index), extractAt(builder, second, index));
  });
}

export const selectionHandlers: Handlers<OpenClStd> = {
  [OpenClStd.select]: select,
  [OpenClStd.bitselect]: bitselect,
  [OpenClStd.shuffle]: shuffle,
  [OpenClStd.shuffle2]: shuffle,
};
