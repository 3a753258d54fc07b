/** Where Gen9 keeps the parts of its operands, and its numbers for their types. */
import { DataType, perRowAddress } from "../operand.ts";
import { Codes, type Field, absent, bits, codesInOrder, joined, zeros } from "./field.ts";
import type { OperandFields } from "./layout.ts";

const { UB, UW, UD, UQ, B, W, D, Q, HF, F, DF, UV, V, VF } = DataType;

export const registerTypes: Codes<DataType> = codesInOrder(UD, D, UW, W, UB, B, DF, F, UQ, Q, HF);
export const immediateTypes: Codes<DataType> = codesInOrder(UD, D, UW, W, UV, VF, V, F, UQ, Q, DF, HF);
export const ternaryTypes: Codes<DataType> = codesInOrder(F, D, UD, DF, HF);

export const lanesField: Field = bits(23, 21);
export const laneCounts: Codes<number> = codesInOrder(1, 2, 4, 8, 16, 32);
export const widths: Codes<number> = codesInOrder(1, 2, 4, 8, 16);
/** Set when operands are vectors of four channels with swizzles, and not regions. */
export const align16: Field = bits(8);

export const noFields: OperandFields = {
  isImmediate: absent,
  isIndirect: absent,
  isGeneral: absent,
  type: absent,
  register: absent,
  byte: absent,
  macroRegister: absent,
  addressSubregister: absent,
  addressOffset: absent,
  vertical: absent,
  width: absent,
  horizontal: absent,
  modifier: absent,
  shortImmediate: absent,
  verticalStrides: new Codes({ 0: 0, 1: 1, 2: 2, 4: 3, 8: 4, 16: 5, 32: 6, [perRowAddress]: 15 }),
  horizontalStrides: codesInOrder(0, 1, 2, 4),
};

/** The file and type are in the six bits from `kind`, and the place in the 13 from `low`. */
function placeAt(kind: number, low: number, offsetSign: number): OperandFields {
  return {
    ...noFields,
    isGeneral: bits(kind),
    type: bits(kind + 5, kind + 2),
    byte: bits(low + 4, low),
    macroRegister: bits(low + 3, low),
    register: bits(low + 12, low + 5),
    addressOffset: joined(bits(low + 8, low), bits(offsetSign)),
    addressSubregister: bits(low + 12, low + 9),
  };
}

function sourceAt(kind: number, low: number, offsetSign: number): OperandFields {
  return {
    ...placeAt(kind, low, offsetSign),
    isImmediate: bits(kind + 1),
    modifier: joined(bits(low + 14), bits(low + 13)),
    isIndirect: bits(low + 15),
    horizontal: bits(low + 17, low + 16),
    width: bits(low + 20, low + 18),
    vertical: bits(low + 24, low + 21),
  };
}

export const dst: OperandFields = { ...placeAt(35, 48, 47), horizontal: bits(62, 61), isIndirect: bits(63) };
export const src0: OperandFields = sourceAt(41, 64, 95);
export const src1: OperandFields = sourceAt(89, 96, 121);

export interface TernarySourceFields extends OperandFields {
  /** Every channel reads the one element at `byte`. */
  readonly replicates: Field;
  readonly swizzle: Field;
  /** Beside a src0 of :f or :hf, whether this source is :hf. */
  readonly isHalf: Field;
}

function ternarySourceAt(low: number, absolute: number, isHalf: Field): TernarySourceFields {
  return {
    ...noFields,
    replicates: bits(low),
    swizzle: bits(low + 8, low + 1),
    macroRegister: bits(low + 4, low + 1),
    // Single bits, since those of src1 lie in two words.
    byte: joined(zeros(1), bits(low + 20), bits(low + 9), bits(low + 10), bits(low + 11)),
    register: bits(low + 19, low + 12),
    modifier: joined(bits(absolute + 1), bits(absolute)),
    isHalf,
    verticalStrides: codesInOrder(0, 2),
  };
}

export const ternaryDst: OperandFields = {
  ...noFields,
  type: bits(48, 46),
  macroRegister: bits(52, 49),
  byte: joined(zeros(2), bits(55, 53)),
  register: bits(63, 56),
};
/** Which of four channels the destination takes. */
export const ternaryChannels: Field = bits(52, 49);
export const ternarySourceType: Field = bits(45, 43);
export const ternarySources: readonly [TernarySourceFields, TernarySourceFields, TernarySourceFields] = [
  ternarySourceAt(64, 37, absent),
  ternarySourceAt(85, 39, bits(36)),
  ternarySourceAt(106, 41, bits(35)),
];
