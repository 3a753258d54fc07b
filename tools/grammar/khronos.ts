/** The shape of the Khronos grammar files, which our preview file shares. */
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { peersFolder } from "../peers/tools.ts";

export interface Operand {
  readonly kind: string;
  readonly quantifier?: "?" | "*";
}

export interface Requirements {
  aliases?: string[];
  readonly capabilities?: readonly string[];
  extensions?: string[];
  readonly version?: string;
}

export interface Instruction extends Requirements {
  readonly opname: string;
  readonly opcode: number;
  readonly class?: string;
  readonly operands?: readonly Operand[];
}

export interface Enumerant extends Requirements {
  readonly enumerant: string;
  /** Bits are written as hexadecimal strings. */
  readonly value: number | string;
  readonly parameters?: readonly Operand[];
}

export interface Kind {
  readonly kind: string;
  readonly category: "BitEnum" | "ValueEnum" | "Id" | "Literal" | "Composite";
  readonly enumerants?: Enumerant[];
}

export interface Grammar {
  readonly major_version?: number;
  readonly minor_version?: number;
  readonly revision?: number;
  readonly instructions: Instruction[];
  readonly operand_kinds?: Kind[];
}

/** The registered producers of SPIR-V, by the number that a module's header gives. */
export function readGeneratorNames(): string[] {
  const registry = readFileSync(join(realpathSync(join(peersFolder, "grammar")), "../spir-v.xml"), "utf8");
  const names: string[] = [];
  for (const [, id, vendor, tool] of registry.matchAll(/<id value="(\d+)"\s+vendor="([^"]*)"(?:\s+tool="([^"]*)")?/g))
    names[Number(id)] = tool === undefined ? vendor! : `${vendor} ${tool}`;
  return names;
}

export function readGrammar(name: string): Grammar {
  return JSON.parse(readFileSync(join(peersFolder, "grammar", `${name}.grammar.json`), "utf8")) as Grammar;
}
