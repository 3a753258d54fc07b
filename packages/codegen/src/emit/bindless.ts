import {
  ArchitectureRegister,
  DataType,
  type Instruction,
  InstructionOption,
  Opcode,
  SharedFunction,
  architecture,
  bindlessOffsetShift,
  immediate,
  registerDescriptor,
  scalarRegion,
} from "@spv2gen/machine";
import { type Emitter, packed } from "./emitter.ts";

const { UD } = DataType;

/** Sends a message, whose unit and `src1Length` are set, to the surface whose offset is in a slot. It uses `a0.0`. */
export function aimAtBindless(emitter: Emitter, send: Instruction, slot: number): void {
  const { stream, device } = emitter;
  const register = architecture(ArchitectureRegister.Address, 0, UD, packed);
  const offset = emitter.source(slot, 0, UD);
  const unit: SharedFunction = send.subfunction;
  send.extendedDescriptor = 0;
  send.options |= InstructionOption.ExtendedDescriptorInRegister;
  if (device.hasLoadStoreCache) {
    if (unit !== SharedFunction.Ugm || device.marksSurfaceOffsets)
      send.options |= InstructionOption.BindlessSurfaceOffset;
    return stream.unmasked(Opcode.Mov, 1, register, offset);
  }
  stream.unmasked(Opcode.Shl, 1, register, offset, immediate(UD), bindlessOffsetShift);
  const shifted = architecture(ArchitectureRegister.Address, 0, UD, scalarRegion);
  stream.unmasked(Opcode.Or, 1, register, shifted, immediate(UD), registerDescriptor(device, unit, send.src1Length));
}
