import type { ExtensionCase } from "../../extensions/case.ts";
import { wordsCase } from "../words.ts";

const int8 = (word: number): number => (word << 24) >> 24;
const int16 = (word: number): number => (word << 16) >> 16;
const floorMod = (a: number, b: number): number => ((a % b) + b) % b;
const highWord = (a: number, b: number): number => Number(BigInt.asUintN(32, (BigInt(a) * BigInt(b)) >> 32n));

export const cases: ExtensionCase[] = [
  wordsCase({
    name: "carries, borrows and extended products",
    declarations: "%pair = OpTypeStruct %u32 %u32\n%bytePair = OpTypeStruct %u8 %u8",
    body: `
      %added = OpIAddCarry %pair %x %y
      %carry = OpCompositeExtract %u32 %added 1
      %taken = OpISubBorrow %pair %x %y
      %borrow = OpCompositeExtract %u32 %taken 1
      %unsignedProduct = OpUMulExtended %pair %x %y
      %unsigned = OpCompositeExtract %u32 %unsignedProduct 1
      %signedProduct = OpSMulExtended %pair %x %y
      %signed = OpCompositeExtract %u32 %signedProduct 1
      %a = OpUConvert %u8 %x
      %b = OpUConvert %u8 %y
      %byteProduct = OpSMulExtended %bytePair %a %b
      %byteHigh = OpCompositeExtract %u8 %byteProduct 1
      %byte = OpSConvert %u32 %byteHigh`,
    results: {
      carry: (x, y) => Number(x + y >= 2 ** 32),
      borrow: (x, y) => Number(x < y),
      unsigned: highWord,
      signed: (x, y) => highWord(x | 0, y | 0),
      byte: (x, y) => (int8(x) * int8(y)) >> 8,
    },
  }),
  wordsCase({
    name: "remainders with the divisor's sign",
    body: `
      %even = OpShiftLeftLogical %u32 %y %u32_2
      %divisor = OpBitwiseOr %u32 %even %u32_2
      %word = OpSMod %u32 %x %divisor
      %a = OpUConvert %u8 %x
      %b = OpUConvert %u8 %divisor
      %byteRest = OpSMod %u8 %a %b
      %byte = OpSConvert %u32 %byteRest
      %f = OpConvertSToF %f32 %a
      %floatRest = OpFMod %f32 %f %f32_m8
      %float = OpConvertFToS %u32 %floatRest`,
    results: {
      word: (x, y) => floorMod(x | 0, (y << 2) | 2),
      byte: (x, y) => floorMod(int8(x), int8((y << 2) | 2)),
      float: (x) => floorMod(int8(x), -8),
    },
  }),
  wordsCase({
    name: "shifts and counts whose operands differ in width",
    igcDiffers: () => "IGC gives the count of a 64-bit integer's bits 64 bits, and stores them all",
    body: `
      %count = OpBitwiseAnd %u32 %y %u32_7
      %longCount = OpUConvert %u64 %count
      %byteCount = OpUConvert %u8 %count
      %a = OpUConvert %u8 %x
      %shiftedByte = OpShiftRightArithmetic %u8 %a %longCount
      %byte = OpUConvert %u32 %shiftedByte
      %long = OpSConvert %u64 %x
      %shiftedLong = OpShiftLeftLogical %u64 %long %byteCount
      %halves = OpBitcast %u32x2 %shiftedLong
      %high = OpCompositeExtract %u32 %halves 1
      %ones = OpBitCount %u32 %long
      %negated = OpSNegate %u8 %a
      %inverted = OpNot %u8 %negated
      %less = OpUConvert %u32 %inverted`,
    results: {
      byte: (x, y) => (int8(x) >> (y & 7)) & 255,
      high: (x, y) => highWord(x | 0, 1 << (y & 7)),
      ones: (x) => x.toString(2).replaceAll("0", "").length + (x >>> 31) * 32,
      less: (x) => (x - 1) & 255,
    },
  }),
  wordsCase({
    name: "saturating conversions between signs",
    body: `
      %toByte = OpSatConvertSToU %u8 %x
      %unsigned = OpUConvert %u32 %toByte
      %toShort = OpSatConvertUToS %u16 %x
      %signed = OpSConvert %u32 %toShort
      %short = OpUConvert %u16 %x
      %widened = OpSatConvertSToU %u32 %short`,
    results: {
      unsigned: (x) => Math.min(Math.max(x | 0, 0), 255),
      signed: (x) => Math.min(x, 0x7fff),
      widened: (x) => Math.max(int16(x), 0),
    },
  }),
  wordsCase({
    name: "vectors from vectors, with dynamic indices and of booleans",
    igcDiffers: () => "IGC picks other bytes, some from registers that it never wrote",
    body: `
      %front = OpBitcast %u8x4 %x
      %back = OpBitcast %u8x4 %y
      %three = OpVectorShuffle %u8x3 %back %back 0 1 2
      %eight = OpCompositeConstruct %u8x8 %front %three %u8_9
      %to = OpBitwiseAnd %u32 %x %u32_7
      %longTo = OpUConvert %u64 %to
      %changed = OpVectorInsertDynamic %u8x8 %eight %u8_77 %longTo
      %from = OpBitwiseAnd %u32 %y %u32_7
      %byteFrom = OpUConvert %u8 %from
      %element = OpVectorExtractDynamic %u8 %changed %byteFrom
      %picked = OpUConvert %u32 %element
      %below = OpSLessThan %boolx4 %front %back
      %reversed = OpVectorShuffle %boolx4 %below %below 3 2 1 0
      %same = OpLogicalEqual %boolx4 %below %reversed
      %isMirrored = OpAll %bool %same
      %mirrored = OpSelect %u32 %isMirrored %u32_1 %u32_0
      %floats = OpConvertUToF %f32x4 %front
      %scaled = OpVectorTimesScalar %f32x4 %floats %f32_2
      %product = OpDot %f32 %floats %scaled
      %squares = OpConvertFToU %u32 %product`,
    results: {
      picked: (x, y) => ((x & 7) === (y & 7) ? 77 : [x, x >> 8, x >> 16, x >> 24, y, y >> 8, y >> 16, 9][y & 7]! & 255),
      mirrored(x, y) {
        const [a, b, c, d] = [0, 8, 16, 24].map((shift) => int8(x >> shift) < int8(y >> shift));
        return Number(a === d && b === c);
      },
      squares: (x) => [0, 8, 16, 24].reduce((sum, shift) => sum + 2 * ((x >> shift) & 255) ** 2, 0),
    },
  }),
  wordsCase({
    name: "an array's length and its values from operations on specialization constants",
    declarations: `
      OpDecorate %three SpecId 1
      %three = OpSpecConstant %u32 3
      %yes = OpSpecConstantTrue %bool
      %length = OpSpecConstantOp %u32 IAdd %three %u32_1
      %negative = OpSpecConstantOp %u32 SNegate %three
      %rest = OpSpecConstantOp %u32 SMod %negative %u32_7
      %chosen = OpSpecConstantOp %u32 Select %yes %negative %three
      %pair = OpSpecConstantComposite %u32x2 %three %u32_8
      %second = OpSpecConstantOp %u32 CompositeExtract %pair 1
      %array = OpTypeArray %u32 %length
      %values = OpSpecConstantComposite %array %three %rest %chosen %second
      %table = OpVariable %constant_array UniformConstant %values`,
    body: `
      %index = OpUMod %u32 %x %length
      %cell = OpAccessChain %constant_u32 %table %index
      %value = OpLoad %u32 %cell`,
    results: { value: (x) => [3, 4, -3, 8][x & 3]! },
  }),
];
