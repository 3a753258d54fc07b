/** The form of a generated program: SPIR-V's instructions in trees, with variables and nested control flow. */
import { type Space, type Type, elementOf, i32, isScalar, partsOf } from "./types.ts";

/** A scalar is its bits. `undefined` stands for `OpUndef`. */
export type Data = bigint | undefined | readonly Data[];

export interface Variable {
  readonly id: number;
  readonly type: Type;
  /** Kept in an `OpVariable`, as an unoptimized build would; otherwise in SSA form. */
  readonly isStored: boolean;
}

/** Memory. A buffer is an array, and the kernel gets a pointer to its first element. */
export interface Storage {
  readonly id: number;
  readonly space: Space;
  readonly type: Type;
  readonly isBuffer: boolean;
  readonly initial?: Data;
}

export interface Operation {
  readonly kind: "operation";
  readonly type: Type;
  /** An opcode, or an instruction of OpenCL.std. */
  readonly name: string;
  readonly operands: Expression[];
  readonly literals?: readonly (number | string)[];
  readonly decorations?: readonly string[];
  /** Of a group instruction. */
  readonly combination?: "Reduce" | "InclusiveScan" | "ExclusiveScan" | "ClusteredReduce";
  /** Of an atomic: other work-items may do the same to its place, so it has no known result. */
  readonly isContended?: boolean;
}

export type Expression =
  | Operation
  | { readonly kind: "constant"; readonly type: Type; readonly value: Data }
  | { readonly kind: "argument"; readonly type: Type; readonly value: Data; readonly id: number }
  | { readonly kind: "builtIn"; readonly type: Type; readonly name: string }
  | { readonly kind: "variable"; readonly type: Type; readonly variable: Variable }
  | { readonly kind: "address"; readonly type: Type; readonly storage: Storage }
  | { readonly kind: "call"; readonly type: Type; readonly callee: Routine; readonly operands: Expression[] };

export interface Block {
  readonly label: number;
  readonly body: Statement[];
}

/** The blocks of a region fall into one another. A jump may go to any block of a region around it. */
export type Statement =
  | { readonly kind: "do"; readonly operands: [Expression]; readonly result?: Variable }
  | { readonly kind: "if"; readonly operands: [Expression]; readonly taken: Statement[]; readonly other: Statement[] }
  | { readonly kind: "region"; readonly blocks: Block[] }
  | { readonly kind: "goto"; readonly label: number }
  | {
      readonly kind: "switch";
      readonly operands: [Expression];
      readonly cases: { readonly value: bigint; readonly label: number }[];
      readonly label: number;
    }
  | { readonly kind: "return"; readonly operands: Expression[] };

export interface Routine {
  readonly id: number;
  readonly result: Type;
  readonly parameters: readonly Variable[];
  readonly control: "None" | "Inline" | "DontInline";
  readonly body: Statement[];
}

export interface Shape {
  readonly local: readonly [number, number, number];
  /** Along x. */
  readonly groups: number;
  readonly declaresLocalSize: boolean;
  readonly subgroupSize: number | undefined;
}

export interface Program extends Shape {
  readonly kernel: Routine;
  /** It is spelled as a Vulkan compute shader. */
  readonly isShader?: boolean;
}

export const groupSizeOf = ({ local }: Shape): number => local[0] * local[1] * local[2];

export const scopes = { device: 1, workgroup: 2, subgroup: 3 } as const;

/** The program has no one right result. The check excuses such a seed, and the reducer drops such a step. */
export class Undefined extends Error {}

export function demand(holds: boolean, rule: string): asserts holds {
  if (!holds) throw new Undefined(rule);
}

export const filled = (type: Type, leaf: (type: ReturnType<typeof elementOf>) => bigint): Data =>
  isScalar(type) ? leaf(type) : partsOf(type).map((part) => filled(part, leaf));

/** The same bits in each element. */
export function constant(type: Type, bits: bigint | number): Expression {
  return { kind: "constant", type, value: filled(type, (leaf) => BigInt.asUintN(leaf.bits, BigInt(bits))) };
}

export const word = (value: number): Expression => constant(i32, value);
export const undefinedOf = (type: Type): Expression => ({ kind: "constant", type, value: undefined });
export const read = (variable: Variable): Expression => ({ kind: "variable", type: variable.type, variable });

export function apply(name: string, type: Type, ...operands: Expression[]): Operation {
  return { kind: "operation", name, type, operands };
}

/** An operation whose result has the type of its first operand. */
export const same = (name: string, ...operands: Expression[]): Operation => apply(name, operands[0]!.type, ...operands);

export function bodiesOf(statement: Statement): Statement[][] {
  if (statement.kind === "if") return [statement.taken, statement.other];
  return statement.kind === "region" ? statement.blocks.map(({ body }) => body) : [];
}
