/** Weighted minimax polynomials, by Remez's exchange on a fixed grid. */
import { type Real, abs, fromNumber, one, over, times, toNumber } from "./real.ts";

export interface Target {
  readonly from: number;
  readonly to: number;
  readonly value: (x: Real) => Real;
  /** How much an error at `x` counts, given the value there. Relative error is the default. */
  readonly weight?: (x: number, value: number) => number;
}

interface Sample {
  readonly x: Real;
  readonly value: Real;
  readonly weight: Real;
}

const gridSize = 400;
const exchanges = 8;

/** At Chebyshev nodes, which are dense where the error swings fastest and never at an end. */
export function sample({ from, to, value, weight = (_, y) => 1 / y }: Target): Sample[] {
  return Array.from({ length: gridSize }, (_, index) => {
    const place = from + ((to - from) * (1 - Math.cos((Math.PI * (index + 0.5)) / gridSize))) / 2;
    const x = fromNumber(Math.fround(place));
    const y = value(x);
    return { x, value: y, weight: fromNumber(Math.fround(Math.abs(weight(place, toNumber(y))))) };
  });
}

const evaluate = (coefficients: readonly Real[], x: Real): Real =>
  coefficients.reduceRight((sum, coefficient) => times(sum, x) + coefficient, 0n);

/** Gauss-Jordan elimination. Each row ends with its right-hand side. */
function solve(rows: Real[][]): Real[] {
  rows.forEach((_, column) => {
    const pivot = rows[column]!.map((entry) => over(entry, rows[column]![column]!));
    rows.forEach((row, index) => {
      rows[index] = index === column ? pivot : row.map((entry, at) => entry - times(row[column]!, pivot[at]!));
    });
  });
  return rows.map((row) => row.at(-1)!);
}

/** The polynomial whose error has one size, and alternates, at the reference points. */
function level(reference: readonly Sample[]): Real[] {
  const rows = reference.map(({ x, value, weight }, index) => {
    const powers = [one];
    while (powers.length < reference.length - 1) powers.push(times(powers.at(-1)!, x));
    return [...powers, over(index % 2 === 0 ? one : -one, weight), value];
  });
  return solve(rows).slice(0, -1);
}

/** The largest error of each run of one sign, trimmed at the ends to `count` of them. */
function extremes(errors: readonly Real[], count: number): number[] {
  const peaks = [0];
  errors.forEach((error, index) => {
    const last = errors[peaks.at(-1)!]!;
    if (error < 0n !== last < 0n) peaks.push(index);
    else if (abs(error) > abs(last)) peaks[peaks.length - 1] = index;
  });
  const size = (peak: number): Real => abs(errors[peaks.at(peak)!]!);
  while (peaks.length > count) peaks.splice(size(0) < size(-1) ? 0 : -1, 1);
  return peaks;
}

function minimax(samples: readonly Sample[], terms: number): { coefficients: Real[]; error: number } {
  let reference = Array.from({ length: terms + 1 }, (_, index) =>
    Math.round((index * (gridSize - 1)) / (terms + 0.01)),
  );
  for (let round = 0; ; round++) {
    const coefficients = level(reference.map((index) => samples[index]!));
    const errors = samples.map(({ x, value, weight }) => times(evaluate(coefficients, x) - value, weight));
    reference = extremes(errors, terms + 1);
    if (round === exchanges) return { coefficients, error: Math.max(...errors.map((error) => toNumber(abs(error)))) };
  }
}

/** The shortest polynomial whose error is within a bound. */
export function fit(samples: readonly Sample[], bound: number): Real[] {
  for (let terms = 2; ; terms++) {
    const { coefficients, error } = minimax(samples, terms);
    if (error <= bound) return coefficients;
  }
}
