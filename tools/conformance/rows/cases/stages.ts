/** The inputs and outputs of the stages before the rasteriser. */
import { stageCases } from "../../../../packages/compiler/test/stage-cases.ts";
import type { RowCase } from "../case.ts";

/** One for each list of rows. */
const distinct = stageCases.filter(
  ({ rows }, index) => rows.length > 0 && stageCases.findLastIndex((other) => other.rows[0] === rows[0]) === index,
);

export const cases: RowCase[] = distinct.map(({ name, rows, source, pipeline, check }) => ({
  name,
  rows,
  source,
  options: { pipeline },
  devices: ({ hasGraphics }) => hasGraphics,
  evidence: "values",
  restsOn: "Mesa's code, which the simulator runs through the same URB",
  check: (binary) => check([binary]),
}));
