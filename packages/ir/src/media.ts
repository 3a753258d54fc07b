/**
 * A phase is 32 bytes of a message. A block of phases is an i32, or a vector of them, that 16 lanes hold together: each
 * element is two phases, with lane n holding its dword n. So all 16 lanes must be active wherever a block is live.
 */
import type { Func, Value } from "./func.ts";
import { Op } from "./op.ts";
import { listOf } from "@spv2gen/stage";

/** The subgroup size of a kernel that has any of these rows. */
export const mediaLanes = 16;
export const phaseDwords = 8;

export const isMotionRow = (op: Op): boolean => op === Op.VmeSendIME || op === Op.VmeSendFBR || op === Op.VmeSendSIC;

export const isAnalyticsRow = (op: Op): boolean => op >= Op.VaErode && op <= Op.VaBoolSum;

/** A row of message phases, motion estimation or video analytics. */
export const isMediaRow = (op: Op): boolean =>
  (op >= Op.CreateMessagePhases && op <= Op.VaBoolSum) || op === Op.VmeSendSIC;

/** Whether an analytics row's second operand is a sampler, whose state holds the filter. */
export const takesFilter = (op: Op): boolean => op >= Op.VaErode && op <= Op.VaConvolveGRF16x4;

/** The lane that a lowered `SetMessagePhaseX` is to. */
export const writtenLane = (func: Func, write: Value): number =>
  func.immediate(func.arg(write, 1)) * phaseDwords + func.immediate(func.arg(write, 2));

export const firstReference = 2;

/** The reference images of a message to the motion estimator. Lowering leaves every one that they could be. */
export const referencesOf = (func: Func, message: Value): Value[] =>
  listOf(func.argCount(message) - firstReference, (index) => func.arg(message, firstReference + index));
