/** Messages that name a surface by its place in the driver's bindless heap. `a0` then holds their extended descriptor. */
import type { Device } from "../device.ts";
import { bits, placed, valueIn } from "../encoding/field.ts";
import { type Instruction, InstructionOption } from "../instruction.ts";
import type { SharedFunction } from "../opcodes.ts";
import { isGeneral } from "../operand.ts";

/** In place of an entry of the binding table, for the sampler and the data port. */
export const bindlessSurface = 252;
/** In the sampler address of a header. */
export const bindlessSamplerBit = 1;

/** Before Xe-HPG the register holds the state's offset shifted by this, above what `registerDescriptor` gives. */
export const bindlessOffsetShift = 6;
const unit = bits(3, 0);
const src1Length = bits(10, 6);
const surfaceStates = bits(31, 12);

export const registerDescriptor = (device: Device, target: SharedFunction, length: number): number =>
  placed(unit, device.layout().send.units.codeOf(target)) | placed(src1Length, length);
export const registerSrc1LengthOf = (register: number): number => valueIn(register, src1Length);
export const registerSurfaceOffsetOf = (register: number): number =>
  valueIn(register, surfaceStates) << (surfaceStates.shift - bindlessOffsetShift);

/** Whether the encoding leaves the length of src1 to the register. */
export const hasSrc1LengthInRegister = ({ options, src1, src1Length: length }: Instruction): boolean =>
  (options & InstructionOption.ExtendedDescriptorInRegister) !== 0 && length === 0 && isGeneral(src1);
