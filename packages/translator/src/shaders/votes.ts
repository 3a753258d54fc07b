/** SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote: earlier forms of the core's subgroup instructions, with no scope. */
import { SpvOp } from "@spv2gen/headers";
import { Type } from "@spv2gen/ir";
import { allEqual, anyLane, ballotVector, everyLane, firstLane, fromLane } from "../instructions/lanes.ts";
import type { Handlers } from "../translator.ts";

export const voteHandlers: Handlers = {
  [SpvOp.SubgroupBallotKHR]: (translator) => ballotVector(translator, translator.value(0, Type.I1)),
  [SpvOp.SubgroupFirstInvocationKHR]: (translator) => fromLane(translator, translator.plain(0), firstLane(translator)),
  [SpvOp.SubgroupReadInvocationKHR]: (translator) =>
    fromLane(translator, translator.plain(0), translator.integer(1, Type.I32)),
  [SpvOp.SubgroupAllKHR]: (translator) => everyLane(translator, translator.value(0, Type.I1)),
  [SpvOp.SubgroupAnyKHR]: (translator) => anyLane(translator, translator.value(0, Type.I1)),
  [SpvOp.SubgroupAllEqualKHR]: (translator) => allEqual(translator, translator.plain(0)),
};
