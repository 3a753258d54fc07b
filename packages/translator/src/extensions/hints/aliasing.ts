import { Decoration, MemoryAccess, SpvOp } from "@spv2gen/headers";
import { type Hint, HintName, type Hints } from "@spv2gen/ir";
import { memoryOperandOf } from "../../instructions/memory.ts";
import type { Translator } from "../../translator.ts";
import type { Unit } from "../../unit.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "../extension.ts";
import { hintAccesses } from "./keep.ts";

/** Two accesses are compared scope by scope, so a longer list is dropped. */
const mostScopes = 64;

/** A domain and a scope are known by their ids. A list that is not made of such declarations says nothing. */
function scopesIn({ spirv }: Unit, name: HintName, list: number | undefined): Hints {
  const declaration = (id: number, opcode: SpvOp): number =>
    spirv.opcode(spirv.definitions[id]!) === opcode ? spirv.definitions[id]! : 0;
  const at = list === undefined ? 0 : declaration(list, SpvOp.AliasScopeListDeclINTEL);
  const ids = at === 0 ? [] : spirv.words.subarray(at + 2, spirv.next(at));
  if (ids.length > mostScopes || ids.some((id) => declaration(id, SpvOp.AliasScopeDeclINTEL) === 0)) return [];
  return Array.from(ids, (id): Hint => [name, spirv.words[spirv.definitions[id]! + 2]!, id]);
}

type Lists = (translator: Translator) => readonly [scopes: number | undefined, excluded: number | undefined];

const inOperands =
  (first: number): Lists =>
  (translator) => [
    memoryOperandOf(translator, first, MemoryAccess.AliasScopeINTELMask),
    memoryOperandOf(translator, first, MemoryAccess.NoAliasINTELMask),
  ];

const inDecorations: Lists = (translator) => {
  const listOf = (decoration: Decoration): number | undefined =>
    translator.decoration(decoration) === 0 ? undefined : translator.words[translator.decoration(decoration)];
  return [listOf(Decoration.AliasScopeINTEL), listOf(Decoration.NoAliasINTEL)];
};

function scoped(lists: Lists): Interceptor {
  return (translator, next) => {
    const { unit } = translator;
    const [scopes, excluded] = lists(translator);
    const hints = [...scopesIn(unit, HintName.AliasScope, scopes), ...scopesIn(unit, HintName.NoAlias, excluded)];
    return hintAccesses(translator, next, hints);
  };
}

function aliasing(): Hooks {
  const instructions: Partial<Record<SpvOp, Interceptor>> = {
    [SpvOp.Load]: scoped(inOperands(1)),
    [SpvOp.Store]: scoped(inOperands(2)),
    [SpvOp.CopyMemory]: scoped(inOperands(2)),
    [SpvOp.CopyMemorySized]: scoped(inOperands(3)),
    [SpvOp.FunctionCall]: scoped(inDecorations),
    [SpvOp.AtomicLoad]: scoped(inDecorations),
  };
  for (let opcode = SpvOp.AtomicExchange; opcode <= SpvOp.AtomicXor; opcode++)
    instructions[opcode] = scoped(inDecorations);
  return { instructions };
}

export const aliasingFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_memory_access_aliasing",
    class: "hint",
    summary: "A loaded or stored value is reused across writes that its scopes exclude.",
    activate: aliasing,
  },
];
