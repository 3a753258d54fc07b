/** What a SPIR-V module offers, read from its disassembly and so with no help from the translator. */
import { disassemble } from "@spv2gen/reader";
import type { Parameter, Signature } from "../apps/signature.ts";

export interface ModuleInterface {
  readonly kernels: ReadonlyMap<string, Signature>;
  /** The names of the functions that it exports. */
  readonly exports: readonly string[];
  readonly readsClock: boolean;
}

const scalarNames: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  OpTypeInt: { 8: "char", 16: "short", 32: "int", 64: "long" },
  OpTypeFloat: { 16: "half", 32: "float", 64: "double" },
};

export function interfaceOf(spirv: Uint8Array): ModuleInterface {
  const text = disassemble(spirv, { rawIds: true });
  const definitions = new Map(
    Array.from(text.matchAll(/^ *(%\d+) = (.*)$/gm), ([, id, rest]) => [id!, rest!.split(" ")]),
  );
  const scalarOf = (type: string): string | undefined => {
    const [opcode, first, second] = definitions.get(type)!;
    if (opcode === "OpTypePointer") return scalarOf(second!);
    return opcode === "OpTypeVector" || opcode === "OpTypeArray" ? scalarOf(first!) : scalarNames[opcode!]?.[first!];
  };
  const signatureOf = (id: string): Signature => {
    const types = definitions.get(definitions.get(id)![3]!)!.slice(2);
    const parameters = types.map((type): Parameter => ({ name: "", scalar: scalarOf(type), pixels: "float" }));
    return { parameters, dimensions: 1, usesGroups: /Workgroup|Local|Subgroup|OpGroup|Barrier/.test(text) };
  };
  const entryPoints = text.matchAll(/OpEntryPoint Kernel (%\d+) "(.*)"/g);
  const linked = [...text.matchAll(/OpDecorate (%\d+) LinkageAttributes "(.*)" Export/g)];
  return {
    kernels: new Map(Array.from(entryPoints, ([, id, name]) => [name!, signatureOf(id!)])),
    exports: linked.filter(([, id]) => definitions.get(id!)![0] === "OpFunction").map(([, , name]) => name!),
    readsClock: text.includes("OpReadClockKHR"),
  };
}
