/**
 * Operations on floats. For doubles they give the rounded result; for narrower types a double that rounds as the exact
 * result would, which the conversion to the destination then rounds.
 */
import { DataType, type Instruction, Opcode, typeOf } from "@spv2gen/machine";
import { Rounding, formatOfType, lostInSum, roundToFormat, roundToInteger, roundToOdd } from "../numbers/formats.ts";
import { fusedMultiplyAdd, zeroSum } from "../numbers/fused.ts";
import { copy, eachLane } from "./integer.ts";
import { type Operation, a, b, c, result } from "./lanes.ts";

/** The product of two narrow floats is exact, so this is also their fused multiply-add. */
function narrowSum(x: number, y: number, rounding: Rounding): number {
  const sum = x + y;
  return sum === 0 ? zeroSum(x, y, rounding) : roundToOdd(sum, lostInSum(x, y, sum));
}

const narrow: Partial<Record<Opcode, Operation>> = {
  [Opcode.Add]: (count, { rounding }) => {
    for (let lane = 0; lane < count; lane++) result[lane] = narrowSum(a[lane]!, b[lane]!, rounding);
  },
  [Opcode.Mul]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! * b[lane]!;
  },
  [Opcode.Mad]: (count, { rounding }) => {
    for (let lane = 0; lane < count; lane++) result[lane] = narrowSum(a[lane]!, b[lane]! * c[lane]!, rounding);
  },
  [Opcode.Lrp]: eachLane((weight, x, y) => x * weight + y * (1 - weight)),
};

const doubles: Partial<Record<Opcode, Operation>> = {
  [Opcode.Add]: (count, { rounding }) => {
    for (let lane = 0; lane < count; lane++)
      result[lane] =
        rounding === Rounding.NearestEven ? a[lane]! + b[lane]! : fusedMultiplyAdd(a[lane]!, 1, b[lane]!, rounding);
  },
  [Opcode.Mul]: (count, { rounding }) => {
    // The zero that leaves every product's sign alone.
    const zero = rounding === Rounding.Down ? 0 : -0;
    for (let lane = 0; lane < count; lane++)
      result[lane] =
        rounding === Rounding.NearestEven ? a[lane]! * b[lane]! : fusedMultiplyAdd(a[lane]!, b[lane]!, zero, rounding);
  },
  [Opcode.Mad]: (count, { rounding }) => {
    for (let lane = 0; lane < count; lane++) result[lane] = fusedMultiplyAdd(b[lane]!, c[lane]!, a[lane]!, rounding);
  },
};

const roundings: Partial<Record<Opcode, Rounding>> = {
  [Opcode.Rnde]: Rounding.NearestEven,
  [Opcode.Rndu]: Rounding.Up,
  [Opcode.Rndd]: Rounding.Down,
  [Opcode.Rndz]: Rounding.TowardZero,
};

export function floatOperation(opcode: Opcode, { src0 }: Instruction): Operation | undefined {
  if (opcode === Opcode.Mov) return copy;
  const rounding = roundings[opcode];
  if (rounding !== undefined) return eachLane((value) => roundToInteger(value, rounding));
  if (typeOf(src0) === DataType.DF) return doubles[opcode];
  if (opcode !== Opcode.Frc) return narrow[opcode];
  // A fraction stays below 1, even that of a tiny negative number.
  const format = formatOfType(typeOf(src0));
  return eachLane((value) =>
    roundToFormat(narrowSum(value, -Math.floor(value), Rounding.TowardZero), format, Rounding.TowardZero),
  );
}
