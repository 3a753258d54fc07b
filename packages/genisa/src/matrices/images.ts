/**
 * `dpas` and 2D blocks work on stretches of registers, which the IR sees as images: vectors of each lane's words. Pieces
 * of 32 or 64 bits are their own image. Narrower ones lie closer together in an image than in values.
 */
import {
  type Block,
  Builder,
  Cfg,
  Dominators,
  type Func,
  Loops,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  integerType,
  noValue,
} from "@spv2gen/ir";
import { listOf } from "@spv2gen/stage";

export const imageElementOf = (piece: Type): Type => (bitsOf(piece) < 32 ? Type.I32 : piece);

export const imageLengthOf = (piece: Type, count: number): number => Math.ceil(count * Math.min(1, bitsOf(piece) / 32));

export function toImage(builder: Builder, pieces: readonly Value[]): Value[] {
  const type = builder.func.type(pieces[0]!);
  if (bitsOf(type) >= 32) return [...pieces];
  const integer = integerType(bitsOf(type));
  const perWord = 32 / bitsOf(type);
  return listOf(imageLengthOf(type, pieces.length), (word) => {
    const parts = listOf(perWord, (part) =>
      builder.cast(Op.BitCast, integer, pieces[word * perWord + part] ?? builder.func.undef(integer)),
    );
    return builder.emitList(Op.PackLanes, Type.I32, [builder.vector(parts)]);
  });
}

export function fromImage(builder: Builder, image: readonly Value[], type: Type, count: number): Value[] {
  if (bitsOf(type) >= 32) return [...image];
  const perWord = 32 / bitsOf(type);
  return listOf(count, (index) => {
    const word = image[Math.floor(index / perWord)]!;
    const part = builder.emitList(Op.UnpackLanes, integerType(bitsOf(type)), [word], index % perWord);
    return builder.cast(Op.BitCast, type, part);
  });
}

/**
 * Leaves an image as it is on its way from one operation to the next, round a loop too.
 *
 * Leaves: the unpacking and the narrow phis for `deadCode`.
 * Cost: linear.
 */
export function keepImagesPacked(func: Func): void {
  const pending: Value[] = [];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (func.op(value) === Op.PackLanes) pending.push(value);
  if (pending.length === 0) return;
  const cfg = new Cfg(func);
  const loops = new Loops(cfg, new Dominators(cfg));
  const builder = new Builder(func);
  const phis = new Map<string, Value>();

  /** All lanes are active in the loop, so all came to its header by one edge, where they can pack instead. */
  const carried = (parts: readonly Value[], header: Block): Value => {
    let phi = phis.get(parts.join());
    if (phi !== undefined) return phi;
    phis.set(parts.join(), (phi = builder.phi(Type.I32, header)));
    for (const predecessor of cfg.predecessors(header)) {
      const incoming = parts.map((part) => func.arg(part, func.incomingIndex(part, predecessor)));
      const [word] = toImage(builder.at(func.last(predecessor)), incoming);
      func.addIncoming(phi, word!, predecessor);
      pending.push(word!);
    }
    return phi;
  };

  for (const pack of pending) {
    const parts = partsOf(func, func.arg(pack, 0));
    const header = func.block(parts[0]!);
    const isCarried =
      parts.every((part) => func.op(part) === Op.Phi && func.block(part) === header && func.argCount(part) === 2) &&
      loops.isHeader(header) &&
      loops.contains(header, func.block(pack));
    const word = isCarried ? carried(parts, header) : knownImage(func, parts);
    if (word !== noValue) func.replace(pack, word);
  }
}

function partsOf(func: Func, vector: Value): Value[] {
  return listOf(func.argCount(vector), (index) => {
    let part = func.arg(vector, index);
    while (func.op(part) === Op.BitCast) part = func.arg(part, 0);
    return part;
  });
}

/** The word that the parts were unpacked from, or the constant that equal ones make; otherwise `noValue`. */
function knownImage(func: Func, parts: readonly Value[]): Value {
  const first = parts[0]!;
  const allAre = (test: (part: Value, index: number) => boolean): boolean =>
    parts.every((part, index) => func.op(part) === Op.Undef || test(part, index));
  if (func.op(first) === Op.Undef) return allAre(() => false) ? func.undef(Type.I32) : noValue;
  if (func.isConstant(first)) {
    const repeats = bitsOf(elementType(func.type(first))) === 8 ? 0x01010101 : 0x00010001;
    return allAre((part) => part === first) ? func.constant(Type.I32, func.immediate(first) * repeats) : noValue;
  }
  const isInPlace = (part: Value, index: number): boolean =>
    func.op(part) === Op.UnpackLanes && func.immediate(part) === index && func.arg(part, 0) === func.arg(first, 0);
  return allAre(isInPlace) ? func.arg(first, 0) : noValue;
}
