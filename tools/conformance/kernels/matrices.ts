/** The matrix products of `cl_intel_subgroup_matrix_multiply_accumulate`, which become `dpas`. */
import { deepStrictEqual } from "node:assert/strict";
import { Float16Array } from "@petamoriken/float16";
import { device } from "../binaries.ts";
import { randomFrom } from "../random.ts";
import { type Scenario, buffer } from "./scenario.ts";

const rows = 8;
const columns = 16;

const products = {
  i8_u8: { terms: 32, types: ["short8", "uint8", "int8"], left: Int8Array, right: Uint8Array, sum: Int32Array },
  f16_f16: {
    terms: 16,
    types: ["short8", "int8", "float8"],
    left: Float16Array,
    right: Float16Array,
    sum: Float32Array,
  },
};

export const matrices: Scenario = {
  lacking: device.systolicLanes === columns ? undefined : `systolic array of ${columns} lanes`,
  source: Object.entries(products)
    .map(([name, { terms, types }]) => {
      const [a, b, c] = types;
      const builtIn = `intel_sub_group_${name}_matrix_mad_k${terms}`;
      return `
        ${c} __attribute__((overloadable)) ${builtIn}(${a}, ${b}, ${c});
        __attribute__((intel_reqd_sub_group_size(16))) kernel void ${name}(global ${a} *a, global ${b} *b, global ${c} *c) {
          int i = get_global_id(0);
          c[i] = ${builtIn}(a[i], b[i], c[i]);
        }`;
    })
    .join(""),
  cases: Object.fromEntries(
    Object.entries(products).map(([kernel, { terms, left, right, sum }]) => [
      kernel,
      (loaded) => {
        const random = randomFrom(3);
        const numbers = (length: number): number[] => Array.from({ length }, () => Math.floor(random() * 200) - 100);
        const [a, b, c] = [
          new left(numbers(rows * terms)),
          new right(numbers(terms * columns)),
          new sum(numbers(rows * columns)),
        ];
        // A work-item holds one column of b and of c, and a slice of each row of a.
        const slice = terms / columns;
        const expected = Array.from(c, (start, index) => {
          const [column, row] = [Math.floor(index / rows), index % rows];
          const termOf = (term: number): number =>
            a[(Math.floor(term / slice) * rows + row) * slice + (term % slice)]! * b[column * terms + term]!;
          return Array.from({ length: terms }, (_, term) => termOf(term)).reduce((total, term) => total + term, start);
        });
        loaded.run({
          kernel,
          global: [columns],
          arguments: [a, b, c].map((array) => buffer(new Uint8Array(array.buffer))),
        });
        deepStrictEqual([...c], expected);
      },
    ]),
  ),
};
