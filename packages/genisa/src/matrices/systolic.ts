/** A matrix product on `dpas`. Operands whose tiles are laid out as the unit wants them are not copied. */
import {
  Fragment,
  type MatrixForm,
  NumberKind,
  Op,
  type ProductForms,
  type Tile,
  Type,
  type Value,
  bitsOf,
  elementsPerBlock,
  elementsPerLane,
  integerType,
  isFloatKind,
  lengthOf,
  ownPlace,
  piecesFrom,
  rowsPerWord,
  vectorType,
} from "@spv2gen/ir";
import {
  DataType,
  type Device,
  SubBytePrecision,
  dpasShape,
  mostSystolicRows,
  systolicDepth,
  systolicForm,
} from "@spv2gen/machine";
import { alignUp, listOf } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { fromImage, imageElementOf, imageLengthOf, toImage } from "./images.ts";
import { bitsFrom, numberFrom } from "./numbers.ts";
import type { ProductOperands } from "./sums.ts";

/** Only the wider unit reads and writes sums of 16 bits. */
const lanesForNarrowSums = 16;

function factorType(device: Device, { kind, tile: { bits } }: MatrixForm): DataType | undefined {
  if (kind === NumberKind.TensorFloat) return device.hasTensorFloat32 ? DataType.TF32 : undefined;
  if (kind === NumberKind.BFloat) return DataType.BF;
  if (kind === NumberKind.Float) return bits === 16 ? DataType.HF : undefined;
  if (bits !== 8 && bits !== 4) return undefined;
  return kind === NumberKind.Signed ? DataType.B : DataType.UB;
}

export function suitsSystolicArray(device: Device, { left, right, addend, result }: ProductForms): boolean {
  const [first, second] = [factorType(device, left), factorType(device, right)];
  if (device.systolicLanes === 0 || first === undefined || second === undefined) return false;
  return (first === second || !isFloatKind(left.kind)) && Math.max(addend.tile.bits, result.tile.bits) <= 32;
}

const precisionOf = ({ tile }: MatrixForm): SubBytePrecision =>
  tile.bits === 4 ? SubBytePrecision.FourBits : SubBytePrecision.None;

/** A matrix as the unit takes it. */
interface Operand {
  readonly tile: Tile;
  readonly type: DataType;
  readonly piece: Type;
}

/** Which of an operand's pieces hold some rows of a block. */
function rangeOf({ tile, piece }: Operand, block: number, row: number, rows: number): [first: number, end: number] {
  const perPiece = bitsOf(piece) / tile.bits;
  const before = (count: number): number =>
    (block * elementsPerBlock(tile) + elementsPerBlock({ ...tile, rows: count })) / perPiece;
  return [before(row), before(row + rows)];
}

class Product {
  readonly #emitter: Emitter;
  readonly #forms: ProductForms;
  readonly #left: Operand;
  readonly #right: Operand;
  /** Sums between one `dpas` and the next. */
  readonly #wide: Operand;

