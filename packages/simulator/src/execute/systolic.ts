/** `dpas`: dst = src0 + src2 × src1, with a row of dst for each repeat and a column for each lane. */
import {
  DataType,
  type Instruction,
  type Operand,
  byteOf,
  dpasDepthOf,
  dpasPrecisionOf,
  dpasRepeatOf,
  isFloatType,
  isNull,
  isSignedIntegerType,
  registerOf,
  typeOf,
  typeSize,
} from "@spv2gen/machine";
import { fault } from "../fault.ts";
import {
  Rounding,
  formatOfType,
  halfBits,
  halfFromBits,
  roundToFormat,
  singleBits,
  singleFromBits,
} from "../numbers/formats.ts";
import { type Registers, type Shape, generalBytes } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { enabledLanes } from "./lanes.ts";

const tensorBits = ~0x1fff;

/** Reads element `index` of a matrix whose elements take `bits` each. */
type Reader = (registers: Registers, index: number) => number;

function readerOf(operand: Operand, bits: number, start: number): Reader {
  const type = typeOf(operand);
  return ({ i32 }, index) => {
    const at = start * 8 + index * bits;
    const top = i32[at >> 5]! << (32 - bits - (at & 31));
    if (type === DataType.HF) return halfFromBits(top >>> 16);
    if (isFloatType(type)) return singleFromBits(top & (type === DataType.TF32 ? tensorBits : -1 << (32 - bits)));
    return isSignedIntegerType(type) ? top >> (32 - bits) : top >>> (32 - bits);
  };
}

export function prepareSystolic(instruction: Instruction, shape: Shape): (thread: Thread) => void {
  const { dst, src0, src1, src2, lanes, subfunction } = instruction;
  const bitsOf = (operand: Operand, source = 0): number =>
    (8 * typeSize(typeOf(operand))) >> (source && dpasPrecisionOf(subfunction, source));
  const [rightBits, leftBits, dstBits] = [bitsOf(src1, 1), bitsOf(src2, 2), bitsOf(dst)];
  const perStage = Math.min(8, 32 / Math.max(rightBits, leftBits));
  const terms = dpasDepthOf(subfunction) * perStage;
  const rows = dpasRepeatOf(subfunction);
  const startOf = (operand: Operand, bits: number): number => {
    const start = registerOf(operand) * shape.device.registerBytes + byteOf(operand);
    return start + bits / 8 > generalBytes(shape) ? fault("an operand runs past the last register") : start;
  };
  const addend = isNull(src0) ? () => 0 : readerOf(src0, bitsOf(src0), startOf(src0, rows * lanes * bitsOf(src0)));
  const right = readerOf(src1, rightBits, startOf(src1, terms * lanes * rightBits));
  const left = readerOf(src2, leftBits, startOf(src2, rows * terms * leftBits));
  const first = (startOf(dst, rows * lanes * dstBits) * 8) / dstBits;
  const type = typeOf(dst);
  // A column of src1 runs down its lane's dword of each register.
  const perWord = 32 / rightBits;

  return (thread) => {
    const { registers } = thread;
    const enabled = enabledLanes(thread, instruction);
    const sums = Array.from({ length: rows * lanes }, (_, index) => {
      const [row, lane] = [Math.floor(index / lanes), index % lanes];
      let sum = addend(registers, index);
      for (let term = 0; term < terms; term++) {
        sum +=
          left(registers, row * terms + term) *
          right(registers, (Math.floor(term / perWord) * lanes + lane) * perWord + (term % perWord));
        if (isFloatType(type) && (term + 1) % perStage === 0) sum = Math.fround(sum);
      }
      return sum;
    });
    sums.forEach((sum, index) => {
      if (((enabled >> (index % lanes)) & 1) === 0) return;
      const rounded = isFloatType(type) ? roundToFormat(sum, formatOfType(type), Rounding.NearestEven) : sum;
      if (dstBits === 32) registers.i32[first + index] = isFloatType(type) ? singleBits(rounded) : rounded;
      else registers.u16[first + index] = type === DataType.HF ? halfBits(rounded) : singleBits(rounded) >> 16;
    });
  };
}
