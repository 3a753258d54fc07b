import type { BuiltInExtension } from "../extension.ts";
import { motionEstimationHooks } from "./motion-estimation.ts";

const name = "SPV_INTEL_device_side_avc_motion_estimation";

export const mediaFamily: readonly BuiltInExtension[] = [
  {
    name,
    class: "executes",
    support: ({ hasMediaSampler }) => (hasMediaSampler ? "native" : "refused"),
    summary: "Searches, refines and checks H.264 macroblocks on Gen9's motion estimator, in subgroups of 16.",
    activate: (unit) => motionEstimationHooks(unit, name),
  },
];
