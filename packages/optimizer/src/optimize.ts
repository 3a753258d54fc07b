import { type Func, type Module, expectValid, noValue, verifyFunction } from "@spv2gen/ir";
import { type Stage, type StageContext, defineStage } from "@spv2gen/stage";
import { deadCode } from "./dead-code.ts";
import { cleanControlFlow } from "./flow/clean.ts";
import { Inliner, isImageOp } from "./inline/inliner.ts";
import { inferAddressSpaces } from "./memory/address-spaces.ts";
import { promoteAllocas } from "./memory/promote.ts";
import { type Pass, runPasses } from "./pass.ts";
import { removeUnused } from "./remove-unused.ts";
import { scalarize } from "./scalarize.ts";
import { simplify } from "./simplify/walk.ts";

export interface OptimizeOptions {
  /** Level 0 does only what later stages need to be right. The default is 1. */
  readonly level?: 0 | 1;
}

const mostRounds = 6;
const preparation: readonly Pass[] = [scalarize, promoteAllocas];
const round: readonly Pass[] = [inferAddressSpaces, simplify, deadCode, cleanControlFlow];
/** Folding makes offsets constant and frees addresses, so this is tried after each round. */
const openings: readonly Pass[] = [promoteAllocas];

function optimizeFunction(func: Func, module: Module, context: StageContext): void {
  runPasses(func, module, preparation, context);
  for (let count = 1; ; count++) {
    const madeWork = runPasses(func, module, round, context);
    if (count === mostRounds || !(runPasses(func, module, openings, context) || madeWork)) return;
  }
}

function usesImages(func: Func): boolean {
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (isImageOp(func.op(value))) return true;
  return false;
}

export function optimize({ level = 1 }: OptimizeOptions = {}): Stage<Module, Module> {
  return defineStage("optimizer", (module, context) => {
    removeUnused(module);
    // Images and samplers have to be traced to a kernel's arguments, through any calls and variables.
    const isFull = level > 0 || module.functions.some(usesImages);
    const inliner = new Inliner(module, !isFull);
    for (const index of inliner.order) {
      const func = module.functions[index]!;
      inliner.expand(index);
      if (context.verify) expectValid("inline", verifyFunction(func, module));
      if (isFull) optimizeFunction(func, module, context);
      inliner.finish(index);
    }
    removeUnused(module);
    return module;
  });
}
