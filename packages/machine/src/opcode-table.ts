import type { Instruction } from "./instruction.ts";
import { MathFunction, Opcode } from "./opcodes.ts";
import { isNull } from "./operand.ts";

/** Which fields an instruction has. */
export enum Format {
  /** Only an opcode and a scoreboard wait. */
  Bare,
  Sync,
  /** One or two sources with full regions. */
  Basic,
  Math,
  Ternary,
  /** `bfn`: ternary, with a truth table in place of source modifiers. */
  Boolean,
  Systolic,
  Send,
  Branch,
}

/** Bits of `OpcodeInfo.traits`. */
export enum OpcodeTrait {
  None = 0,
  Destination = 1 << 0,
  Predicate = 1 << 1,
  Condition = 1 << 2,
  Saturate = 1 << 3,
  SourceModifiers = 1 << 4,
  /** Two sources may change places, if their types allow: src1 and src2 of `mad` and `dp4a`, otherwise src0 and src1. */
  Commutes = 1 << 5,
  /** `Modifier.Negate` is a bitwise not. */
  Logic = 1 << 6,
  /** Without naming it, the instruction reads or writes `acc0`. */
  ReadsAccumulator = 1 << 7,
  WritesAccumulator = 1 << 8,
  /** The branch has a `uip` as well as a `jip`. */
  TwoTargets = 1 << 9,
  /** The branch may take its target from src0. */
  RegisterTarget = 1 << 10,
  BranchControl = 1 << 11,
}

export interface OpcodeInfo {
  readonly name: string;
  readonly format: Format;
  /** The most that it has; see `sourceCountOf`. */
  readonly sources: number;
  readonly traits: number;
}

const { Destination, Predicate, Condition, Saturate, SourceModifiers, Commutes, Logic } = OpcodeTrait;
const { ReadsAccumulator, WritesAccumulator, TwoTargets, RegisterTarget, BranchControl } = OpcodeTrait;
const plain = Destination | Predicate;
const arithmetic = plain | Condition | Saturate | SourceModifiers;
const logic = plain | Condition | SourceModifiers | Logic;
const compare = plain | Condition | SourceModifiers;
const wideMultiply = plain | SourceModifiers | ReadsAccumulator | WritesAccumulator;

function row(name: string, format: Format, sources: number, traits: number): OpcodeInfo {
  return { name, format, sources, traits };
}

