/** Complex products and quotients. 16-bit floats are computed in f32, and rounded once. */
import { SpvOp } from "@spv2gen/headers";
import { Builtin, Op, Type, TypeKind, bitsOf, elementType, lengthOf, noValue } from "@spv2gen/ir";
import { type Term, numberBuilder } from "../../numbers/builder.ts";
import type { Hooks, Interceptor } from "../extension.ts";

type Complex = readonly [real: Term, imaginary: Term];

const multiply = ([a, b]: Complex, [c, d]: Complex): Complex => [a.fma(c, b.mul(d).neg()), a.fma(d, b.mul(c))];

const scaledBy = ([real, imaginary]: Complex, exponent: Term): Complex => [
  real.builtin(Builtin.Ldexp, exponent),
  imaginary.builtin(Builtin.Ldexp, exponent),
];

function exponentOf([real, imaginary]: Complex): Term {
  const { emitter, value } = real.abs().max(imaginary.abs());
  return emitter.term(emitter.emit(Op.Builtin, Type.I32, value, noValue, noValue, Builtin.FrexpExponent));
}

/** Both are first brought near 1, so that no square overflows or vanishes. */
function divide(dividend: Complex, divisor: Complex): Complex {
  const [above, below] = [exponentOf(dividend), exponentOf(divisor)];
  const [c, d] = scaledBy(divisor, below.neg());
  const [real, imaginary] = multiply(scaledBy(dividend, above.neg()), [c, d.neg()]);
  const norm = c.fma(c, d.mul(d));
  return scaledBy([real.binary(Op.IeeeDivide, norm), imaginary.binary(Op.IeeeDivide, norm)], above.sub(below));
}

function onPairs(compute: (left: Complex, right: Complex) => Complex): Interceptor {
  return (translator) => {
    const type = translator.resultOf(TypeKind.Float);
    if (lengthOf(type) % 2 !== 0) translator.invalid("the result type must have an even number of elements");
    const operands = [translator.value(0, type), translator.value(1, type)];
    const builder = numberBuilder(translator);
    const element = elementType(type);
    const results: Term[] = [];
    for (let index = 0; index < lengthOf(type); index += 2) {
      const [left, right] = operands.map((operand): Complex => {
        const part = (offset: number): Term =>
          builder.term(builder.extract(operand, index + offset)).cast(Op.FPExt, bitsOf(type) < 32 ? Type.F32 : element);
        return [part(0), part(1)];
      });
      results.push(...compute(left!, right!));
    }
    return builder.vector(results.map((part) => part.cast(Op.FPTrunc, element).value));
  };
}

export const complexArithmetic = (): Hooks => ({
  instructions: { [SpvOp.ComplexFMulINTEL]: onPairs(multiply), [SpvOp.ComplexFDivINTEL]: onPairs(divide) },
});
