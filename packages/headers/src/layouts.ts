/** Operand layouts: all of the grammar that reading a binary needs. Each table is unpacked when it is first used. */
import { ExtInstSet, type OperandKind } from "./generated/enums.ts";
import {
  KindRange,
  importNames,
  opcodeLimit,
  packedEnumerants,
  packedExtInsts,
  packedOpcodes,
  packedOperands,
} from "./generated/layouts.ts";

export interface OpcodeTable {
  /** By opcode: its `Trait` bits, which are 0 if the grammar does not have it. */
  readonly traits: Uint8Array;
  /** By opcode: its layout, which is an index into `operands`. */
  readonly layouts: Uint16Array;
  /** Every layout's operand codes (see `Quantifier`), each layout closed by `OperandKind.End`. Layout 0 is empty. */
  readonly operands: Uint16Array;
}

let opcodes: OpcodeTable | undefined;
const enumerantTables: (ReadonlyMap<number, number> | undefined)[] = [];
const extInstTables: (ReadonlyMap<number, number> | undefined)[] = [];

export function opcodeTable(): OpcodeTable {
  if (opcodes !== undefined) return opcodes;
  const rows = JSON.parse(packedOpcodes) as number[];
  const traits = new Uint8Array(opcodeLimit);
  const layouts = new Uint16Array(opcodeLimit);
  for (let index = 0; index < rows.length; index += 3) {
    layouts[rows[index]!] = rows[index + 1]!;
    traits[rows[index]!] = rows[index + 2]!;
  }
  opcodes = { traits, layouts, operands: new Uint16Array(JSON.parse(packedOperands) as number[]) };
  return opcodes;
}

function unpackLayouts(packed = "[]"): Map<number, number> {
  const rows = JSON.parse(packed) as number[];
  const layouts = new Map<number, number>();
  for (let index = 0; index < rows.length; index += 2) layouts.set(rows[index]!, rows[index + 1]!);
  return layouts;
}

/** The layout of the parameters that follow an enumerant, or one bit of a mask; `undefined` if there is no such value. */
export function enumerantLayout(kind: OperandKind, value: number): number | undefined {
  const index = kind - KindRange.FirstEnum;
  return (enumerantTables[index] ??= unpackLayouts(packedEnumerants[index])).get(value);
}

/** The layout of the operands after an extended instruction's number; `undefined` if the set has no such number. */
export function extInstLayout(set: ExtInstSet, instruction: number): number | undefined {
  return (extInstTables[set] ??= unpackLayouts(packedExtInsts[set])).get(instruction);
}

/** Whether operands of this kind are named values or masks of named bits. */
export function isEnumKind(kind: OperandKind): boolean {
  return (kind as number) >= (KindRange.FirstEnum as number);
}

export function isMaskKind(kind: OperandKind): boolean {
  return (kind as number) >= (KindRange.FirstMask as number);
}

/** The set that an `OpExtInstImport` names. */
export function extInstSetNamed(name: string): ExtInstSet {
  const index = importNames.findIndex((known) =>
    known.endsWith("*") ? name.startsWith(known.slice(0, -1)) : name === known,
  );
  if (index >= 0) return index;
  // SPIRV-LLVM-Translator's older name for the same instructions.
  if (name === "SPIRV.debug") return ExtInstSet.OpenClDebug;
  return name.startsWith("NonSemantic.") ? ExtInstSet.NonSemantic : ExtInstSet.Unknown;
}

/** Whether a compiler may ignore every instruction of the set: debug information and the `NonSemantic` sets. */
export function isIgnorableSet(set: ExtInstSet): boolean {
  return set >= ExtInstSet.LegacyDebug && set <= ExtInstSet.NonSemantic;
}
