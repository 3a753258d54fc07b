import { scalarTypes } from "../scalars.ts";
import { type Exact, call, exact, exponentOf, forget, isOrdinary, scaled, toNumber } from "./exact.ts";
import { type Inputs, type Precision, bitsOf, neighbour } from "./inputs.ts";
import type { Subject } from "./subjects.ts";

export interface Worst {
  /** In ulp. A wrong special value is infinitely wrong, and so is a tie that is not rounded to even where it must be. */
  readonly error: number;
  readonly example: string;
}

const show = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));

function errorOf(got: number, truth: Exact, precision: Precision, leastScale: number): number {
  if (!isOrdinary(truth)) return Object.is(got, toNumber(truth)) ? 0 : Infinity;
  if (Number.isNaN(got)) return Infinity;
  const isNegative = Math.sign(1 / toNumber(truth)) < 0 || toNumber(truth) < 0;
  if (leastScale === 0 && isNegative !== (got < 0 || Object.is(got, -0))) return Infinity;
  const { minExponent, precision: digits } = scalarTypes[precision]!.float!;
  const overflow = 2 - minExponent;
  const exponent = Math.max(exponentOf(truth), minExponent, Math.floor(Math.log2(leastScale)));
  if (exponent >= overflow && !Number.isFinite(got)) return 0;
  // Infinity counts as the power of two after the largest number.
  const value = Number.isFinite(got) ? got : scaled(Math.sign(got), overflow);
  const error = call("abs", scaled(call("sub", value, truth), digits - 1 - Math.min(exponent, overflow - 1)));
  // A double may not tell an error next to 1/2 from a tie.
  const pastTie = toNumber(call("sub", error, 0.5));
  return toNumber(error) === 0.5 ? 0.5 + Math.sign(pastTie) * Number.EPSILON : toNumber(error);
}

/** The worst of the results for all inputs. */
export function measure(
  subject: Subject,
  precision: Precision,
  bound: number,
  { first, second, third }: Inputs,
  results: readonly number[],
): Worst {
  const isInteger = (subject.checks ? subject.stores : subject.returns) === "int";
  let worst = { error: -1, example: "" };
  first.forEach((x, index) => {
    forget();
    const [y, got] = [second[index] ?? 0, results[index]!];
    const meant = subject.meaning(x, y, precision, third[index] ?? 0);
    if (meant === undefined) return;
    const truth = exact(meant);
    let error = isInteger
      ? Math.abs(got - toNumber(truth))
      : errorOf(got, truth, precision, subject.leastScale?.(x) ?? 0);
    if (bound === 0 && error === 0.5 && bitsOf(precision, got) % 2n === 1n) error = Infinity;
    if (error <= worst.error) return;
    const operands = [x, y, third[index]!]
      .slice(0, subject.hasThird ? 3 : subject.second ? 2 : 1)
      .map(show)
      .join(", ");
    const nearest = isInteger ? toNumber(truth) : neighbour(precision, toNumber(truth), 0);
    worst = { error, example: `(${operands}) gives ${show(got)} for ${show(nearest)}` };
  });
  return worst;
}
