/** The reference: MPFR, at more than twice the precision of a double. */
import { init } from "gmp-wasm";

const { binding: mpfr } = await init();
const precision = 128;
const nearest = 0;

/** A number of MPFR's. It lasts until `forget`. */
export type Exact = { readonly pointer: number };

const pool: Exact[] = [];
let used = 0;
const integerResult = mpfr.malloc(8);

export function forget(): void {
  used = 0;
}

function make(fill: (pointer: number) => unknown): Exact {
  if (used === pool.length) {
    pool.push({ pointer: mpfr.mpfr_t() });
    mpfr.mpfr_init2(pool[used]!.pointer, precision);
  }
  const number = pool[used++]!;
  fill(number.pointer);
  return number;
}

export const exact = (value: Exact | number): Exact =>
  typeof value === "number" ? make((result) => mpfr.mpfr_set_d(result, value, nearest)) : value;
export const toNumber = ({ pointer }: Exact): number => mpfr.mpfr_get_d(pointer, nearest);

type FunctionName<Key = keyof typeof mpfr> = Key extends `mpfr_${infer Name}` ? Name : never;

/** Calls a function whose operands and result are all numbers. */
export function call(name: FunctionName, ...operands: (Exact | number)[]): Exact {
  const pointers = operands.map((operand) => exact(operand).pointer);
  return make((result) => (mpfr[`mpfr_${name}`] as (...args: number[]) => number)(result, ...pointers, nearest));
}

export const pi = (): Exact => call("const_pi");
export const scaled = (x: Exact | number, octaves: number): Exact =>
  make((result) => mpfr.mpfr_mul_2si(result, exact(x).pointer, octaves, nearest));
export const root = (x: number, degree: number): Exact =>
  make((result) => mpfr.mpfr_rootn_ui(result, exact(x).pointer, degree, nearest));

/** Of an ordinary number, the power of two at or below its magnitude. */
export const exponentOf = ({ pointer }: Exact): number => mpfr.mpfr_get_exp(pointer) - 1;
export const isOrdinary = ({ pointer }: Exact): boolean => mpfr.mpfr_regular_p(pointer) !== 0;

export function lgamma(x: number): { value: Exact; sign: number } {
  const value = make((result) => mpfr.mpfr_lgamma(result, integerResult, exact(x).pointer, nearest));
  return { value, sign: mpfr.memView.getInt32(integerResult, true) };
}

/** The sign and low bits of the quotient that `remainder` takes. */
export function remainderQuotient(x: number, y: number): number {
  make((result) => mpfr.mpfr_remquo(result, integerResult, exact(x).pointer, exact(y).pointer, nearest));
  return mpfr.memView.getInt32(integerResult, true);
}
