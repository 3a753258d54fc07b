import type { Op } from "./op.ts";
import { type OpcodeRow, opcodeTable } from "./opcode-table.ts";
import { Immediate, Trait } from "./traits.ts";
import { type FoldFlag, foldLimitsOf } from "./fold-limits.ts";

const rows: readonly OpcodeRow[] = Object.values(opcodeTable);
const traits = Int32Array.from(rows, (row) => row[1]);

export const opCount: number = rows.length;

/** Whether the opcode has any of the given traits. */
export const hasTrait = (op: Op, wanted: number): boolean => (traits[op]! & wanted) !== 0;

const impure = Trait.Reads | Trait.Writes | Trait.Convergent | Trait.Distinct | Trait.Terminator;

/** A pure operation depends on its operands alone. None traps, so it may run where the program would not run it. */
export const isPure = (op: Op): boolean => !hasTrait(op, impure);

export const opName = (op: Op): string => rows[op]![0];
export const signatureOf = (op: Op): string => rows[op]![2];
export const immediateKindOf = (op: Op): Immediate => rows[op]![3] ?? Immediate.None;

export type OpcodeKind = "Instruction" | "Intrinsic" | "GenISAIntrinsic";

export function opKind(op: Op): OpcodeKind {
  const name = opName(op);
  if (name.startsWith("GenISA_")) return "GenISAIntrinsic";
  return /^[a-z]/.test(name) ? "Intrinsic" : "Instruction";
}

export interface OpcodeDescription {
  readonly name: string;
  readonly kind: OpcodeKind;
  readonly signature: string;
  readonly modifiers: boolean;
  readonly sat: boolean;
  readonly pred: boolean;
  readonly condMod: boolean;
  readonly mathIntrinsic: boolean;
  readonly atomicIntrinsic: boolean;
  readonly regioning: boolean;
  /** For each flag that is set and whose fold cannot be made, the reason. */
  readonly limits: Partial<Record<FoldFlag, string>>;
}

export function describeOpcodes(): OpcodeDescription[] {
  return rows.map((_, op: Op) => ({
    name: opName(op),
    kind: opKind(op),
    signature: signatureOf(op),
    modifiers: hasTrait(op, Trait.Modifiers),
    sat: hasTrait(op, Trait.Saturate),
    pred: hasTrait(op, Trait.Predicate),
    condMod: hasTrait(op, Trait.ConditionModifier),
    mathIntrinsic: hasTrait(op, Trait.Math),
    atomicIntrinsic: hasTrait(op, Trait.Atomic),
    regioning: hasTrait(op, Trait.Regioning),
    limits: foldLimitsOf(op),
  }));
}
