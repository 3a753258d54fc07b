import { Decoration } from "@spv2gen/headers";
import { Builder, type Func, Op, Type } from "@spv2gen/ir";
import type { Unit } from "./unit.ts";

/** The body of a function that is annotated `sycl-unmasked` is a region that all lanes run. */
export function markIfUnmasked({ spirv }: Unit, id: number, func: Func): void {
  const isUnmasked = spirv
    .decorations(id)
    .some(
      ({ decoration, parameters }) =>
        decoration === Decoration.UserSemantic && spirv.string(parameters) === "sycl-unmasked",
    );
  if (!isUnmasked) return;
  func.inlining = "always";
  const builder = new Builder(func);
  builder.at(func.first(func.entry)).nullary(Op.UnmaskedRegionBegin, Type.Void);
  for (const block of func.blocks)
    if (func.op(func.last(block)) === Op.Ret) builder.at(func.last(block)).nullary(Op.UnmaskedRegionEnd, Type.Void);
}
