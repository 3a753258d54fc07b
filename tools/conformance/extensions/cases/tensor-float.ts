import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";
import { usesIf } from "../matrices.ts";

/** The bits before and after. */
const samples = [
  [0x3f800000, 0x3f800000],
  [0x3f800fff, 0x3f800000],
  // Ties go to the even neighbour.
  [0x3f801000, 0x3f800000],
  [0x3f803000, 0x3f804000],
  [0xbf801001, 0xbf802000],
  [0x3ffff000, 0x40000000],
  [0x7f7fefff, 0x7f7fe000],
  [0x7f7ff000, 0x7f800000],
  [0xff800000, 0xff800000],
  [0x80000000, 0x80000000],
  [0x00800001, 0x00800000],
  [0x40490fdb, 0x40490000],
  // A NaN stays one, even if only its lowest bit says so or a carry would leave the exponent.
  [0x7f800001, 0x7fc00000],
  [0xffffffff, 0x7fc00000],
  [0x7fc00000, 0x7fc00000],
  [0xc2f6e979, 0xc2f6e000],
] as const;

const floats = (side: 0 | 1): Float32Array => new Float32Array(Uint32Array.from(samples, (pair) => pair[side]).buffer);

export const cases: readonly ExtensionCase[] = [
  {
    name: "rounding",
    source: elementwiseText({
      extensions: ["SPV_INTEL_tensor_float32_conversion"],
      capabilities: ["TensorFloat32RoundingINTEL"],
      declarations: "%tie = OpConstant %f32 1.00146484375",
      inputs: { x: "f32" },
      outputs: { y: "f32", z: "f32", folded: "f32" },
      body: `
        %y = OpRoundFToTF32INTEL %f32 %x
        %pair = OpCompositeConstruct %f32x2 %tie %x
        %both = OpRoundFToTF32INTEL %f32x2 %pair
        %folded = OpCompositeExtract %f32 %both 0
        %z = OpCompositeExtract %f32 %both 1`,
    }),
    launch: () => ({
      global: [samples.length],
      arguments: [input(floats(0)), output(floats(1)), output(floats(1)), output(floats(1).fill(1.001953125))],
    }),
    asm: (device) => usesIf(device.hasTensorFloat32, ":tf32"),
  },
];
