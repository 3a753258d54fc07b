/** What the generator knows at a point of a program. */
import { bitsOf } from "../floats.ts";
import {
  type Data,
  type Expression,
  type Routine,
  type Shape,
  type Statement,
  type Storage,
  type Variable,
  apply,
  constant,
  read,
} from "../program.ts";
import { type Space, type Type, elementOf, i32, i64, partOf, pointer, vector } from "../types.ts";
import type { Choices } from "./choices.ts";

/** Who is sure to be here together. Each kind allows what those before it do. */
export enum Flow {
  /** Work-items may have jumped apart, so nothing crosses between them. */
  Loose,
  /** A known part of each subgroup: non-uniform group instructions have one result. */
  Converged,
  /** The whole group: barriers are allowed. */
  Uniform,
}

export interface Slot {
  readonly variable: Variable;
  /** It is the same for all work-items that are here together. */
  readonly isUniform: boolean;
  /** A counter, which nothing else may change. */
  readonly isFixed: boolean;
  readonly divergence: number;
  isRead: boolean;
}

export interface Place {
  readonly pointer: Expression;
  /** The pointer is to the first of so many. */
  readonly count?: number;
  /** Only this work-item uses it. No work-item writes any other place at present. */
  readonly isOwn: boolean;
  readonly isUniform?: boolean;
  readonly isMisaligned?: boolean;
}

/** A way out: by a loose one, some work-items may leave the others behind. */
export interface Exit {
  readonly from: "function" | "loop" | "switch" | "tangle";
  readonly take: (scope: Scope) => void;
  readonly isLoose: boolean;
}

/** Shared integers on which all work-items do one kind of atomic, which commutes. */
export interface Counters {
  readonly place: Place;
  readonly name: string;
}

export interface Callee {
  readonly routine: Routine;
  /** Its first parameter is where it leaves its checksum. */
  readonly takesSum: boolean;
  readonly flow: Flow;
  readonly readsBoards: boolean;
  readonly repeats: number;
}

/** What all scopes of a program share. */
export interface Whole {
  readonly shape: Shape;
  /** The kernel's buffers. */
  readonly buffers: Place[];
  /** Constant tables, and each work-item's element of local arrays. */
  readonly globals: Place[];
  /** Local arrays that all may read, except between the two barriers where they are written. */
  readonly boards: Place[];
  readonly callees: Callee[];
  readonly uniformShare: number;
  readonly storedShare: number;
  statementsLeft: number;
  argumentsLeft: number;
}

export interface Scope {
  readonly choices: Choices;
  readonly whole: Whole;
  readonly body: Statement[];
  readonly slots: Slot[];
  readonly places: Place[];
  readonly exits: readonly Exit[];
  readonly counters: readonly Counters[];
  readonly flow: Flow;
  /** How many divergent constructs are around it. */
  readonly divergence: number;
  readonly depth: number;
  /** How often it may run. */
  readonly repeats: number;
  readonly isKernel: boolean;
  readonly readsBoards: boolean;
  /** The function's checksum, through which values that nothing else reads reach a buffer. */
  readonly sum: Variable;
}

export function inner(scope: Scope, changes: Partial<Scope> = {}): Scope {
  return { ...scope, body: [], slots: [...scope.slots], places: [...scope.places], depth: scope.depth + 1, ...changes };
}

/** The scope within a construct that not all work-items take alike. */
export function diverged(scope: Scope, flow: Flow): Scope {
  const exits = scope.exits.filter(({ isLoose }) => isLoose);
  return { ...scope, exits, flow: Math.min(scope.flow, flow), divergence: scope.divergence + 1 };
}

export function newVariable({ choices, whole }: Pick<Scope, "choices" | "whole">, type: Type): Variable {
  const mayBeStored = type.kind !== "pointer" || choices.allows("pointerVariable");
  return { id: choices.newId(), type, isStored: choices.chance(whole.storedShare) && mayBeStored };
}

export function perform({ body }: Scope, expression: Expression, result?: Variable): Statement {
  body.push({ kind: "do", operands: [expression], result });
  return body.at(-1)!;
}

/** The same value, in a form that may be used twice. */
export function named(scope: Scope, value: Expression): Expression {
  if (value.kind === "variable" || value.kind === "constant") return value;
  const variable = newVariable(scope, value.type);
  perform(scope, value, variable);
  return read(variable);
}

export function declare(scope: Scope, value: Expression, isUniform = false, isFixed = false): Variable {
  const variable = newVariable(scope, value.type);
  perform(scope, value, variable);
  scope.slots.push({ variable, isUniform, isFixed, divergence: scope.divergence, isRead: isFixed });
  return variable;
}

export function newStorage({ choices }: Scope, space: Space, type: Type, initial?: Data): Expression {
  const storage: Storage = { id: choices.newId(), space, type, initial, isBuffer: space === "CrossWorkgroup" };
  return { kind: "address", storage, type: pointer(space, storage.isBuffer ? partOf(type, 0) : type) };
}

export const floatConstant = (type: Type, value: number): Expression =>
  constant(type, bitsOf(elementOf(type).bits, value));

export function builtIn(name: string, dimension?: number): Expression {
  if (dimension === undefined) return { kind: "builtIn", name, type: name.startsWith("Subgroup") ? i32 : i64 };
  return {
    ...apply("OpCompositeExtract", i64, { kind: "builtIn", name, type: vector(i64, 3) }),
    literals: [dimension],
  };
}

const isLinear = ({ local }: Shape): boolean => local[1] * local[2] === 1;

export const localId = ({ whole }: Scope): Expression =>
  isLinear(whole.shape) ? builtIn("LocalInvocationId", 0) : builtIn("LocalInvocationIndex");

export const globalId = ({ whole }: Scope): Expression =>
  isLinear(whole.shape) ? builtIn("GlobalInvocationId", 0) : builtIn("GlobalLinearId");
