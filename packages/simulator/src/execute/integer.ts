/** Operations on integers of up to 32 bits. Arithmetic is exact; bit operations give 32 bits. */
import { type Instruction, Opcode, isSignedIntegerType, typeOf, typeSize } from "@spv2gen/machine";
import { Rounding, half, halfBits, halfFromBits, roundToFormat, singleFromBits } from "../numbers/formats.ts";
import { type Operation, a, b, c, maskOf, result } from "./lanes.ts";

/** For the rare operations; a common one has its own loop, which V8 compiles without a call for each lane. */
export function eachLane(compute: (a: number, b: number, c: number) => number): Operation {
  return (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = compute(a[lane]!, b[lane]!, c[lane]!);
  };
}

export const copy: Operation = (count) => {
  for (let lane = 0; lane < count; lane++) result[lane] = a[lane]!;
};

function countBits(value: number): number {
  const pairs = value - ((value >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function reverseBits(value: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((value >>> bit) & 1);
  return reversed;
}

const fieldMask = (width: number): number => (1 << width) - 1;

const operations: Partial<Record<Opcode, Operation>> = {
  [Opcode.Mov]: copy,
  [Opcode.Not]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = ~a[lane]!;
  },
  [Opcode.And]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! & b[lane]!;
  },
  [Opcode.Or]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! | b[lane]!;
  },
  [Opcode.Xor]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! ^ b[lane]!;
  },
  [Opcode.Shl]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! * ((1 << b[lane]!) >>> 0);
  },
  [Opcode.Shr]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! >>> b[lane]!;
  },
  [Opcode.Asr]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = Math.floor(a[lane]! / ((1 << b[lane]!) >>> 0));
  },
  [Opcode.Add]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! + b[lane]!;
  },
  [Opcode.Add3]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! + b[lane]! + c[lane]!;
  },
  // Adding zero keeps a negative zero out of the integers.
  [Opcode.Mul]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! * b[lane]! + 0;
  },
  [Opcode.Mad]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! + b[lane]! * c[lane]!;
  },
  [Opcode.Avg]: eachLane((x, y) => Math.floor((x + y + 1) / 2)),
  [Opcode.Lzd]: eachLane((value) => Math.clz32(value)),
  [Opcode.Fbl]: eachLane((value) => 31 - Math.clz32(value & -value)),
  [Opcode.Fbh]: eachLane((value) => {
    const zeros = Math.clz32(value < 0 ? ~value : value);
    return zeros === 32 ? -1 : zeros;
  }),
  [Opcode.Bfrev]: eachLane(reverseBits),
  [Opcode.Bfi1]: eachLane((width, offset) => fieldMask(width) << offset),
  [Opcode.Bfi2]: eachLane(
    (mask, insert, base) => ((insert << (31 - Math.clz32(mask & -mask))) & mask) | (base & ~mask),
  ),
};

function rotate(bits: number, direction: number): Operation {
  const all = maskOf(bits);
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const value = a[lane]! & all;
      const left = (direction * (b[lane]! & 63)) & (bits - 1);
      result[lane] = ((value << left) | (value >>> (bits - left))) & all;
    }
  };
}

/** Bit `x + 2y + 4z` of the table is the result for source bits x, y and z. */
function truthTable(table: number): Operation {
  const row = (index: number): number => -((table >> index) & 1);
  const [t0, t1, t2, t3, t4, t5, t6, t7] = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const x = a[lane]! | 0;
      const y = b[lane]! | 0;
      const z = c[lane]! | 0;
      const withoutZ = (y & ((x & t3) | (~x & t2))) | (~y & ((x & t1) | (~x & t0)));
      const withZ = (y & ((x & t7) | (~x & t6))) | (~y & ((x & t5) | (~x & t4)));
      result[lane] = (z & withZ) | (~z & withoutZ);
    }
  };
}

function extractField(signed: boolean): Operation {
  return eachLane((width, offset, value) => {
    if ((width & 31) === 0) return 0;
    return signed ? ((value >> offset) << -width) >> -width : (value >>> offset) & fieldMask(width);
  });
}

function dotProduct({ src1, src2 }: Instruction): Operation {
  const [mask1, mask2] = [src1, src2].map((source) => (isSignedIntegerType(typeOf(source)) ? -1 : 0xff));
  return eachLane((sum, x, y) => {
    for (let shift = 0; shift < 32; shift += 8)
      sum += (((x << shift) >> 24) & mask1!) * (((y << shift) >> 24) & mask2!);
    return sum;
  });
}

/** `srnd` adds random bits to those that the narrower float lacks, and truncates. These work on the floats' bits. */
function roundSingleAtRandom(bits: number, random: number): number {
  const value = singleFromBits(bits);
  const raised = singleFromBits(bits + (random & 0x1fff));
  if (!Number.isFinite(value)) return halfBits(value);
  return halfBits(Math.abs(raised) < 2 ** 16 ? roundToFormat(raised, half, Rounding.TowardZero) : value * Infinity);
}

function roundHalfAtRandom(bits: number, random: number): number {
  const value = halfFromBits(bits);
  return Number.isFinite(value) ? (bits + (random & 0xff)) >> 8 : (bits >> 8) | (Number.isNaN(value) ? 2 : 0);
}

export function narrowOperation(opcode: Opcode, instruction: Instruction): Operation | undefined {
  const bits = 8 * typeSize(typeOf(instruction.src0));
  switch (opcode) {
    case Opcode.Rol:
      return rotate(bits, 1);
    case Opcode.Ror:
      return rotate(bits, -1);
    case Opcode.Bfn:
      return truthTable(instruction.subfunction);
    case Opcode.Cbit:
      return eachLane((value) => countBits(value & maskOf(bits)));
    case Opcode.Bfe:
      return extractField(isSignedIntegerType(typeOf(instruction.dst)));
    case Opcode.Srnd:
      return eachLane(bits === 32 ? roundSingleAtRandom : roundHalfAtRandom);
    case Opcode.Dp4a:
      return dotProduct(instruction);
    default:
      return operations[opcode];
  }
}
