import type { MediaMessage } from "@spv2gen/simulator";

const hex = (word: number): string => (word >>> 0).toString(16);

/** A line for each message, with its payload as dwords. They are sorted, as a compiler may reorder independent ones. */
export function messageLines(messages: readonly MediaMessage[]): string[] {
  return messages
    .map(
      ({ unit, descriptor, payload }) =>
        `${unit} ${hex(descriptor)}: ${Array.from(new Uint32Array(payload.buffer), hex).join(" ")}`,
    )
    .toSorted();
}
