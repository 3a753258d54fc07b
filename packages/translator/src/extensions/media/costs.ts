import { AddressSpace, Op, Type } from "@spv2gen/ir";
import type { Word } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import { wordBits } from "./block.ts";
import { type CostTable, highestQuantizer, lowestQuantizer } from "./cost-tables.ts";
import { listOf } from "@spv2gen/stage";

const sliceTypes = 3;
const quantizers = highestQuantizer - lowestQuantizer + 1;

/** The index of each table's global. */
const madeTables = (): Map<CostTable, number> => new Map();

function bytesOf([bits, ...slices]: CostTable): Uint8Array {
  const entryBytes = bits / 8;
  const bytes = new Uint8Array(sliceTypes * quantizers * entryBytes);
  slices.forEach((costs, slice) =>
    costs?.split(/\s+/).forEach((cost, index) => {
      const parts = cost.match(/../g)!.map((digits) => parseInt(digits, 16));
      bytes.set(parts.toReversed(), (slice * quantizers + index) * entryBytes);
    }),
  );
  return bytes;
}

/** Reads a default cost from a constant table. Numbers out of range take its nearest entry. */
export function defaultCost(
  { unit, words, at }: Translator,
  table: CostTable,
  [slice, quantizer]: readonly Word[],
): Word[] {
  const terms = slice!.emitter;
  const { linker } = unit;
  const made = linker.shared(madeTables);
  if (!made.has(table)) {
    const initializer = bytesOf(table);
    const global = linker.addGlobal(
      { unit, id: words[at + 2]! },
      {
        name: linker.uniqueName("avc.costs"),
        space: AddressSpace.Constant,
        bytes: initializer.length,
        alignment: 8,
        linkage: "internal",
        readOnly: true,
        initializer,
        pointers: [],
      },
    );
    made.set(table, global);
  }
  const [bits] = table;
  const row = slice!.clamp(0, sliceTypes - 1).mul(quantizers);
  const entry = row.add(quantizer!.clamp(lowestQuantizer, highestQuantizer).sub(lowestQuantizer));
  const start = terms.func.globalAddress(Type.ConstantPointer, made.get(table)!);
  const address = terms.binary(Op.GetElementPtr, start, entry.mul(bits / 8).resize(Type.I64, false).value);
  if (bits < wordBits) return [terms.term(terms.load(Type.I8, address, 1)).resize(Type.I32, false)];
  return listOf(bits / wordBits, (index) => terms.term(terms.load(Type.I32, terms.offset(address, 4 * index), 4)));
}
