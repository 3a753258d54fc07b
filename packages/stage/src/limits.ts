import type { Position } from "./diagnostic.ts";
import { refuse } from "./errors.ts";

/** Inputs past these sizes are refused at once; below them, time and memory grow with the job. */
export const limits = {
  inputBytes: { most: 1 << 29, of: "bytes of input" },
  assemblyBytes: { most: 1 << 26, of: "bytes of SPIR-V assembly text" },
  machineTextBytes: { most: 1 << 28, of: "bytes of machine assembly text" },
  irTextBytes: { most: 1 << 28, of: "bytes of IR text" },
  irInitializerBytes: { most: 1 << 29, of: "bytes of initializers in IR text" },
  irMetadata: { most: 1 << 18, of: "items of metadata in IR text, with references expanded, beyond one for each byte" },
  argumentBytes: { most: 1 << 29, of: "bytes in one argument of the command" },
  idBound: { most: 1 << 25, of: "SPIR-V ids" },
  typeNesting: { most: 255, of: "levels of nested types" },
  typeBytes: { most: 2 ** 31 - 1, of: "bytes in one type" },
  integerBits: { most: 4096, of: "bits in one integer" },
  floatExponentBits: { most: 32, of: "bits in the exponent of an arbitrary float" },
  fixedPointPlace: { most: 1 << 20, of: "bits between a fixed-point number's top and its point" },
  angleExponent: { most: 1 << 14, of: "as the largest binary exponent of an angle in radians" },
  workingBits: { most: 1024, of: "bits of precision needed for one arbitrary float or fixed-point result" },
  aggregateScalars: { most: 1 << 18, of: "scalars in one aggregate value" },
  moduleAggregateScalars: { most: 1 << 23, of: "scalars in all the aggregate values of one module" },
  translatedValues: { most: 1 << 20, of: "instructions in a translation, beyond four for each word of its SPIR-V" },
  initializerBytes: { most: 1 << 28, of: "bytes in the initializers of one program" },
  kernelArgumentBytes: { most: 1 << 16, of: "bytes in one argument of a kernel" },
  functionInstructions: { most: 1 << 24, of: "instructions in one function after inlining" },
  privateBytes: { most: 1 << 25, of: "bytes of private memory for one work-item" },
  kernelImages: { most: 240, of: "image arguments in one kernel" },
  kernelSamplers: { most: 128, of: "sampler arguments in one kernel" },
  runTimeChoices: { most: 512, of: "images, samplers or strings that one operation may choose from" },
  binaryKernels: { most: 32_000, of: "kernels in one binary" },
  payloadBytes: { most: 0xffe0, of: "bytes of arguments in one kernel" },
  simulatedInstructions: { most: 1_000_000_000, of: "instructions in one simulated launch" },
  groupInstructions: { most: 30_000_000, of: "instructions in one simulated work-group" },
  simulatedBytes: { most: 1 << 30, of: "bytes of simulated data or private memory" },
  drawnVertices: { most: 1 << 22, of: "vertices in one simulated draw" },
  virtualRegisters: { most: 1 << 20, of: "virtual registers in one function" },
} as const;

export type Limits = typeof limits;

export function checkLimit(name: keyof Limits, amount: number, position?: Position): void {
  const { most, of } = limits[name];
  if (amount > most) refuse("limit", `${amount} ${of}; the limit is ${most}`, position);
}
