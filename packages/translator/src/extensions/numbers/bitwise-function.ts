/** Any function of three bits, as a tree that instruction selection makes one `bfn` of. */
import { SpvOp } from "@spv2gen/headers";
import { type Builder, Op, type Type, TypeKind, type Value } from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import type { Hooks } from "../extension.ts";

const allOnes = 0xff;
const operandTables = [0xaa, 0xcc, 0xf0];

/** `cost` counts the operations. A complement is nearly free, since logic instructions can take one in a source. */
interface Formula {
  readonly table: number;
  readonly cost: number;
  readonly build: (builder: Builder, operands: readonly Value[], type: Type) => Value;
}

const complementCost = 1 / 8;

function complemented({ table, cost, build }: Formula): Formula {
  return {
    table: table ^ allOnes,
    cost: cost + complementCost,
    build: (builder, ...rest) => builder.not(build(builder, ...rest)),
  };
}

function joined(op: Op, left: Formula, right: Formula): Formula {
  return {
    table:
      op === Op.And ? left.table & right.table : op === Op.Or ? left.table | right.table : left.table ^ right.table,
    cost: left.cost + right.cost + 1,
    build: (builder, ...rest) => builder.binary(op, left.build(builder, ...rest), right.build(builder, ...rest)),
  };
}

/** By truth table. Three levels reach every one, as `f = g(a, b) ^ (c & h(a, b))` shows. */
function cheapestFormulas(): Formula[] {
  const best: Formula[] = [];
  const offer = (formula: Formula): void => {
    if (formula.cost < (best[formula.table]?.cost ?? Infinity)) best[formula.table] = formula;
  };
  const combine = (lefts: readonly Formula[], rights: readonly Formula[]): void => {
    for (const left of lefts)
      for (const right of rights) for (const op of [Op.And, Op.Or, Op.Xor]) offer(joined(op, left, right));
  };
  for (const bit of [0, 1])
    offer({ table: bit * allOnes, cost: 0, build: (builder, _, type) => builder.integer(type, -bit) });
  const plain = operandTables.map((table, index): Formula => ({
    table,
    cost: 0,
    build: (_, operands) => operands[index]!,
  }));
  const leaves = [...plain, ...plain.map(complemented)];
  leaves.forEach(offer);
  combine(leaves, leaves);
  const firstLevel = best.filter(Boolean);
  combine(firstLevel, firstLevel);
  combine(best.filter(Boolean), firstLevel);
  return best;
}

let formulas: readonly Formula[] | undefined;

function bitwiseFunction(translator: Translator): Value {
  const type = translator.resultOf(TypeKind.Integer);
  const operands = operandTables.map((_, operand) => translator.value(operand, type));
  formulas ??= cheapestFormulas();
  return formulas[translator.constant(operandTables.length) & allOnes]!.build(translator.builder, operands, type);
}

export const bitwiseFunctions = (): Hooks => ({ instructions: { [SpvOp.BitwiseFunctionINTEL]: bitwiseFunction } });
