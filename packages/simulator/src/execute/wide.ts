/** Operations on 64-bit integers. */
import { type Instruction, Opcode, typeOf } from "@spv2gen/machine";
import { twoTo32 } from "../memory.ts";
import { carry, isWideType } from "./lane-values.ts";
import { type Operation, a, aHigh, b, bHigh, c, cHigh, result, resultHigh } from "./lanes.ts";

/** Adds `x` times `y`, which have at most 32 bits each, to the result. Each partial product is exact in a double. */
function addProduct(count: number, x: Float64Array, xHigh: Float64Array, y: Float64Array, yHigh: Float64Array): void {
  for (let lane = 0; lane < count; lane++) {
    const left = x[lane]! + xHigh[lane]! * twoTo32;
    const right = y[lane]! + yHigh[lane]! * twoTo32;
    const upper = left * Math.floor(right / 0x10000);
    result[lane]! += left * (right & 0xffff) + (upper & 0xffff) * 0x10000;
    resultHigh[lane]! += Math.floor(upper / 0x10000);
  }
  carry(count, result, resultHigh);
}

function bitwise(compute: (x: number, y: number) => number): Operation {
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      result[lane] = compute(a[lane]!, b[lane]!) >>> 0;
      resultHigh[lane] = compute(aHigh[lane]!, bHigh[lane]!);
    }
  };
}

/** Leaves in `c` a number that is below, at or above 0 as `a` is below, at or above `b`. */
export function orderWide(count: number): Float64Array {
  for (let lane = 0; lane < count; lane++) c[lane] = aHigh[lane]! - bHigh[lane]! || a[lane]! - b[lane]!;
  return c;
}

function rotate(direction: number): Operation {
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const left = (direction * (b[lane]! & 63)) & 63;
      const low = left < 32 ? a[lane]! : aHigh[lane]!;
      const high = left < 32 ? aHigh[lane]! : a[lane]!;
      result[lane] = ((low << left) | ((high >>> 1) >>> ~left)) >>> 0;
      resultHigh[lane] = ((high << left) | ((low >>> 1) >>> ~left)) >>> 0;
    }
  };
}

function shiftRight(keepsSign: boolean, countMask: number): Operation {
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const right = b[lane]! & countMask;
      const high = keepsSign ? aHigh[lane]! : aHigh[lane]! >>> 0;
      const shifted = Math.floor(high / ((1 << right) >>> 0));
      result[lane] = (right < 32 ? (a[lane]! >>> right) | ((high << 1) << ~right) : shifted) >>> 0;
      resultHigh[lane] = right < 32 ? shifted : Math.floor(shifted / twoTo32);
    }
  };
}

function shiftLeft(countMask: number): Operation {
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const left = b[lane]! & countMask;
      const low = a[lane]!;
      result[lane] = left < 32 ? (low << left) >>> 0 : 0;
      resultHigh[lane] = left < 32 ? (aHigh[lane]! << left) | ((low >>> 1) >>> ~left) : low << left;
    }
  };
}

const operations: Partial<Record<Opcode, Operation>> = {
  [Opcode.Mov]: (count) => {
    for (let lane = 0; lane < count; lane++) {
      result[lane] = a[lane]!;
      resultHigh[lane] = aHigh[lane]!;
    }
  },
  [Opcode.Add]: (count) => {
    for (let lane = 0; lane < count; lane++) {
      result[lane] = a[lane]! + b[lane]!;
      resultHigh[lane] = aHigh[lane]! + bHigh[lane]!;
    }
    carry(count, result, resultHigh);
  },
  [Opcode.Rol]: rotate(1),
  [Opcode.Ror]: rotate(-1),
  [Opcode.Not]: bitwise((x) => ~x),
  [Opcode.And]: bitwise((x, y) => x & y),
  [Opcode.Or]: bitwise((x, y) => x | y),
  [Opcode.Xor]: bitwise((x, y) => x ^ y),
  [Opcode.Mul]: (count) => {
    for (let lane = 0; lane < count; lane++) result[lane] = resultHigh[lane] = 0;
    addProduct(count, a, aHigh, b, bHigh);
  },
  [Opcode.Mad]: (count) => {
    result.set(a);
    resultHigh.set(aHigh);
    addProduct(count, b, bHigh, c, cHigh);
  },
};

export function wideOperation(opcode: Opcode, { dst, src0, src1, src2 }: Instruction): Operation | undefined {
  const factors = opcode === Opcode.Mul ? [src0, src1] : opcode === Opcode.Mad ? [src1, src2] : [];
  if (factors.some((factor) => isWideType(typeOf(factor)))) return undefined;
  const countMask = isWideType(typeOf(dst)) || isWideType(typeOf(src0)) ? 63 : 31;
  if (opcode === Opcode.Shl) return shiftLeft(countMask);
  if (opcode === Opcode.Shr || opcode === Opcode.Asr) return shiftRight(opcode === Opcode.Asr, countMask);
  return operations[opcode];
}
