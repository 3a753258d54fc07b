/** The build options of OpenCL and Level Zero, as ocloc's `-options` holds them. */
import { type FloatFreedom, floatFreedoms } from "@spv2gen/compiler";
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
  ["denorms-are-zero", { flushDenormals: true }],
  ["128-GRF-per-thread", { registers: defaultRegisters }],
  ["256-GRF-per-thread", { registers: largeRegisters }],
  ["large-register-file", { registers: largeRegisters }],
  ["enable-auto-large-GRF-mode", { registers: undefined }],
  ["greater-than-4GB-buffer-required", {}],
  ["kernel-arg-info", {}],
  ["fp64-gen-emu", {}],
  ["fp64-gen-conv-emu", {}],
]);

/** These add up. Only the last lets IGC put the math unit in place of a routine. */
const freedoms: ReadonlyMap<string, readonly FloatFreedom[]> = new Map<string, readonly FloatFreedom[]>([
  ["mad-enable", ["contract"]],
  ["no-signed-zeros", ["nsz"]],
  ["finite-math-only", ["nnan", "ninf"]],
  ["unsafe-math-optimizations", ["contract", "nsz", "reassoc", "arcp"]],
  ["fast-relaxed-math", floatFreedoms],
]);

/** A part of some kernels' names follows these. */
const kernelRegisters: ReadonlyMap<string, number> = new Map([
  ["large-grf-kernel", largeRegisters],
  ["regular-grf-kernel", defaultRegisters],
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
  const [fastMath, registersByName]: [FloatFreedom[], [string, number][]] = [[], []];
  const words = text.match(/(?:"[^"]*"|\S)+/g) ?? [];
  for (let word; (word = words.shift()) !== undefined;) {
    const [name = "", attached] = prefix.test(word) ? word.replace(prefix, "").split("=") : [];
    if (word === "-g") Object.assign(flags, { g: true });
    else if (switches.has(name)) Object.assign(flags, switches.get(name));
    else if (freedoms.has(name)) fastMath.push(...freedoms.get(name)!);
    else if (kernelRegisters.has(name)) {
      if (words.length === 0) throw new UsageError(`the option ${word} needs a part of a kernel's name`);
      registersByName.push([words.shift()!, kernelRegisters.get(name)!]);
    } else if (numbered.has(name)) {
      const digits = /^O?(\d{1,4})$/.exec(attached ?? words.shift() ?? "")?.[1];
      if (digits === undefined) throw new UsageError(`the option ${word} needs a number`);
      Object.assign(flags, numbered.get(name)!(Number(digits)));
    } else ignored.push(word);
  }
  return { flags: { ...flags, fastMath, registersByName }, ignored };
}
