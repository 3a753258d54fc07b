import {
  GatewayOperation,
  type Instruction,
  InstructionOption,
  LscOperation,
  SharedFunction,
  gatewayOperationOf,
  hasSrc1LengthInRegister,
  isBlockMessage,
  isMediaMessage,
  lscOperationOf,
  registerSrc1LengthOf,
} from "@spv2gen/machine";
import { enabledLanes } from "../execute/lanes.ts";
import { fault, unimplemented } from "../fault.ts";
import type { Shape } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { prepareBlock } from "./block-2d.ts";
import { prepareDataPort } from "./data-port.ts";
import { prepareTyped } from "./images.ts";
import { type Handler, type Message, messageOf, prepareFence, requireSize } from "./payload.ts";
import { prepareInterpolator, prepareRenderCache } from "./pixels.ts";
import { prepareSampler } from "./sampler.ts";
import { prepareUntyped } from "./untyped.ts";
import { prepareUrb } from "./urb.ts";
import { prepareMediaBlock } from "./media-block.ts";
import { extendedDescriptorOf } from "./surfaces.ts";
import { prepareMedia } from "./media.ts";

const barrierWord = 2;

function prepareGateway({ descriptor, instruction, src0, device }: Message): Handler {
  const operation = gatewayOperationOf(descriptor);
  requireSize(src0, 1, "header");
  const unit: SharedFunction = instruction.subfunction;
  if (operation === GatewayOperation.SignalBarrier && unit === SharedFunction.Gateway)
    return (thread) => thread.group.signalBarrier(thread, thread.registers.i32[src0.start / 4 + barrierWord]!);
  if (operation !== GatewayOperation.EndOfThread) unimplemented(`gateway message ${String(operation)}`);
  if (unit !== device.endOfThreadUnit)
    fault(`on ${device.name}, the unit ${SharedFunction[unit]} does not end threads`);
  if (!(instruction.options & InstructionOption.EndOfThread)) fault("the end-of-thread message lacks the EOT option");
  return () => {};
}

function handlerOf(message: Message): Handler {
  const unit: SharedFunction = message.instruction.subfunction;
  if (isMediaMessage(unit, message.descriptor)) return prepareMedia(message);
  switch (unit) {
    case SharedFunction.Gateway:
    case SharedFunction.ThreadSpawner:
      return prepareGateway(message);
    case SharedFunction.Sampler:
      return prepareSampler(message);
    case SharedFunction.Urb:
      return prepareUrb(message);
    case SharedFunction.RenderCache:
      return prepareRenderCache(message);
    case SharedFunction.PixelInterpolator:
      return prepareInterpolator(message);
    case SharedFunction.DataCache0:
    case SharedFunction.DataCache1:
    case SharedFunction.ConstantCache:
      return prepareMediaBlock(message) ?? prepareDataPort(message);
    case SharedFunction.Ugm:
    case SharedFunction.Slm:
    case SharedFunction.Tgm:
      if (lscOperationOf(message.descriptor) === LscOperation.Fence) return prepareFence(message);
      if (isBlockMessage(message.instruction)) return prepareBlock(message);
      return unit === SharedFunction.Tgm
        ? (prepareMediaBlock(message) ?? prepareTyped(message))
        : prepareUntyped(message);
    default:
      return unimplemented(`messages to the unit ${SharedFunction[unit]}`);
  }
}

/** For a send whose second payload is as long as `a0` says. */
function prepareByLength(instruction: Instruction, shape: Shape): Handler {
  const handlers: Handler[] = [];
  return (thread, enabled) => {
    const length = registerSrc1LengthOf(extendedDescriptorOf({ instruction }, thread));
    (handlers[length] ??= handlerOf(messageOf(instruction, shape, length)))(thread, enabled);
  };
}

export function prepareSend(instruction: Instruction, shape: Shape): (thread: Thread) => void {
  const handle = hasSrc1LengthInRegister(instruction)
    ? prepareByLength(instruction, shape)
    : handlerOf(messageOf(instruction, shape));
  const ends = (instruction.options & InstructionOption.EndOfThread) !== 0;
  const unit: SharedFunction = instruction.subfunction;
  return (thread) => {
    const enabled = enabledLanes(thread, instruction);
    if (enabled !== 0) handle(thread, enabled);
    if (!ends) return;
    const { urb, fragments } = thread.group.resources;
    const ending = urb ? SharedFunction.Urb : fragments && SharedFunction.RenderCache;
    if (ending && unit !== ending) fault(`a thread of this stage must end at the unit ${SharedFunction[ending]}`);
    // A graphics stage's last write is sent even if its predicate leaves no lane.
    if (enabled !== 0 || ending) thread.group.endThread(thread);
  };
}
