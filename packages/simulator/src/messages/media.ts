/** The motion search and the analytics filters are not documented well enough to simulate, so the launch answers for them. */
import { SharedFunction, samplerBindingOf } from "@spv2gen/machine";
import { fault } from "../fault.ts";
import { Surface } from "../images/surface.ts";
import type { MediaMessage, MediaUnits } from "../launch.ts";
import type { Handler, Message } from "./payload.ts";

export function prepareMedia({ instruction, descriptor, device, src0, src1, dst }: Message): Handler {
  const target: SharedFunction = instruction.subfunction;
  const unit = target === SharedFunction.Sampler ? "va" : target === SharedFunction.MotionEstimation ? "vme" : "cre";
  const name = unit === "va" ? "video analytics" : "motion estimation";
  if (!device.hasMediaSampler) fault(`${device.name} has no unit for ${name}`);
  return ({ registers, group: { resources } }) => {
    const answer =
      resources.media ?? fault(`${name} cannot be simulated; the launch's \`media\` option can answer for it`);
    const binding = samplerBindingOf(descriptor);
    if (!(resources.bindingTable[binding] instanceof Surface))
      fault(`entry ${binding} of the binding table is not an image`);
    const payload = Uint8Array.from(
      [src0, src1].flatMap(({ start, size }) => [...registers.u8.subarray(start, start + size)]),
    );
    const reply = answer({ unit, descriptor, payload, replyBytes: dst.size });
    if (reply.length !== dst.size) fault(`the reply to ${name} has ${reply.length} bytes, and needs ${dst.size}`);
    registers.u8.set(reply, dst.start);
  };
}

const mix = (state: number, word: number): number => {
  const product = Math.imul(state ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** Keeps each message, and answers with bytes that only the seed and the message decide, so their order does not matter. */
export function recordMedia(seed: number): { readonly messages: MediaMessage[]; readonly media: MediaUnits } {
  const messages: MediaMessage[] = [];
  const media: MediaUnits = (message) => {
    messages.push(message);
    let state = message.payload.reduce(mix, mix(seed, message.descriptor));
    return Uint8Array.from({ length: message.replyBytes }, (_, index) => (state = mix(state, index + 1)) >>> 24);
  };
  return { messages, media };
}
