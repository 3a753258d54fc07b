/** Terminators. `body.ts` has set each block's successors before these run. */
import { SpvOp } from "@spv2gen/headers";
import { Op, Type, type Value, bitsOf, elementType } from "@spv2gen/ir";
import { integerLiteral, literalAt, wordCount } from "../numbers/builder.ts";
import type { Handlers, Translator } from "../translator.ts";
import { ignore } from "./elementwise.ts";
import { store } from "./memory-access.ts";

function translateSwitch(translator: Translator): void {
  const type = elementType(translator.func.type(translator.integers(0)));
  const operands: Value[] = [translator.value(0, type)];
  const { builder, func, words } = translator;
  const size = wordCount(bitsOf(type));
  for (let at = translator.first + 2; at < translator.end; at += size + 1)
    operands.push(
      size > 2
        ? integerLiteral(builder, type, literalAt(words, at, type))
        : func.constant(type, words[at]!, words[at + 1]),
    );
  if (new Set(operands.slice(1)).size < operands.length - 1) translator.invalid("two cases have the same value");
  translator.builder.emitList(Op.Switch, Type.Void, operands);
}

function returnValue(translator: Translator): void {
  const { builder } = translator;
  const type = translator.returnType!;
  const value = translator.translated(0, type);
  if (!type.isReturnedInMemory) return builder.ret(value as Value);
  store(translator, type, value, translator.returnPointer, type.alignment);
  builder.ret();
}

export const controlFlowHandlers: Handlers = {
  [SpvOp.Nop]: ignore,
  [SpvOp.LoopMerge]: ignore,
  [SpvOp.SelectionMerge]: ignore,
  [SpvOp.Branch]: (translator) => translator.builder.emit(Op.Br, Type.Void),
  [SpvOp.BranchConditional]: (translator) => translator.builder.emit(Op.Br, Type.Void, translator.value(0, Type.I1)),
  [SpvOp.Switch]: translateSwitch,
  [SpvOp.Unreachable]: (translator) => translator.builder.emit(Op.Unreachable, Type.Void),
  [SpvOp.Return](translator) {
    if (translator.returnType!.hasValues) translator.invalid("the function must return a value");
    translator.builder.ret();
  },
  [SpvOp.ReturnValue]: returnValue,
};
