/** Mathematical constants to any number of bits after the point, within a unit of the last. */
const spareBits = 32n;

/** `atan(1 / n)`, or `atanh(1 / n)` if the terms do not alternate. */
function inverseTangent(n: bigint, alternates: boolean, bits: number): bigint {
  let sum = 0n;
  for (let power = (1n << (BigInt(bits) + spareBits)) / n, divisor = 1n; power !== 0n; divisor += 2n) {
    sum += power / divisor;
    power /= alternates ? -n * n : n * n;
  }
  return sum;
}

export const pi = (bits: number): bigint =>
  (16n * inverseTangent(5n, true, bits) - 4n * inverseTangent(239n, true, bits)) >> spareBits;

export const ln2 = (bits: number): bigint => (2n * inverseTangent(3n, false, bits)) >> spareBits;

/** 10 is 8 times 5/4. */
export const ln10 = (bits: number): bigint =>
  (6n * inverseTangent(3n, false, bits) + 2n * inverseTangent(9n, false, bits)) >> spareBits;

export type Constant = (bits: number) => bigint;

export const one: Constant = (bits) => 1n << BigInt(bits);

export function ratio(numerator: Constant, denominator: Constant): Constant {
  return (bits) => (numerator(bits + Number(spareBits)) << BigInt(bits)) / denominator(bits + Number(spareBits));
}
