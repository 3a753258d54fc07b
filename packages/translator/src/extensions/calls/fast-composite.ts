/** zebin has no field for these marks, so a run-time linker finds them in a constant with a symbol of its own. */
import { Decoration } from "@spv2gen/headers";
import { AddressSpace, hintsOf, wholeFunction } from "@spv2gen/ir";
import type { Linker } from "../../linker.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks } from "../extension.ts";
import { exportFunction } from "./dispatch.ts";

const tableSymbol = "__spv2gen_fast_composite";

/** Each entry is a word, a space, a symbol's name and a zero byte. */
function listMarks(linker: Linker): void {
  const entries = linker.output.functions.flatMap((func) => {
    const has = (name: string): boolean => hintsOf(func, wholeFunction).some((hint) => hint[0] === name);
    if (func.kernel) return has("FastCompositeKernelINTEL") ? [`kernel ${func.name}\0`] : [];
    return func.linkage === "export" && has("VectorComputeCallableFunctionINTEL") ? [`callable ${func.name}\0`] : [];
  });
  if (entries.length === 0) return;
  const initializer = new TextEncoder().encode(entries.join(""));
  linker.output.globals.push({
    name: linker.uniqueName(tableSymbol),
    space: AddressSpace.Constant,
    bytes: initializer.length,
    alignment: 1,
    linkage: "export",
    readOnly: true,
    initializer,
    pointers: [],
  });
}

export const fastCompositeHooks = (unit: Unit): Hooks => ({
  onLink() {
    for (const id of unit.spirv.functions.keys()) {
      const isCallable = unit.spirv.findDecoration(id, Decoration.VectorComputeCallableFunctionINTEL) !== 0;
      const definition = isCallable ? unit.linker.resolve(unit, id) : undefined;
      if (definition !== undefined) exportFunction(definition);
    }
  },
  onLinked: listMarks,
});
