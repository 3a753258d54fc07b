/** Workaround 18035690555 (vISA's `mulMacRSWA`): the integer pipe may reuse a stale reading of src1. */
import type { Device } from "../device.ts";
import { sourceExtent } from "../execution/extent.ts";
import { Instruction, InstructionOption } from "../instruction.ts";
import { Format, formatOf, sourceCountOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  architecture,
  byteOf,
  destinationRegion,
  immediate,
  isGeneral,
  registerOf,
  scalarRegion,
} from "../operand.ts";
import { bytesOf, destinationPitch, sourcePitch } from "./rule.ts";

const isMultiply = ({ opcode }: Instruction): boolean => opcode === Opcode.Mul || opcode === Opcode.Mac;
const isWideMultiply = ({ opcode }: Instruction): boolean => opcode === Opcode.Mach || opcode === Opcode.Macl;

/** Whether src1's lanes lie exactly where the destination's do. */
function isFlat({ dst, src0, src1, lanes }: Instruction): boolean {
  const pitch = destinationPitch(dst);
  return byteOf(src1) === byteOf(dst) && sourcePitch(src1, lanes) === pitch && pitch % bytesOf(src0) === 0;
}

function lastRegisterOfSrc1({ src1, lanes }: Instruction, device: Device): number {
  return registerOf(src1) + Math.floor((byteOf(src1) + sourceExtent(src1, lanes) - 1) / device.registerBytes);
}

/** Whether `multiplySeparator` must stand between two instructions that are neighbours in the integer pipe. */
export function needsMultiplySeparator(previous: Instruction, next: Instruction, device: Device): boolean {
  if (!device.workarounds.separateMultiplies || !(isMultiply(next) || isWideMultiply(next))) return false;
  if (formatOf(previous.opcode) === Format.Branch || sourceCountOf(previous) < 2) return false;
  if (!isGeneral(previous.src1) || !isGeneral(next.src1) || !isFlat(next)) return false;
  if (lastRegisterOfSrc1(previous, device) < registerOf(next.src1)) return false;
  if (lastRegisterOfSrc1(next, device) < registerOf(previous.src1)) return false;
  if (isMultiply(previous)) return isMultiply(next) && !isFlat(previous);
  return isWideMultiply(next) && !(isWideMultiply(previous) && isFlat(previous));
}

/** `(W) add (1) null null 0`. It counts in the integer pipe. */
export function multiplySeparator(): Instruction {
  const add = new Instruction();
  add.opcode = Opcode.Add;
  add.options = InstructionOption.NoMask;
  add.dst = architecture(ArchitectureRegister.Null, 0, DataType.UW, destinationRegion(1));
  add.src0 = architecture(ArchitectureRegister.Null, 0, DataType.UW, scalarRegion);
  add.src1 = immediate(DataType.UW);
  return add;
}
