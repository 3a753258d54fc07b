/** Hints are what a module says about how to compile it. Dropping one is always right. */
import type { Func, Value } from "./func.ts";

/** A name and its operands, as SPIR-V spells them. */
export type Hint = readonly [name: string, ...operands: (number | string)[]];
export type Hints = readonly Hint[];

/** The hints that passes act on. */
export enum HintName {
  // On the branches that lead back to a loop's header.
  Unroll = "Unroll",
  DontUnroll = "DontUnroll",
  /** The number of copies of the body. */
  PartialCount = "PartialCount",

  // On accesses. Each of these two has a domain and a scope.
  AliasScope = "AliasScopeINTEL",
  NoAlias = "NoAliasINTEL",
  // Each of these two has a level of cache and the name of a policy.
  LoadCache = "CacheControlLoadINTEL",
  StoreCache = "CacheControlStoreINTEL",

  /** On a kernel: the size of register file that it wants. */
  MaximumRegisters = "MaximumRegistersINTEL",
  /** On a kernel: a module of the source language, for the debug information. */
  DebugModule = "DebugModuleINTEL",
  /** On a kernel: how many bytes at the start of local memory the program addresses by number. */
  SharedLocalMemory = "SharedLocalMemorySizeINTEL",
  /** On an imported global: it stands for the code of the exported function with this name. */
  CodeOf = "CodeOf",
  /** Lowering refuses what has this. Its operands name the feature and its extension. */
  NeedsFpga = "NeedsFPGA",
  /** On a function: the rest is a hint whose subject has been inlined, unrolled or optimized away. */
  Removed = "removed",
}

/** A function with this attribute is not optimized. */
export const optnoneAttribute = "optnone";
/** Names the device, in a module whose translation asked about it. No other can run that IR. */
export const translatedForAttribute = "spv2gen-translated-for";

/** In place of a value, this stands for the function itself. */
export const wholeFunction = 0 as Value;

const none: Hints = [];

export const hintsOf = (func: Func, value: Value): Hints => func.hints?.get(value) ?? none;

export const isHint = (hint: Hint, name: HintName): boolean => hint[0] === (name as string);

export const findHint = (hints: Hints | undefined, name: HintName): Hint | undefined =>
  hints?.find((hint) => isHint(hint, name));

const isScope = (hint: Hint): boolean => isHint(hint, HintName.AliasScope) || isHint(hint, HintName.NoAlias);

export function addHints(func: Func, value: Value, hints: Hints): void {
  if (hints.length === 0) return;
  func.hints ??= new Map();
  const own = func.hints.get(value) ?? [];
  func.hints.set(value, own);
  for (const hint of hints) {
    own.push(hint);
    if (isScope(hint) && typeof hint[1] === "number") func.domainBound = Math.max(func.domainBound, hint[1] + 1);
  }
}

/** For one copy of some code: the new number of each alias domain. */
export type Domains = Map<number | string | undefined, number>;

/**
 * The hints for a copy of an instruction in `func`. Scopes say nothing about two runs of the same code, so each copy has
 * domains of its own, or else no scopes.
 */
export function copiedHints(func: Func, hints: Hints, domains?: Domains): Hints {
  return hints.flatMap((hint): Hints => {
    if (!isScope(hint)) return [hint];
    if (domains === undefined) return none;
    if (!domains.has(hint[1])) domains.set(hint[1], func.domainBound++);
    return [[hint[0], domains.get(hint[1])!, ...hint.slice(2)]];
  });
}

/** Whether, in some domain, all the scopes of one access are among those that the other does not alias. */
function excludes(scoped: Hints, other: Hints): boolean {
  const scopes = scoped.filter((hint) => isHint(hint, HintName.AliasScope));
  const isExcluded = ([, domain, scope]: Hint): boolean =>
    other.some((hint) => isHint(hint, HintName.NoAlias) && hint[1] === domain && hint[2] === scope);
  const overlapping = new Set(scopes.filter((hint) => !isExcluded(hint)).map(([, domain]) => domain));
  return scopes.some(([, domain]) => !overlapping.has(domain));
}

export function scopesAreDisjoint(func: Func, first: Value, second: Value): boolean {
  const [a, b] = [hintsOf(func, first), hintsOf(func, second)];
  return excludes(a, b) || excludes(b, a);
}

/** Moves the hints of some values to their function, where each is listed once and has no effect. */
export function retireHints(func: Func, values: readonly Value[]): void {
  const listed = new Set(hintsOf(func, wholeFunction).map((hint) => JSON.stringify(hint)));
  for (const value of values) {
    for (const hint of hintsOf(func, value)) {
      const shown = isScope(hint) ? [hint[0]] : hint;
      const retired: Hint = isHint(hint, HintName.Removed) ? hint : [HintName.Removed, ...shown];
      const key = JSON.stringify(retired);
      if (!listed.has(key)) addHints(func, wholeFunction, [retired]);
      listed.add(key);
    }
    func.hints?.delete(value);
  }
}

/** Hints may come from text or a snapshot, so not even their shape is taken on trust. */
export function areHints(data: unknown): data is Hints {
  const isOperand = (item: unknown): boolean => typeof item === "string" || Number.isSafeInteger(item);
  const isOne = (hint: unknown): boolean =>
    Array.isArray(hint) && typeof hint[0] === "string" && /^\w+$/.test(hint[0]) && hint.every(isOperand);
  return Array.isArray(data) && data.every(isOne);
}
