/** Arithmetic on scalars and vectors, with the guards that keep it defined. */
import { type Expression, apply, constant, same } from "../program.ts";
import { type Type, elementOf, integer, shapedLike } from "../types.ts";
import { compare, resized, select, withoutNaN } from "./conversions.ts";
import { type Scope, floatConstant, named } from "./scope.ts";

/** Makes an operand, by default of the result's type. */
export type Operand = (type?: Type) => Expression;

const bothSigns = (...names: string[]): string[] => names.flatMap((name) => [`s_${name}`, `u_${name}`]);
const orders = ["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"];
const integerRelations = ["OpIEqual", "OpINotEqual", ...orders.flatMap((order) => [`OpS${order}`, `OpU${order}`])];
const floatRelations = ["Equal", "NotEqual", ...orders].flatMap((order) => [`OpFOrd${order}`, `OpFUnord${order}`]);
const bitwise = ["OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"];
const shifts = ["OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"];

function division(scope: Scope, type: Type, operand: Operand): Expression {
  const { choices } = scope;
  const name = choices.pick(["OpUDiv", "OpUMod", "OpSDiv", "OpSRem", "OpSMod"]);
  const dividend = operand();
  if (choices.chance(0.5)) {
    const bits = choices.data(elementOf(type)) as bigint;
    return same(name, dividend, constant(type, BigInt.asUintN(elementOf(type).bits, bits + 1n) < 2n ? 7 : bits));
  }
  const divisor = named(scope, operand());
  // Neither 0 nor -1.
  const isSafe = compare("OpUGreaterThan", same("OpIAdd", divisor, constant(type, 1)), constant(type, 1));
  return same(name, dividend, select(isSafe, divisor, constant(type, 1)));
}

/** Halved operands leave room for a sum that is declared not to wrap. */
function unwrapped({ choices }: Scope, type: Type, operand: Operand): Expression {
  const isSigned = choices.chance(0.6);
  const name = choices.pick(isSigned ? ["OpIAdd", "OpISub", "OpIMul"] : ["OpIAdd", "OpIMul"]);
  const count = constant(type, name === "OpIMul" ? elementOf(type).bits / 2 : 1);
  const small = (): Expression => same(isSigned ? "OpShiftRightArithmetic" : "OpShiftRightLogical", operand(), count);
  const second = choices.chance(0.6) ? constant(type, choices.between(isSigned ? -7 : 0, 7)) : small();
  return { ...same(name, small(), second), decorations: [isSigned ? "NoSignedWrap" : "NoUnsignedWrap"] };
}

export function integerArithmetic(scope: Scope, type: Type, operand: Operand): Expression {
  const { choices } = scope;
  const { bits } = elementOf(type);
  const any = (arity: number, names: readonly string[]) => (): Expression =>
    same(choices.instruction(names), ...Array.from({ length: arity }, () => operand()));
  const masked = (mask: number, of = type): Expression => same("OpBitwiseAnd", operand(of), constant(of, mask));
  const narrower = shapedLike(type, integer(bits / 2));
  const extended = (): Expression => resized(operand(narrower), type, choices.pick(["OpUConvert", "OpSConvert"]));
  const count = (): number =>
    choices.chance(0.4) ? choices.pick([8, 16, 24, 32, bits - 1]) % bits : choices.below(bits);
  return choices.choose({
    sum: [8, any(2, ["OpIAdd", "OpIAdd", "OpISub"])],
    product: [3, any(2, ["OpIMul"])],
    bitwise: [6, any(2, bitwise)],
    negation: [2, any(1, ["OpSNegate", "OpNot", "s_abs"])],
    fixedShift: [4, () => same(choices.pick(shifts), operand(), constant(type, count()))],
    shift: [2, () => same(choices.pick(shifts), operand(), masked(bits - 1, shapedLike(type, choices.integer())))],
    extreme: [2, any(2, bothSigns("min", "max"))],
    division: [1.5, () => division(scope, type, operand)],
    unwrapped: [1.5, () => unwrapped(scope, type, operand)],
    counting: [1, any(1, ["clz", "ctz", "popcount", "OpBitCount", "u_abs"])],
    library: [2, any(2, ["rotate", ...bothSigns("abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi")])],
    ternary: [0.5, any(3, ["bitselect", ...bothSigns("mad_hi", "mad_sat")])],
    widened: [
      1.5,
      () => (bits > 8 ? same(choices.pick(["OpIMul", "OpIAdd", "OpISub"]), extended(), extended()) : undefined),
    ],
    upsample: [
      0.3,
      () =>
        bits > 8 ? apply(choices.pick(bothSigns("upsample")), type, operand(narrower), operand(narrower)) : undefined,
    ],
    short: [
      0.2,
      () =>
        bits === 32 ? same(choices.pick(bothSigns("mad24")), masked(0x7fffff), masked(0x7fffff), operand()) : undefined,
    ],
    clamp: [
      0.4,
      () =>
        same(
          choices.pick(bothSigns("clamp")),
          operand(),
          constant(type, choices.below(9)),
          constant(type, choices.between(9, 127)),
        ),
    ],
    funnel: [
      0.7,
      () => {
        const [high, by] = [named(scope, operand()), Math.max(count(), 1)];
        const low = same("OpShiftRightLogical", choices.chance(0.6) ? high : operand(), constant(type, bits - by));
        return same(choices.pick([...bitwise, "OpIAdd"]), same("OpShiftLeftLogical", high, constant(type, by)), low);
      },
    ],
  });
}

