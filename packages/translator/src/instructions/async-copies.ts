/** A group's work-items share an asynchronous copy between them and finish it at once; waiting is then a barrier. */
import { SpvOp } from "@spv2gen/headers";
import {
  Builder,
  Fence,
  type Func,
  IntPredicate,
  Op,
  SystemValue,
  Type,
  type Value,
  addressSpaceOf,
} from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";
import { barrier, isWorkgroupScope } from "./atomics.ts";
import { copiedType, writablePointer } from "./memory-access.ts";

interface Copy {
  readonly isWorkgroup: boolean;
  readonly target: Type;
  readonly source: Type;
  readonly alignment: number;
  readonly elementBytes: number | undefined;
}

/**
 * The function takes the target, the source, the number of elements, and the stride in bytes of the side that is not
 * local. Unless `elementBytes` is given, that comes last.
 */
function buildCopy(func: Func, { isWorkgroup, target, source, alignment, elementBytes }: Copy): void {
  const [to, from] = [func.addParameter(target), func.addParameter(source)];
  const [count, stride] = [func.addParameter(Type.I64), func.addParameter(Type.I64)];
  const bytes = elementBytes === undefined ? func.addParameter(Type.I64) : func.constant(Type.I64, elementBytes);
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
  const packed = builder.binary(Op.Mul, index, bytes);
  const toElement = builder.binary(Op.GetElementPtr, to, gathers ? packed : strided);
  const fromElement = builder.binary(Op.GetElementPtr, from, gathers ? strided : packed);
  builder.emit(Op.MemoryCopy, Type.Void, toElement, fromElement, bytes, alignment);
  func.addIncoming(index, start, entry);
  func.addIncoming(index, builder.binary(Op.Add, index, workers), body);
  builder.jump(test);

  builder.atEndOf(exit).ret();
}

/** `sizes` are the function's arguments after the pointers. */
function callCopy(translator: Translator, sizes: readonly Value[], alignment: number, elementBytes?: number): void {
  const to = writablePointer(translator, 1);
  const from = translator.pointer(2);
  const [target, source] = [translator.func.type(to), translator.func.type(from)];
  const isWorkgroup = isWorkgroupScope(translator);
  const scope = isWorkgroup ? "workgroup" : "subgroup";
  const name = ["async_copy", scope, addressSpaceOf(target), addressSpaceOf(source), elementBytes ?? "any", alignment];
  const callee = translator.unit.linker.helperIndex(name.join("."), (func) =>
    buildCopy(func, { isWorkgroup, target, source, alignment, elementBytes }),
  );
  translator.builder.emitList(Op.Call, Type.Void, [to, from, ...sizes], callee);
}

const eventAt = (translator: Translator, operand: number): Value =>
  translator.translated(operand, translator.typeOf(operand, SpvOp.TypeEvent)) as Value;

function asyncCopy(translator: Translator): Value {
  const { builder } = translator;
  const { bytes, alignment } = copiedType(translator, 1);
  const stride = builder.binary(Op.Mul, translator.integer(4, Type.I64), builder.integer(Type.I64, bytes));
  callCopy(translator, [translator.integer(3, Type.I64), stride], alignment, bytes);
  return eventAt(translator, 5);
}

export function untypedAsyncCopy(translator: Translator): Value {
  callCopy(
    translator,
    [4, 5, 3].map((operand) => translator.integer(operand, Type.I64)),
    1,
  );
  return eventAt(translator, 6);
}

export const asyncCopyHandlers: Handlers = {
  [SpvOp.GroupAsyncCopy]: asyncCopy,
  [SpvOp.GroupWaitEvents]: (translator) =>
    barrier(translator, isWorkgroupScope(translator), Fence.Workgroup | Fence.Global | Fence.Local),
};
