/**
 * `math.invm`, `math.rsqtm` and `madm`, from which compilers build correctly rounded division and square root. Their
 * intermediate values have wider exponents than their type: here, an `mme` register holds a power of two for each lane,
 * which scales the value in the general register.
 */
import {
  type Instruction,
  MathFunction,
  Opcode,
  type Operand,
  byteOf,
  noMacroRegister,
  typeOf,
} from "@spv2gen/machine";
import { type FloatFormat, Rounding, double, formatOfType, roundToFormat, single } from "../numbers/formats.ts";
import {
  type Exact,
  exactMultiplyAdd,
  exactOf,
  fusedMultiplyAdd,
  isModerate,
  leadingExponent,
  roundExact,
  trivialMultiplyAdd,
  zeroSum,
} from "../numbers/fused.ts";
import type { Thread } from "../thread.ts";
import { a, b, c, maxLanes, result } from "./lanes.ts";

/** Computes `result`, and the scales of the enabled lanes. Gives the lanes whose result is already final. */
export type Macro = (thread: Thread, enabled: number) => number;

/** The first approximation is worse than a single, so a sequence with too few refinements shows. */
const approximation: FloatFormat = { ...single, precision: 22 };
/** Values with exponents this small need no scale. */
const unscaledExponents = 100;

function scaleOf({ registers }: Thread, operand: Operand, lane: number): number {
  return byteOf(operand) === noMacroRegister ? 0 : registers.macroScales[byteOf(operand) * maxLanes + lane]!;
}

function store(thread: Thread, dst: Operand, lane: number, value: Exact | number, rounding: Rounding): void {
  const keepsScale = byteOf(dst) !== noMacroRegister;
  let scale = 0;
  if (typeof value === "number") result[lane] = value;
  else {
    if (keepsScale && Math.abs(leadingExponent(value)) > unscaledExponents) scale = leadingExponent(value);
    const scaled = { significand: value.significand, exponent: value.exponent - scale };
    result[lane] = roundExact(scaled, formatOfType(typeOf(dst)), rounding);
  }
  if (keepsScale) thread.registers.macroScales[byteOf(dst) * maxLanes + lane] = scale;
}

function multiplyAdd({ dst, src0, src1, src2 }: Instruction, thread: Thread, lane: number): boolean {
  const { rounding } = thread;
  const [addend, x, y] = [a[lane]!, b[lane]!, c[lane]!];
  const scales = [scaleOf(thread, src0, lane), scaleOf(thread, src1, lane), scaleOf(thread, src2, lane)] as const;
  const unscaled = (scales[0] | scales[1] | scales[2]) === 0;
  let value: Exact | number | undefined = trivialMultiplyAdd(x, y, addend, rounding);
  if (value !== undefined) {
    if (value !== 0 && Number.isFinite(value)) value = exactOf(value, scales[0]);
  } else if (unscaled && formatOfType(typeOf(dst)) === double && isModerate(x) && isModerate(y)) {
    value = fusedMultiplyAdd(x, y, addend, rounding);
  } else {
    value = exactMultiplyAdd(exactOf(x, scales[1]), exactOf(y, scales[2]), exactOf(addend, scales[0]));
    if (value.significand === 0n) value = zeroSum(1, -1, rounding);
  }
  store(thread, dst, lane, value, rounding);
  return false;
}

const isOrdinary = (value: number): boolean => value !== 0 && Number.isFinite(value);

/** `value ** -(1 / root)`, roughly. */
function approximateInverse(value: number, root: 1 | 2): Exact {
  const exact = exactOf(value);
  const scale = Math.floor(leadingExponent(exact) / root);
  const reduced = roundExact({ ...exact, exponent: exact.exponent - scale * root }, double, Rounding.NearestEven);
  return exactOf(roundToFormat(reduced ** (-1 / root), approximation, Rounding.NearestEven), -scale);
}

function startDivision({ dst }: Instruction, thread: Thread, lane: number): boolean {
  const special = !isOrdinary(a[lane]!) || !isOrdinary(b[lane]!);
  store(thread, dst, lane, special ? a[lane]! / b[lane]! : approximateInverse(b[lane]!, 1), Rounding.NearestEven);
  return special;
}

/** An early result is that of the square root, which the sequence is for, and not of its inverse. */
function startSquareRoot({ dst }: Instruction, thread: Thread, lane: number): boolean {
  const special = !isOrdinary(a[lane]!) || a[lane]! < 0;
  store(thread, dst, lane, special ? Math.sqrt(a[lane]!) : approximateInverse(a[lane]!, 2), Rounding.NearestEven);
  return special;
}

export function macroOperation(instruction: Instruction): Macro {
  const operation: MathFunction = instruction.subfunction;
  const compute =
    instruction.opcode === Opcode.Madm
      ? multiplyAdd
      : operation === MathFunction.Invm
        ? startDivision
        : startSquareRoot;
  return (thread, enabled) => {
    let early = 0;
    for (let lane = 0; lane < instruction.lanes; lane++)
      if ((enabled >> lane) & 1 && compute(instruction, thread, lane)) early |= 1 << lane;
    return early;
  };
}
