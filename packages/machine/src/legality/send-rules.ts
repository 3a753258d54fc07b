/** A send's operands against its descriptors. */
import { type Instruction, InstructionOption, isGatherSend } from "../instruction.ts";
import { isBlockMessage } from "../messages/block-2d.ts";
import { DataPortShape, isDataPortUnit, readDataPortMessage } from "../messages/data-port-reader.ts";
import { dstLengthOf, src0LengthOf } from "../messages/descriptor.ts";
import { GatewayOperation, gatewayOperationOf } from "../messages/gateway.ts";
import * as lsc from "../messages/lsc.ts";
import {
  SamplerOperation,
  samplerFlushDescriptor,
  samplerHasHeader,
  samplerLanesOf,
  samplerOperationOf,
} from "../messages/sampler.ts";
import { Format } from "../opcode-table.ts";
import { SharedFunction } from "../opcodes.ts";
import { type Operand, byteOf, isGeneral, isNull, registerOf } from "../operand.ts";
import { type Rule, type Subject } from "./rule.ts";
import { hasSrc1LengthInRegister } from "../messages/bindless.ts";
import { isMediaMessage } from "../messages/media.ts";

const { AddressModel, AddressSize, CacheControl, DataSize, LscOperation } = lsc;

const unitOf = (instruction: Instruction): SharedFunction => instruction.subfunction;
const hasKnownDescriptor = ({ options }: Instruction): boolean => !(options & InstructionOption.DescriptorInRegister);

/** The rule is checked on the sends whose descriptor is an immediate, and that `select` picks. */
function sendRule(
  name: string,
  says: string,
  source: string,
  select: (instruction: Instruction) => boolean,
  isBroken: (instruction: Instruction, subject: Subject) => boolean,
): Rule {
  return {
    name,
    says,
    source,
    formats: [Format.Send],
    isBroken: (subject) =>
      hasKnownDescriptor(subject.instruction) && select(subject.instruction) && isBroken(subject.instruction, subject),
  };
}

/** Loads, stores and atomics with plain addresses; block and strided messages have payloads of their own. */
function isAccess(instruction: Instruction): boolean {
  const kind = lsc.lscOperationOf(instruction.descriptor);
  const plain = kind === LscOperation.Load || kind === LscOperation.Store;
  return lsc.isLscUnit(unitOf(instruction)) && (plain || lsc.isLscQuad(kind) || lsc.isLscAtomic(kind));
}

function isFence(instruction: Instruction): boolean {
  return lsc.isLscUnit(unitOf(instruction)) && lsc.lscOperationOf(instruction.descriptor) === LscOperation.Fence;
}

function hasWrongLengths(instruction: Instruction, { device, lanes }: Subject): boolean {
  const { descriptor } = instruction;
  const address = lsc.lscAddressLength(device, descriptor, lanes);
  const data = lsc.lscSrc1Length(device, descriptor, lanes);
  // A gathering send lists the data's registers after those of the addresses.
  const isTyped = unitOf(instruction) === SharedFunction.Tgm;
  // A typed load's coordinates may go on in its second payload.
  const gathered = isGatherSend(instruction) ? data : isTyped && data === 0 ? -instruction.src1Length : 0;
  const coordinates = (src0LengthOf(descriptor) - gathered) / address;
  const mostCoordinates = isTyped ? 4 : 1;
  const result = lsc.isLscStore(lsc.lscOperationOf(descriptor)) ? 0 : lsc.lscDataLength(device, descriptor, lanes);
  return (
    !Number.isInteger(coordinates) ||
    coordinates < 1 ||
    coordinates > mostCoordinates ||
    instruction.src1Length !== data - gathered ||
    (dstLengthOf(descriptor) !== 0 && dstLengthOf(descriptor) !== result)
  );
}

function hasWrongShape({ descriptor, lanes }: Instruction): boolean {
  const kind = lsc.lscOperationOf(descriptor);
  const data = lsc.lscDataSizeOf(descriptor);
  const elements = lsc.lscElementsOf(descriptor);
  if (data < DataSize.D32 || data > DataSize.D16U32 || elements === 0) return true;
  if (lsc.isLscAtomic(kind)) return elements !== 1 || data === DataSize.D8U32 || lsc.lscIsTransposed(descriptor);
  if (lsc.lscIsTransposed(descriptor)) return lanes !== 1 || data > DataSize.D64;
  if (kind === LscOperation.StoreQuad && lsc.lscChannelsOf(descriptor) !== (1 << elements) - 1) return true;
  return elements > (data > DataSize.D64 ? 1 : 8);
}

