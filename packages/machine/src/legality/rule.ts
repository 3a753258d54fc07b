import type { Device } from "../device.ts";
import type { Workaround } from "../devices/workarounds.ts";
import type { Instruction } from "../instruction.ts";
import { Format } from "../opcode-table.ts";
import {
  ArchitectureRegister,
  Modifier,
  type Operand,
  horizontalStrideOf,
  isArchitecture,
  isFloatType,
  isImmediate,
  linearStrideOf,
  modifierOf,
  typeOf,
  typeSize,
} from "../operand.ts";

/** An instruction under inspection, with what most rules ask about it. */
export interface Subject {
  readonly instruction: Instruction;
  readonly device: Device;
  readonly registerCount: number;
  readonly lanes: number;
  /** A math macro's operands start at byte 0 here. */
  readonly dst: Operand;
  readonly sources: readonly Operand[];
  /** The destination, then the sources. */
  readonly operands: readonly Operand[];
  /** The size of the widest source's type; bytes are computed as words. */
  readonly executionBytes: number;
}

export interface Rule {
  readonly name: string;
  readonly says: string;
  /** Where the fact is published: a function of IGC's vISA or IGA, or of Mesa's `brw` compiler. */
  readonly source: string;
  /** The rule holds only for the devices that need this. */
  readonly workaround?: Workaround;
  readonly formats: readonly Format[];
  readonly isBroken: (subject: Subject) => boolean;
}

export const regioned: readonly Format[] = [Format.Basic, Format.Math];
export const ternary: readonly Format[] = [Format.Ternary, Format.Boolean];
export const arithmetic: readonly Format[] = [...regioned, ...ternary];
export const executed: readonly Format[] = [...arithmetic, Format.Sync, Format.Systolic, Format.Send, Format.Branch];

export const bytesOf = (operand: Operand): number => typeSize(typeOf(operand));
export const isAccumulator = (operand: Operand): boolean => isArchitecture(operand, ArchitectureRegister.Accumulator);

/** Bytes from one lane to the next. A source's is negative if its lanes are not evenly spaced. */
export const destinationPitch = (dst: Operand): number => horizontalStrideOf(dst) * bytesOf(dst);
export const sourcePitch = (source: Operand, lanes: number): number => linearStrideOf(source, lanes) * bytesOf(source);

export const isScalar = (source: Operand, lanes: number): boolean =>
  isImmediate(source) || lanes === 1 || linearStrideOf(source, lanes) === 0;

export const isModified = (source: Operand): boolean => modifierOf(source) !== Modifier.None;

/**
 * Whether an operand that stands for an accumulator has a stride, or integers other than a register of words or dwords
 * in a place that `holdsIntegers`. The destination stands for one that the instruction `usesUnnamed`.
 */
export function misusesAccumulator(
  { dst, sources, lanes, device }: Subject,
  usesUnnamed: boolean,
  holdsIntegers: (operand: Operand) => boolean,
): boolean {
  const isBad = (operand: Operand, stride: number): boolean =>
    (lanes > 1 && stride !== 1) ||
    (!isFloatType(typeOf(operand)) &&
      (![2, 4].includes(bytesOf(operand)) ||
        lanes * bytesOf(operand) > device.registerBytes ||
        !holdsIntegers(operand)));
  return (
    ((isAccumulator(dst) || usesUnnamed) && isBad(dst, horizontalStrideOf(dst))) ||
    sources.some((source) => isAccumulator(source) && isBad(source, linearStrideOf(source, lanes)))
  );
}
