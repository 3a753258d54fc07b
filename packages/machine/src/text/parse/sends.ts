import type { Device } from "../../device.ts";
import { type Instruction, InstructionOption, addressDwordMask } from "../../instruction.ts";
import { DataType, isArchitecture, ArchitectureRegister, withType } from "../../operand.ts";
import { endOfThreadShift, src1LengthShift } from "../gen9-text.ts";
import type { Cursor } from "./cursor.ts";
import { atByte, parseElement, parseRegister, parseType } from "./operands.ts";

const mostSrc1Length = 31;
const unitMask = 0xf;

function parseWord(cursor: Cursor, what: string): number {
  return cursor.number(cursor.expect(/0x[\da-f]+\b|\d+\b/iy, what)[0], 0, 2 ** 32 - 1, what) | 0;
}

/** True if the extended descriptor is an immediate. */
function parseDescriptors(cursor: Cursor, instruction: Instruction): boolean {
  const inRegister = cursor.match(/(?:(0x[\da-f]+|\d+):)?a0\.(\d+)/iy);
  if (inRegister) {
    const offset = cursor.number(inRegister[1] ?? "0", 0, 2 ** 32 - 1, "an offset");
    if (offset & addressDwordMask) cursor.fail("the low bits of an offset must be zero");
    instruction.options |= InstructionOption.ExtendedDescriptorInRegister;
    instruction.extendedDescriptor = offset | cursor.number(inRegister[2]!, 0, addressDwordMask, "a dword of a0");
  } else instruction.extendedDescriptor = parseWord(cursor, "an extended descriptor");
  if (cursor.match(/a0\.0\b/y)) instruction.options |= InstructionOption.DescriptorInRegister;
  else instruction.descriptor = parseWord(cursor, "a descriptor");
  return !inRegister;
}

/** Takes bits out of the extended descriptor. */
function take(instruction: Instruction, shift: number, mask: number): number {
  const value = (instruction.extendedDescriptor >> shift) & mask;
  instruction.extendedDescriptor &= ~(mask << shift);
  return value;
}

function parseGen9Send(cursor: Cursor, instruction: Instruction, device: Device): void {
  instruction.dst = withType(parseRegister(cursor, device), parseType(cursor, DataType.UD));
  instruction.src0 = withType(parseRegister(cursor, device), parseType(cursor, DataType.UD));
  if (instruction.options & InstructionOption.SplitSend) instruction.src1 = parseRegister(cursor, device);
  if (!parseDescriptors(cursor, instruction)) return;
  instruction.src1Length = take(instruction, src1LengthShift, mostSrc1Length);
  if (take(instruction, endOfThreadShift, 1)) instruction.options |= InstructionOption.EndOfThread;
  instruction.subfunction =
    device.layout().send.units.valueOf(take(instruction, 0, unitMask)) ??
    cursor.fail("the low bits of the extended descriptor name no unit");
}

export function parseSendOperands(cursor: Cursor, instruction: Instruction, device: Device): void {
  if (device.layout().dialect) return parseGen9Send(cursor, instruction, device);
  instruction.dst = parseRegister(cursor, device);
  if (cursor.match(/r\[/y)) {
    instruction.src0 = atByte(cursor, parseRegister(cursor, device), parseElement(cursor), device);
    if (!isArchitecture(instruction.src0, ArchitectureRegister.Scalar)) cursor.fail("a send gathers only through s0");
    cursor.expect(/\]/y, '"]"');
    parseDescriptors(cursor, instruction);
    return;
  }
  instruction.src0 = parseRegister(cursor, device);
  instruction.src1 = parseRegister(cursor, device);
  const length = cursor.match(/:(\d+)/y);
  if (length) instruction.src1Length = cursor.number(length[1]!, 0, mostSrc1Length, "the length of src1");
  if (parseDescriptors(cursor, instruction) && !length)
    instruction.src1Length = take(instruction, src1LengthShift, mostSrc1Length);
}
