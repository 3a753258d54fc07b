import { type Builtin, builtinTable } from "./builtins.ts";
import { Op } from "./op.ts";
import { signatureOf } from "./opcodes.ts";
import { Type, TypeKind, floatType, integerType } from "./types.ts";

/** One operand or result in a signature. */
export interface TypePattern {
  /** The name that ties patterns to one type; none if the type is fixed. */
  readonly variable: string | undefined;
  /** What a variable may stand for; anything if there is none. */
  readonly kind: TypeKind | undefined;
  readonly fixed: Type;
  readonly length: number;
}

export interface Signature {
  readonly text: string;
  readonly result: TypePattern;
  readonly operands: readonly TypePattern[];
  /** Any further operands may follow. With no fixed operands, the result may also be void. */
  readonly variadic: boolean;
}

const kinds: Readonly<Record<string, TypeKind>> = {
  int: TypeKind.Integer,
  float: TypeKind.Float,
  ptr: TypeKind.Pointer,
};
const parsed = new Map<string, Signature>();

function parsePattern(text: string): TypePattern {
  const [, length = "1", name, digits] = /^(?:(\d+)\*)?([a-z]+)(\d*)$/.exec(text)!;
  const fixed = name === "i" ? integerType(Number(digits)) : name === "f" ? floatType(Number(digits)) : Type.Void;
  const isVariable = fixed === Type.Void && name !== "void";
  return { variable: isVariable ? name! + digits! : undefined, kind: kinds[name!], fixed, length: Number(length) };
}

/** The signature of a row, or of the routine that `Op.Builtin` calls. Special rows have none. */
export function signatureFor(op: Op, immediate: number): Signature | undefined {
  const text = op === Op.Builtin ? builtinTable[immediate as Builtin]?.[1] : signatureOf(op);
  if (text === undefined || text === "special") return undefined;
  let signature = parsed.get(text);
  if (signature === undefined) {
    const [result, ...operands] = text.match(/[^(), .]+/g)!.map(parsePattern);
    parsed.set(text, (signature = { text, result: result!, operands, variadic: text.includes("...") }));
  }
  return signature;
}
