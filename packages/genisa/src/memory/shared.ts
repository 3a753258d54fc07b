/** Local memory that lowering adds for its own sequences. */
import { AddressSpace, type Builder, Fence, type Module, Op, Type } from "@spv2gen/ir";
import { unusedName } from "../names.ts";
import type { Survey } from "../survey.ts";

/** Gives its index among the globals. */
export function addLocalVariable(
  module: Module,
  users: readonly Survey[],
  name: string,
  bytes: number,
  alignment: number,
): number {
  const index = module.globals.length;
  for (const survey of users) survey.localVariables.add(index);
  module.globals.push({
    name: unusedName(module, name),
    space: AddressSpace.Local,
    bytes,
    alignment,
    linkage: "internal",
    readOnly: false,
    pointers: [],
  });
  return index;
}

export function fenceLocalMemory(builder: Builder): void {
  builder.nullary(Op.MemoryFence, Type.Void, Fence.Workgroup | Fence.Acquire | Fence.Release | Fence.Local);
}

/** Waits for the work-group, and for its writes to local memory. */
export function meetInLocalMemory(builder: Builder): void {
  fenceLocalMemory(builder);
  builder.nullary(Op.Barrier, Type.Void);
}
