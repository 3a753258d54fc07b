import type { Module } from "@spv2gen/ir";
import * as optimizer from "@spv2gen/optimizer";
import { type Pass, optimize, removeUnused, runPasses } from "@spv2gen/optimizer";

const isPass = (exported: unknown): exported is Pass => typeof exported === "object";

/** Every exported pass by its name, and the whole optimizer at each level. */
export const passes: Record<string, (module: Module) => void> = {
  ...Object.fromEntries(
    Object.values(optimizer)
      .filter(isPass)
      .map((pass) => [
        pass.name,
        (module: Module) => module.functions.forEach((func) => runPasses(func, module, [pass], { verify: true })),
      ]),
  ),
  "remove-unused": removeUnused,
  optimize: (module) => void optimize().run(module, { verify: true }),
  "optimize-0": (module) => void optimize({ level: 0 }).run(module, { verify: true }),
};
