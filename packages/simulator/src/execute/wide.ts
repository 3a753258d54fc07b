/** Operations on 64-bit integers. */
import { type Instruction, Opcode, typeOf } from "@spv2gen/machine";
import { twoTo32 } from "../memory.ts";
import { type Operation, a, aHigh, b, bHigh, c, cHigh, result, resultHigh } from "./lanes.ts";
import { carry, isWideType } from "./operands.ts";

/** For the operations that are rare at this width. */
function withBigIntegers(compute: (a: bigint, b: bigint, c: bigint) => bigint): Operation {
  const joined = (low: number, high: number): bigint => (BigInt(high) << 32n) + BigInt(low);
  return (count) => {
    for (let lane = 0; lane < count; lane++) {
      const third = compute.length > 2 ? joined(c[lane]!, cHigh[lane]!) : 0n;
      const value = compute(joined(a[lane]!, aHigh[lane]!), joined(b[lane]!, bHigh[lane]!), third);
      result[lane] = Number(BigInt.asUintN(32, value));
      resultHigh[lane] = Number(BigInt.asIntN(53, value >> 32n));
    }
  };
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
  [Opcode.Mul]: withBigIntegers((x, y) => x * y),
  [Opcode.Mad]: withBigIntegers((x, y, z) => x + y * z),
};

/** Logic on 64 bits is missing here because no device has it. */
export function wideOperation(opcode: Opcode, { dst, src0 }: Instruction): Operation | undefined {
  const countMask = isWideType(typeOf(dst)) || isWideType(typeOf(src0)) ? 63 : 31;
  if (opcode === Opcode.Shl) return shiftLeft(countMask);
  if (opcode === Opcode.Shr || opcode === Opcode.Asr) return shiftRight(opcode === Opcode.Asr, countMask);
  return operations[opcode];
}
