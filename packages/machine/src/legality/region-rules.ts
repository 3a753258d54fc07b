/** Where an instruction's lanes lie in their registers. */
import { noCode } from "../encoding/field.ts";
import { storedSource } from "../encoding/ternary-regions.ts";
import { destinationExtent, laneOffset, sourceExtent } from "../execution/extent.ts";
import { InstructionOption } from "../instruction.ts";
import { Format } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import {
  DataType,
  Modifier,
  type Operand,
  byteOf,
  horizontalStrideOf,
  isFloatType,
  isGeneral,
  isImmediate,
  isIndirect,
  linearStrideOf,
  modifierOf,
  perRowAddress,
  registerOf,
  typeOf,
  verticalStrideOf,
  widthOf,
} from "../operand.ts";
import {
  type Rule,
  type Subject,
  arithmetic,
  bytesOf,
  destinationPitch,
  isScalar,
  regioned,
  sourcePitch,
  ternary,
} from "./rule.ts";

const hasRowAddresses = (source: Operand): boolean => verticalStrideOf(source) === perRowAddress;
const isShortFloat = (operand: Operand): boolean => isFloatType(typeOf(operand)) && bytesOf(operand) === 2;

/** Whether the instruction takes the data path that cannot move lanes. */
export function isFloatOrWide({ dst, sources, lanes }: Subject): boolean {
  const counts = (source: Operand): boolean =>
    !isImmediate(source) && (isFloatType(typeOf(source)) ? !isScalar(source, lanes) : bytesOf(source) === 8);
  return isFloatType(typeOf(dst)) || bytesOf(dst) === 8 || sources.some(counts);
}

/** Halves and bfloats may be packed beside lanes of 4 bytes, in either half of a register. */
function isPackedBeside(short: Operand, pitch: number, full: Operand, fullPitch: number, { device }: Subject): boolean {
  const half = device.registerBytes / 2;
  return isShortFloat(short) && pitch === 2 && fullPitch === 4 && byteOf(short) % half === byteOf(full) / 2;
}

function keepsLanePlaces(source: Operand, subject: Subject): boolean {
  const { dst, lanes, device } = subject;
  const from = sourcePitch(source, lanes);
  const to = destinationPitch(dst);
  if (from === to && (byteOf(source) === byteOf(dst) || isIndirect(source) || isIndirect(dst))) return true;
  const isPackedBfloat = (operand: Operand, pitch: number): boolean =>
    typeOf(operand) === DataType.BF && pitch === 2 && byteOf(operand) % (device.registerBytes / 2) === 0;
  if (isPackedBfloat(source, from) && isPackedBfloat(dst, to)) return true;
  // An unpacked bfloat may be written to either word of its dword.
  if (from === to && typeOf(dst) === DataType.BF && byteOf(dst) === byteOf(source) + 2) return true;
  if (isPackedBeside(source, from, dst, to, subject)) return true;
  return (
    typeOf(source) === DataType.F &&
    isPackedBeside(dst, to, source, from, subject) &&
    lanes * from <= device.registerBytes
  );
}

export function isRawMove({ instruction, dst, sources }: Subject): boolean {
  const source = sources[0]!;
  const plain = modifierOf(source) === Modifier.None && !(instruction.options & InstructionOption.Saturate);
  return instruction.opcode === Opcode.Mov && plain && bytesOf(source) === bytesOf(dst);
}

function hasBadShape(source: Operand, { lanes, instruction }: Subject): boolean {
  const vertical = verticalStrideOf(source);
  const width = widthOf(source);
  const horizontal = horizontalStrideOf(source);
  if (width > lanes || (width === 1 && horizontal !== 0)) return true;
  if (vertical === perRowAddress) return false;
  if (lanes === 1) return vertical !== 0;
  if (width === lanes && horizontal !== 0) return vertical !== width * horizontal;
  // IGC leaves a scalar as `<0;8,0>` when it splits a multiplication.
  const multiplies = instruction.opcode === Opcode.Mul || instruction.opcode === Opcode.Mach;
  return vertical === 0 && horizontal === 0 && width !== 1 && !multiplies;
}

function hasRowAcrossRegisters(source: Operand, { lanes, device }: Subject): boolean {
  const width = Math.min(widthOf(source), lanes);
  const registerAt = (lane: number): number =>
    Math.floor((byteOf(source) + laneOffset(source, lane)) / device.registerBytes);
  for (let lane = 0; lane < lanes; lane += width) if (registerAt(lane) !== registerAt(lane + width - 1)) return true;
  return false;
}

