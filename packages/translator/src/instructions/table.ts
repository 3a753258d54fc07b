import { lineHandlers } from "../source-lines.ts";
import type { Handler, Handlers } from "../translator.ts";
import { accessChainHandlers } from "./access-chains.ts";
import { arithmeticHandlers } from "./arithmetic.ts";
import { asyncCopyHandlers } from "./async-copies.ts";
import { atomicHandlers } from "./atomics.ts";
import { callHandlers } from "./calls.ts";
import { comparisonHandlers } from "./comparisons.ts";
import { compositeHandlers } from "./composites.ts";
import { controlFlowHandlers } from "./control-flow.ts";
import { conversionHandlers } from "./conversions.ts";
import { groupHandlers } from "./groups.ts";
import { imageHandlers } from "./images.ts";
import { laneHandlers } from "./lanes.ts";
import { memoryHandlers } from "./memory.ts";
import { runtimeHandlers } from "./pipes-and-enqueue.ts";

export type HandlerTable = readonly (Handler | undefined)[];

/** A dense array, which is faster to index than the objects. Later handlers take the place of earlier ones. */
export function handlerTable(base: HandlerTable, families: readonly Handlers<number>[]): HandlerTable {
  const table = base.slice();
  for (const family of families)
    for (const key in family) {
      while (table.length <= Number(key)) table.push(undefined);
      table[Number(key)] = family[Number(key)];
    }
  return table;
}

let core: HandlerTable | undefined;

export function coreHandlers(): HandlerTable {
  return (core ??= handlerTable(
    [],
    [
      accessChainHandlers,
      arithmeticHandlers,
      asyncCopyHandlers,
      atomicHandlers,
      callHandlers,
      comparisonHandlers,
      compositeHandlers,
      controlFlowHandlers,
      conversionHandlers,
      groupHandlers,
      imageHandlers,
      laneHandlers,
      lineHandlers,
      memoryHandlers,
      runtimeHandlers(),
    ],
  ));
}