export const opcodeTable: Readonly<Record<Opcode, OpcodeInfo>> = {
  [Opcode.Illegal]: row("illegal", Format.Bare, 0, OpcodeTrait.None),
  [Opcode.Nop]: row("nop", Format.Bare, 0, OpcodeTrait.None),
  [Opcode.Sync]: row("sync", Format.Sync, 1, OpcodeTrait.None),
  [Opcode.Mov]: row("mov", Format.Basic, 1, arithmetic),
  [Opcode.Movi]: row("movi", Format.Basic, 2, plain | Saturate | SourceModifiers),
  [Opcode.Sel]: row("sel", Format.Basic, 2, arithmetic),
  [Opcode.Csel]: row("csel", Format.Ternary, 3, arithmetic & ~Predicate),
  [Opcode.Not]: row("not", Format.Basic, 1, logic),
  [Opcode.And]: row("and", Format.Basic, 2, logic | Commutes),
  [Opcode.Or]: row("or", Format.Basic, 2, logic | Commutes),
  [Opcode.Xor]: row("xor", Format.Basic, 2, logic | Commutes),
  [Opcode.Bfn]: row("bfn", Format.Boolean, 3, plain | Condition),
  [Opcode.Shr]: row("shr", Format.Basic, 2, arithmetic),
  [Opcode.Shl]: row("shl", Format.Basic, 2, arithmetic),
  [Opcode.Asr]: row("asr", Format.Basic, 2, arithmetic),
  [Opcode.Ror]: row("ror", Format.Basic, 2, plain | Condition),
  [Opcode.Rol]: row("rol", Format.Basic, 2, plain | Condition),
  [Opcode.Cmp]: row("cmp", Format.Basic, 2, compare),
  [Opcode.Cmpn]: row("cmpn", Format.Basic, 2, compare),
  [Opcode.Bfrev]: row("bfrev", Format.Basic, 1, plain),
  [Opcode.Bfe]: row("bfe", Format.Ternary, 3, plain),
  [Opcode.Bfi1]: row("bfi1", Format.Basic, 2, plain),
  [Opcode.Bfi2]: row("bfi2", Format.Ternary, 3, plain),
  [Opcode.Lzd]: row("lzd", Format.Basic, 1, plain | Condition),
  [Opcode.Fbh]: row("fbh", Format.Basic, 1, plain),
  [Opcode.Fbl]: row("fbl", Format.Basic, 1, plain),
  [Opcode.Cbit]: row("cbit", Format.Basic, 1, plain),
  [Opcode.Add]: row("add", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Add3]: row("add3", Format.Ternary, 3, arithmetic | Commutes),
  [Opcode.Addc]: row("addc", Format.Basic, 2, plain | Condition | Commutes | WritesAccumulator),
  [Opcode.Subb]: row("subb", Format.Basic, 2, plain | Condition | Saturate | WritesAccumulator),
  [Opcode.Avg]: row("avg", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Mul]: row("mul", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Mac]: row("mac", Format.Basic, 2, arithmetic | Commutes | ReadsAccumulator),
  [Opcode.Mach]: row("mach", Format.Basic, 2, wideMultiply),
  [Opcode.Macl]: row("macl", Format.Basic, 2, wideMultiply),
  [Opcode.Mad]: row("mad", Format.Ternary, 3, arithmetic | Commutes),
  [Opcode.Madm]: row("madm", Format.Ternary, 3, plain | SourceModifiers),
  [Opcode.Dp4a]: row("dp4a", Format.Ternary, 3, plain | Condition | Saturate | Commutes),
  [Opcode.Dpas]: row("dpas", Format.Systolic, 3, Destination),
  [Opcode.Srnd]: row("srnd", Format.Basic, 2, Destination),
  [Opcode.Frc]: row("frc", Format.Basic, 1, arithmetic & ~Saturate),
  [Opcode.Rndu]: row("rndu", Format.Basic, 1, arithmetic),
  [Opcode.Rndd]: row("rndd", Format.Basic, 1, arithmetic),
  [Opcode.Rnde]: row("rnde", Format.Basic, 1, arithmetic),
  [Opcode.Rndz]: row("rndz", Format.Basic, 1, arithmetic),
  [Opcode.Math]: row("math", Format.Math, 2, arithmetic & ~Condition),
  [Opcode.Send]: row("send", Format.Send, 2, plain),
  [Opcode.Sendc]: row("sendc", Format.Send, 2, plain),
  [Opcode.Jmpi]: row("jmpi", Format.Branch, 1, Predicate | RegisterTarget),
  [Opcode.Brd]: row("brd", Format.Branch, 1, Predicate | RegisterTarget),
  [Opcode.Brc]: row("brc", Format.Branch, 1, Predicate | RegisterTarget | TwoTargets),
  [Opcode.If]: row("if", Format.Branch, 0, Predicate | TwoTargets | BranchControl),
  [Opcode.Else]: row("else", Format.Branch, 0, TwoTargets | BranchControl),
  [Opcode.Endif]: row("endif", Format.Branch, 0, OpcodeTrait.None),
  [Opcode.While]: row("while", Format.Branch, 0, Predicate),
  [Opcode.Break]: row("break", Format.Branch, 0, Predicate | TwoTargets),
  [Opcode.Cont]: row("cont", Format.Branch, 0, Predicate | TwoTargets),
  [Opcode.Halt]: row("halt", Format.Branch, 0, Predicate | TwoTargets),
  [Opcode.Call]: row("call", Format.Branch, 1, plain | RegisterTarget),
  [Opcode.Calla]: row("calla", Format.Branch, 1, plain | RegisterTarget),
  [Opcode.Ret]: row("ret", Format.Branch, 1, Predicate | RegisterTarget),
  [Opcode.Goto]: row("goto", Format.Branch, 0, Predicate | TwoTargets | BranchControl),
  [Opcode.Join]: row("join", Format.Branch, 0, Predicate),
  [Opcode.Wait]: row("wait", Format.Sync, 1, OpcodeTrait.None),
  [Opcode.Line]: row("line", Format.Basic, 2, arithmetic),
  [Opcode.Pln]: row("pln", Format.Basic, 2, arithmetic & ~SourceModifiers),
  [Opcode.Lrp]: row("lrp", Format.Ternary, 3, arithmetic),
  [Opcode.Dp2]: row("dp2", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Dp3]: row("dp3", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Dp4]: row("dp4", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Dph]: row("dph", Format.Basic, 2, arithmetic),
  [Opcode.Sad2]: row("sad2", Format.Basic, 2, arithmetic | Commutes),
  [Opcode.Sada2]: row("sada2", Format.Basic, 2, arithmetic | Commutes | ReadsAccumulator),
  [Opcode.Smov]: row("smov", Format.Basic, 2, plain),
};

export const hasTrait = (opcode: Opcode, trait: OpcodeTrait): boolean => (opcodeTable[opcode].traits & trait) !== 0;
export const formatOf = (opcode: Opcode): Format => opcodeTable[opcode].format;

export function sourceCountOf(instruction: Instruction): number {
  if (instruction.opcode !== Opcode.Math) return opcodeTable[instruction.opcode].sources;
  const operation: MathFunction = instruction.subfunction;
  return operation >= MathFunction.Fdiv && operation <= MathFunction.Invm ? 2 : 1;
}

/** Whether the instruction's operands carry `mme` numbers in place of a byte. */
export function isMathMacro(instruction: Instruction): boolean {
  const operation: MathFunction = instruction.subfunction;
  return instruction.opcode === Opcode.Madm || (instruction.opcode === Opcode.Math && operation >= MathFunction.Invm);
}

export const hasRegisterTarget = (instruction: Instruction): boolean =>
  hasTrait(instruction.opcode, OpcodeTrait.RegisterTarget) && !isNull(instruction.src0);

/** Whether the instruction is a branch that `jip`, and perhaps `uip`, direct. */
export const hasTargets = (instruction: Instruction): boolean =>
  formatOf(instruction.opcode) === Format.Branch && !hasRegisterTarget(instruction);
