/** `dpas` and 2D block messages, as the IR's matrix rows on registers that are cut into a piece for each lane in turn. */
import {
  Bounds,
  type MatrixForm,
  MemoryLayout,
  NumberKind,
  Op,
  type Region,
  type Tile,
  Type,
  type Value,
  bitsOf,
  elementsPerBlock,
  elementsPerLane,
  emitProduct,
  emitTileAccess,
  integerType,
  isProduct,
  mostTileElements,
  rowsPerWord,
  vectorType,
} from "@spv2gen/ir";
import { alignUp, listOf } from "@spv2gen/stage";
import type { Word } from "../../term-builder.ts";
import { paddedToPower } from "../matrices/block-io.ts";
import { type Assembly, type Place, isNull } from "./assembly.ts";
import type { ByLane } from "./registers.ts";
import type { Statement } from "./syntax.ts";

const systolicDepth = 8;
const mostRepeats = 8;
const mostFactorsPerChannel = 8;

/** For each piece of a tile, each lane's offset. A block starts a register, and padding after it has no place. */
function pieceOffsets(assembly: Assembly, tile: Tile, firstBlock = 0): ByLane<number>[] {
  const pieceBytes = (tile.run * tile.bits) / 8;
  const perBlock = elementsPerBlock(tile) / tile.run;
  const blockBytes = (alignUp(tile.rows, tile.pack) * tile.blockWidth * tile.bits) / 8;
  return listOf(elementsPerLane(tile) / tile.run, (piece) =>
    assembly.eachLane((lane) => {
      const within = ((piece % perBlock) * tile.lanes + lane) * pieceBytes;
      const block = firstBlock + Math.floor(piece / perBlock);
      return within < blockBytes ? block * alignUp(blockBytes, assembly.registerBytes) + within : undefined;
    }),
  );
}

const readPieces = (assembly: Assembly, place: Place, offsets: readonly ByLane<number>[], piece: Type): Value =>
  assembly.builder.vector(offsets.map((each) => assembly.readAt(place, each, piece).value));

function writePieces(assembly: Assembly, place: Place, offsets: readonly ByLane<number>[], pieces: Value): void {
  const { builder } = assembly;
  offsets.forEach((each, index) => assembly.writeAt(place, each, builder.term(builder.extract(pieces, index))));
}

/** Pieces are best as wide as the values that the registers hold, or will be read as: then no lane needs another's. */
function pieceBits({ builder }: Assembly, place: Place, least: number, isRead: boolean): number {
  const origin = isRead ? place.bytes[place.start] : undefined;
  const natural = origin ? bitsOf(builder.func.type(origin.value)) : 8 * place.baseElementBytes;
  return Math.max(least, Math.min(natural, 32));
}

function checkWhole(assembly: Assembly, { predicate, name }: Statement): void {
  if (predicate !== undefined) assembly.refuse("unsupported", `${name} cannot have a predicate`);
}

function precisionOf(assembly: Assembly, name = ""): { bits: number; kind: NumberKind } {
  if (/^[su][248]$/.test(name))
    return { bits: Number(name[1]), kind: name.startsWith("s") ? NumberKind.Signed : NumberKind.Unsigned };
  if (name === "tf32") return { bits: 32, kind: NumberKind.TensorFloat };
  if (name !== "hf" && name !== "bf") assembly.refuse("unsupported", `the precision "${name}" is not supported`);
  return { bits: 16, kind: name === "hf" ? NumberKind.Float : NumberKind.BFloat };
}

const kinds = {
  signed: NumberKind.Signed,
  unsigned: NumberKind.Unsigned,
  float: NumberKind.Float,
  bfloat: NumberKind.BFloat,
};

export function runDpas(assembly: Assembly, statement: Statement): void {
  const { builder, lanes } = assembly;
  checkWhole(assembly, statement);
  const [resultText, addendText, rightText, leftText] = assembly.operandsOf(statement, 4);
  const [b, a] = statement.suffixes.slice(0, 2).map((name) => precisionOf(assembly, name));
  const [depth, rows] = [2, 3].map((index) => assembly.integer(statement.suffixes[index])) as [number, number];
  const columns = statement.size;
  if (depth !== systolicDepth || rows < 1 || rows > mostRepeats || (columns !== 8 && columns !== 16))
    assembly.refuse("invalid", "dpas has a depth of 8, up to 8 repeats, and 8 or 16 channels");
  const inner = depth * Math.min(32 / Math.max(a!.bits, b!.bits), mostFactorsPerChannel);
  const [result, right, left] = [resultText, rightText, leftText].map((text) =>
    assembly.place(text!.replace(/<.*>$/, "")),
  ) as [Place, Place, Place];
  const addend = isNull(addendText!) ? undefined : assembly.place(addendText!);
  const sumForm = ({ type }: Place): MatrixForm => ({
    kind: kinds[type.kind],
    tile: { bits: 8 * type.bytes, rows, columns, blockWidth: columns, pack: 1, run: 1, lanes },
  });
  const leftBits = pieceBits(assembly, left, Math.max(a!.bits, 16), true);
  const pack = rowsPerWord(b!.bits);
  const forms = {
    left: {
      kind: a!.kind,
      tile: { bits: a!.bits, rows, columns: inner, blockWidth: inner, pack: 1, run: leftBits / a!.bits, lanes },
    },
    right: {
      kind: b!.kind,
      tile: { bits: b!.bits, rows: inner, columns, blockWidth: columns, pack, run: pack, lanes },
    },
    addend: sumForm(addend ?? result),
    result: sumForm(result),
  };
  if (!isProduct(forms)) assembly.refuse("invalid", "the operands of dpas must all be integers, or all floats");
  const offsets = pieceOffsets(assembly, forms.result.tile);
  const type = vectorType(result.type.ir, offsets.length);
  const product = emitProduct(builder, type, forms, [
    readPieces(assembly, left, pieceOffsets(assembly, forms.left.tile), integerType(leftBits)),
    readPieces(assembly, right, pieceOffsets(assembly, forms.right.tile), Type.I32),
    addend
      ? readPieces(assembly, addend, pieceOffsets(assembly, forms.addend.tile), addend.type.ir)
      : builder.splat(type, builder.number(result.type.ir, 0).value),
  ]);
  writePieces(assembly, result, offsets, product);
}