function hasWrongAddress(instruction: Instruction, { device }: Subject): boolean {
  const { descriptor, extendedDescriptor, options } = instruction;
  const model = lsc.lscAddressModelOf(descriptor);
  const size = lsc.lscAddressSizeOf(descriptor);
  const inRegister = (options & InstructionOption.ExtendedDescriptorInRegister) !== 0;
  const bySurfaceState = model === AddressModel.SurfaceState || model === AddressModel.BindlessSurfaceState;
  const offset = bySurfaceState && !inRegister ? 0 : lsc.lscOffsetOf(model, extendedDescriptor);
  if (size < AddressSize.A16 || !lsc.lscOffsetFits(device, model, offset)) return true;
  switch (unitOf(instruction)) {
    case SharedFunction.Slm:
      return (
        model !== AddressModel.Flat ||
        size === AddressSize.A64 ||
        (lsc.lscCacheControlOf(descriptor) !== CacheControl.Default && !device.hasDataPort)
      );
    case SharedFunction.Tgm:
      return model === AddressModel.Flat || size === AddressSize.A64 || offset !== 0;
    default:
      return model !== AddressModel.Flat && size === AddressSize.A64;
  }
}

function lacksMessage(instruction: Instruction, { device, lanes }: Subject): boolean {
  const unit = unitOf(instruction);
  const { descriptor } = instruction;
  if (lanes > device.maxMessageLanes)
    return !isDataPortUnit(unit) || readDataPortMessage(unit, descriptor)?.shape !== DataPortShape.Block;
  if (isMediaMessage(unit, descriptor)) return !device.hasMediaSampler;
  if (unit === SharedFunction.Sampler || unit === SharedFunction.Tgm) return !device.hasImages && !isFence(instruction);
  if (!lsc.isLscUnit(unit)) return false;
  const kind = lsc.lscOperationOf(descriptor);
  if (kind === LscOperation.LoadBlock2d || kind === LscOperation.StoreBlock2d) return !device.has2dBlockMessages;
  if (!lsc.isLscAtomic(kind)) return false;
  const size = lsc.lscDataSizeOf(descriptor);
  if (unit === SharedFunction.Slm) return size === DataSize.D64 && !device.hasLocalCompareExchange64;
  const adds = kind === LscOperation.AtomicFloatAdd || kind === LscOperation.AtomicFloatSubtract;
  return adds && (size === DataSize.D64 ? !device.hasDoubleAtomicAdd : size !== DataSize.D32);
}

/** Whether two runs of general registers share one. */
export function overlap(first: Operand, firstLength: number, second: Operand, secondLength: number): boolean {
  const distance = registerOf(second) - registerOf(first);
  return isGeneral(first) && isGeneral(second) && distance < firstLength && -distance < secondLength;
}

