import { type Instruction, InstructionOption } from "../instruction.ts";
import { BlockOrder, blockOffsetsOf, blockShapeOf, isBlockMessage } from "../messages/block-2d.ts";
import * as port from "../messages/data-port-reader.ts";
import { dstLengthOf } from "../messages/descriptor.ts";
import { GatewayOperation, gatewayOperationOf } from "../messages/gateway.ts";
import * as lsc from "../messages/lsc.ts";
import { SamplerOperation, samplerBindingOf, samplerIndexOf, samplerOperationOf } from "../messages/sampler.ts";
import { SharedFunction } from "../opcodes.ts";

/** `AtomicAdd` is "atomic add". */
const words = (name = "unknown"): string => name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();

function lscKind(descriptor: number): string {
  const operation = lsc.lscOperationOf(descriptor);
  if (operation === lsc.LscOperation.Fence) {
    const flush = words(lsc.FenceFlush[lsc.lscFenceFlushOf(descriptor)]);
    return `fence, ${words(lsc.FenceScope[lsc.lscFenceScopeOf(descriptor)])} scope, flush ${flush}`;
  }
  const elements = lsc.lscElementsOf(descriptor);
  const caching = lsc.lscCacheControlOf(descriptor);
  return [
    `${lsc.lscIsTransposed(descriptor) ? "block " : ""}${words(lsc.LscOperation[operation])}`,
    `${words(lsc.DataSize[lsc.lscDataSizeOf(descriptor)])}${elements > 1 ? `x${elements}` : ""}`,
    words(lsc.AddressSize[lsc.lscAddressSizeOf(descriptor)]),
    caching !== lsc.CacheControl.Default && words(lsc.CacheControl[caching]),
    words(lsc.AddressModel[lsc.lscAddressModelOf(descriptor)]),
  ]
    .filter(Boolean)
    .join(", ");
}

function blockKind({ descriptor }: Instruction): string {
  const stores = lsc.isLscStore(lsc.lscOperationOf(descriptor));
  const order = blockShapeOf(descriptor, 0)?.order;
  const caching = lsc.lscCacheControlOf(descriptor);
  return [
    `2d block ${stores ? "store" : dstLengthOf(descriptor) === 0 ? "prefetch" : "load"}`,
    words(lsc.DataSize[lsc.lscDataSizeOf(descriptor)]),
    order !== BlockOrder.Plain && words(BlockOrder[order!]),
    caching !== lsc.CacheControl.Default && words(lsc.CacheControl[caching]),
  ]
    .filter(Boolean)
    .join(", ");
}

function dataPortKind({ shape, operation, surface, bytes, elements }: port.DataPortAccess): string {
  if (shape === port.DataPortShape.Fence) return "fence";
  const size = `${bytes} bytes${elements > 1 ? `, elements ${elements.toString(2)}` : ""}`;
  const kind = `${words(port.DataPortShape[shape])} ${words(lsc.LscOperation[operation])}`;
  return `${kind}, ${size}, ${surface === port.flatSurface ? "a64" : "a32"}`;
}

/** What a send asks for, leaving out which surface and offset. */
export function describeMessageKind(instruction: Instruction): string {
  const { descriptor } = instruction;
  const unit: SharedFunction = instruction.subfunction;
  if (instruction.options & InstructionOption.DescriptorInRegister) return "the message that a0.0 describes";
  if (isBlockMessage(instruction)) return blockKind(instruction);
  if (lsc.isLscUnit(unit)) return lscKind(descriptor);
  const access = port.isDataPortUnit(unit) && port.readDataPortMessage(unit, descriptor);
  if (access) return dataPortKind(access);
  if (unit === SharedFunction.Sampler) return words(SamplerOperation[samplerOperationOf(descriptor)]);
  if (unit === SharedFunction.Gateway) return words(GatewayOperation[gatewayOperationOf(descriptor)]);
  return `${words(SharedFunction[unit])} message`;
}

export function describeMessage(instruction: Instruction): string {
  const { descriptor, extendedDescriptor, options } = instruction;
  const unit: SharedFunction = instruction.subfunction;
  const kind = describeMessageKind(instruction);
  if (options & InstructionOption.DescriptorInRegister) return kind;
  if (unit === SharedFunction.Sampler)
    return `${kind}, binding ${samplerBindingOf(descriptor)}, sampler ${samplerIndexOf(descriptor)}`;
  if (!lsc.isLscUnit(unit)) return kind;
  if (isBlockMessage(instruction))
    return extendedDescriptor === 0 ? kind : `${kind}, offset ${blockOffsetsOf(extendedDescriptor).join(" by ")}`;
  const model = lsc.lscAddressModelOf(descriptor);
  const bound = model === lsc.AddressModel.BindingTable && !(options & InstructionOption.ExtendedDescriptorInRegister);
  const offset = lsc.lscOffsetOf(model, extendedDescriptor);
  return `${kind}${bound ? ` ${lsc.lscBindingOf(extendedDescriptor)}` : ""}${offset === 0 ? "" : `, offset ${offset}`}`;
}
