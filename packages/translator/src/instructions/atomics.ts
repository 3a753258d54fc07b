/** Atomics and barriers. The IR's atomics are relaxed: a release becomes a fence before, and an acquire a fence after. */
import { MemorySemantics, Scope, SpvOp } from "@spv2gen/headers";
import {
  AtomicOperation,
  Fence,
  IntPredicate,
  Op,
  Type,
  TypeKind,
  type Value,
  bitsOf,
  emitImageRow,
  fenceScope,
  integerType,
  isFloat,
  isPointer,
  isVector,
  noValue,
} from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { writablePointer } from "./memory-access.ts";

export const bothOrders: number = Fence.Acquire | Fence.Release;
const everyMemory = Fence.Global | Fence.Local | Fence.Image;
const bothWays = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent;

/** Unoptimized code computes scopes and semantics at run time; the strongest is always right. */
function knownOr(translator: Translator, operand: number, strongest: number): number {
  const value = translator.integer(operand, Type.I32);
  return translator.func.isConstant(value) ? translator.func.immediate(value) : strongest;
}

/** What the semantics order and how, as `Fence` bits. */
export function semanticsAt(translator: Translator, operand: number): number {
  const semantics = knownOr(translator, operand, -1);
  return (
    (semantics & (MemorySemantics.Acquire | bothWays) ? Fence.Acquire : 0) |
    (semantics & (MemorySemantics.Release | bothWays) ? Fence.Release : 0) |
    (semantics & (MemorySemantics.CrossWorkgroupMemory | MemorySemantics.UniformMemory) ? Fence.Global : 0) |
    (semantics & MemorySemantics.WorkgroupMemory ? Fence.Local : 0) |
    (semantics & MemorySemantics.ImageMemory ? Fence.Image : 0)
  );
}

export function scopeAt(translator: Translator, operand: number): Fence {
  const scope: Scope = knownOr(translator, operand, Scope.CrossDevice);
  // Even within one work-item, a fence is what makes its own image writes visible to its reads.
  if (scope === Scope.Subgroup || scope === Scope.Invocation) return Fence.Subgroup;
  if (scope === Scope.Workgroup) return Fence.Workgroup;
  return scope === Scope.CrossDevice ? Fence.System : Fence.Device;
}

export function fence({ builder }: Translator, bits: number): void {
  if (bits & bothOrders && bits & everyMemory) builder.nullary(Op.MemoryFence, Type.Void, bits);
}

function memoryOf(translator: Translator): number {
  if (translator.texels?.has(translator.pointer(0))) return Fence.Image;
  const pointer = translator.func.type(translator.pointer(0));
  if (pointer === Type.GenericPointer) return Fence.Global | Fence.Local;
  return pointer === Type.LocalPointer ? Fence.Local : pointer === Type.PrivatePointer ? 0 : Fence.Global;
}

/** Operands 0, 1 and 2 of every atomic are its pointer, scope and semantics. `orders` are those that it can have. */
function ordered(translator: Translator, orders: number, work: () => Value, moreSemantics = 0): Value {
  const semantics = semanticsAt(translator, 2) | moreSemantics;
  const reach = scopeAt(translator, 1) | (semantics & everyMemory) | memoryOf(translator);
  fence(translator, reach | (semantics & orders & Fence.Release));
  const result = work();
  fence(translator, reach | (semantics & orders & Fence.Acquire));
  return result;
}

/** The type that the pointer points to. */
function subjectOf(translator: Translator): SpirvType {
  const opcode = translator.unit.spirv.opcode(translator.at);
  const isFlag = opcode === SpvOp.AtomicFlagTestAndSet || opcode === SpvOp.AtomicFlagClear;
  const assumed = isFlag ? Type.I32 : opcode === SpvOp.AtomicStore ? translator.typeOf(3) : translator.type;
  return checkedSubject(translator, translator.pointeeOf(0, assumed));
}

function checkedSubject(translator: Translator, type: SpirvType): SpirvType {
  if (type.shape <= (Type.I1 as number) || isVector(type.ir) || isPointer(type.ir))
    translator.invalid("an atomic works on a scalar integer or float", translator.word(0));
  if (type.ir === Type.I8) translator.unsupported("8-bit atomics are not supported");
  return type;
}

function integerSubject(translator: Translator): Type {
  translator.resultOf(TypeKind.Integer);
  return subjectOf(translator).ir;
}

/** `Op.Atomic` or `Op.CompareExchange`, or its typed form if the pointer is to a texel. */
function access(translator: Translator, op: Op, pointer: Value, x: Value, y = noValue, operation = 0): Value {
  const { builder } = translator;
  const type = translator.func.type(x);
  const texel = translator.texels?.get(pointer);
  if (texel === undefined) return builder.emit(op, type, pointer, x, y, operation);
  if (bitsOf(type) !== 32) translator.unsupported("an atomic on an image must have 32 bits");
  const operands = { ...texel.operands, x, y, operation: builder.integer(Type.I32, operation) };
  return emitImageRow(
    builder,
    op === Op.Atomic ? Op.AtomicTyped : Op.CompareExchangeTyped,
    type,
    texel.shape,
    operands,
  );
}

/** Loads, stores and exchanges only move bits, so they take a float as an integer. */
function relaxed(translator: Translator, operation: AtomicOperation, operand: Value): Value {
  const { builder } = translator;
  const type = translator.func.type(operand);
  const bits = isFloat(type) && operation <= AtomicOperation.Exchange ? integerType(bitsOf(type)) : type;
  const pointer = operation === AtomicOperation.Load ? translator.pointer(0) : writablePointer(translator, 0);
  const old = access(translator, Op.Atomic, pointer, builder.cast(Op.BitCast, bits, operand), noValue, operation);
  return builder.cast(Op.BitCast, type, old);
}

