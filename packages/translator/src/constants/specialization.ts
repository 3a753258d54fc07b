import { Decoration } from "@spv2gen/headers";
import { Type, bitsOf, isFloat, isVector } from "@spv2gen/ir";
import type { Unit } from "../unit.ts";

/** A float, or the bits of an integer or a bool. */
export type Specialized = number | bigint;

const bools = new Map([
  ["true", 1n],
  ["1", 1n],
  ["false", 0n],
  ["0", 0n],
]);

function parseInteger(text: string, bits: number): bigint | undefined {
  const match = /^([+-]?)(0x[\da-f]+|\d+)$/.exec(text);
  if (match === null) return undefined;
  const value = match[1] === "-" ? -BigInt(match[2]!) : BigInt(match[2]!);
  return value === BigInt.asUintN(bits, value) || value === BigInt.asIntN(bits, value) ? value : undefined;
}

function parseFloatText(text: string): number | undefined {
  if (/^[+-]?inf(inity)?$/.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (text === "nan") return NaN;
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(text) ? Number(text) : undefined;
}

/** Gives a scalar specialization constant the value that the options have for its `SpecId`, if any. */
export function specialize(unit: Unit, at: number): void {
  const { spirv, linker } = unit;
  const id = spirv.resultId(at);
  const parameter = spirv.findDecoration(id, Decoration.SpecId);
  const specId = spirv.words[parameter]!;
  const given = parameter === 0 ? undefined : linker.options.specialization?.[specId];
  if (given === undefined) return;
  linker.usedSpecIds.add(specId);
  const { ir, shape } = unit.types.get(spirv.typeOf(id), at);
  if (shape <= 0 || isVector(ir)) unit.refuse("invalid", "a specialization constant must be a scalar", at);
  const text = given.trim().toLowerCase();
  const [wanted, value] =
    ir === Type.I1
      ? ["true or false", bools.get(text)]
      : isFloat(ir)
        ? ["a decimal number", parseFloatText(text)]
        : [`an integer of ${bitsOf(ir)} bits`, parseInteger(text, bitsOf(ir))];
  if (value === undefined)
    unit.refuse("invalid", `specialization constant ${specId} takes ${wanted}, not "${given}"`, at);
  unit.specialized.set(id, value);
}
