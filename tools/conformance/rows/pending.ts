import { Op } from "@spv2gen/ir";

/** The required rows that have no case yet. The tests fail if one of these has a case, or if any other has none. */
export const pendingRows: readonly Op[] = [
  Op.InputVec,
  Op.Discard,
  Op.InitDiscardMask,
  Op.UpdateDiscardMask,
  Op.GetPixelMask,
  Op.PullSampleIndexBarys,
  Op.PullSnappedBarys,
  Op.PullCentroidBarys,
  Op.RTWrite,
  Op.RTDualBlendSource,
  Op.GradientX,
  Op.GradientY,
  Op.GradientXfine,
  Op.GradientYfine,
];
