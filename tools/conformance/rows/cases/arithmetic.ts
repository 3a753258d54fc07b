/** Every arithmetic row, at 32 bits and where its signature allows at 64, straight from the opcode table. */
import { printModule, typeName } from "@spv2gen/ir";
import type { RowCase } from "../case.ts";
import { CellKernel, checkCells } from "../cells.ts";
import { type RowForm, formOf, isArithmetic } from "../forms.ts";
import { requiredRows } from "../required.ts";

function textOf({ op, inputs, result, immediate }: RowForm): string {
  const kernel = new CellKernel();
  const operands = inputs.map((type, index) => kernel.read(type, index + 1));
  return printModule(kernel.finish(kernel.anyRow(op, operands, { type: result, immediate })));
}

export const cases: RowCase[] = requiredRows
  .filter(({ op }) => isArithmetic(op))
  .flatMap(({ op, name }) => {
    const forms = [formOf(op, 32), formOf(op, 64)];
    const named = forms.map(
      (form) => [`${typeName(form.result)}(${form.inputs.map(typeName).join(", ")})`, form] as const,
    );
    return Array.from(new Map(named), ([types, form]): RowCase => ({
      name: `${name} ${types}`,
      rows: [op],
      source: () => textOf(form),
      // The optimizer would spell some rows as others.
      options: { optimize: false },
      evidence: "interpreter",
      check: (binary) => checkCells(binary, textOf(form), form),
    }));
  });
