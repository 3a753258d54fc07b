import {
  ExtInstSet,
  OperandKind,
  Quantifier,
  SpvOp,
  Trait,
  enumerantLayout,
  extInstLayout,
  extInstSetNamed,
  isMaskKind,
  opcodeTable,
} from "@spv2gen/headers";
import { stringAt, stringEnd } from "../binary/words.ts";
import { hasLiterals } from "./number-literals.ts";
import type { NumberType } from "./number-type.ts";

/** The single bits of a mask, lowest first. */
export function bitsOf(mask: number): number[] {
  const bits: number[] = [];
  for (let rest = mask | 0; rest !== 0; rest &= rest - 1) bits.push((rest & -rest) >>> 0);
  return bits;
}

/** Whether the set's instructions may be given by number, and may take ids beyond those that its grammar lists. */
export function isOpenSet(set: ExtInstSet): boolean {
  return set >= ExtInstSet.ShaderDebug;
}

/** Which operand comes next, for the assembler and the disassembler. That depends on earlier operands and instructions. */
export class OperandGrammar {
  readonly #table = opcodeTable();
  /** Operand codes, the next one last. */
  readonly #expected: number[] = [];
  readonly #numberTypes = new Map<number, NumberType>();
  readonly #valueTypes = new Map<number, number>();
  readonly #sets = new Map<number, ExtInstSet>();

  get isComplete(): boolean {
    return this.#expected.length === 0;
  }

  /** The next operand's kind, if the instruction cannot end here. */
  get required(): OperandKind | undefined {
    const code = this.#expected.at(-1);
    return code !== undefined && code <= (Quantifier.KindMask as number) ? code : undefined;
  }

  begin(opcode: SpvOp): void {
    this.#expected.length = 0;
    this.#expect(this.#table.layouts[opcode]!);
  }

  /** The next operand's kind. A pair comes as its two halves. */
  take(): OperandKind {
    const code = this.#expected.at(-1)!;
    if ((code & Quantifier.Repeated) === 0) this.#expected.pop();
    const kind: OperandKind = code & Quantifier.KindMask;
    switch (kind) {
      case OperandKind.PairLiteralIntegerIdRef:
        this.#expected.push(OperandKind.IdRef);
        return OperandKind.LiteralContextDependentNumber;
      case OperandKind.PairIdRefLiteralInteger:
        this.#expected.push(OperandKind.LiteralInteger);
        return OperandKind.IdRef;
      case OperandKind.PairIdRefIdRef:
        this.#expected.push(OperandKind.IdRef);
        return OperandKind.IdRef;
      default:
        return kind;
    }
  }

  /** Expects the parameters of an enumerant, or of each bit of a mask, all of which the grammar has. */
  expectParameters(kind: OperandKind, value: number): void {
    for (const part of isMaskKind(kind) ? bitsOf(value).reverse() : [value]) this.#expect(enumerantLayout(kind, part)!);
  }

  expectExtInstOperands(set: ExtInstSet, instruction: number): void {
    if (!isOpenSet(set)) this.#expected.length = 0;
    this.#expect(extInstLayout(set, instruction) ?? 0);
  }

  /** Expects the operands of the operation that `OpSpecConstantOp` names. False if it cannot name that opcode. */
  expectOperationOperands(opcode: SpvOp): boolean {
    if (this.#table.traits[opcode] !== (Trait.HasType | Trait.HasResult | Trait.InBlock)) return false;
    this.#expect(this.#table.layouts[opcode]! + 2);
    return true;
  }

  /** The type of the literals of `OpConstant`, `OpSpecConstant` or `OpSwitch`, from the instruction's first operand. */
  literalType(opcode: SpvOp, firstOperand: number): NumberType | undefined {
    if (opcode !== SpvOp.Switch) return this.#numberTypes.get(firstOperand);
    return this.integerTypeOfValue(firstOperand);
  }

  integerTypeOfValue(id: number): NumberType | undefined {
    const type = this.#numberTypes.get(this.#valueTypes.get(id) ?? 0);
    return type?.kind === "float" ? undefined : type;
  }

  importedSet(id: number): ExtInstSet | undefined {
    return this.#sets.get(id);
  }

  /** Notes what a finished instruction declares. Raw words can make it too short to declare anything. */
  record(opcode: SpvOp, words: ArrayLike<number>): void {
    if (words.length < 3) return;
    if (this.#table.traits[opcode]! & Trait.HasType) {
      this.#valueTypes.set(words[2]!, words[1]!);
    } else if (opcode === SpvOp.TypeInt || opcode === SpvOp.TypeFloat) {
      const type = declaredNumberType(opcode, words);
      if (hasLiterals(type)) this.#numberTypes.set(words[1]!, type);
    } else if (opcode === SpvOp.ExtInstImport) {
      const packed = Uint32Array.from(words);
      if (stringEnd(packed, 2, packed.length) > 0) this.#sets.set(words[1]!, extInstSetNamed(stringAt(packed, 2)));
    }
  }

  #expect(layout: number): void {
    let end = layout;
    while (this.#table.operands[end] !== OperandKind.End) end++;
    while (end > layout) this.#expected.push(this.#table.operands[--end]!);
  }
}

/** The type that an `OpTypeInt` or `OpTypeFloat` declares. */
export function declaredNumberType(opcode: SpvOp, words: ArrayLike<number>): NumberType {
  const width = words[2]!;
  if (opcode === SpvOp.TypeFloat) return { kind: "float", width, encoding: words[3] };
  return { kind: words[3] === 0 ? "unsigned" : "signed", width };
}
