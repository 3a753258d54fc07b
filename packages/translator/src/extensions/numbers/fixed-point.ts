/** Functions of fixed-point numbers. The result is the true value, quantized once. */
import { OverflowModes, QuantizationModes, SpvOp } from "@spv2gen/headers";
import { type Value, bitsOf } from "@spv2gen/ir";
import { type FixedFormat, type RoundingRule, Toward, packFixed } from "../../numbers/reals/formats.ts";
import { Reals } from "../../numbers/reals/real.ts";
import type { Translator } from "../../translator.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { choice, functionName, resultWidth, scalarOperand, shared } from "./packed-operands.ts";
import { type RealFunction, precisionFor, realFunctions, within } from "./real-functions.ts";

enum Operand {
  Input,
  Signedness,
  WholeBits,
  ResultWholeBits,
  Quantization,
  Overflow,
}

/** The modes that the specification says round toward something are `ac_fixed`'s, which do so only on a tie. */
function quantizationRule(mode: QuantizationModes): RoundingRule {
  const { Down, Zero, Up, Even, Odd } = Toward;
  const directions = [Down, Zero, Up, Zero, Toward.Infinity, Down, Even, Odd];
  return { nearest: mode >= QuantizationModes.RND, toward: directions[mode]! };
}

function formatAt(translator: Translator, operand: Operand, width: number): FixedFormat {
  const wholeBits = translator.word(operand) | 0;
  within(translator, "fixedPointPlace", Math.abs(wholeBits));
  const signed = choice(translator, Operand.Signedness, 2, "a signedness") === 1;
  return { width, fractionBits: width - wholeBits, signed };
}

/** A bound on the whole bits of any finite result. */
function wholeBitsOfResult(name: string, { width, fractionBits, signed }: FixedFormat): number {
  const wholeBits = width - fractionBits;
  if (name === "sqrt") return Math.ceil(wholeBits / 2);
  if (name === "recip" || name === "rsqrt") return Math.ceil(fractionBits / (name === "recip" ? 1 : 2)) + 1;
  if (name === "exp")
    return Math.ceil(Math.min(2 ** (wholeBits - Number(signed)) * Math.LOG2E, Number.MAX_SAFE_INTEGER)) + 1;
  return name === "log" ? Math.ceil(Math.log2(Math.abs(wholeBits) + width)) + 1 : 1;
}

function compute(translator: Translator, name: string, { method, builtins, compute: evaluate }: RealFunction): Value {
  const value = scalarOperand(translator, Operand.Input);
  const input = formatAt(translator, Operand.WholeBits, bitsOf(translator.func.type(value)));
  const result = formatAt(translator, Operand.ResultWholeBits, resultWidth(translator, builtins?.length === 2));
  const rule = quantizationRule(
    choice(translator, Operand.Quantization, QuantizationModes.RND_CONV_ODD + 1, "a quantization mode"),
  );
  const overflow: OverflowModes = choice(translator, Operand.Overflow, OverflowModes.SAT_SYM + 1, "an overflow mode");
  // A result that wraps keeps its low bits, so all above them must be computed too.
  const allBits = Math.max(wholeBitsOfResult(name, input) + result.fractionBits, 1);
  const resultBits = overflow === OverflowModes.WRAP ? allBits : Math.min(allBits, result.width + 1);
  const scale = {
    operandBits: input.width,
    operandExponent: input.width - input.fractionBits - 1,
    resultBits,
    rangeBits: Math.ceil(Math.log2(Math.abs(result.fractionBits) + Math.max(resultBits, result.width) + 8)),
  };
  const precision = precisionFor(translator, method, scale, [input.width], input.width, false);
  const literals = Array.from(translator.words.subarray(translator.first + Operand.Signedness, translator.end));
  return shared(translator, `fixed.${name}`, literals, [value], (bits) => {
    const x = new Reals(bits.emitter, precision, scale.rangeBits).fromInteger(bits, input.signed, -input.fractionBits);
    return evaluate(x, x, scale, false).map((each) => packFixed(each, result, rule, overflow));
  });
}

export function fixedPoint(): Hooks {
  const functions = realFunctions();
  const instructions: Partial<Record<SpvOp, Interceptor>> = {};
  for (let opcode = SpvOp.FixedSqrtINTEL; opcode <= SpvOp.FixedExpINTEL; opcode++) {
    const name = functionName(opcode);
    instructions[opcode as SpvOp] = (translator) => compute(translator, name, functions[name]!);
  }
  return { instructions };
}
