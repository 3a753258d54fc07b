import {
  type Func,
  type Module,
  type Value,
  expectValid,
  noValue,
  optnoneAttribute,
  Op,
  retireHints,
  verifyFunction,
  wholeFunction,
} from "@spv2gen/ir";
import { type Stage, type StageContext, defineStage } from "@spv2gen/stage";
import { deadCode } from "./dead-code.ts";
import { cleanControlFlow } from "./flow/clean.ts";
import { sinkWork } from "./flow/sink.ts";
import { Inliner, isImageOp } from "./inline/inliner.ts";
import { unrollLoops } from "./loops/unroll.ts";
import { inferAddressSpaces } from "./memory/address-spaces.ts";
import { mergeAccesses } from "./memory/merge-accesses.ts";
import { inferParameterSpaces } from "./memory/parameter-spaces.ts";
import { promoteAllocas } from "./memory/promote.ts";
import { selectElements } from "./memory/small-arrays.ts";
import { type Pass, runPasses } from "./pass.ts";
import { isEntry, removeUnused } from "./remove-unused.ts";
import { scalarize } from "./scalarize.ts";
import { simplify } from "./simplify/walk.ts";
import { tabulateConstants } from "./memory/tables.ts";
import { hasUnmaskedRegion, pinUnmaskedLoads } from "./memory/unchanging.ts";

export interface OptimizeOptions {
  /** Level 0 does only what later stages need to be right. The default is 1. */
  readonly level?: 0 | 1;
}

const mostRounds = 10;
const preparation: readonly Pass[] = [scalarize, promoteAllocas];
const round: readonly Pass[] = [inferAddressSpaces, simplify, deadCode, cleanControlFlow];

function optimizeFunction(func: Func, module: Module, context: StageContext): void {
  const run = (passes: readonly Pass[]): boolean => runPasses(func, module, passes, context);
  run(preparation);
  for (let count = 1; ; count++) {
    const madeWork = run(round);
    if (count === mostRounds) return;
    if (run([promoteAllocas, unrollLoops]) || madeWork) continue;
    // Selects are the last resort for an array, once nothing else can make its indices constant.
    if (run([selectElements])) run([promoteAllocas]);
    else if (!run([tabulateConstants])) return;
  }
}

/** What has to wait until no more is inlined. */
function finishModule(module: Module, callersFirst: readonly Func[], context: StageContext): void {
  const hasCalls = !callersFirst.every(isEntry);
  if (hasCalls)
    inferParameterSpaces(module, callersFirst, (func) => runPasses(func, module, [inferAddressSpaces], context));
  for (const func of callersFirst) {
    if (staysPlain(func)) continue;
    if (runPasses(func, module, [mergeAccesses], context) || hasCalls) runPasses(func, module, [deadCode], context);
    runPasses(func, module, [sinkWork], context);
    keepRemovedHints(func);
  }
}

function usesImages(func: Func): boolean {
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (isImageOp(func.op(value))) return true;
  return false;
}

/** A graphics stage has no calls, and its outputs have to be in registers. An unmasked region has to be one block. */
const needsOptimizing = (func: Func): boolean =>
  func.kernel?.shader?.graphics !== undefined || usesImages(func) || hasUnmaskedRegion(func);

const staysPlain = (func: Func): boolean => func.attributes.has(optnoneAttribute) && !needsOptimizing(func);

/** So that the IR still shows every hint that the module gave. */
function keepRemovedHints(func: Func): void {
  if (func.hints === undefined) return;
  const live = new Set(func.blocks);
  const isGone = (value: Value): boolean =>
    value !== wholeFunction && func.op(value) !== Op.Parameter && !live.has(func.block(value));
  retireHints(func, [...func.hints.keys()].filter(isGone));
}

export function optimize({ level = 1 }: OptimizeOptions = {}): Stage<Module, Module> {
  return defineStage("optimizer", (module, context) => {
    removeUnused(module);
    // Images and samplers have to be traced to a kernel's arguments, through any calls and variables.
    const isFull = level > 0 || module.functions.some(needsOptimizing);
    const inliner = new Inliner(module, !isFull);
    for (const index of inliner.order) {
      const func = module.functions[index]!;
      const after = context.aroundPass?.("inline", func, module);
      inliner.expand(index);
      after?.();
      pinUnmaskedLoads(func);
      if (context.verify) expectValid("inline", verifyFunction(func, module));
      if (isFull && !staysPlain(func)) optimizeFunction(func, module, context);
      keepRemovedHints(func);
      inliner.finish(index);
    }
    const callersFirst = inliner.order.map((index) => module.functions[index]!).reverse();
    removeUnused(module);
    const kept = new Set(module.functions);
    if (level > 0)
      finishModule(
        module,
        callersFirst.filter((func) => kept.has(func)),
        context,
      );
    return module;
  });
}