/** Whether the path that packs bytes and words can bring this source's lanes to the destination's. */
function canPack(source: Operand, index: number, { dst, lanes, device }: Subject): boolean {
  const to = destinationPitch(dst);
  if (to >= 4 || bytesOf(source) >= 4 || isImmediate(source) || hasRowAddresses(source)) return true;
  const even = linearStrideOf(source, lanes) >= 0;
  const from = even ? sourcePitch(source, lanes) : horizontalStrideOf(source) * bytesOf(source);
  if (!even && byteOf(dst) % 4 !== 0) return false;
  if (from <= to) return true;
  if (index === 1 && bytesOf(dst) === 1 && device.workarounds.keepByteSourceLanes) return false;
  if (!even || from > (bytesOf(source) === 1 ? 4 * to : 4)) return false;
  if (isIndirect(source) || isIndirect(dst)) return false;
  return Math.floor(byteOf(dst) / to) % (device.registerBytes / from) === Math.floor(byteOf(source) / from);
}

/** The hardware writes a destination's first register before it reads the sources of the second. */
function readsWhatItWrote(source: Operand, { dst, lanes, device }: Subject): boolean {
  const firstOfSecond = Math.ceil((device.registerBytes - byteOf(dst)) / destinationPitch(dst));
  const base = (registerOf(source) - registerOf(dst)) * device.registerBytes + byteOf(source);
  for (let lane = firstOfSecond; lane < lanes; lane++) {
    const byte = base + laneOffset(source, lane);
    if (byte + bytesOf(source) > byteOf(dst) && byte < device.registerBytes) return true;
  }
  return false;
}