/** The byte offsets of the width, height, pitch, x and y in a message's payload, which starts with the base. */
const payloadFields = [8, 12, 16, 20, 24];

/** The base, the three sizes less one, x and y: listed, or in a payload with offsets to the last two. */
function surfaceFields(assembly: Assembly, text: string): Word[] {
  const scalar = (place: Place, offset: number, type: Type): Word =>
    assembly.readAt(
      place,
      assembly.eachLane(() => offset),
      type,
    );
  const [, payload, x = "0", y = "0"] = /^flat\[([%$]?\w+)(?:\+\(([^,]+),([^,]+)\))?\]$/.exec(text) ?? [];
  if (payload !== undefined) {
    const place = assembly.place(payload);
    if (place.bytes[place.start + payloadFields.at(-1)!] === undefined)
      assembly.refuse("unsupported", `${payload} does not hold the fields of a 2D block's payload`);
    const added = [0, 0, 0, assembly.integer(x), assembly.integer(y)];
    return [
      scalar(place, 0, Type.I64),
      ...payloadFields.map((offset, index) => scalar(place, offset, Type.I32).add(added[index]!)),
    ];
  }
  const fields = /^flat\[(.*)\]$/.exec(text)?.[1]!.match(/(?:[^,(<]|\([^)]*\)|<[^>]*>)+/g);
  if (fields?.length !== 1 + payloadFields.length)
    assembly.refuse("unsupported", `the address ${text} is not supported`);
  return fields.map((field, index) => {
    const type = index === 0 ? Type.I64 : Type.I32;
    if (/^[-\d]/.test(field)) return assembly.builder.number(type, assembly.integer(field.replace(/:\w+$/, "")));
    const place = assembly.place(field.replace(/<.*>$/, ""));
    return scalar(place, 0, type);
  });
}

export function runBlockMessage(assembly: Assembly, statement: Statement): void {
  const { builder, lanes } = assembly;
  checkWhole(assembly, statement);
  const isStore = statement.name === "lsc_store_block2d";
  const operands = assembly.operandsOf(statement, 2);
  const [dataText, addressText] = isStore ? operands.toReversed() : operands;
  const [, name, size, blocks = "1", across, down, order = "nn"] =
    /^(.+):d(8|16|32|64)\.(?:(\d+)x)?(\d+)x(\d+)(nn|nt|tn)?$/.exec(dataText!) ??
    assembly.refuse("unsupported", `the data ${dataText} is not supported`);
  const [bits, count, width, height] = [size, blocks, across, down].map(Number) as [number, number, number, number];
  const [rows, columns] = order === "tn" ? [width, height] : [height, width];
  const blockWidth = paddedToPower(columns);
  if (
    count * rows * columns === 0 ||
    (width * bits) % 32 !== 0 ||
    count * rows * blockWidth > mostTileElements ||
    (isStore && order !== "nn")
  )
    assembly.refuse("invalid", "no 2D block has this shape");
  const [base, right, bottom, pitch, x, y] = surfaceFields(assembly, addressText!) as [
    Word,
    Word,
    Word,
    Word,
    Word,
    Word,
  ];
  const data = !isStore && isNull(name!) ? undefined : assembly.place(name!);
  const pack = order === "nt" ? rowsPerWord(bits) : 1;
  const piece = integerType(data ? pieceBits(assembly, data, bits * pack, isStore) : bits * pack);
  // Blocks that are padded or turned do not lie side by side in one tile.
  const together = order !== "tn" && width === blockWidth ? count : 1;
  const tile = { bits, rows, columns: columns * together, blockWidth, pack, run: bitsOf(piece) / bits, lanes };
  for (let block = 0; block < count; block += together) {
    const region: Region = {
      pointer: base.cast(Op.IntToPtr, Type.GlobalPointer).value,
      width: right.add(1).lshr(Math.log2(bits / 8)).value,
      height: bottom.add(1).value,
      pitch: pitch.add(1).value,
      x: x.add(block * width).value,
      y: y.value,
    };
    const layout = order === "tn" ? MemoryLayout.ColumnMajor : MemoryLayout.RowMajor;
    const access = { region, tile, layout, bounds: Bounds.CheckedAndAligned };
    const offsets = pieceOffsets(assembly, tile, block);
    if (data === undefined) emitTileAccess(builder, Op.MatrixPrefetch, Type.Void, access);
    else if (isStore)
      emitTileAccess(builder, Op.MatrixStore, Type.Void, access, readPieces(assembly, data, offsets, piece));
    else
      writePieces(
        assembly,
        data,
        offsets,
        emitTileAccess(builder, Op.MatrixLoad, vectorType(piece, offsets.length), access),
      );
  }
}
