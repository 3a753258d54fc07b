/**
 * A kernel's float modes hold in all that it calls, and a function's decorations override them there. The IR has no
 * modes, so each function is copied for each set of modes that reaches it, and its instructions then say them outright.
 */
import { Capability } from "@spv2gen/headers";
import { FloatMode, type Func, Op, Rounding, copyFunction, hintsOf, noValue, wholeFunction } from "@spv2gen/ir";
import type { Linker } from "../../linker.ts";
import type { BuiltInExtension, Hooks } from "../extension.ts";
import { keepAll } from "../hints/keep.ts";
import { nativeEverywhere } from "../target.ts";
import { Mode, type Modes, applyModes, withMode } from "./modes.ts";

const usual: Modes = 0;

/** By an execution mode's name, or the last operand of a decoration: the bits that it sets, among those that it decides. */
function settings(): ReadonlyMap<unknown, readonly [decided: number, set: number]> {
  const rows: readonly (readonly [names: string, decided: number, set: number])[] = [
    ["RoundingModeRTE RTE", FloatMode.Rounding, Rounding.NearestEven],
    ["RoundingModeRTZ RTZ", FloatMode.Rounding, Rounding.TowardZero],
    ["RoundingModeRTPINTEL RTP", FloatMode.Rounding, Rounding.Up],
    ["RoundingModeRTNINTEL RTN", FloatMode.Rounding, Rounding.Down],
    ["DenormPreserve Preserve", FloatMode.Flush, 0],
    ["DenormFlushToZero FlushToZero", FloatMode.Flush, FloatMode.Flush],
    ["FloatingPointModeIEEEINTEL IEEE", Mode.Alternative, 0],
    ["FloatingPointModeALTINTEL ALT", Mode.Alternative, Mode.Alternative],
    ["SignedZeroInfNanPreserve", Mode.KeepsSpecials, Mode.KeepsSpecials],
  ];
  return new Map(rows.flatMap(([names, ...setting]) => names.split(" ").map((name) => [name, setting] as const)));
}

function applyControls(linker: Linker): void {
  const { functions } = linker.output;
  const known = settings();
  const modesIn = (func: Func, outer: Modes): Modes =>
    hintsOf(func, wholeFunction).reduce((modes, [name, width, operand]) => {
      const setting = known.get(/^Function\w+ModeINTEL$/.test(name) ? operand : name);
      return setting ? withMode(modes, Number(width), ...setting) : modes;
    }, outer);
  const initial = linker.options.flushDenormals ? withMode(usual, 32, FloatMode.Flush, FloatMode.Flush) : usual;
  const variants = functions.map((func, original) => ({ original, modes: modesIn(func, initial) }));
  const indexes = new Map(variants.map(({ original, modes }, index) => [`${original} ${modes}`, index]));
  const variantOf = (original: number, modes: Modes): number => {
    const key = `${original} ${modes}`;
    if (!indexes.has(key)) {
      indexes.set(key, variants.push({ original, modes }) - 1);
      functions.push(copyFunction(functions[original]!, linker.uniqueName(functions[original]!.name)));
      linker.countValues(functions.at(-1)!);
    }
    return indexes.get(key)!;
  };
  // Each copy lengthens the list.
  for (const [index, { modes }] of variants.entries()) {
    const func = functions[index]!;
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        if (func.op(value) !== Op.Call) continue;
        const { original } = variants[func.immediate(value)]!;
        func.setImmediate(value, variantOf(original, modesIn(functions[original]!, modes)));
      }
  }
  variants.forEach(({ modes }, index) => modes !== usual && applyModes(functions[index]!, modes));
}

/** For the `flushDenormals` option. If one of these extensions is among the finishers, it has seen to that. */
export function flushDenormalsByDefault(linker: Linker, finishers: readonly Hooks["onLinked"][]): void {
  if (!finishers.includes(applyControls)) applyControls(linker);
}

const controls = (): Hooks => ({ onLinked: applyControls });

export const floatControlFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_float_controls",
    class: "executes",
    support: nativeEverywhere,
    summary: "Each width has its own rounding and denormal modes, in the control register and in constant folding.",
    coreCapabilities: [Capability.DenormFlushToZero, Capability.SignedZeroInfNanPreserve, Capability.RoundingModeRTZ],
    activate: [(unit) => keepAll(unit, "SPV_KHR_float_controls"), controls],
  },
  {
    name: "SPV_INTEL_float_controls2",
    class: "executes",
    support: nativeEverywhere,
    summary: "Adds rounding up and down, the ALT mode, and modes that last while one function runs.",
    activate: [(unit) => keepAll(unit, "SPV_INTEL_float_controls2"), controls],
  },
];
