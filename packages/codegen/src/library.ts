import { requiredSizeOfExports } from "@spv2gen/genisa";
import type { Module } from "@spv2gen/ir";
import type { SharedFunctions } from "@spv2gen/machine";
import { emitUnit } from "./emit/unit-code.ts";
import { type ModuleContext, type Unit, allocateUnit } from "./unit.ts";

/** The code of every function that a module exports, with a symbol for each; nothing if it exports none. */
export function generateLibrary({ functions }: Module, context: ModuleContext): SharedFunctions | undefined {
  const roots = [...functions.keys()].filter(
    (index) => functions[index]!.linkage === "export" && !functions[index]!.kernel,
  );
  if (roots.length === 0) return undefined;
  const unit: Unit = {
    name: "the library",
    info: { arguments: [], pieces: [], ...requiredSizeOfExports(functions) },
    roots,
    localBytes: 0,
    privateBytesPerLane: 0,
    privateMemory: "scratch",
    widestSimd: context.device.simdWidths.at(-1)!,
  };
  const { code, starts } = emitUnit(allocateUnit(unit, context), context);
  const symbols = roots.map((index, root) => ({
    name: functions[index]!.name,
    offset: starts[root]!,
    size: starts[root + 1]! - starts[root]!,
  }));
  return { ...code, symbols };
}
