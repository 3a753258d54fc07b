/**
 * Instructions that use `acc0` without naming it. They see all the bits of an integer that was written there, whereas
 * a named accumulator source gives only those of its type.
 */
import {
  ArchitectureRegister,
  DataType,
  type Instruction,
  InstructionOption,
  Opcode,
  OpcodeTrait,
  architecture,
  byteOf,
  hasTrait,
  isFloatType,
  regionOf,
  typeOf,
  typeSize,
} from "@spv2gen/machine";
import { twoTo32 } from "../memory.ts";
import { Place, type Registers, type Shape } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { floatOperation } from "./float.ts";
import { carry, gather, scatter } from "./lane-values.ts";
import { a, b, c, cHigh, result } from "./lanes.ts";
import { Location } from "./location.ts";

const excessIndex = ({ base, elements, size }: Location, lane: number): number =>
  ((base + elements[lane]!) * size - Place.Accumulator) >> 1;

/** Keeps what storing `low` in an accumulator loses. `high` counts multiples of 2^32. */
export function keepExcess(
  registers: Registers,
  to: Location,
  enabled: number,
  low: Float64Array,
  high?: Float64Array,
): void {
  const scale = to.size === 2 ? 2 ** -16 : 2 ** -32;
  for (let lane = 0; lane < to.count; lane++)
    if ((enabled >> lane) & 1)
      registers.accumulatorExcess[excessIndex(to, lane)] =
        Math.floor(low[lane]! * scale) + (high ? high[lane]! * twoTo32 * scale : 0);
}

/** Its lanes lie as the destination's do. */
function implicitAccumulator(instruction: Instruction, shape: Shape): Location {
  const { dst } = instruction;
  const type = isFloatType(typeOf(dst)) ? typeOf(dst) : typeSize(typeOf(dst)) === 2 ? DataType.UW : DataType.UD;
  const operand = architecture(ArchitectureRegister.Accumulator, byteOf(dst), type, regionOf(dst));
  return new Location(operand, instruction, shape, true);
}

const asksToWrite = ({ options }: Instruction): boolean => (options & InstructionOption.AccumulatorWrite) !== 0;

/** For an instruction that `AccWrEn` makes copy its result to the accumulator. */
export function accumulatorWriter(
  instruction: Instruction,
  shape: Shape,
): ((registers: Registers, enabled: number, high: Float64Array | undefined) => void) | undefined {
  if (!shape.device.hasAccumulatorWriteControl || !asksToWrite(instruction)) return undefined;
  if (hasTrait(instruction.opcode, OpcodeTrait.WritesAccumulator)) return undefined;
  const accumulator = implicitAccumulator(instruction, shape);
  return (registers, enabled, high) => {
    scatter(registers, accumulator, enabled, result, result);
    if (!isFloatType(accumulator.type)) keepExcess(registers, accumulator, enabled, result, high);
  };
}

/** Computes `result` from the sources, and updates the accumulator's enabled lanes. */
export function accumulatorOperation(
  instruction: Instruction,
  shape: Shape,
): (thread: Thread, enabled: number) => void {
  const { opcode, dst, lanes: count } = instruction;
  const isFloat = isFloatType(typeOf(dst));
  const accumulator = implicitAccumulator(instruction, shape);
  const writes = !shape.device.hasAccumulatorWriteControl || asksToWrite(instruction);

  const read = (registers: Registers): void => {
    gather(registers, accumulator, c, cHigh);
    for (let lane = 0; lane < count; lane++) cHigh[lane] = registers.accumulatorExcess[excessIndex(accumulator, lane)]!;
  };
  const write = (registers: Registers, enabled: number): void => {
    if (!writes) return;
    scatter(registers, accumulator, enabled, c, cHigh);
    keepExcess(registers, accumulator, enabled, c, cHigh);
  };

  if (opcode === Opcode.Addc || opcode === Opcode.Subb)
    return ({ registers }, enabled) => {
      for (let lane = 0; lane < count; lane++) {
        result[lane] = opcode === Opcode.Addc ? a[lane]! + b[lane]! : a[lane]! - b[lane]!;
        c[lane] = Number(result[lane]! < 0 || result[lane]! >= twoTo32);
        cHigh[lane] = 0;
      }
      write(registers, enabled);
    };

  if (opcode === Opcode.Mac && isFloat) {
    const multiplyAdd = floatOperation(Opcode.Mad, instruction)!;
    return (thread) => {
      c.set(a);
      gather(thread.registers, accumulator, a, cHigh);
      multiplyAdd(count, thread);
    };
  }

  if (opcode === Opcode.Mac)
    return ({ registers }) => {
      read(registers);
      const unit = 2 ** (8 * accumulator.size);
      for (let lane = 0; lane < count; lane++) result[lane] = a[lane]! * b[lane]! + c[lane]! + cHigh[lane]! * unit;
    };

  // A `mul` has left src0 times the low word of src1 in the accumulator; these add src0 times its high word.
  // Before `macl`, a `mach` that leaves the accumulator alone gives the low half.
  return ({ registers }, enabled) => {
    read(registers);
    for (let lane = 0; lane < count; lane++) {
      const product = a[lane]! * Math.floor(b[lane]! / 0x10000);
      c[lane]! += (product & 0xffff) * 0x10000;
      cHigh[lane]! += Math.floor(product / 0x10000);
    }
    carry(count, c, cHigh);
    result.set(opcode === Opcode.Mach && writes ? cHigh : c);
    write(registers, enabled);
  };
}
