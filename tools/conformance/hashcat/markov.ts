import type { Argument, Launch } from "@spv2gen/simulator";

const items = 77;
/** `cs_t` is 256 characters and their count. */
const setWords = 257;
const positions = 8;

/** Launches of the kernels that make candidates from a mask. */
export function markovLaunches(): Launch[] {
  const sets = (count: number): Argument => ({
    kind: "buffer",
    data: Uint32Array.from({ length: count * setWords }, (_, word) =>
      word % setWords === setWords - 1 ? 3 + (word % 23) : 97 + ((word * 7) % 26),
    ),
  });
  const long = (value: bigint): Argument => ({ kind: "value", data: BigUint64Array.of(value) });
  const words = (...values: number[]): Argument[] =>
    values.map((value) => ({ kind: "value", data: Uint32Array.of(value) }));
  const lengthsAndFlags = {
    l_markov: words(3, 4, 0x80808080, 1, 0),
    r_markov: words(4, 0, 0, 0),
    C_markov: words(7, 0x80808080, 0, 1),
  };
  return Object.entries(lengthsAndFlags).map(([kernel, middle]) => ({
    kernel,
    global: [128],
    local: [64],
    arguments: [
      { kind: "buffer", data: new Uint8Array(items * 260) },
      sets(positions),
      sets(positions * 256),
      long(0x123456789an),
      ...middle,
      long(BigInt(items)),
    ],
  }));
}
