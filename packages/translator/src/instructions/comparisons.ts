import { SpvOp } from "@spv2gen/headers";
import {
  FloatPredicate,
  IntPredicate,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  integerType,
  isVector,
  withElement,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { flatten, reduceElements } from "../values.ts";

function compareIntegers(predicate: IntPredicate): Handler {
  return (translator) => {
    const left = translator.integers(0);
    return translator.builder.icmp(predicate, left, translator.value(1, translator.func.type(left)));
  };
}

function compareFloats(predicate: FloatPredicate): Handler {
  return (translator) => {
    const left = translator.floats(0);
    return translator.builder.fcmp(predicate, left, translator.value(1, translator.func.type(left)));
  };
}

function comparePointers(predicate: IntPredicate): Handler {
  return (translator) => {
    const left = translator.pointer(0);
    return translator.builder.icmp(predicate, left, translator.value(1, translator.func.type(left)));
  };
}

function logical(op: Op): (translator: Translator) => Value {
  return (translator) =>
    translator.builder.binary(
      op,
      translator.value(0, translator.boolResult()),
      translator.value(1, translator.boolResult()),
    );
}
const differs = logical(Op.Xor);

/** LLVM's SPIR-V back end gives these the integers of OpenCL C's `any` and `all`, whose sign bits count. */
function overVector(op: Op): Handler {
  return (translator) => {
    const { builder } = translator;
    const { ir } = translator.typeOf(0);
    const vector =
      elementType(ir) === Type.I1
        ? translator.value(0, ir)
        : builder.icmp(IntPredicate.Slt, translator.integers(0), builder.integer(ir, 0));
    return reduceElements(builder, op, vector);
  };
}

function magnitudeIs({ builder, func }: Translator, value: Value, predicate: FloatPredicate, bound: number): Value {
  return builder.fcmp(predicate, builder.unary(Op.FAbs, value), builder.float(func.type(value), bound));
}

function leastNormal(type: Type): number {
  const element = elementType(type);
  return element === Type.F16 ? 2 ** -14 : element === Type.F64 ? 2 ** -1022 : 2 ** -126;
}

function select(translator: Translator): Value | readonly Value[] {
  const { builder, func, type } = translator;
  const isVectorCondition = isVector(translator.typeOf(0).ir);
  const condition = translator.value(0, isVectorCondition ? withElement(type.ir, Type.I1) : Type.I1);
  const whenTrue = translator.translated(1, type);
  const whenFalse = translator.translated(2, type);
  if (func.isConstant(condition)) return func.immediate(condition) === 0 ? whenFalse : whenTrue;
  if (typeof whenTrue === "number") return builder.select(condition, whenTrue, whenFalse as Value);
  return whenTrue.map((leaf, index) => builder.select(condition, leaf, flatten(whenFalse)[index]!));
}

export const comparisonHandlers: Handlers = {
  [SpvOp.IEqual]: compareIntegers(IntPredicate.Eq),
  [SpvOp.INotEqual]: compareIntegers(IntPredicate.Ne),
  [SpvOp.ULessThan]: compareIntegers(IntPredicate.Ult),
  [SpvOp.ULessThanEqual]: compareIntegers(IntPredicate.Ule),
  [SpvOp.UGreaterThan]: compareIntegers(IntPredicate.Ugt),
  [SpvOp.UGreaterThanEqual]: compareIntegers(IntPredicate.Uge),
  [SpvOp.SLessThan]: compareIntegers(IntPredicate.Slt),
  [SpvOp.SLessThanEqual]: compareIntegers(IntPredicate.Sle),
  [SpvOp.SGreaterThan]: compareIntegers(IntPredicate.Sgt),
  [SpvOp.SGreaterThanEqual]: compareIntegers(IntPredicate.Sge),
  [SpvOp.PtrEqual]: comparePointers(IntPredicate.Eq),
  [SpvOp.PtrNotEqual]: comparePointers(IntPredicate.Ne),

  [SpvOp.FOrdEqual]: compareFloats(FloatPredicate.Oeq),
  [SpvOp.FOrdNotEqual]: compareFloats(FloatPredicate.One),
  [SpvOp.FOrdLessThan]: compareFloats(FloatPredicate.Olt),
  [SpvOp.FOrdLessThanEqual]: compareFloats(FloatPredicate.Ole),
  [SpvOp.FOrdGreaterThan]: compareFloats(FloatPredicate.Ogt),
  [SpvOp.FOrdGreaterThanEqual]: compareFloats(FloatPredicate.Oge),
  [SpvOp.FUnordEqual]: compareFloats(FloatPredicate.Ueq),
  [SpvOp.FUnordNotEqual]: compareFloats(FloatPredicate.Une),
  [SpvOp.FUnordLessThan]: compareFloats(FloatPredicate.Ult),
  [SpvOp.FUnordLessThanEqual]: compareFloats(FloatPredicate.Ule),
  [SpvOp.FUnordGreaterThan]: compareFloats(FloatPredicate.Ugt),
  [SpvOp.FUnordGreaterThanEqual]: compareFloats(FloatPredicate.Uge),
  [SpvOp.LessOrGreater]: compareFloats(FloatPredicate.One),
  [SpvOp.Ordered]: compareFloats(FloatPredicate.Ord),
  [SpvOp.Unordered]: compareFloats(FloatPredicate.Uno),

  [SpvOp.IsNan]: (translator) =>
    translator.builder.fcmp(FloatPredicate.Uno, translator.floats(0), translator.floats(0)),
  [SpvOp.IsInf]: (translator) => magnitudeIs(translator, translator.floats(0), FloatPredicate.Oeq, Infinity),
  [SpvOp.IsFinite]: (translator) => magnitudeIs(translator, translator.floats(0), FloatPredicate.Olt, Infinity),
  [SpvOp.IsNormal](translator) {
    const value = translator.floats(0);
    const isLargeEnough = magnitudeIs(translator, value, FloatPredicate.Oge, leastNormal(translator.func.type(value)));
    return translator.builder.binary(
      Op.And,
      isLargeEnough,
      magnitudeIs(translator, value, FloatPredicate.Olt, Infinity),
    );
  },
  [SpvOp.SignBitSet](translator) {
    const value = translator.floats(0);
    const type = withElement(translator.func.type(value), integerType(bitsOf(translator.func.type(value))));
    return translator.builder.icmp(
      IntPredicate.Slt,
      translator.builder.cast(Op.BitCast, type, value),
      translator.builder.integer(type, 0),
    );
  },

  [SpvOp.LogicalAnd]: logical(Op.And),
  [SpvOp.LogicalOr]: logical(Op.Or),
  [SpvOp.LogicalNotEqual]: differs,
  [SpvOp.LogicalEqual]: (translator) => translator.builder.not(differs(translator)),
  [SpvOp.LogicalNot]: (translator) => translator.builder.not(translator.value(0, translator.boolResult())),
  [SpvOp.Any]: overVector(Op.Or),
  [SpvOp.All]: overVector(Op.And),
  [SpvOp.Select]: select,
};
