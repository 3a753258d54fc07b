import { Builder } from "./builder.ts";
import { type Block, type Func, type Value, noValue } from "./func.ts";
import { Op } from "./op.ts";
import { Type } from "./types.ts";

/** Leaves at most one `Ret`. */
export function mergeReturns(func: Func): void {
  const returning = func.blocks.filter((block) => func.op(func.last(block)) === Op.Ret);
  if (returning.length < 2) return;
  const exit = func.addBlock();
  const builder = new Builder(func);
  const result = func.returnType === Type.Void ? noValue : builder.phi(func.returnType, exit);
  builder.atEndOf(exit).ret(result);
  for (const block of returning) redirectReturn(builder, block, exit, result);
}

function redirectReturn(builder: Builder, block: Block, exit: Block, result: Value): void {
  const { func } = builder;
  const ret = func.last(block);
  if (result !== noValue) func.addIncoming(result, func.arg(ret, 0), block);
  func.remove(ret);
  builder.atEndOf(block).jump(exit);
}