export const sendRules: readonly Rule[] = [
  sendRule(
    "send-registers",
    "a send's operands are whole general registers that the thread has, or null where their length is 0",
    "vISA G4Verifier::verifySend; Mesa send_restrictions",
    () => true,
    (instruction, { registerCount, device }) => {
      const { dst, src0, src1, descriptor, src1Length } = instruction;
      const isBad = (operand: Operand, length: number): boolean =>
        isNull(operand)
          ? length !== 0
          : !isGeneral(operand) || byteOf(operand) !== 0 || registerOf(operand) + length > registerCount;
      const isBadList = byteOf(src0) + src0LengthOf(descriptor) > device.scalarRegisterBytes || !isNull(src1);
      const isBadFirst = isGatherSend(instruction) ? isBadList : isBad(src0, src0LengthOf(descriptor));
      return isBad(dst, dstLengthOf(descriptor)) || isBadFirst || isBad(src1, src1Length);
    },
  ),
  sendRule(
    "end-of-thread",
    "the send that ends a thread has no result, goes to a unit that can end it, and has its payload in the last registers",
    "vISA G4Verifier::verifySend",
    ({ options }) => (options & InstructionOption.EndOfThread) !== 0,
    ({ descriptor, src0, src1, subfunction }, { device, registerCount }) =>
      dstLengthOf(descriptor) !== 0 ||
      ![device.endOfThreadUnit, SharedFunction.Urb, SharedFunction.RenderCache].includes(subfunction) ||
      (device.endOfThreadRegisters !== 0 &&
        [src0, src1].some(
          (source) => isGeneral(source) && registerOf(source) < registerCount - device.endOfThreadRegisters,
        )),
  ),
  sendRule(
    "gateway-message",
    "a gateway message has no mask and one register of payload, and ends the thread only if that is its operation",
    "IGA tryDecodeGTWY; IGC's output",
    (instruction) => unitOf(instruction) === SharedFunction.Gateway,
    ({ options, descriptor }) =>
      !(options & InstructionOption.NoMask) ||
      src0LengthOf(descriptor) !== 1 ||
      (gatewayOperationOf(descriptor) === GatewayOperation.EndOfThread) !==
        ((options & InstructionOption.EndOfThread) !== 0),
  ),
  sendRule(
    "message-lengths",
    "a memory message's lengths are those of its addresses and data",
    "IGC's output",
    isAccess,
    hasWrongLengths,
  ),
  sendRule(
    "message-shape",
    "a lane moves at most eight dwords or qwords, or one widened byte or word; a block has one lane; an atomic has one element; a quad store skips no channel",
    "vISA IsaVerification.cpp (verifyDataShape); Mesa send_descriptor_restrictions",
    isAccess,
    hasWrongShape,
  ),
  sendRule(
    "message-size",
    "a memory message moves no more registers of data than the device allows",
    "vISA IsaVerification.cpp (verifyDataShape)",
    isAccess,
    ({ descriptor }, { device, lanes }) => lsc.lscDataLength(device, descriptor, lanes) > device.maxMessageRegisters,
  ),
  sendRule(
    "local-atomic",
    "local memory has no float addition, and of 64-bit atomics only compare-exchange",
    "vISA IsaVerification.cpp (verifyDataShape)",
    (instruction) =>
      unitOf(instruction) === SharedFunction.Slm && lsc.isLscAtomic(lsc.lscOperationOf(instruction.descriptor)),
    ({ descriptor }) => {
      const kind = lsc.lscOperationOf(descriptor);
      if (kind === LscOperation.AtomicFloatAdd || kind === LscOperation.AtomicFloatSubtract) return true;
      return lsc.lscDataSizeOf(descriptor) === DataSize.D64 && kind !== LscOperation.AtomicCompareExchange;
    },
  ),
  sendRule(
    "message-address",
    "only flat global addresses have 64 bits; local memory is flat, and not cached once the data port is gone; an offset is a multiple of 4",
    "IGA MessageDecoderLSC.cpp, encLdStVecImmOffset",
    isAccess,
    hasWrongAddress,
  ),
  sendRule(
    "fence",
    "a fence has one register of payload; on some devices it does not discard, or flushes something if it is wider than the core",
    "vISA AppendVISALscFence",
    isFence,
    (fence, { device: { workarounds } }) => {
      const flush = lsc.lscFenceFlushOf(fence.descriptor);
      const isWide =
        unitOf(fence) === SharedFunction.Ugm && lsc.lscFenceScopeOf(fence.descriptor) > lsc.FenceScope.Local;
      return (
        src0LengthOf(fence.descriptor) !== 1 ||
        (workarounds.avoidDiscardFences && flush === lsc.FenceFlush.Discard) ||
        (workarounds.invalidateInWideFences && isWide && flush === lsc.FenceFlush.None)
      );
    },
  ),
  sendRule(
    "block-message",
    "a 2D block message has one lane, one register of payload and a flat address, and a store returns nothing",
    "vISA translateLscUntypedBlock2DInst",
    isBlockMessage,
    ({ descriptor, extendedDescriptor, lanes, src1Length }, { device }) =>
      lanes !== 1 ||
      src0LengthOf(descriptor) !== 1 ||
      lsc.lscAddressModelOf(descriptor) !== AddressModel.Flat ||
      (extendedDescriptor !== 0 && !device.hasMessageOffsets) ||
      (lsc.isLscStore(lsc.lscOperationOf(descriptor)) ? dstLengthOf(descriptor) : src1Length) !== 0,
  ),
  sendRule(
    "sampler-message",
    "a sampler message has the width that its descriptor names, and at least one parameter unless it asks for the samples",
    "IGA tryDecodeSMPL",
    (instruction) =>
      unitOf(instruction) === SharedFunction.Sampler &&
      !isMediaMessage(unitOf(instruction), instruction.descriptor) &&
      instruction.descriptor !== samplerFlushDescriptor,
    ({ descriptor, src1Length }, { device, lanes, instruction }) =>
      samplerLanesOf(device, descriptor) !== Math.max(lanes, device.simdWidths[0]!) ||
      (src0LengthOf(descriptor) + src1Length <=
        Number(samplerHasHeader(descriptor) && samplerOperationOf(descriptor) !== SamplerOperation.QuerySamples) &&
        !hasSrc1LengthInRegister(instruction)),
  ),
  sendRule(
    "device-message",
    "the device has the message, for so many lanes",
    "vISA HWCaps.inc; IGC's Platform.hpp",
    () => true,
    lacksMessage,
  ),
  {
    ...sendRule(
      "send-result-overlap",
      "a send's result shares no register with its payloads",
      "vISA G4Verifier::verifySend",
      () => true,
      ({ dst, src0, src1, descriptor, src1Length }) =>
        overlap(dst, dstLengthOf(descriptor), src0, src0LengthOf(descriptor)) ||
        overlap(dst, dstLengthOf(descriptor), src1, src1Length),
    ),
    workaround: "separateSendResult",
  },
];
