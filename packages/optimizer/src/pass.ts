import { type Func, type Module, expectValid, verifyFunction } from "@spv2gen/ir";
import type { StageContext } from "@spv2gen/stage";

export interface Pass {
  readonly name: string;
  /** Takes a function that has a body. Says whether it made work for other passes; most never say so. */
  readonly run: (func: Func, module: Module) => boolean | void;
}

/** Says whether any pass made work for others. */
export function runPasses(func: Func, module: Module, passes: readonly Pass[], context: StageContext = {}): boolean {
  if (func.blocks.length === 0) return false;
  let madeWork = false;
  for (const pass of passes) {
    const after = context.aroundPass?.(pass.name, func, module);
    if (pass.run(func, module) === true) madeWork = true;
    after?.();
    if (context.verify) expectValid(pass.name, verifyFunction(func, module));
  }
  return madeWork;
}
