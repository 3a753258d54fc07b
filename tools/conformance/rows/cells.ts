/** Kernels that work on a few cells of 8 bytes for each work-item, and whose results the interpreter predicts. */
import assert from "node:assert/strict";
import {
  Func,
  Module,
  Op,
  RowBuilder,
  SystemValue,
  Type,
  type Value,
  bitsFromFloat,
  bitsOf,
  floatFromBits,
  isFloat,
  kernelOfParameters,
  parseModule,
} from "@spv2gen/ir";
import { loadProgram } from "@spv2gen/simulator";
import { interpret } from "../../../packages/codegen/test/run.ts";

/** Not a multiple of any SIMD width, so the last thread is partly filled. */
const workItems = 37;
const cellBytes = 8;
/** The first holds the result. */
const cellsPerItem = 16;

export class CellKernel extends RowBuilder {
  readonly module: Module;
  readonly #own: Value;

  /** With `isUniform`, all work-items share the first one's cells. */
  constructor(isUniform = false) {
    const module = new Module();
    const func = new Func("cells", Type.Void, [Type.GlobalPointer]);
    super(func, module);
    this.module = module;
    module.functions.push(func);
    func.linkage = "export";
    func.kernel = kernelOfParameters(func, ["cells"]);
    this.atEndOf(func.addBlock());
    const id = isUniform
      ? this.integer(Type.I32, 0)
      : this.row(Op.SystemValue, [], { type: Type.I32, immediate: SystemValue.LocalId });
    this.#own = this.row(Op.GetElementPtr, [
      func.parameters[0]!,
      this.row(Op.Mul, [id, this.integer(Type.I32, cellBytes * cellsPerItem)]),
    ]);
  }

  address(cell: number): Value {
    return this.offset(this.#own, cell * cellBytes);
  }
  read(type: Type, cell: number): Value {
    if (type !== Type.I1) return this.row(Op.Load, [this.address(cell)], { type, immediate: cellBytes });
    return this.row(Op.Trunc, [this.read(Type.I32, cell)], { type });
  }
  /** Stores the result, if there is one, and ends the kernel. */
  finish(result: Value): Module {
    const stored = this.func.type(result) === Type.I1 ? this.row(Op.ZExt, [result], { type: Type.I32 }) : result;
    if (this.func.type(stored) !== Type.Void) this.row(Op.Store, [stored, this.address(0)], { immediate: cellBytes });
    this.row(Op.Ret, []);
    return this.module;
  }
}

export interface Cells {
  /** Of the cells from the second on. */
  readonly inputs: readonly Type[];
  readonly result: Type;
  /** Integers are small enough that no sum or product of two overflows. */
  readonly isSmall?: boolean;
  /** All floats have this sign, and none is 0. */
  readonly sign?: 1 | -1 | undefined;
  /** Otherwise a kernel whose results are all 0 is taken to test nothing. */
  readonly mayGiveZeros?: boolean;
  /** The second input is never 0. */
  readonly divides?: boolean;
  /** The result has the math unit's accuracy, and is open outside the function's domain. */
  readonly isApproximate?: boolean;
}

const tolerance = 2 ** -10;

/** Half are the numbers at which comparisons and clamps change; the rest are scattered. */
function inputBits(type: Type, item: number, cell: number, { isSmall, sign }: Cells): bigint {
  const scattered = BigInt.asIntN(64, BigInt((item + 1) * (cell + 3) + cell) ** 3n * 0x9e3779b97f4a7c15n);
  const plain = [0, -5, 1, 5, -1][(item * (cell + 1) + (item >> 3)) % 5]!;
  const real = item % 2 ? plain : Number(scattered) / 2 ** (60 + (item % 5));
  if (isFloat(type)) return bitsFromFloat(type, sign ? sign * (Math.abs(real) || 2) : real);
  return item % 2 ? BigInt(plain) : scattered >> BigInt(64 - (isSmall ? 12 : bitsOf(type)));
}

/** Runs the binary and the text of its IR, and compares their results. */
export function checkCells(binary: Uint8Array, text: string, cells: Cells): void {
  const { inputs, result, divides, isApproximate } = cells;
  const actual = BigUint64Array.from({ length: workItems * cellsPerItem }, (_, index) => {
    const input = (index % cellsPerItem) - 1;
    if (inputs[input] === undefined) return 0n;
    return (
      inputBits(inputs[input], Math.floor(index / cellsPerItem), input, cells) ||
      BigInt(divides === true && input === 1)
    );
  });
  const expected = actual.slice();
  interpret(parseModule(text), workItems, [new Uint32Array(expected.buffer)]);
  loadProgram(binary).run({ global: [workItems], local: [workItems], arguments: [{ kind: "buffer", data: actual }] });
  assert.ok(
    cells.mayGiveZeros || expected.some((bits, index) => index % cellsPerItem === 0 && bits !== 0n),
    "every result is 0",
  );
  actual.forEach((bits, index) => {
    if (bits === expected[index]) return;
    const message = `cell ${index % cellsPerItem} of work-item ${Math.floor(index / cellsPerItem)} has 0x${bits.toString(16)}, not 0x${expected[index]!.toString(16)}`;
    assert.ok(isFloat(result) && index % cellsPerItem === 0, message);
    const [got, meant] = [floatFromBits(result, bits), floatFromBits(result, expected[index]!)];
    const isNear = !Number.isFinite(meant) || Math.abs(got - meant) <= tolerance * Math.max(1, Math.abs(meant));
    assert.ok(Object.is(got, meant) || (isApproximate && isNear), message);
  });
}
