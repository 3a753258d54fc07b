/** What a send does to memory, whichever unit it goes to. */
import { type Instruction, InstructionOption } from "../instruction.ts";
import {
  DataPortShape,
  isDataPortUnit,
  localMemorySurface,
  readDataPortMessage,
  incoherentStatelessSurface,
  statelessSurface,
} from "../messages/data-port-reader.ts";
import {
  AddressModel,
  LscOperation,
  isLscAtomic,
  isLscStore,
  isLscUnit,
  lscAddressModelOf,
  lscOperationOf,
} from "../messages/lsc.ts";
import { Format, formatOf } from "../opcode-table.ts";
import { SharedFunction } from "../opcodes.ts";

export enum Space {
  Global,
  Local,
  Typed,
  Scratch,
}

export interface MemoryUse {
  readonly space: Space;
  readonly operation: LscOperation;
}

/** None for another kind of instruction or message, or one whose descriptor is in a register. */
export function memoryUseOf({ opcode, subfunction, descriptor, options }: Instruction): MemoryUse | undefined {
  if (formatOf(opcode) !== Format.Send || options & InstructionOption.DescriptorInRegister) return undefined;
  const unit: SharedFunction = subfunction;
  if (isLscUnit(unit)) {
    const operation = lscOperationOf(descriptor);
    if (unit === SharedFunction.Slm) return { space: Space.Local, operation };
    if (unit === SharedFunction.Tgm) return { space: Space.Typed, operation };
    return {
      space: lscAddressModelOf(descriptor) === AddressModel.SurfaceState ? Space.Scratch : Space.Global,
      operation,
    };
  }
  const access = isDataPortUnit(unit) ? readDataPortMessage(unit, descriptor) : undefined;
  if (access === undefined) return undefined;
  const { surface, shape, operation } = access;
  if (surface === localMemorySurface) return { space: Space.Local, operation };
  if (surface === statelessSurface || surface === incoherentStatelessSurface)
    return { space: Space.Scratch, operation };
  return { space: shape === DataPortShape.Typed ? Space.Typed : Space.Global, operation };
}

export const isWrite = (use: MemoryUse | undefined): use is MemoryUse =>
  use !== undefined && (isLscStore(use.operation) || isLscAtomic(use.operation));
export const isFenceOf = (use: MemoryUse | undefined, space: Space): boolean =>
  use?.operation === LscOperation.Fence && use.space === space;