  constructor(emitter: Emitter, forms: ProductForms, leftPiece: Type) {
    const { device } = emitter;
    const { left, right, result } = forms;
    const { rows, columns, lanes } = result.tile;
    const blockWidth = device.systolicLanes;
    const step = systolicDepth * rowsPerWord(Math.max(left.tile.bits, right.tile.bits));
    const depth = alignUp(left.tile.columns, step);
    const leftBits = Math.min(32, bitsOf(leftPiece));
    const pack = rowsPerWord(right.tile.bits);
    const isFloat = isFloatKind(left.kind);
    this.#emitter = emitter;
    this.#forms = forms;
    this.#left = {
      tile: { ...left.tile, columns: depth, blockWidth: step, pack: 1, run: leftBits / left.tile.bits },
      type: factorType(device, left)!,
      piece: integerType(leftBits),
    };
    this.#right = {
      tile: { ...right.tile, rows: depth, blockWidth, pack, run: pack },
      type: factorType(device, right)!,
      piece: Type.I32,
    };
    this.#wide = {
      tile: { bits: 32, rows, columns, blockWidth, pack: 1, run: 1, lanes },
      type: isFloat ? DataType.F : DataType.D,
      piece: isFloat ? Type.F32 : Type.I32,
    };
  }

  /** How the unit can read or write sums of a form; nothing if they must be converted. */
  #sums(form: MatrixForm): Operand | undefined {
    const { device } = this.#emitter;
    const wide = this.#wide;
    if (form.tile.bits === 32) return wide;
    const isNarrowFloat = isFloatKind(form.kind) && factorType(device, form) === this.#left.type;
    if (!isNarrowFloat || device.systolicLanes !== lanesForNarrowSums) return undefined;
    return { tile: { ...wide.tile, bits: 16 }, type: this.#left.type, piece: Type.I16 };
  }

  #addend(pieces: readonly Value[]): [Operand, Value[]] {
    const emitter = this.#emitter;
    const { addend } = this.#forms;
    const fragment = new Fragment(emitter, addend.tile, pieces);
    const native = this.#sums(addend);
    if (native) return [native, fragment.as(native.tile, native.piece)];
    const { tile, piece } = this.#wide;
    const widen = (_: unknown, element: number): Value =>
      numberFrom(emitter.term(fragment.at(ownPlace(tile, element))), addend, piece).value;
    return [this.#wide, Array.from({ length: elementsPerLane(tile) }, widen)];
  }

  run(operands: ProductOperands, piece: Type): Value[] {
    const emitter = this.#emitter;
    const { left, right, result } = this.#forms;
    const lefts = new Fragment(emitter, left.tile, operands.left).as(this.#left.tile, this.#left.piece);
    const rights = new Fragment(emitter, right.tile, operands.right).as(this.#right.tile, this.#right.piece);
    const native = this.#sums(result);
    let [operand, sums] = this.#addend(operands.addend);
    const steps = this.#left.tile.columns / this.#left.tile.blockWidth;
    for (let step = 0; step < steps; step++) {
      const next = (step === steps - 1 && native) || this.#wide;
      sums = this.#step(step, lefts, rights, sums, operand, next);
      operand = next;
    }
    const fragment = new Fragment(emitter, operand.tile, sums);
    if (native) return fragment.as(result.tile, piece);
    return piecesFrom(emitter, result.tile, piece, (element) => {
      const sum = emitter.term(fragment.at(ownPlace(result.tile, element))).cast(Op.BitCast, operand.piece);
      return bitsFrom(sum, result).value;
    });
  }

  /** Adds one block of the left, times its rows of the right, to all the sums. */
  #step(step: number, lefts: Value[], rights: Value[], sums: Value[], from: Operand, to: Operand): Value[] {
    const emitter = this.#emitter;
    const { left, right } = this.#forms;
    const { rows, columns, blockWidth } = to.tile;
    const depth = this.#left.tile.blockWidth;
    const image = (pieces: Value[], range: [number, number]): Value =>
      emitter.vector(toImage(emitter, pieces.slice(...range)));
    const results: Value[] = [];
    for (let block = 0; block * blockWidth < columns; block++) {
      for (let row = 0; row < rows; row += mostSystolicRows) {
        const repeat = Math.min(mostSystolicRows, rows - row);
        const [first, end] = rangeOf(to, block, row, repeat);
        const sources = [
          image(sums, rangeOf(from, block, row, repeat)),
          image(rights, rangeOf(this.#right, block, step * depth, depth)),
          image(lefts, rangeOf(this.#left, step, row, repeat)),
        ];
        const shape = dpasShape(systolicDepth, repeat, precisionOf(right), precisionOf(left));
        const form = systolicForm(shape, [to.type, from.type, this.#right.type, this.#left.type]);
        const type = vectorType(imageElementOf(to.piece), imageLengthOf(to.piece, end - first));
        const product = emitter.emitList(Op.Dpas, type, sources, form);
        const words = listOf(lengthOf(type), (index) => emitter.extract(product, index));
        results.push(...fromImage(emitter, words, to.piece, end - first));
      }
    }
    return results;
  }
}

/** Gives the result's pieces. */
export function multiplyOnArray(
  emitter: Emitter,
  forms: ProductForms,
  operands: ProductOperands,
  piece: Type,
): Value[] {
  return new Product(emitter, forms, emitter.func.type(operands.left[0]!)).run(operands, piece);
}
