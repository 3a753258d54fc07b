/** Cases that are a table: each work-item reads one row of bits, and must write the rest of it. */
import assert from "node:assert/strict";
import { randomFrom } from "../../random.ts";
import { type ExtensionCase, input } from "../case.ts";
import { testedDevices } from "../devices.ts";
import { type ElementwiseText, elementwiseText } from "../kernel-text.ts";

/** The bits that a result must have, a test of them, or nothing where the specification leaves them open. */
export type Expected = bigint | ((actual: bigint) => boolean) | undefined;

export interface Column<Cell> {
  readonly type: string;
  /** Called when the case runs. */
  readonly cell: (row: number) => Cell;
}

export interface Table extends Omit<ElementwiseText, "inputs" | "outputs">, Omit<ExtensionCase, "source" | "launch"> {
  readonly rows: number;
  readonly inputs: Readonly<Record<string, Column<bigint>>>;
  readonly outputs: Readonly<Record<string, Column<Expected>>>;
}

const unwritten = 0xcd;

/** A vector's elements are packed. Up to 8 bytes, and in any vector, room is a power of two; past that, of whole qwords. */
export function layoutOf(type: string): { bits: number; stride: number } {
  const [, width, length] = /(\d+)(?:x(\d+))?$/.exec(type)!;
  const bits = Number(width) * Number(length ?? 1);
  const bytes = Math.ceil(bits / 8);
  return {
    bits,
    stride: bytes > 8 && length === undefined ? 8 * Math.ceil(bytes / 8) : 2 ** Math.ceil(Math.log2(bytes)),
  };
}

/** Each value has its padding bytes filled with a pattern. */
export function bytesOf(type: string, values: readonly bigint[]): Uint8Array {
  const { bits, stride } = layoutOf(type);
  const bytes = new Uint8Array(stride * values.length).fill(unwritten);
  values.forEach((value, row) => {
    for (let at = 0; 8 * at < bits; at++)
      bytes[row * stride + at] = Number((BigInt.asUintN(bits, value) >> BigInt(8 * at)) & 255n);
  });
  return bytes;
}

const fromBytes = (bytes: Uint8Array): bigint => bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
const hex = (value: Expected): string => (typeof value === "bigint" ? `0x${value.toString(16)}` : "what is allowed");

/** The first element is lowest. */
export const joinBits = (width: number, elements: readonly bigint[]): bigint =>
  elements.reduceRight((high, each) => (high << BigInt(width)) | BigInt.asUintN(width, each), 0n);

export const splitBits = (width: number, count: number, bits: bigint): bigint[] =>
  Array.from({ length: count }, (_, index) => BigInt.asUintN(width, bits >> BigInt(index * width)));

/** Each element of a vector has an expectation of its own. */
export const eachElement =
  (width: number, elements: readonly Expected[]): Expected =>
  (actual) =>
    splitBits(width, elements.length, actual).every((bits, index) => meets(width, bits, elements[index]));

function meets(width: number, actual: bigint, expected: Expected): boolean {
  return typeof expected === "bigint" ? actual === BigInt.asUintN(width, expected) : (expected?.(actual) ?? true);
}

function checkColumn(
  { rows, inputs }: Table,
  name: string,
  { type, cell }: Column<Expected>,
  bytes: Uint8Array,
): string[] {
  const { bits, stride } = layoutOf(type);
  const problems: string[] = [];
  for (let row = 0; row < rows; row++) {
    const slot = bytes.subarray(row * stride, (row + 1) * stride);
    const actual = BigInt.asUintN(bits, fromBytes(slot));
    const expected = cell(row);
    const keepsPadding = type.endsWith("x3") || slot.subarray(Math.ceil(bits / 8)).every((byte) => byte === unwritten);
    if (meets(bits, actual, expected) && keepsPadding) continue;
    const given = Object.entries(inputs).map(([key, column]) => `${key} = ${hex(column.cell(row))}`);
    problems.push(
      `${name} of ${given.join(", ")} is ${hex(actual)}, ${keepsPadding ? `not ${hex(expected)}` : "with padding written"}`,
    );
  }
  return problems.slice(0, 2);
}

/** Sweeps test code that is the same for every device, so they run on one. */
export function tableCase(table: Table): ExtensionCase {
  const { rows, inputs, outputs } = table;
  const typesOf = (columns: Readonly<Record<string, Column<unknown>>>): Record<string, string> =>
    Object.fromEntries(Object.entries(columns).map(([name, { type }]) => [name, type]));
  return {
    ...table,
    ...(table.slow && { devices: (device) => device === testedDevices()[0] }),
    source: elementwiseText({ ...table, inputs: typesOf(inputs), outputs: typesOf(outputs) }),
    launch() {
      const given = Object.values(inputs).map(({ type, cell }) =>
        bytesOf(
          type,
          Array.from({ length: rows }, (_, row) => cell(row)),
        ),
      );
      const results = Object.values(outputs).map(({ type }) =>
        new Uint8Array(rows * layoutOf(type).stride).fill(unwritten),
      );
      const problems = (): string[] =>
        Object.entries(outputs).flatMap(([name, column], index) => checkColumn(table, name, column, results[index]!));
      return {
        global: [rows],
        arguments: [...given, ...results].map(input),
        verify: () => assert.deepEqual(problems(), []),
      };
    },
  };
}

/** Bits that depend only on the seed and the row. */
export function randomBits(width: number, seed: number, row: number): bigint {
  const random = randomFrom(Math.imul(seed, 0x10001) + Math.imul(row, 0x2545f491));
  const words = Array.from({ length: Math.ceil(width / 32) }, () => BigInt(Math.floor(random() * 2 ** 32)));
  return BigInt.asUintN(width, joinBits(32, words));
}

export const randomBelow = (bound: number, seed: number, row: number): number =>
  Number(randomBits(32, seed, row)) % bound;

/** Edges, short numbers of either sign, and full ones. */
export function sampleInteger(width: number, seed: number, row: number): bigint {
  const top = 1n << BigInt(width - 1);
  const bits = randomBits(width, seed, row);
  const short = bits >> BigInt(randomBelow(width, seed + 100, row));
  const samples = [0n, 1n, -1n, top, top - 1n, short, short, -short, bits, bits, bits, top >> 1n];
  return BigInt.asUintN(width, samples[randomBelow(samples.length, seed + 200, row)]!);
}
