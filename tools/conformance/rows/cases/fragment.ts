/** A fragment shader's inputs, derivatives, discards and writes. */
import assert from "node:assert/strict";
import { compile } from "@spv2gen/compiler";
import { Op } from "@spv2gen/ir";
import { type Draw, loadProgram } from "@spv2gen/simulator";
import {
  type FragmentParts,
  asFloat,
  eachSample,
  floatTarget,
  fragmentText,
  pixelInput,
  pixelNumbers,
  samplePlaces,
  unwritten,
  vertexText,
  wholeTarget,
} from "../../../../packages/compiler/test/fragment-shader.ts";
import type { RowCase } from "../case.ts";

const samples = 4;
const tolerance = 1e-4;

function drawCase(
  name: string,
  rows: Op[],
  parts: FragmentParts,
  color: (x: number, y: number) => number[],
  state: Partial<Draw> = {},
): RowCase {
  return {
    name,
    rows,
    source: fragmentText(parts),
    devices: ({ hasGraphics }) => hasGraphics,
    evidence: "values",
    restsOn: "Mesa's code, which the simulator runs on the same payloads and messages",
    check(binary, device) {
      const target = floatTarget(samples);
      const vertex = loadProgram(compile(vertexText(), { device: device.name }).output);
      loadProgram(binary).draw({ ...wholeTarget, ...state, target, with: [vertex] });
      const expected = eachSample(color, samples);
      target.colors[0]!.data.forEach((value, index) =>
        assert(Math.abs(value - expected[index]!) < tolerance, `channel ${index} is ${value}, not ${expected[index]}`),
      );
    },
  };
}

export const cases: RowCase[] = [
  drawCase(
    "an input at the centre, the centroid, a sample and an offset",
    [Op.InputVec, Op.PullCentroidBarys, Op.PullSampleIndexBarys, Op.PullSnappedBarys, Op.RTWrite],
    {
      capabilities: ["InterpolationFunction"],
      inputs: { place: ["f32", "Location 0"] },
      declarations: "%offset = OpConstantComposite %f32x2 %f32_m0p25 %f32_0",
      body: `%a = OpExtInst %f32 %glsl InterpolateAtCentroid %placeAt
        %b = OpExtInst %f32 %glsl InterpolateAtSample %placeAt %u32_1
        %c = OpExtInst %f32 %glsl InterpolateAtOffset %placeAt %offset
        %color = OpCompositeConstruct %f32x4 %place %a %b %c`,
    },
    (x) => [x + 0.5, x + 0.5, x + samplePlaces[1][0], x + 0.25],
  ),
  drawCase(
    "the derivatives of x times y",
    [Op.GradientX, Op.GradientY, Op.GradientXfine, Op.GradientYfine],
    {
      capabilities: ["DerivativeControl"],
      inputs: pixelInput,
      body: `${pixelNumbers}
        %product = OpIMul %u32 %x %y
        %value = OpConvertUToF %f32 %product
        %a = OpDPdxCoarse %f32 %value
        %b = OpDPdyCoarse %f32 %value
        %c = OpDPdxFine %f32 %value
        %d = OpDPdyFine %f32 %value
        %color = OpCompositeConstruct %f32x4 %a %b %c %d`,
    },
    (x, y) => [y & ~1, x & ~1, y, x],
  ),
  drawCase(
    "a demoted pixel is a helper to its neighbour",
    [Op.Discard, Op.InitDiscardMask, Op.UpdateDiscardMask, Op.GetPixelMask],
    {
      capabilities: ["DemoteToHelperInvocation", "DerivativeControl"],
      extensions: ["SPV_EXT_demote_to_helper_invocation"],
      inputs: pixelInput,
      body: `${pixelNumbers}
        %third = OpIEqual %bool %x %u32_3
        OpSelectionMerge %after None
        OpBranchConditional %third %then %after
        %then = OpLabel
        OpDemoteToHelperInvocation
        OpBranch %after
        %after = OpLabel
        %helps = OpIsHelperInvocationEXT %bool
        ${asFloat("own", "helps")}
        %beside = OpDPdxFine %f32 %own
        %color = OpCompositeConstruct %f32x4 %beside %own %own %own`,
    },
    (x) => (x === 3 ? [unwritten, unwritten, unwritten, unwritten] : [Number(x === 2), 0, 0, 0]),
  ),
  drawCase(
    "a second source",
    [Op.RTDualBlendSource],
    {
      inputs: pixelInput,
      outputs: { color: ["f32x4", "Location 0", "Index 0"], weight: ["f32x4", "Location 0", "Index 1"] },
      body: `%color = OpVectorShuffle %f32x4 %at %at 0 0 1 1
        %weight = OpCompositeConstruct %f32x4 %f32_0p5 %f32_0p25 %f32_1 %f32_0`,
    },
    (x, y) => [(x + 0.5) / 2, (x + 0.5) / 4, y + 0.5, 0],
    { blend: { source: "src1-color", destination: "zero" } },
  ),
];