export function floatArithmetic(scope: Scope, type: Type, operand: Operand): Expression {
  const { choices } = scope;
  const any = (arity: number, names: readonly string[]) => (): Expression =>
    same(choices.instruction(names), ...Array.from({ length: arity }, () => operand()));
  // Adding 0 leaves neither -0 nor a signalling NaN.
  const ordered = (): Expression => same("OpFAdd", operand(), floatConstant(type, 0));
  const bound = (): Expression => (choices.chance(0.5) ? ordered() : floatConstant(type, choices.between(-1, 2)));

  return choices.choose({
    floatSum: [8, any(2, ["OpFAdd", "OpFSub"])],
    floatProduct: [4, any(2, ["OpFMul"])],
    fused: [2, any(3, ["fma"])],
    modifier: [3, any(1, ["OpFNegate", "fabs"])],
    rounding: [1.5, any(1, ["floor", "ceil", "trunc", "rint", "round"])],
    floatExtreme: [2, () => same(choices.pick(["fmin", "fmax"]), ordered(), bound())],
    saturation: [
      0.7,
      () => same("fclamp", ordered(), floatConstant(type, 0), floatConstant(type, choices.pick([1, 1, 6]))),
    ],
    sign: [0.5, () => same("copysign", operand(), withoutNaN(scope, operand()))],
    floatLibrary: [0.2, any(2, ["fdim", "fdim", "fmod"])],
    quotient: [0.4, any(2, ["OpFDiv"])],
    root: [0.4, any(1, ["sqrt"])],
    scaled: [type.kind === "vector" ? 1 : 0, () => same("OpVectorTimesScalar", operand(), operand(elementOf(type)))],
  });
}

export function comparison({ choices }: Scope, left: Expression, right: Expression): Expression {
  return compare(choices.pick(elementOf(left.type).kind === "int" ? integerRelations : floatRelations), left, right);
}

export function logic(scope: Scope, type: Type, operand: Operand): Expression {
  const { choices } = scope;
  const compared = shapedLike(type, choices.scalar());
  const floatWeight = elementOf(compared).kind === "float" ? 1 : 0;
  const connectives = ["OpLogicalAnd", "OpLogicalOr", "OpLogicalEqual", "OpLogicalNotEqual"];
  return choices.choose({
    comparison: [8, () => comparison(scope, operand(compared), operand(compared))],
    withZero: [3, () => comparison(scope, operand(compared), constant(compared, 0))],
    connective: [3, () => same(choices.pick(connectives), operand(), operand())],
    not: [1, () => same("OpLogicalNot", operand())],
    floatClass: [
      floatWeight,
      () => compare(choices.instruction(["OpIsNan", "OpIsInf", "OpIsFinite"]), operand(compared)),
    ],
    floatOrder: [
      floatWeight / 2,
      () => compare(choices.pick(["OpOrdered", "OpUnordered"]), operand(compared), operand(compared)),
    ],
    signBit: [floatWeight / 2, () => compare("OpSignBitSet", withoutNaN(scope, operand(compared)))],
    vote: [
      type.kind === "bool" ? 1 : 0,
      () => {
        const conditions = choices.numeric(type);
        return conditions === type ? undefined : apply(choices.pick(["OpAny", "OpAll"]), type, operand(conditions));
      },
    ],
  });
}