function atomic(translator: Translator, operation: AtomicOperation, orders: number, operand: Value): Value {
  return ordered(translator, orders, () => relaxed(translator, operation, operand));
}

/**
 * A call of OpenCL C's function, whose operands are the pointer and, unless it is 1, the value. One that `isOrdered` gets
 * the strongest order and scope, whichever it names.
 */
export function importedAtomic(operation: AtomicOperation, isOrdered: boolean): Handler {
  return (translator) => {
    if (operation !== AtomicOperation.Exchange) translator.resultOf(TypeKind.Integer);
    // The pointer may be one to bytes.
    const type = checkedSubject(translator, translator.type).ir;
    const operand = translator.count > 1 ? translator.value(1, type) : translator.builder.integer(type, 1);
    const reach = isOrdered ? Fence.System | Fence.Global | Fence.Local : 0;
    fence(translator, reach | Fence.Release);
    const old = relaxed(translator, operation, operand);
    fence(translator, reach | Fence.Acquire);
    return old;
  };
}

function update(operation: AtomicOperation): Handler {
  return (translator) => atomic(translator, operation, bothOrders, translator.value(3, integerSubject(translator)));
}

export function floatUpdate(operation: AtomicOperation): Handler {
  return (translator) => {
    translator.resultOf(TypeKind.Float);
    return atomic(translator, operation, bothOrders, translator.value(3, subjectOf(translator).ir));
  };
}

function step(operation: AtomicOperation): Handler {
  return (translator) =>
    atomic(translator, operation, bothOrders, translator.builder.integer(integerSubject(translator), 1));
}

function compareExchange(translator: Translator): Value {
  const type = integerSubject(translator);
  const pointer = writablePointer(translator, 0);
  const exchange = (): Value =>
    access(translator, Op.CompareExchange, pointer, translator.value(5, type), translator.value(4, type));
  return ordered(translator, bothOrders, exchange, semanticsAt(translator, 3));
}

function setFlag(translator: Translator, value: number, orders: number): Value {
  if (subjectOf(translator).ir !== Type.I32) translator.invalid("a flag is a 32-bit integer", translator.word(0));
  return atomic(translator, AtomicOperation.Exchange, orders, translator.builder.integer(Type.I32, value));
}

/** Whether the scope at operand 0 is the work-group; otherwise it is the subgroup. */
export function isWorkgroupScope(translator: Translator): boolean {
  const scope: Scope = translator.constant(0);
  if (scope !== Scope.Workgroup && scope !== Scope.Subgroup)
    translator.unsupported("the execution scope must be Workgroup or Subgroup", translator.word(0));
  return scope === Scope.Workgroup;
}

/** A subgroup is one hardware thread, whose lanes need not wait for each other. */
export function barrier(translator: Translator, isWorkgroup: boolean, reach: number): void {
  fence(translator, reach | bothOrders);
  if (!isWorkgroup) return;
  translator.builder.nullary(Op.Barrier, Type.Void);
  if (fenceScope(reach) > Fence.Workgroup) fence(translator, reach | Fence.Acquire);
}

export const atomicHandlers: Handlers = {
  [SpvOp.AtomicLoad]: (translator) =>
    atomic(translator, AtomicOperation.Load, Fence.Acquire, translator.func.constant(subjectOf(translator).ir, 0)),
  [SpvOp.AtomicStore]: (translator) =>
    atomic(translator, AtomicOperation.Exchange, Fence.Release, translator.value(3, subjectOf(translator).ir)),
  [SpvOp.AtomicExchange]: (translator) =>
    atomic(translator, AtomicOperation.Exchange, bothOrders, translator.value(3, subjectOf(translator).ir)),
  [SpvOp.AtomicCompareExchange]: compareExchange,
  [SpvOp.AtomicCompareExchangeWeak]: compareExchange,
  [SpvOp.AtomicIIncrement]: step(AtomicOperation.Add),
  [SpvOp.AtomicIDecrement]: step(AtomicOperation.Sub),
  [SpvOp.AtomicIAdd]: update(AtomicOperation.Add),
  [SpvOp.AtomicISub]: update(AtomicOperation.Sub),
  [SpvOp.AtomicSMin]: update(AtomicOperation.SMin),
  [SpvOp.AtomicSMax]: update(AtomicOperation.SMax),
  [SpvOp.AtomicUMin]: update(AtomicOperation.UMin),
  [SpvOp.AtomicUMax]: update(AtomicOperation.UMax),
  [SpvOp.AtomicAnd]: update(AtomicOperation.And),
  [SpvOp.AtomicOr]: update(AtomicOperation.Or),
  [SpvOp.AtomicXor]: update(AtomicOperation.Xor),
  [SpvOp.AtomicFlagTestAndSet]: (translator) =>
    translator.builder.icmp(
      IntPredicate.Ne,
      setFlag(translator, 1, bothOrders),
      translator.builder.integer(Type.I32, 0),
    ),
  [SpvOp.AtomicFlagClear]: (translator) => setFlag(translator, 0, Fence.Release),

  [SpvOp.MemoryBarrier](translator) {
    // Producers have spelled `mem_fence` with no order.
    const semantics = semanticsAt(translator, 1);
    fence(translator, scopeAt(translator, 0) | semantics | (semantics & bothOrders ? 0 : bothOrders));
  },
  [SpvOp.ControlBarrier]: (translator) =>
    barrier(
      translator,
      isWorkgroupScope(translator),
      scopeAt(translator, 1) | (semanticsAt(translator, 2) & everyMemory),
    ),
};
