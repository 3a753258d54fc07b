import { getFloat16 } from "@petamoriken/float16";
import { deviceOfIpVersion } from "@spv2gen/machine";
import type { LoadedProgram, TraceStep } from "@spv2gen/simulator";
import { printError } from "../terminal.ts";

const flushedLength = 1 << 16;
const floatDigits = 7;

const hex = (value: number | bigint, bytes: number): string => value.toString(16).padStart(2 * bytes, "0");

type Reader = readonly [bytes: number, text: (view: DataView, at: number) => string];

const word: Reader = [2, (view, at) => hex(view.getUint16(at, true), 2)];
const dword: Reader = [4, (view, at) => hex(view.getUint32(at, true), 4)];
const qword: Reader = [8, (view, at) => hex(view.getBigUint64(at, true), 8)];
/** By the destination's type. A message has none, and its reply is shown as dwords. */
const readers: Readonly<Record<string, Reader>> = {
  w: word,
  uw: word,
  q: qword,
  uq: qword,
  hf: [2, (view, at) => String(getFloat16(view, at, true))],
  f: [4, (view, at) => String(Number(view.getFloat32(at, true).toPrecision(floatDigits)))],
  df: [8, (view, at) => String(view.getFloat64(at, true))],
};

/** Prints each instruction, and under it the general registers that it changed. */
class Tracer {
  readonly #registerBytes: number;
  #last: { readonly step: TraceStep; readonly before: Buffer } | undefined;
  #pending = "";

  constructor(registerBytes: number) {
    this.#registerBytes = registerBytes;
  }

  step(step: TraceStep): void {
    this.#addChanges();
    const text = step.text.trim().replaceAll(/ +/g, " ");
    this.#pending += `t${step.thread} ${String(step.address).padStart(5)} ${hex(step.mask, 4)} ${text}\n`;
    // The registers of a thread that has ended go to the next.
    this.#last = text.includes("EOT") ? undefined : { step, before: Buffer.from(step.registers) };
    if (this.#pending.length > flushedLength) this.flush();
  }

  #addChanges(): void {
    if (!this.#last) return;
    const { registers, text } = this.#last.step;
    const type = /<\d+>:(\w+)/.exec(text)?.[1] ?? "ud";
    const [bytes, textAt] = readers[type] ?? dword;
    const view = new DataView(registers.buffer, registers.byteOffset, registers.length);
    for (let start = 0; start < registers.length; start += this.#registerBytes) {
      const end = start + this.#registerBytes;
      if (this.#last.before.compare(registers, start, end, start, end) === 0) continue;
      const values = Array.from({ length: this.#registerBytes / bytes }, (_, index) =>
        textAt(view, start + index * bytes),
      );
      this.#pending += `    r${start / this.#registerBytes}:${type in readers ? type : "ud"} = ${values.join(" ")}\n`;
    }
  }

  flush(): void {
    printError(this.#pending);
    this.#pending = "";
  }
}

/** After a fault, the trace ends with the instruction that faulted. */
export function traced<Result>(
  isOn: boolean | undefined,
  { program }: LoadedProgram,
  run: (trace?: (step: TraceStep) => void) => Result,
): Result {
  if (!isOn) return run();
  const tracer = new Tracer(deviceOfIpVersion(program.ipVersion).registerBytes);
  try {
    return run((step) => tracer.step(step));
  } finally {
    tracer.flush();
  }
}
