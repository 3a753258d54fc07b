/** Cases in which each work-item makes words from the two words `%x` and `%y`. */
import { type ExtensionCase, input, output } from "../extensions/case.ts";
import { type KernelText, elementwiseText } from "../extensions/kernel-text.ts";

/** More than one thread at any width, and the last is not full. */
export const items = 45;

export const words = (length: number, make: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => make(index));

const edges = [0, 1, 2, 3, 5, 0x7f, 0x80, 0xff, 0x8000, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff];
export const xs: Uint32Array = words(items, (id) => edges[id] ?? Math.imul(id, 0x9e3779b1) >> (id % 27));
const ys: Uint32Array = words(items, (id) => xs[(id * 7 + 4) % items]!);

export interface WordsCase extends Omit<KernelText, "parameters" | "extensions">, Pick<ExtensionCase, "igcDiffers"> {
  readonly name: string;
  /** What the body's `%NAME` must be. */
  readonly results: Readonly<Record<string, (x: number, y: number) => number>>;
}

export function wordsCase({ name, results, igcDiffers, ...text }: WordsCase): ExtensionCase {
  const outputs = Object.fromEntries(Object.keys(results).map((result) => [result, "u32"]));
  const expected = Object.values(results).map((make) => words(items, (id) => make(xs[id]!, ys[id]!)));
  return {
    name,
    igcDiffers,
    source: elementwiseText({ ...text, extensions: [], inputs: { x: "u32", y: "u32" }, outputs }),
    launch: () => ({
      global: [items],
      local: [items],
      arguments: [input(xs), input(ys), ...expected.map((each) => output(each))],
    }),
  };
}
