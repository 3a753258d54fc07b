import { OpenClStd } from "@spv2gen/headers";
import { Op, Type, type Value } from "@spv2gen/ir";
import { ignore } from "../instructions/elementwise.ts";
import { type HandlerTable, handlerTable } from "../instructions/table.ts";
import type { Translator } from "../translator.ts";
import { geometryHandlers } from "./geometry.ts";
import { integerHandlers } from "./integers.ts";
import { mathHandlers } from "./math.ts";
import { selectionHandlers } from "./selection.ts";
import { vectorMemoryHandlers } from "./vector-memory.ts";

function printf(translator: Translator): Value {
  const operands = [translator.pointer(0)];
  for (let operand = 1; operand < translator.count; operand++) operands.push(translator.plain(operand));
  return translator.builder.emitList(Op.Printf, Type.I32, operands);
}

let table: HandlerTable | undefined;

export function openClHandlers(): HandlerTable {
  return (table ??= handlerTable(
    [],
    [
      geometryHandlers,
      integerHandlers,
      mathHandlers,
      selectionHandlers,
      vectorMemoryHandlers,
      { [OpenClStd.printf]: printf, [OpenClStd.prefetch]: ignore },
    ],
  ));
}
