/** A group's work-items share an asynchronous copy between them and finish it at once; waiting is then a barrier. */
import { SpvOp } from "@spv2gen/headers";
import {
  Builder,
  Fence,
  Flag,
  type Func,
  IntPredicate,
  Op,
  SystemValue,
  Type,
  type Value,
  addressSpaceOf,
} from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { advance } from "./access-chains.ts";
import { barrier, isWorkgroupScope } from "./atomics.ts";
import { writablePointer } from "./memory-access.ts";

interface Copy {
  readonly isWorkgroup: boolean;
  readonly target: Type;
  readonly source: Type;
  readonly element: SpirvType;
}

/** The function takes the target, the source, the number of elements, and the stride of the side that is not local. */
function buildCopy(func: Func, { isWorkgroup, target, source, element }: Copy): void {
  const [to, from, count, stride] = [target, source, Type.I64, Type.I64].map((type) => func.addParameter(type)) as [
    Value,
    Value,
    Value,
    Value,
  ];
  const [entry, test, body, exit] = [func.addBlock(), func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new Builder(func).atEndOf(entry);
  const system = (value: SystemValue): Value => builder.nullary(Op.SystemValue, Type.I32, value);
  const own = isWorkgroup ? system(SystemValue.LocalLinearId) : builder.nullary(Op.LaneId, Type.I32);
  const sizes = isWorkgroup
    ? [0, 1, 2].map((axis) => system(SystemValue.LocalSize + axis))
    : [system(SystemValue.SubgroupSize)];
  const start = builder.resize(Type.I64, own, false);
  const workers = builder.resize(
    Type.I64,
    sizes.reduce((product, size) => builder.binary(Op.Mul, product, size)),
    false,
  );
  builder.jump(test);

  const index = builder.atEndOf(test).phi(Type.I64);
  builder.branch(builder.icmp(IntPredicate.Ult, index, count), body, exit);

  const strided = builder.atEndOf(body).binary(Op.Mul, index, stride);
  const gathers = target === Type.LocalPointer;
  const toElement = advance(builder, to, gathers ? index : strided, element.bytes, Flag.None);
  const fromElement = advance(builder, from, gathers ? strided : index, element.bytes, Flag.None);
  builder.emit(
    Op.MemoryCopy,
    Type.Void,
    toElement,
    fromElement,
    builder.integer(Type.I64, element.bytes),
    element.alignment,
  );
  func.addIncoming(index, start, entry);
  func.addIncoming(index, builder.binary(Op.Add, index, workers), body);
  builder.jump(test);

  builder.atEndOf(exit).ret();
}

function asyncCopy(translator: Translator): Value {
  const to = writablePointer(translator, 1);
  const from = translator.pointer(2);
  const copy = {
    isWorkgroup: isWorkgroupScope(translator),
    target: translator.func.type(to),
    source: translator.func.type(from),
    element: translator.pointeeOf(1),
  };
  if (translator.pointeeOf(2).shape !== copy.element.shape)
    translator.invalid("the two pointers point to different types");
  const name = [
    "async_copy",
    copy.isWorkgroup ? "workgroup" : "subgroup",
    addressSpaceOf(copy.target),
    addressSpaceOf(copy.source),
    copy.element.bytes,
    copy.element.alignment,
  ];
  const callee = translator.unit.linker.helperIndex(name.join("."), (func) => buildCopy(func, copy));
  translator.builder.emitList(
    Op.Call,
    Type.Void,
    [to, from, translator.integer(3, Type.I64), translator.integer(4, Type.I64)],
    callee,
  );
  return translator.translated(5, translator.typeOf(5, SpvOp.TypeEvent)) as Value;
}

export const asyncCopyHandlers: Handlers = {
  [SpvOp.GroupAsyncCopy]: asyncCopy,
  [SpvOp.GroupWaitEvents]: (translator) =>
    barrier(translator, isWorkgroupScope(translator), Fence.Workgroup | Fence.Global | Fence.Local),
};
