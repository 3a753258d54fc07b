import { MotionKernel } from "../../media/builder.ts";
import { motionKernels } from "../../media/motion-kernels.ts";
import { recordedLaunches } from "../../media/recorded.ts";
import type { ExtensionCase } from "../case.ts";

const { refinements, checks } = motionKernels;

function textOf(write: (k: MotionKernel) => void): string {
  const kernel = new MotionKernel();
  write(kernel);
  return kernel.text;
}

export const cases: readonly ExtensionCase[] = [
  ...Object.entries(motionKernels).map(([name, { text }]): ExtensionCase => ({
    name,
    source: text,
    launch: () => recordedLaunches(name),
    needsIgc: () => true,
  })),
  {
    name: "a launch without the media units",
    source: checks!.text,
    launch: () => ({ ...checks!.launch(0), fault: /motion estimation cannot be simulated/ }),
  },
  {
    name: "a device without the unit",
    source: refinements!.text,
    devices: ({ hasMediaSampler }) => !hasMediaSampler,
    refusal: /SPV_INTEL_device_side_avc_motion_estimation needs a motion estimator, and \S+ has none/,
  },
  {
    name: "subgroups of another size",
    source: `OpCapability SubgroupDispatch\nOpExecutionMode %k SubgroupSize 8\n${refinements!.text}`,
    devices: ({ hasMediaSampler }) => hasMediaSampler,
    refusal: /need the sizes 16 and 8 at once/,
  },
  {
    name: "a payload of another kind",
    source: textOf((k) =>
      k.avc("ImeSetUnidirectionalMixDisable", "ImePayload", k.avc("SicInitialize", "SicPayload", k.input("u16x2"))),
    ),
    devices: ({ hasMediaSampler }) => hasMediaSampler,
    refusal: /operand 1 is not of an OpTypeAvcImePayloadINTEL/,
  },
];
