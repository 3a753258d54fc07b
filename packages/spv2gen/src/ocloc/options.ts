/** The build options of OpenCL and Level Zero, as ocloc's `-options` holds them. */
import type { CompileFlags } from "../compile/compile-command.ts";
import { UsageError } from "../failure.ts";

type Flags = Partial<CompileFlags>;

const defaultRegisters = 128;
const largeRegisters = 256;
/** The registers that the threads of one execution unit share. */
const unitRegisters = 1024;

/** By name, less the prefixes, which IGC takes in any mixture. An empty entry asks for what spv2gen always does. */
const switches: ReadonlyMap<string, Flags> = new Map<string, Flags>([
  ["disable", { O: "0" }],
  ["fp32-correctly-rounded-divide-sqrt", { exactDivideSqrt: true }],
  ["128-GRF-per-thread", { registers: defaultRegisters }],
  ["256-GRF-per-thread", { registers: largeRegisters }],
  ["large-register-file", { registers: largeRegisters }],
  ["enable-auto-large-GRF-mode", { registers: undefined }],
  ["greater-than-4GB-buffer-required", {}],
  ["kernel-arg-info", {}],
  ["fp64-gen-emu", {}],
  ["fp64-gen-conv-emu", {}],
]);

const numbered: ReadonlyMap<string, (value: number) => Flags> = new Map<string, (value: number) => Flags>([
  ["level", (level) => ({ O: String(level) })],
  ["register-file-size", (registers) => ({ registers })],
  [
    "reqd-eu-thread-count",
    (threads) => ({ registers: threads === 0 ? undefined : Math.ceil(unitRegisters / threads) }),
  ],
]);

const prefix = /^-(cl|ze)-(intel-|opt-|exp-)?/;

export function parseBuildOptions(text: string): { flags: Flags; ignored: string[] } {
  const [flags, ignored]: [Flags, string[]] = [{}, []];
  const words = text.match(/(?:"[^"]*"|\S)+/g) ?? [];
  for (let word; (word = words.shift()) !== undefined;) {
    const [name = "", attached] = prefix.test(word) ? word.replace(prefix, "").split("=") : [];
    if (word === "-g") Object.assign(flags, { g: true });
    else if (switches.has(name)) Object.assign(flags, switches.get(name));
    else if (numbered.has(name)) {
      const digits = /^O?(\d{1,4})$/.exec(attached ?? words.shift() ?? "")?.[1];
      if (digits === undefined) throw new UsageError(`the option ${word} needs a number`);
      Object.assign(flags, numbered.get(name)!(Number(digits)));
    } else ignored.push(word);
  }
  return { flags, ignored };
}
