/** Keeps decorations and execution modes in the IR as hints, named and spelled as the grammar has them. */
import {
  type Decoration,
  type ExecutionMode,
  OperandKind,
  Quantifier,
  enumerantLayout,
  enumerantName,
  enumerants,
  isEnumKind,
  opcodeTable,
} from "@spv2gen/headers";
import {
  type Hint,
  type Hints,
  Op,
  Trait,
  type Value,
  addHints,
  hasTrait,
  noBlock,
  noValue,
  wholeFunction,
} from "@spv2gen/ir";
import { type AppliedDecoration, type AppliedMode, wholeId } from "@spv2gen/reader";
import type { Handler, Translated, Translator } from "../../translator.ts";
import type { Unit } from "../../unit.ts";
import { flatten } from "../../values.ts";
import type { Hooks } from "../extension.ts";

function hintOf({ spirv }: Unit, kind: OperandKind, value: number, applied: AppliedDecoration | AppliedMode): Hint {
  const { operands } = opcodeTable();
  const items: (number | string)[] = [];
  let layout = enumerantLayout(kind, value)!;
  for (let at = applied.parameters; at < spirv.next(applied.instruction);) {
    const operand: OperandKind = operands[layout]! & Quantifier.KindMask;
    const word = spirv.words[at]!;
    if (operand === OperandKind.LiteralString) items.push(spirv.string(at));
    else items.push(isEnumKind(operand) ? enumerantName(operand, word) : word);
    at = operand === OperandKind.LiteralString ? spirv.afterString(at) : at + 1;
    if ((operands[layout]! & Quantifier.Repeated) === 0) layout++;
  }
  return [enumerantName(kind, value), ...items];
}

const decorationHint = (unit: Unit, applied: AppliedDecoration): Hint =>
  hintOf(unit, OperandKind.Decoration, applied.decoration, applied);

/** Those decorations of an id that are among some. */
export function decorationHints(unit: Unit, id: number, wanted: readonly Decoration[]): Hints {
  return unit.spirv
    .decorations(id)
    .flatMap((applied) => (wanted.includes(applied.decoration) ? [decorationHint(unit, applied)] : []));
}

/** A constant has no place of its own, so its hints go to the function. */
export function hintValue({ func }: Translator, translated: Translated, hints: Hints): void {
  const [value = noValue] = flatten(translated);
  const hasPlace = value !== noValue && (func.block(value) !== noBlock || func.op(value) === Op.Parameter);
  addHints(func, hasPlace ? value : wholeFunction, hints);
}

/** Runs a handler, and gives its result and the instructions that it added to the block. */
export function madeBy<Result>(translator: Translator, handler: (translator: Translator) => Result): [Result, Value[]] {
  const { func, builder } = translator;
  const firstNew = func.valueBound;
  const result = handler(translator);
  const made: Value[] = [];
  const last = builder.before === noValue ? func.last(builder.block) : func.previous(builder.before);
  for (let value = last; value >= firstNew; value = func.previous(value)) made.push(value);
  return [result, made.reverse()];
}

/** Runs a handler, and gives hints to the accesses and calls that it makes. */
export function hintAccesses(translator: Translator, handler: Handler, hints: Hints): Translated | void {
  const { func } = translator;
  const [result, made] = madeBy(translator, handler);
  for (const value of made)
    if (hasTrait(func.op(value), Trait.Reads | Trait.Writes) && func.op(value) !== Op.MemoryFence)
      addHints(func, value, hints);
  return result;
}

/** The IR has no struct types, so the first function lists what their members have. */
function memberHints(unit: Unit, wanted: readonly Decoration[]): Hints {
  const { spirv } = unit;
  const subjects = spirv.decorationInstructions
    .filter((at) => wanted.includes(spirv.decorationOf(at)!))
    .map((at) => spirv.words[at + 1]!);
  return [...new Set(subjects)].flatMap((id) =>
    spirv
      .decorations(id)
      .filter(({ decoration, member }) => member !== wholeId && wanted.includes(decoration))
      .map((applied): Hint => ["member", spirv.name(id) ?? `%${id}`, applied.member, ...decorationHint(unit, applied)]),
  );
}

/** The enumerants of a kind that the grammar gives to an extension. */
function ownedBy(extension: string, kind: OperandKind): number[] {
  const capabilities = enumerants(OperandKind.Capability).byValue;
  return [...enumerants(kind).byValue.values()]
    .filter((entry) =>
      [entry, ...entry.capabilities.map((each) => capabilities.get(each)!)].some(({ extensions }) =>
        extensions.includes(extension),
      ),
    )
    .map(({ value }) => value);
}

/** Keeps all the decorations and execution modes of an extension, each on what it applies to. */
export function keepAll(unit: Unit, extension: string): Hooks {
  const decorations: Decoration[] = ownedBy(extension, OperandKind.Decoration);
  const modes: ExecutionMode[] = ownedBy(extension, OperandKind.ExecutionMode);
  const onValue = (translator: Translator, applied: AppliedDecoration, value: Translated): void => {
    const isGlobal = typeof value === "number" && translator.func.op(value) === Op.GlobalAddress;
    if (!isGlobal) hintValue(translator, value, [decorationHint(unit, applied)]);
  };
  const onMode = ({ func }: Translator, applied: AppliedMode): void =>
    addHints(func, wholeFunction, [hintOf(unit, OperandKind.ExecutionMode, applied.mode, applied)]);
  let members = memberHints(unit, decorations);
  return {
    decorations: Object.fromEntries(decorations.map((decoration) => [decoration, onValue])),
    executionModes: Object.fromEntries(modes.map((mode) => [mode, onMode])),
    onFunction(func, _control, _translator, id) {
      addHints(func, wholeFunction, [...decorationHints(unit, id, decorations), ...members]);
      members = [];
    },
    onGlobal(global, id) {
      const hints = decorationHints(unit, id, decorations);
      return hints.length === 0 ? global : { ...global, hints: [...(global.hints ?? []), ...hints] };
    },
  };
}