export const regionRules: readonly Rule[] = [
  {
    name: "element-alignment",
    says: "an operand starts at a multiple of its type's size",
    source: "IGA SubRegToBinaryOffset",
    formats: arithmetic,
    isBroken: ({ operands }) =>
      operands.some((operand) => !isIndirect(operand) && byteOf(operand) % bytesOf(operand) !== 0),
  },
  {
    name: "source-shape",
    says: "a region's width fits the lanes, and a stride that means nothing is in its normal form",
    source: "Mesa general_restrictions_on_region_parameters",
    formats: regioned,
    isBroken: (subject) => subject.sources.some((source) => !isImmediate(source) && hasBadShape(source, subject)),
  },
  {
    name: "row-in-register",
    says: "only the vertical stride crosses from one register to the next",
    source: "Mesa general_restrictions_on_region_parameters",
    formats: regioned,
    isBroken: (subject) =>
      subject.sources.some((source) => isGeneral(source) && hasRowAcrossRegisters(source, subject)),
  },
  {
    name: "two-registers",
    says: "an operand spans at most two registers",
    source: "vISA G4Verifier::verifyOpnd",
    formats: arithmetic,
    isBroken({ dst, sources, lanes, device }) {
      const overruns = (operand: Operand, extent: number): boolean =>
        (isIndirect(operand) ? 0 : byteOf(operand)) + extent > 2 * device.registerBytes;
      return (
        overruns(dst, destinationExtent(dst, lanes)) ||
        sources.some((source) => !hasRowAddresses(source) && overruns(source, sourceExtent(source, lanes)))
      );
    },
  },
  {
    name: "destination-stride",
    says: "a destination's stride is not 0, and its lanes are no closer than the execution type is wide",
    source: "vISA fixDstAlignment",
    formats: arithmetic,
    isBroken(subject) {
      const { dst, lanes, executionBytes, sources } = subject;
      if (horizontalStrideOf(dst) === 0) return true;
      const packsFloats = isShortFloat(dst) && sources.every((source) => isFloatType(typeOf(source)));
      return lanes > 1 && destinationPitch(dst) < executionBytes && !isRawMove(subject) && !packsFloats;
    },
  },
  {
    name: "destination-alignment",
    says: "a destination that is narrower than the execution type starts at a multiple of that type, unless it is a byte",
    source: "vISA fixDstAlignment",
    formats: arithmetic,
    isBroken: ({ dst, executionBytes }) =>
      isGeneral(dst) && bytesOf(dst) > 1 && !isShortFloat(dst) && byteOf(dst) % executionBytes !== 0,
  },
  {
    name: "float-lane-places",
    says: "in a float or 64-bit instruction, each source that is not scalar has the destination's pitch and first byte",
    source: "vISA fixUnalignedRegions; Mesa special_requirements_for_handling_double_precision_data_types",
    formats: arithmetic,
    isBroken: (subject) =>
      subject.device.fixesFloatLanePlaces &&
      isFloatOrWide(subject) &&
      subject.sources.some((source) => !isScalar(source, subject.lanes) && !keepsLanePlaces(source, subject)),
  },
  {
    name: "packing",
    says: "spread-out bytes and words are packed only from the matching place in their register",
    source: "vISA fixByteXBarRestriction; Mesa register_region_special_restrictions",
    formats: arithmetic,
    isBroken: (subject) =>
      subject.device.restrictsPacking &&
      subject.lanes > 1 &&
      !isFloatOrWide(subject) &&
      subject.sources.some((source, index) => index < 2 && !canPack(source, index, subject)),
  },
  {
    name: "odd-word-source",
    says: "bytes at stride 4 are not computed from a src1 at an odd word",
    source: "vISA fixOddAlignSrc1Region",
    workaround: "alignWordSources",
    formats: [Format.Basic],
    isBroken: ({ dst, sources: [, src1] }) =>
      src1 !== undefined &&
      isGeneral(src1) &&
      bytesOf(dst) === 1 &&
      horizontalStrideOf(dst) === 4 &&
      bytesOf(src1) === 2 &&
      byteOf(src1) % 4 !== 0,
  },
  {
    name: "ternary-regions",
    says: "with three sources, the destination's stride is 1 or 2, and a source's is 0, 1, 2 or 4 unless its region can be written without a width",
    source: "vISA isGoodAlign1TernaryDst, isGoodAlign1TernarySrc",
    formats: ternary,
    isBroken: ({ dst, sources, lanes, device: { layout } }) =>
      horizontalStrideOf(dst) > 2 ||
      sources.some((source, index) =>
        index === 2
          ? layout().ternary.src2.horizontalStrides.codeOf(linearStrideOf(source, lanes)) === noCode
          : storedSource(source, lanes, layout().ternary.src0) === undefined,
      ),
  },
  {
    name: "third-source-place",
    says: "a src2 that is not scalar has the destination's pitch and first byte",
    source: "vISA isGoodAlign1TernarySrc",
    formats: ternary,
    isBroken: (subject) =>
      !isScalar(subject.sources[2]!, subject.lanes) && !keepsLanePlaces(subject.sources[2]!, subject),
  },
  {
    name: "math-regions",
    says: "math writes packed lanes, evenly over its registers, from a source that is scalar, or packed from the same byte",
    source: "vISA fixMathInst",
    formats: [Format.Math],
    isBroken: ({ dst, sources, lanes, device }) =>
      horizontalStrideOf(dst) !== 1 ||
      (byteOf(dst) !== 0 && byteOf(dst) + destinationExtent(dst, lanes) > device.registerBytes) ||
      sources.some(
        (source) => !isScalar(source, lanes) && (linearStrideOf(source, lanes) !== 1 || byteOf(source) !== byteOf(dst)),
      ),
  },
  {
    name: "macro-regions",
    says: "madm has packed operands, each from the start of a register",
    source: "iga64, whose syntax has no other",
    formats: [Format.Ternary],
    isBroken: ({ instruction, dst, sources, lanes }) =>
      instruction.opcode === Opcode.Madm &&
      (horizontalStrideOf(dst) !== 1 ||
        sources.some((source) => isImmediate(source) || (lanes > 1 && linearStrideOf(source, lanes) !== 1))),
  },
  {
    name: "byte-destination",
    says: "where a byte cannot go to every place, it is one of the first two of its execution type",
    source: "vISA fixDstAlignment; Mesa general_restrictions_based_on_operand_types",
    formats: arithmetic,
    isBroken: ({ dst, executionBytes, device }) =>
      !device.writesAnyByte && isGeneral(dst) && bytesOf(dst) === 1 && byteOf(dst) % executionBytes > 1,
  },
  {
    name: "ternary-destination",
    says: "with three sources, the destination starts at a multiple of the device's alignment",
    source: "vISA isGoodAlign1TernaryDst",
    formats: ternary,
    isBroken: ({ dst, device }) => byteOf(dst) % device.ternaryDestinationAlignment !== 0,
  },
  {
    name: "mixed-halves",
    says: "between floats and halves, sources are direct; only a mov that does not pack has more than 8 lanes; and packed halves start at a multiple of 16 bytes",
    source: "Mesa special_restrictions_for_mixed_float_mode",
    formats: arithmetic,
    isBroken({ instruction, operands, sources, dst, lanes, device }) {
      // Mesa gives `mad` its constants as halves, at any width.
      const counts = (operand: Operand): boolean => instruction.opcode !== Opcode.Mad || !isImmediate(operand);
      const has = (type: DataType): boolean => operands.some((operand) => typeOf(operand) === type && counts(operand));
      if (!device.hasMixedHalfMode || !has(DataType.F) || !has(DataType.HF)) return false;
      const packs = lanes > 1 && destinationPitch(dst) === 2;
      const isWide = lanes > device.simdWidths[0]! && (packs || instruction.opcode !== Opcode.Mov);
      return isWide || sources.some(isIndirect) || (packs && byteOf(dst) % 16 !== 0);
    },
  },
];

export const overlapRule: Rule = {
  name: "destination-overlap",
  says: "the lanes of a destination's second register read nothing from its first",
  source: "vISA avoidInstDstSrcOverlap",
  formats: arithmetic,
  isBroken: (subject) =>
    isGeneral(subject.dst) &&
    subject.instruction.opcode !== Opcode.Madm &&
    subject.sources.some((source) => isGeneral(source) && readsWhatItWrote(source, subject)),
};
