/** The math unit. It gives correctly rounded results, unless a launch asks for its documented errors. */
import { type Instruction, MathFunction, isSignedIntegerType, typeOf } from "@spv2gen/machine";
import { unimplemented } from "../fault.ts";
import {
  type FloatFormat,
  Rounding,
  exponentOf,
  formatOfType,
  powerOfTwo,
  roundToFormat,
  singleBits,
  unitInLastPlace,
} from "../numbers/formats.ts";
import { eachLane } from "./integer.ts";
import { type Operation, a, b, result } from "./lanes.ts";

interface MathRow {
  readonly exact: (x: number, y: number) => number;
  /** The largest error that Intel documents for the instruction, in the comments of its ESIMD headers. */
  readonly error: (x: number, exact: number, format: FloatFormat) => number;
}

const ulps =
  (count: number): MathRow["error"] =>
  (_, exact, format) =>
    count * unitInLastPlace(exact, format);
const trigonometricError = (x: number): number => (Math.abs(x) <= 32767 * Math.PI ? 0.0008 : 1);

const functions: Partial<Record<MathFunction, MathRow>> = {
  [MathFunction.Inv]: { exact: (x) => 1 / x, error: ulps(1) },
  [MathFunction.Log]: { exact: Math.log2, error: (_, exact) => 2 ** -21 * Math.max(1, Math.abs(exact)) },
  [MathFunction.Exp]: { exact: (x) => 2 ** x, error: ulps(4) },
  [MathFunction.Sqrt]: { exact: Math.sqrt, error: ulps(4) },
  [MathFunction.Rsqt]: { exact: (x) => 1 / Math.sqrt(x), error: ulps(4) },
  [MathFunction.Sin]: { exact: Math.sin, error: trigonometricError },
  [MathFunction.Cos]: { exact: Math.cos, error: trigonometricError },
  [MathFunction.Fdiv]: { exact: (x, y) => x / y, error: ulps(2.5) },
  // It is `exp` of a product with `log`, and ignores the base's sign.
  [MathFunction.Pow]: { exact: (x, y) => (Math.abs(x) === 1 ? 1 : Math.abs(x) ** y), error: ulps(4) },
};

/** Division by zero gives the type's largest number, or for a negative dividend its least. */
function integerDivision(operation: MathFunction, signed: boolean): Operation {
  return eachLane((x, y) => {
    if (y === 0) return !signed ? 2 ** 32 - 1 : x < 0 ? -(2 ** 31) : 2 ** 31 - 1;
    return (operation === MathFunction.Iqot ? Math.trunc(x / y) : x % y) + 0;
  });
}

/** Errs by nearly the whole bound, to the side that the input and the seed decide; so equal inputs agree. */
function withError({ error }: MathRow, x: number, exact: number, format: FloatFormat, seed: number): number {
  const nearest = roundToFormat(exact, format, Rounding.NearestEven);
  if (nearest === 0 || !Number.isFinite(nearest) || Math.abs(exact) === powerOfTwo(exponentOf(exact))) return nearest;
  const mixed = Math.imul(singleBits(x) ^ Math.imul(seed, 0x85ebca6b), 0x9e3779b1);
  const up = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) < 0;
  const bound = error(x, exact, format);
  const erring = roundToFormat(up ? exact + bound : exact - bound, format, up ? Rounding.Down : Rounding.Up);
  const crossesZero = Math.abs(nearest) < format.smallestNormal && erring * nearest <= 0;
  return Math.abs(erring - exact) > bound || crossesZero ? nearest : erring;
}

export function mathOperation({ subfunction, dst, src0 }: Instruction): Operation {
  const operation: MathFunction = subfunction;
  if (operation === MathFunction.Iqot || operation === MathFunction.Irem)
    return integerDivision(operation, isSignedIntegerType(typeOf(src0)));
  const row = functions[operation] ?? unimplemented(`math.${MathFunction[subfunction]!.toLowerCase()}`);
  const format = formatOfType(typeOf(dst));
  return (count, thread) => {
    const seed = thread.group.resources.mathErrorSeed;
    for (let lane = 0; lane < count; lane++) {
      const exact = row.exact(a[lane]!, b[lane]!);
      result[lane] =
        seed === undefined
          ? roundToFormat(exact, format, Rounding.NearestEven)
          : withError(row, a[lane]!, exact, format, seed);
    }
  };
}
