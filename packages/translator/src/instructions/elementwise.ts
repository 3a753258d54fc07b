/** Makers of handlers for instructions whose operands all have the result's type. */
import { type Builtin, Flag, Op, TypeKind, noValue } from "@spv2gen/ir";
import type { Handler } from "../translator.ts";

function elementwise(kind: TypeKind, op: Op, arity: number, immediate: number): Handler {
  return (translator) => {
    const type = translator.resultOf(kind);
    const a = translator.value(0, type);
    const b = arity > 1 ? translator.value(1, type) : noValue;
    const c = arity > 2 ? translator.value(2, type) : noValue;
    return translator.builder.emit(
      op,
      type,
      a,
      b,
      c,
      immediate,
      kind === TypeKind.Float ? translator.floatFlags() : Flag.None,
    );
  };
}

export const integerOp = (op: Op, arity: number): Handler => elementwise(TypeKind.Integer, op, arity, 0);
export const floatOp = (op: Op, arity: number): Handler => elementwise(TypeKind.Float, op, arity, 0);
export const integerBuiltin = (builtin: Builtin, arity: number): Handler =>
  elementwise(TypeKind.Integer, Op.Builtin, arity, builtin);
export const floatBuiltin = (builtin: Builtin, arity: number): Handler =>
  elementwise(TypeKind.Float, Op.Builtin, arity, builtin);

/** `usual`, or the correctly rounded operation if the options ask for that. */
export function unlessExact(usual: Handler, exact: Op, arity: number): Handler {
  const rounded = floatOp(exact, arity);
  return (translator) => (translator.unit.linker.options.exactDivideSqrt ? rounded : usual)(translator);
}

/** For an instruction that changes nothing that a kernel can see. */
export const ignore: Handler = () => undefined;

export function clamp(kind: TypeKind, atLeast: Op, atMost: Op): Handler {
  return (translator) => {
    const type = translator.resultOf(kind);
    const flags = kind === TypeKind.Float ? translator.floatFlags() : Flag.None;
    return translator.builder.binary(
      atMost,
      translator.builder.binary(atLeast, translator.value(0, type), translator.value(1, type), flags),
      translator.value(2, type),
      flags,
    );
  };
}
