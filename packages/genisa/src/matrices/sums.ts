/** A matrix product of any shape and type, from shuffles and multiply-adds. */
import {
  Fragment,
  type Locator,
  NumberKind,
  Op,
  type ProductForms,
  Type,
  type Value,
  elementsPerLane,
  floatType,
  integerType,
  isFloat,
  isFloatKind,
  isWithin,
  joinElements,
  joinableElements,
  ownPlace,
  pieceOf,
  piecesFrom,
  placesOf,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import type { Term } from "../term.ts";
import { bitsFrom, numberFrom } from "./numbers.ts";
import { listOf } from "@spv2gen/stage";

export type ProductOperands = Readonly<Record<"left" | "right" | "addend", readonly Value[]>>;

const bytesPerDot = 4;
const dotOps = [Op.Dp4aUu, Op.Dp4aUs, Op.Dp4aSu, Op.Dp4aSs] as const;

/** Gives a factor's part in the terms from `depth` on, for the row or the column of the result that `own` lies in. */
type Reader = (own: Locator, depth: number) => Term;

function readerOf(
  emitter: Emitter,
  forms: ProductForms,
  pieces: readonly Value[],
  isLeft: boolean,
  type: Type,
  step: number,
): Reader {
  const form = isLeft ? forms.left : forms.right;
  // Elements can be fetched together if their lane holds them one after the other along the depth.
  const joined = step > 1 && isLeft === (form.tile.pack === 1) ? joinableElements(form.tile) : 1;
  const fragment = new Fragment(emitter, joinElements(form.tile, joined), pieces);
  const fetch = (own: Locator, depth: number): Value =>
    fragment.at((math, lane) => ({ ...own(math, lane), [isLeft ? "column" : "row"]: math.of(depth / joined) }));
  return (own, depth) => {
    if (step === 1) return numberFrom(emitter.term(fetch(own, depth)), form, type);
    const parts = listOf(step / joined, (index) => fetch(own, depth + index * joined));
    return emitter.term(pieceOf(emitter, Type.I32, parts));
  };
}

/** Gives the result's pieces. Only the sums stay alive from one term to the next. */
export function multiplyBySums(emitter: Emitter, forms: ProductForms, operands: ProductOperands, piece: Type): Value[] {
  const { left, right, addend, result } = forms;
  const bits = Math.max(32, ...[left, right, addend, result].map(({ tile }) => tile.bits));
  const type = isFloatKind(left.kind) ? floatType(bits) : integerType(bits);
  const usesDots = emitter.device.hasDp4a && type === Type.I32 && left.tile.bits === 8 && right.tile.bits === 8;
  const step = usesDots ? bytesPerDot : 1;
  const dot = dotOps[2 * Number(left.kind === NumberKind.Signed) + Number(right.kind === NumberKind.Signed)]!;
  const readLeft = readerOf(emitter, forms, operands.left, true, type, step);
  const readRight = readerOf(emitter, forms, operands.right, false, type, step);
  const start = new Fragment(emitter, addend.tile, operands.addend);

  const sums = listOf(elementsPerLane(result.tile), (element) => {
    const places = placesOf(result.tile, element);
    const own = ownPlace(result.tile, element);
    return {
      own,
      isPadding: !places.some((place) => isWithin(result.tile, place)),
      rows: `rows ${places.map(({ row }) => row).join()}`,
      columns: `columns ${places.map(({ column }) => column).join()}`,
      total: numberFrom(emitter.term(start.at(own)), addend, type),
    };
  });
  for (let depth = 0; depth < left.tile.columns; depth += step) {
    const factors = new Map<string, Term>();
    const factor = (key: string, read: Reader, own: Locator): Term =>
      factors.get(key) ?? factors.set(key, read(own, depth)).get(key)!;
    for (const sum of sums.filter(({ isPadding }) => !isPadding)) {
      const [a, b] = [factor(sum.rows, readLeft, sum.own), factor(sum.columns, readRight, sum.own)];
      if (usesDots) sum.total = sum.total.ternary(dot, a, b);
      else sum.total = isFloat(type) ? b.fma(a, sum.total) : sum.total.add(b.mul(a));
    }
  }
  return piecesFrom(emitter, result.tile, piece, (element) => bitsFrom(sums[element]!.total, result).value);
}
