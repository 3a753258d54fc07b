/** Raw and structured buffers and their counters, through a kernel's pointers and through a shader's binding table. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import type { RowCase } from "../case.ts";
import { type Host, runWords, scatteredWords, wordsText } from "../words.ts";

const items = 37;
/** The words of an element of `%data`. */
const stride = 6;
const place = (word: number): string => `PTR %data, i32 %id, i32 ${4 * word}, i32 ${4 * stride}`;

/** Changes an element as the body should, and gives the words that the body should leave in `%own`. */
type Model = (element: Uint32Array, item: number) => number[];

/** `%at` is the offset of the work-item's element. */
function elementCases(name: string, rows: Op[], body: string, model: Model): RowCase[] {
  return (["kernel", "shader"] as const).map((host) => ({
    name: `${name} in a ${host}`,
    rows: host === "shader" ? [...rows, Op.GetBufferPtr] : rows,
    source: () => wordsText(host, items, `%at = mul i32 %id, ${4 * stride}\n${body}`),
    evidence: "values",
    check(binary) {
      const [data, expected] = [scatteredWords(items * stride), scatteredWords(items * stride)];
      const results = runWords(binary, host, items, data);
      results.forEach((words, item) => {
        const meant = model(expected.subarray(item * stride, (item + 1) * stride), item);
        assert.deepEqual(words.slice(0, meant.length), meant);
      });
      assert.deepEqual(data, expected);
    },
  }));
}

const structuredStores = [Op.StoreStructured1, Op.StoreStructured2, Op.StoreStructured3, Op.StoreStructured4];

function counterCase(host: Host, op: Op, row: string, first: number, last: number): RowCase {
  return {
    name: `${row} in a ${host}`,
    rows: [op],
    source: () => wordsText(host, items, `%ticket = call i32 @GenISA_${row}(PTR %data)\nstore i32 %ticket, PTR %own`),
    evidence: "values",
    check(binary) {
      const counter = Uint32Array.of(100);
      const tickets = runWords(binary, host, items, counter).map(([ticket]) => ticket!);
      assert.deepEqual(
        tickets.toSorted((a, b) => a - b),
        tickets.map((_, index) => first + index),
      );
      assert.equal(counter[0], last);
    },
  };
}

/** Times 24, it is 2^32 + 8. */
const wrappingIndex = 178956971;

export const cases: RowCase[] = [
  ...elementCases(
    "raw scalars",
    [Op.LoadRaw, Op.StoreRaw],
    `%x = call i32 @GenISA_ldraw_indexed.4(PTR %data, i32 %at)
     store i32 %x, PTR %own
     %byteAt = add i32 %at, 5
     call void @GenISA_storeraw_indexed.1(PTR %data, i32 %byteAt, i8 7)`,
    (element) => {
      element[1] = (element[1]! & ~0xff00) | 0x700;
      return [element[0]!];
    },
  ),
  ...elementCases(
    "raw vectors",
    [Op.LoadRawVector, Op.StoreRawVector],
    `%x = call <3 x float> @GenISA_ldrawvector_indexed.4(PTR %data, i32 %at)
     %later = add i32 %at, 12
     call void @GenISA_storerawvector_indexed.4(PTR %data, i32 %later, <3 x float> %x)`,
    (element) => (element.copyWithin(3, 0, 3), []),
  ),
  ...elementCases(
    "raw atomics",
    [Op.AtomicRaw, Op.CompareExchangeRaw],
    `%old = call i32 @GenISA_intatomicraw.Exchange(PTR %data, i32 %at, i32 %id)
     %odd = or i32 %id, 1
     %seen = call i32 @GenISA_icmpxchgatomicraw(PTR %data, i32 %at, i32 %odd, i32 99)
     %both = call <2 x i32> @GenISA_buildVector(i32 %old, i32 %seen)
     store <2 x i32> %both, PTR %own`,
    (element, item) => {
      const old = element[0]!;
      element[0] = item % 2 ? 99 : item;
      return [old, item];
    },
  ),
  ...elementCases(
    "a structured load",
    [Op.LoadStructured],
    `%x = call <4 x float> @GenISA_ldstructured(${place(1)})\nstore <4 x float> %x, PTR %own`,
    (element) => [...element.subarray(1, 5)],
  ),
  ...structuredStores.flatMap((op, last) => {
    const constants = [11, 12, 13].slice(0, last);
    const words = ["%id", ...constants].map((word) => `i32 ${word}`).join(", ");
    return elementCases(
      `a structured store of ${last + 1}`,
      [op],
      `call void @GenISA_storestructured${last + 1}(${place(2)}, ${words})`,
      (element, item) => (element.set([item, ...constants], 2), []),
    );
  }),
  ...elementCases(
    "structured atomics",
    [Op.AtomicStructured, Op.CompareExchangeStructured],
    `%old = call i32 @GenISA_dwordatomicstructured.Xor(${place(3)}, i32 %id)
     %seen = call i32 @GenISA_cmpxchgatomicstructured(${place(3)}, i32 %old, i32 99)
     store i32 %seen, PTR %own`,
    (element, item) => {
      const seen = (element[3]! ^ item) >>> 0;
      element[3] = item === 0 ? 99 : seen;
      return [seen];
    },
  ),
  {
    name: "an index far past a shader's buffer reads 0 and writes nothing",
    rows: [Op.LoadStructured, Op.StoreStructured1],
    source: () =>
      wordsText(
        "shader",
        items,
        `%far = add i32 %id, ${wrappingIndex}
         %x = call i32 @GenISA_ldstructured(${place(0).replace("%id", "%far")})
         call void @GenISA_storestructured1(${place(0).replace("%id", "%far")}, i32 1)
         %marked = add i32 %x, 1
         store i32 %marked, PTR %own`,
      ),
    evidence: "values",
    check(binary) {
      const data = scatteredWords(items * stride);
      for (const [marked] of runWords(binary, "shader", items, data)) assert.equal(marked, 1);
      assert.deepEqual(data, scatteredWords(items * stride));
    },
  },
  ...(["kernel", "shader"] as const).flatMap((host) => [
    counterCase(host, Op.CounterIncrement, "atomiccounterinc", 100, 100 + items),
    counterCase(host, Op.CounterDecrement, "atomiccounterpredec", 100 - items, 100 - items),
  ]),
];
