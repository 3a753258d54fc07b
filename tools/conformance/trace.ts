import type { Device } from "@spv2gen/machine";
import type { TraceStep } from "@spv2gen/simulator";

/** With `SPV2GEN_TRACE` set, prints each instruction and then the registers that it changed, as dwords. */
export function traceIfAsked({ registerBytes }: Device): ((step: TraceStep) => void) | undefined {
  if (!process.env.SPV2GEN_TRACE) return undefined;
  const seen = new Map<number, Buffer>();
  return ({ thread, address, mask, text, registers }) => {
    const before = seen.get(thread);
    const now = Buffer.from(registers);
    for (let start = 0; before && start < now.length; start += registerBytes) {
      const register = now.subarray(start, start + registerBytes);
      if (register.equals(before.subarray(start, start + registerBytes))) continue;
      const words = Buffer.from(register).swap32().toString("hex").match(/.{8}/g)!;
      console.log(`        r${start / registerBytes} = ${words.join(" ")}`);
    }
    seen.set(thread, now);
    console.log(`t${thread} ${address.toString(16).padStart(5)} ${mask.toString(16).padStart(8, "0")} ${text}`);
  };
}
