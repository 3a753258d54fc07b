/** Names and requirements. Each table is unpacked when it is first used, which a clean compile never does. */
import type { PackedEntry } from "./encoding.ts";
import type { Capability, ExtInstSet, OperandKind } from "./generated/enums.ts";
import { KindRange } from "./generated/layouts.ts";
import { enumerantEntries, extInstEntries, kindNames, opcodeEntries } from "./generated/names.ts";

/** An opcode, an enumerant or an extended instruction. */
export interface Entry {
  readonly value: number;
  /** As assembly text spells it. */
  readonly name: string;
  readonly aliases: readonly string[];
  /** The first version that has it, 15 standing for 1.5; 0 if only an extension or a capability brings it. */
  readonly version: number;
  /** Any one of these enables it. For a capability, they are the ones that it implies. */
  readonly capabilities: readonly Capability[];
  /** Any one of these enables it. */
  readonly extensions: readonly string[];
}

export interface Entries {
  readonly byValue: ReadonlyMap<number, Entry>;
  /** By name or alias. */
  readonly byName: ReadonlyMap<string, Entry>;
}

let opcodeTable: Entries | undefined;
const enumerantTables: (Entries | undefined)[] = [];
const extInstTables: (Entries | undefined)[] = [];

function unpackEntries(packed = "[]"): Entries {
  const byValue = new Map<number, Entry>();
  const byName = new Map<string, Entry>();
  for (const [value, names, version, capabilities, extensions] of JSON.parse(packed) as PackedEntry[]) {
    const spellings = names.split(" ");
    const entry = { value, name: spellings[0]!, aliases: spellings.slice(1), version, capabilities, extensions };
    byValue.set(value, entry);
    for (const spelling of spellings) byName.set(spelling, entry);
  }
  return { byValue, byName };
}

export function opcodes(): Entries {
  return (opcodeTable ??= unpackEntries(opcodeEntries));
}

export function enumerants(kind: OperandKind): Entries {
  const index = kind - KindRange.FirstEnum;
  return (enumerantTables[index] ??= unpackEntries(enumerantEntries[index]));
}

export function extInsts(set: ExtInstSet): Entries {
  return (extInstTables[set] ??= unpackEntries(extInstEntries[set]));
}

/** `OpIAdd`, or `opcode 9999`. */
export function opcodeName(opcode: number): string {
  return opcodes().byValue.get(opcode)?.name ?? `opcode ${opcode}`;
}

/** `Workgroup`, or the number if it has no name. */
export function enumerantName(kind: OperandKind, value: number): string {
  return enumerants(kind).byValue.get(value)?.name ?? String(value);
}

/** `fmax`, or the number if it has no name. */
export function extInstName(set: ExtInstSet, instruction: number): string {
  return extInsts(set).byValue.get(instruction)?.name ?? String(instruction);
}

export function kindName(kind: OperandKind): string {
  return kindNames.split(" ")[kind]!;
}
