/** Intel's shuffles, the rotation, and AMD's swizzles. */
import { SpvOp } from "@spv2gen/headers";
import { IntPredicate, Op, Type, TypeKind, type Value, elementType, lengthOf, vectorType } from "@spv2gen/ir";
import { extractAt } from "../../instructions/composites.ts";
import {
  acrossLanes,
  ballot,
  fromLane,
  inSubgroup,
  laneId,
  shuffleDown,
  shuffleXor,
} from "../../instructions/lanes.ts";
import type { Translator } from "../../translator.ts";
import { elementsOf, withConstant } from "../../values.ts";
import type { Interceptors } from "../extension.ts";

const quadLanes = 4;
const lastLane = 31;

const simdSize = ({ builder }: Translator): Value => builder.nullary(Op.SimdSize, Type.I32);

/** Operands 0 and 1, which have one type. */
function twoValues(translator: Translator): [Value, Value] {
  const first = translator.plain(0);
  return [first, translator.value(1, translator.func.type(first))];
}

export const intelShuffles = (): Interceptors => ({
  [SpvOp.SubgroupShuffleINTEL]: (translator) =>
    fromLane(translator, translator.plain(0), translator.integer(1, Type.I32)),
  [SpvOp.SubgroupShuffleXorINTEL]: (translator) =>
    shuffleXor(translator, translator.plain(0), translator.integer(1, Type.I32)),
  [SpvOp.SubgroupShuffleDownINTEL]: (translator) =>
    shuffleDown(translator, ...twoValues(translator), translator.integer(2, Type.I32)),
  [SpvOp.SubgroupShuffleUpINTEL](translator) {
    const distance = translator.builder.binary(Op.Sub, simdSize(translator), translator.integer(2, Type.I32));
    return shuffleDown(translator, ...twoValues(translator), distance);
  },
});

function rotate(translator: Translator): Value {
  const { builder } = translator;
  const cluster = translator.count > 3 ? translator.constant(3) : undefined;
  if (cluster !== undefined && !Number.isInteger(Math.log2(cluster)))
    translator.invalid("the cluster's size must be a power of two");
  const size =
    cluster === undefined ? simdSize(translator) : builder.integer(Type.I32, Math.min(cluster, lastLane + 1));
  const lane = laneId(translator);
  const moved = builder.binary(Op.Add, lane, translator.integer(2, Type.I32));
  const changed = builder.binary(Op.And, builder.binary(Op.Xor, lane, moved), withConstant(builder, Op.Sub, size, 1));
  return fromLane(translator, translator.plain(1), builder.binary(Op.Xor, lane, changed));
}

export const rotation = (): Interceptors => ({ [SpvOp.GroupNonUniformRotateKHR]: inSubgroup(rotate) });

enum AmdBallot {
  Swizzle = 1,
  MaskedSwizzle,
  WriteInvocation,
  CountLower,
}

/** Operand 0 of a lane, or zeros if that is not active. */
function fromActiveLane(translator: Translator, lane: Value): Value {
  const { builder, func } = translator;
  const active = builder.binary(Op.LShr, ballot(translator, func.constant(Type.I1, 1)), lane);
  const isActive = builder.icmp(
    IntPredicate.Ne,
    withConstant(builder, Op.And, active, 1),
    builder.integer(Type.I32, 0),
  );
  return acrossLanes(translator, translator.plain(0), (own) =>
    builder.select(isActive, builder.binary(Op.WaveShuffleIndex, own, lane), func.constant(func.type(own), 0)),
  );
}

export const amdInstructions = (): Interceptors<AmdBallot> => ({
  [AmdBallot.Swizzle](translator) {
    const { builder } = translator;
    const lane = laneId(translator);
    const offset = extractAt(builder, translator.value(1, vectorType(Type.I32, quadLanes)), lane);
    const within = withConstant(builder, Op.And, offset, quadLanes - 1);
    return fromActiveLane(translator, builder.binary(Op.Or, withConstant(builder, Op.And, lane, -quadLanes), within));
  },
  [AmdBallot.MaskedSwizzle](translator) {
    const { builder } = translator;
    const ops = [Op.And, Op.Or, Op.Xor];
    const masks = elementsOf(builder, translator.value(1, vectorType(Type.I32, ops.length)));
    const lane = masks.reduce((bits, mask, index) => builder.binary(ops[index]!, bits, mask), laneId(translator));
    return fromActiveLane(translator, withConstant(builder, Op.And, lane, lastLane));
  },
  [AmdBallot.WriteInvocation](translator) {
    const { builder, func } = translator;
    const [kept, written] = twoValues(translator);
    const isChosen = builder.icmp(IntPredicate.Eq, laneId(translator), translator.integer(2, Type.I32));
    return builder.select(builder.splat(vectorType(Type.I1, lengthOf(func.type(kept))), isChosen), written, kept);
  },
  // The specification's mask has 32 bits and glslang's 64. No lane has a bit above the first 32.
  [AmdBallot.CountLower](translator) {
    const { builder } = translator;
    const lower = builder.not(builder.binary(Op.Shl, builder.integer(Type.I32, -1), laneId(translator)));
    const count = builder.unary(Op.BitCount, builder.binary(Op.And, lower, translator.integer(0, Type.I32)));
    return builder.resize(elementType(translator.resultOf(TypeKind.Integer)), count, false);
  },
});
