/** One checked call for every row. Its TypeScript type is computed from the row's signature in the opcode table. */
import { refuse } from "@spv2gen/stage";
import { Builder } from "./builder.ts";
import type { Builtin } from "./builtins.ts";
import type { Block, Func, Value } from "./func.ts";
import type * as immediates from "./immediates.ts";
import { Module } from "./module.ts";
import { Op } from "./op.ts";
import type { opcodeTable } from "./opcode-table.ts";
import { hasTrait, opName } from "./opcodes.ts";
import { signatureFor } from "./signature.ts";
import { type Immediate, Trait } from "./traits.ts";
import { Type, elementType, lengthOf, vectorType } from "./types.ts";
import { instructionFault } from "./verify/instruction.ts";

type Row<O extends Op> = (typeof opcodeTable)[O];

type Split<List extends string> = List extends `${infer First}, ${infer Rest}`
  ? [First, ...Split<Rest>]
  : List extends ""
    ? []
    : [List];

type ValuesFor<Patterns extends string[]> = Patterns extends [...infer Fixed extends string[], "..."]
  ? [...ValuesFor<Fixed>, ...Value[]]
  : { [Index in keyof Patterns]: Value };

type FixedPattern = "void" | `${"i" | "f"}${number}` | `${number}*${"i" | "f"}${number}`;

/** The rows whose signature is `special`, and that can stand in a block. */
interface SpecialRows {
  [Op.Ret]: [operands: [] | [Value], details: object];
  [Op.Br]: [operands: [] | [condition: Value], details: { targets: readonly Block[] }];
  [Op.Switch]: [operands: [selector: Value, ...cases: Value[]], details: { targets: readonly Block[] }];
  [Op.Unreachable]: [operands: [], details: object];
  /** `Func.addIncoming` gives it its operands. */
  [Op.Phi]: [operands: [], details: { type: Type }];
  [Op.Call]: [operands: Value[], details: object];
  [Op.Builtin]: [operands: Value[], details: { type: Type }];
  [Op.InsertElement]: [operands: [vector: Value, element: Value, index: Value], details: object];
  [Op.ExtractElement]: [operands: [vector: Value, index: Value], details: object];
  [Op.BuildVector]: [operands: [Value, Value, ...Value[]], details: object];
}

/** The result's type has to be given unless it is fixed, or that of an operand. */
type Form<O extends Op> = O extends keyof SpecialRows
  ? SpecialRows[O]
  : Row<O> extends readonly [string, number, `${infer Result}(${infer Operands})`, ...unknown[]]
    ? [ValuesFor<Split<Operands>>, Result extends FixedPattern | Split<Operands>[number] ? object : { type: Type }]
    : never;

interface ImmediateTypes {
  [Immediate.IntPredicate]: immediates.IntPredicate;
  [Immediate.FloatPredicate]: immediates.FloatPredicate;
  [Immediate.Rounding]: immediates.Rounding;
  [Immediate.AtomicOperation]: immediates.AtomicOperation;
  [Immediate.SystemValue]: immediates.SystemValue;
  [Immediate.Builtin]: Builtin;
  [Immediate.Combiner]: immediates.Combiner;
  [Immediate.ImageShape]: immediates.ImageShape;
  [Immediate.ImageProperty]: immediates.ImageProperty;
}

type ImmediateFor<O extends Op> =
  Row<O> extends readonly [string, number, string, infer Kind]
    ? { immediate: Kind extends keyof ImmediateTypes ? ImmediateTypes[Kind] : number }
    : { immediate?: never };

/** Every row that can be an instruction. */
export type BuildableOp = { [O in Op]: [Form<O>] extends [never] ? never : O }[Op];
export type RowOperands<O extends Op> = Readonly<Form<O>[0]>;
export type RowDetails<O extends Op> = Form<O>[1] & ImmediateFor<O> & { flags?: number };

interface AnyDetails {
  readonly type?: Type | undefined;
  readonly immediate?: number | undefined;
  readonly flags?: number | undefined;
  readonly targets?: readonly Block[];
}

/** A builder for front ends: what breaks a row's rule is refused where it is built. */
export class RowBuilder extends Builder {
  readonly #module: Module;

  /** `module` holds the functions that calls name. */
  constructor(func: Func, module: Module = new Module()) {
    super(func);
    this.#module = module;
  }

  row<O extends BuildableOp>(
    op: O,
    operands: RowOperands<O>,
    ...details: object extends RowDetails<O> ? [details?: RowDetails<O>] : [details: RowDetails<O>]
  ): Value;
  row(op: Op, operands: readonly Value[], details?: AnyDetails): Value {
    return this.anyRow(op, operands, details);
  }

  /** `row`, for an opcode that is not known until the program runs. */
  anyRow(op: Op, operands: readonly Value[], details: AnyDetails = {}): Value {
    const { func } = this;
    const { immediate = 0, flags, targets } = details;
    const type = details.type ?? this.#resultType(op, operands, immediate);
    const value = op === Op.Phi ? this.phi(type) : this.emitList(op, type, operands, immediate, flags);
    const successors = func.successors(this.block);
    if (targets) func.setSuccessors(this.block, [...targets]);
    const fault = instructionFault(func, value, this.#module);
    if (fault === undefined) return value;
    func.remove(value);
    func.setSuccessors(this.block, successors);
    return refuse("invalid", `${opName(op)}: ${fault}`, { function: func.name });
  }

  #resultType(op: Op, operands: readonly Value[], immediate: number): Type {
    const types = operands.map((operand) => this.func.type(operand));
    const [first = Type.Void] = types;
    if (op === Op.Call) return this.#module.functions[immediate]?.returnType ?? Type.Void;
    if (op === Op.InsertElement) return first;
    if (op === Op.ExtractElement) return elementType(first);
    if (op === Op.BuildVector) return vectorType(first, types.length);
    const signature = signatureFor(op, immediate);
    if (signature === undefined) return Type.Void;
    const { variable, fixed, length } = signature.result;
    if (variable !== undefined)
      return types[signature.operands.findIndex((pattern) => pattern.variable === variable)] ?? Type.Void;
    return vectorType(fixed, hasTrait(op, Trait.Elementwise) ? lengthOf(first) : length);
  }
}
