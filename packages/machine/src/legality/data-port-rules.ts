/** A data-port message's operands against its descriptor. */
import type { Device } from "../device.ts";
import { type Instruction, InstructionOption } from "../instruction.ts";
import { hwordBytes } from "../messages/data-port-fields.ts";
import * as port from "../messages/data-port-reader.ts";
import { DataPortShape } from "../messages/data-port-reader.ts";
import { dstLengthOf, src0LengthOf } from "../messages/descriptor.ts";
import { isLscAtomic } from "../messages/lsc.ts";
import { Format } from "../opcode-table.ts";
import type { Rule, Subject } from "./rule.ts";

const mostCoordinates = 4;
const lengthsInRegisters = InstructionOption.DescriptorInRegister | InstructionOption.ExtendedDescriptorInRegister;

/** The data port counts in 32 bytes, whatever the size of a register. */
const inRegisters = (length: number, { registerBytes }: Device): number =>
  Math.ceil((length * hwordBytes) / registerBytes);

function accessOf({ options, subfunction, descriptor }: Instruction): port.DataPortAccess | undefined {
  if (options & lengthsInRegisters || !port.isDataPortUnit(subfunction)) return undefined;
  return port.readDataPortMessage(subfunction, descriptor);
}

const dataPortRule = (
  name: string,
  says: string,
  source: string,
  isBroken: (access: port.DataPortAccess, subject: Subject) => boolean,
): Rule => ({
  name,
  says,
  source,
  formats: [Format.Send],
  isBroken(subject) {
    const access = accessOf(subject.instruction);
    return access !== undefined && isBroken(access, subject);
  },
});

export const dataPortRules: readonly Rule[] = [
  dataPortRule(
    "data-port-lengths",
    "a data-port message's lengths are those of its header, addresses and data",
    "IGA MessageDecoderHDC.cpp; IGC's output",
    (access, { instruction: { descriptor, src1Length }, device }) => {
      const sent = src0LengthOf(descriptor) + src1Length;
      const coordinates =
        sent - port.dataPortAddressLength(access) - inRegisters(port.dataPortSentLength(access), device);
      const isTyped = access.shape === DataPortShape.Typed;
      return (
        (isTyped ? coordinates < 1 || coordinates > mostCoordinates : coordinates !== 0) ||
        dstLengthOf(descriptor) !== (access.returns ? inRegisters(port.dataPortDataLength(access), device) : 0)
      );
    },
  ),
  dataPortRule(
    "data-port-lanes",
    "a data-port message with an address for each lane has room for the send's lanes, and any other has a header",
    "IGA MessageDecoderHDC.cpp",
    ({ shape, lanes, hasHeader }, subject) =>
      shape === DataPortShape.Scattered || shape === DataPortShape.Typed ? subject.lanes > lanes : !hasHeader,
  ),
  dataPortRule(
    "data-port-size",
    "a data-port message moves no more registers of data than the device allows, and has 16-bit atomics only where the device does",
    "vISA IsaVerification.cpp",
    (access, { device }) =>
      inRegisters(port.dataPortDataLength(access), device) > device.maxMessageRegisters ||
      (isLscAtomic(access.operation) && access.bytes === 2 && !device.hasShortAtomics),
  ),
];
