/** Where a thread runs on a device of several tiles. */
import { AddressSpace, Flag, Op, SystemValue, Type } from "@spv2gen/ir";
import { tileNumberSymbol } from "@spv2gen/machine";
import type { Emitter } from "./emitter.ts";
import { choose } from "./flow.ts";
import { wordBytes } from "./memory/layout.ts";
import type { Term } from "./term.ts";

function tileNumberGlobal({ module: { globals } }: Emitter): number {
  const known = globals.findIndex(({ name, linkage }) => name === tileNumberSymbol && linkage === "import");
  if (known >= 0) return known;
  const word = { space: AddressSpace.Global, bytes: wordBytes, alignment: wordBytes, readOnly: false, pointers: [] };
  return globals.push({ ...word, name: tileNumberSymbol, linkage: "import" }) - 1;
}

export function tileNumber(emitter: Emitter): Term {
  const first = emitter.number(Type.I32, 0);
  if (!emitter.device.hasTiles) return first;
  const pointer = emitter.func.globalAddress(Type.GlobalPointer, tileNumberGlobal(emitter));
  const address = emitter.term(emitter.keep(Op.PtrToInt, Type.I64, pointer));
  const load = (): Term => emitter.term(emitter.load(Type.I32, pointer, wordBytes, Flag.Volatile));
  return choose(address.eq(0), () => first, load);
}

export function deviceThreadNumber(emitter: Emitter): Term {
  const { weight, width } = emitter.device.threadNumberFields.at(-1)!;
  const own = emitter.term(emitter.nullary(Op.SystemValue, Type.I32, SystemValue.ThreadNumber));
  return own.add(tileNumber(emitter).mul(weight << width));
}
