import type { Condition, Predicate } from "../instruction.ts";
import type { MathFunction, Opcode, SharedFunction, SyncFunction } from "../opcodes.ts";
import type { DataType } from "../operand.ts";
import type { Dialect } from "./dialect.ts";
import type { Codes, Field } from "./field.ts";
import type { ScoreboardForms } from "./scoreboard.ts";

/** Where a generation keeps each part of an instruction. The encoder and the decoder both work from it. */
export interface Layout {
  readonly opcode: Field;
  readonly compacted: Field;
  readonly scoreboard: Field;
  readonly lanes: Field;
  readonly firstLane: Field;
  readonly flag: Field;
  readonly predicate: Field;
  readonly condition: Field;
  /** Of `math` and `sync`. */
  readonly subfunction: Field;
  /** The `InstructionOption` bits that are fields of their own. */
  readonly options: readonly { readonly option: number; readonly field: Field; readonly formats: number }[];
  /** The words that hold an immediate's low and high halves, and a branch's targets. */
  readonly immediateWord: number;
  readonly immediateHighWord: number;
  readonly jipWord: number;
  readonly uipWord: number;
  readonly basic: { readonly dst: OperandFields; readonly src0: OperandFields; readonly src1: OperandFields };
  readonly ternary: TernaryFields;
  readonly boolean: { readonly table: Field; readonly condition: Field; readonly conditions: Codes<Condition> };
  readonly systolic: SystolicFields;
  readonly send: SendFields;
  readonly dialect?: Dialect;
  readonly opcodes: Codes<Opcode>;
  readonly laneCounts: Codes<number>;
  readonly widths: Codes<number>;
  readonly predicates: Codes<Predicate>;
  readonly conditions: Codes<Condition>;
  readonly registerTypes: Codes<DataType>;
  readonly immediateTypes: Codes<DataType>;
  readonly mathFunctions: Codes<MathFunction>;
  readonly syncFunctions: Codes<SyncFunction>;
  readonly scoreboardForms: ScoreboardForms;
  readonly tokenMask: number;
  readonly noAccumulatorScoreboardCode: number;
  readonly compaction: Compaction;
}

export interface OperandFields {
  readonly isImmediate: Field;
  readonly isIndirect: Field;
  readonly isGeneral: Field;
  readonly type: Field;
  readonly register: Field;
  readonly byte: Field;
  readonly macroRegister: Field;
  readonly addressSubregister: Field;
  readonly addressOffset: Field;
  readonly vertical: Field;
  readonly width: Field;
  readonly horizontal: Field;
  readonly modifier: Field;
  /** Of a ternary instruction's source. */
  readonly shortImmediate: Field;
  readonly verticalStrides: Codes<number>;
  readonly horizontalStrides: Codes<number>;
}

export interface TernaryFields {
  readonly dst: OperandFields;
  readonly src0: OperandFields;
  readonly src1: OperandFields;
  readonly src2: OperandFields;
  /** The high bit of the type code, which all four operands share. */
  readonly typeClass: Field;
}

export interface SystolicFields {
  readonly depth: Field;
  readonly depths: Codes<number>;
  readonly repeatLessOne: Field;
  readonly src1Precision: Field;
  readonly src2Precision: Field;
}

export interface SendFields {
  readonly unit: Field;
  readonly units: Codes<SharedFunction>;
  readonly descriptor: Field;
  readonly extendedDescriptor: Field;
  readonly src1Length: Field;
  /** These two lie over bits of the extended descriptor, when that is in a register. */
  readonly addressDword: Field;
  readonly bindlessSurfaceOffset: Field;
  /**
   * Some of the extended descriptor stays in the instruction when the rest is in a register. Global memory messages
   * then always have `src1Length` in the instruction, and no `bindlessSurfaceOffset`.
   */
  readonly keepsOffset?: boolean;
  /** Where there is an `s0`: the byte of it that a gathering send starts from, in place of `src1Length`. */
  readonly gatherByte?: Field;
}

/** A field of the compacted form, and the bits of the full form that it stands for. */
export interface CompactedField {
  readonly compact: Field;
  readonly full: readonly Field[];
  /** If present, the field is an index of this table, whose entries list the bits of `full` from the lowest. */
  readonly table?: readonly number[];
}

/** How a type's immediate is stored in a compacted instruction. */
export interface CompactedImmediate {
  /** Zero bits below those that are stored. */
  readonly shift: number;
  readonly signed: boolean;
  /** A 16-bit value is not repeated: both halves of the word come from what is stored. */
  readonly wholeWord?: boolean;
}

export interface Compaction {
  /** The two forms of a basic instruction agree on whether a source is an immediate. */
  readonly withRegisters: readonly CompactedField[];
  readonly withImmediate: readonly CompactedField[];
  /** Where they differ for an instruction of one source. */
  readonly oneSource?: Pick<Compaction, "withRegisters" | "withImmediate">;
  /** `math` has those two forms as well. */
  readonly includesMath?: boolean;
  readonly immediate: Field;
  readonly immediates: Partial<Record<DataType, CompactedImmediate>>;
  readonly ternary: readonly CompactedField[];
  readonly systolic: readonly CompactedField[];
}
