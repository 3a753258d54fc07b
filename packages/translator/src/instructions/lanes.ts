/** Votes, ballots and shuffles within a subgroup, which is one hardware thread of at most 32 lanes. */
import { GroupOperation, SpvOp } from "@spv2gen/headers";
import {
  type Builder,
  FloatPredicate,
  IntPredicate,
  Op,
  SystemValue,
  Type,
  TypeKind,
  type Value,
  elementType,
  isFloat,
  isPointer,
  vectorType,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { mapElements, reduceElements, withConstant } from "../values.ts";
import { isWorkgroupScope } from "./atomics.ts";
import { extractAt } from "./composites.ts";

const maskBits = 32;
const ballotType = vectorType(Type.I32, 4);
const quadLanes = 4;

export const laneId = ({ builder }: Translator): Value => builder.nullary(Op.LaneId, Type.I32);

/** A bit for each lane that the subgroup has. */
export function laneMask({ builder }: Translator): Value {
  const size = builder.nullary(Op.SystemValue, Type.I32, SystemValue.SubgroupSize);
  return builder.binary(
    Op.LShr,
    builder.integer(Type.I32, -1),
    builder.binary(Op.Sub, builder.integer(Type.I32, maskBits), size),
  );
}

export const ballot = ({ builder }: Translator, holds: Value): Value => builder.emit(Op.WaveBallot, Type.I32, holds);

const isNonZero = ({ builder, func }: Translator, value: Value): Value =>
  builder.icmp(IntPredicate.Ne, value, builder.integer(func.type(value), 0));

export const anyLane = (translator: Translator, holds: Value): Value =>
  isNonZero(translator, ballot(translator, holds));
export const everyLane = (translator: Translator, holds: Value): Value =>
  translator.builder.not(anyLane(translator, translator.builder.not(holds)));

export const firstLane = (translator: Translator): Value =>
  translator.builder.unary(Op.FirstBitLow, ballot(translator, translator.func.constant(Type.I1, 1)));

function asNumber(builder: Builder, element: Value): Value {
  const type = builder.func.type(element);
  if (type === Type.I1) return builder.emit(Op.ZExt, Type.I32, element);
  return isPointer(type) ? builder.emit(Op.PtrToInt, Type.I64, element) : element;
}

/** Applies an operation across lanes to each element of a value. Such operations take numbers, so a bool goes as one. */
export function acrossLanes(
  translator: Translator,
  value: Value,
  apply: (number: Value, index: number) => Value,
): Value {
  const { builder, func } = translator;
  const type = elementType(func.type(value));
  return mapElements(builder, value, (element, index) => {
    const number = apply(asNumber(builder, element), index);
    if (type === Type.I1) return isNonZero(translator, withConstant(builder, Op.And, number, 1));
    return isPointer(type) ? builder.emit(Op.IntToPtr, type, number) : number;
  });
}

export function fromLane(translator: Translator, value: Value, lane: Value): Value {
  return acrossLanes(translator, value, (element) => translator.builder.binary(Op.WaveShuffleIndex, element, lane));
}

export function shuffleXor(translator: Translator, value: Value, bits: Value): Value {
  return acrossLanes(translator, value, (element) => translator.builder.binary(Op.SimdShuffleXor, element, bits));
}

/** `current` and `next` have one type. */
export function shuffleDown(translator: Translator, current: Value, next: Value, distance: Value): Value {
  const { builder } = translator;
  return acrossLanes(translator, current, (own, index) => {
    const following = next === current ? own : asNumber(builder, builder.extract(next, index));
    return builder.ternary(Op.SimdShuffleDown, own, following, distance);
  });
}

export function ballotVector(translator: Translator, holds: Value): Value {
  const zero = translator.builder.integer(Type.I32, 0);
  return translator.builder.vector([ballot(translator, holds), zero, zero, zero]);
}

/** Operand 0 is the scope. */
export function inSubgroup(handler: Handler): Handler {
  return (translator) =>
    isWorkgroupScope(translator)
      ? translator.unsupported("the instruction's scope must be Subgroup", translator.word(0))
      : handler(translator);
}

function shuffle(laneFor: (translator: Translator, operand: Value) => Value): Handler {
  return inSubgroup((translator) =>
    fromLane(translator, translator.plain(1), laneFor(translator, translator.integer(2, Type.I32))),
  );
}

const absolute = shuffle((_, lane) => lane);

export function allEqual(translator: Translator, value: Value): Value {
  const { builder } = translator;
  const first = fromLane(translator, value, firstLane(translator));
  const equal = isFloat(translator.func.type(value))
    ? builder.fcmp(FloatPredicate.Oeq, value, first)
    : builder.icmp(IntPredicate.Eq, value, first);
  return everyLane(translator, reduceElements(builder, Op.And, equal));
}

/** The bits of a ballot operand that stand for the subgroup's lanes. */
function lanesIn(translator: Translator, operand: number): Value {
  return translator.builder.binary(
    Op.And,
    translator.builder.extract(translator.value(operand, ballotType), 0),
    laneMask(translator),
  );
}

function bitOf(translator: Translator, index: Value): Value {
  const { builder } = translator;
  const word = extractAt(
    builder,
    translator.value(1, ballotType),
    withConstant(builder, Op.LShr, index, Math.log2(maskBits)),
  );
  const shifted = builder.binary(Op.LShr, word, withConstant(builder, Op.And, index, maskBits - 1));
  return isNonZero(translator, withConstant(builder, Op.And, shifted, 1));
}

function countBits(translator: Translator): Value {
  const { builder } = translator;
  const operation: GroupOperation = translator.word(1);
  if (operation > GroupOperation.ExclusiveScan) translator.invalid("the operation must be a reduction or a scan");
  let lanes = lanesIn(translator, 2);
  if (operation !== GroupOperation.Reduce) {
    const above = builder.binary(
      Op.Shl,
      builder.integer(Type.I32, operation === GroupOperation.InclusiveScan ? -2 : -1),
      laneId(translator),
    );
    lanes = builder.binary(Op.And, lanes, builder.not(above));
  }
  return asResult(translator, builder.unary(Op.BitCount, lanes));
}

const asResult = (translator: Translator, number: Value): Value =>
  translator.builder.resize(elementType(translator.resultOf(TypeKind.Integer)), number, false);

export const laneHandlers: Handlers = {
  [SpvOp.GroupNonUniformElect]: inSubgroup((translator) =>
    translator.builder.icmp(IntPredicate.Eq, laneId(translator), firstLane(translator)),
  ),
  [SpvOp.GroupNonUniformAll]: inSubgroup((translator) => everyLane(translator, translator.value(1, Type.I1))),
  [SpvOp.GroupNonUniformAny]: inSubgroup((translator) => anyLane(translator, translator.value(1, Type.I1))),
  [SpvOp.GroupNonUniformAllEqual]: inSubgroup((translator) => allEqual(translator, translator.plain(1))),

  [SpvOp.GroupNonUniformBallot]: inSubgroup((translator) => ballotVector(translator, translator.value(1, Type.I1))),
  [SpvOp.GroupNonUniformInverseBallot]: inSubgroup((translator) => bitOf(translator, laneId(translator))),
  [SpvOp.GroupNonUniformBallotBitExtract]: inSubgroup((translator) =>
    bitOf(translator, translator.integer(2, Type.I32)),
  ),
  [SpvOp.GroupNonUniformBallotBitCount]: inSubgroup(countBits),
  [SpvOp.GroupNonUniformBallotFindLSB]: inSubgroup((translator) =>
    asResult(translator, translator.builder.unary(Op.FirstBitLow, lanesIn(translator, 1))),
  ),
  [SpvOp.GroupNonUniformBallotFindMSB]: inSubgroup((translator) =>
    asResult(
      translator,
      withConstant(
        translator.builder,
        Op.Xor,
        translator.builder.unary(Op.LeadingZeros, lanesIn(translator, 1)),
        maskBits - 1,
      ),
    ),
  ),

  [SpvOp.GroupNonUniformBroadcast]: absolute,
  [SpvOp.GroupNonUniformBroadcastFirst]: inSubgroup((translator) =>
    fromLane(translator, translator.plain(1), firstLane(translator)),
  ),
  [SpvOp.GroupNonUniformShuffle]: absolute,
  [SpvOp.GroupNonUniformShuffleXor]: inSubgroup((translator) =>
    shuffleXor(translator, translator.plain(1), translator.integer(2, Type.I32)),
  ),
  [SpvOp.GroupNonUniformShuffleUp]: shuffle((translator, distance) =>
    translator.builder.binary(Op.Sub, laneId(translator), distance),
  ),
  [SpvOp.GroupNonUniformShuffleDown]: inSubgroup((translator) =>
    shuffleDown(translator, translator.plain(1), translator.plain(1), translator.integer(2, Type.I32)),
  ),
  [SpvOp.GroupNonUniformQuadBroadcast]: shuffle((translator, index) =>
    translator.builder.binary(Op.Add, withConstant(translator.builder, Op.And, laneId(translator), -quadLanes), index),
  ),
  // The directions 0, 1 and 2 are across, down and both.
  [SpvOp.GroupNonUniformQuadSwap]: inSubgroup((translator) =>
    shuffleXor(
      translator,
      translator.plain(1),
      withConstant(translator.builder, Op.Add, translator.integer(2, Type.I32), 1),
    ),
  ),
};
