import { SpvOp } from "@spv2gen/headers";
import { IntPredicate, Op, Type, TypeKind, type Value, bitsOf } from "@spv2gen/ir";
import { signatureOf } from "../signature.ts";
import type { Handler, Handlers, Translated, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import { withConstant } from "../values.ts";
import { builtInFunction } from "./built-ins.ts";
import { load } from "./memory-access.ts";

/** Emits an operation of the instruction's result type. An aggregate comes back through a pointer before the other operands. */
export function emitWithResult(translator: Translator, op: Op, operands: Value[], immediate: number): Translated {
  const { type, builder } = translator;
  if (!type.isReturnedInMemory) return builder.emitList(op, type.ir, operands, immediate);
  const memory = translator.temporary(type.bytes, type.alignment);
  builder.emitList(op, Type.Void, [memory, ...operands], immediate);
  return load(translator, type, memory, type.alignment);
}

export function pushLeaves(translator: Translator, operands: Value[], value: Translated): void {
  if (typeof value === "number") operands.push(value);
  else {
    translator.unit.countLeaves(value.length, translator.at);
    for (const leaf of value) operands.push(leaf);
  }
}

/** Shapes of aggregates and handles are numbered by each module, so across modules the layout must speak for them. */
function sameLayout(translator: Translator, own: SpirvType, foreign: SpirvType): boolean {
  if (own.ir !== foreign.ir || own.isAggregate !== foreign.isAggregate || own.leafCount !== foreign.leafCount)
    return false;
  const leaves = translator.leavesOf(foreign);
  return translator
    .leavesOf(own)
    .every(({ type, offset }, index) => type.ir === leaves[index]!.type.ir && offset === leaves[index]!.offset);
}

/** Decides, once for each callee, how it is called. */
function prepareCall(translator: Translator, id: number): Handler {
  const { unit } = translator;
  const source = unit.spirv.functions.get(id) ?? translator.invalid("the id is not a function", id);
  const { result, parameters } = signatureOf(unit, source);
  const name = unit.linkageOf(id)?.name ?? unit.spirv.name(id) ?? "";
  const definition = unit.linker.resolve(unit, id);
  const inPlace = definition === undefined ? builtInFunction(name) : funnelShift(name, result, parameters);
  let index = 0;
  if (inPlace === undefined) {
    if (definition === undefined) translator.invalid(`no module exports the function ${name}`, id);
    const defined = signatureOf(definition.unit, definition.unit.spirv.functions.get(definition.id)!);
    const fits =
      (definition.unit === unit && definition.id === id) ||
      (defined.parameters.length === parameters.length &&
        sameLayout(translator, result, defined.result) &&
        parameters.every((parameter, position) => sameLayout(translator, parameter, defined.parameters[position]!)));
    if (!fits) translator.invalid(`${name} is imported with another type than it is exported with`, id);
    index = unit.linker.indexOf(definition);
  }
  return (caller) => {
    if (caller.count !== parameters.length)
      caller.invalid(`the function takes ${parameters.length} arguments, not ${caller.count}`, id);
    if (caller.type.shape !== result.shape) caller.invalid("the result type is not the function's", id);
    if (inPlace !== undefined) return inPlace(caller);
    const operands: Value[] = [];
    for (let operand = 0; operand < parameters.length; operand++)
      pushLeaves(caller, operands, caller.translated(operand, parameters[operand]!));
    return emitWithResult(caller, Op.Call, operands, index);
  };
}

/**
 * SPIRV-LLVM-Translator spells LLVM's funnel shifts, and so every rotation, as calls of functions with names that no
 * source can use. The hardware has the operation.
 */
function funnelShift(name: string, result: SpirvType, parameters: readonly SpirvType[]): Handler | undefined {
  const isRight = name.startsWith("spirv.llvm_fshr_");
  if (!isRight && !name.startsWith("spirv.llvm_fshl_")) return undefined;
  if (parameters.length !== 3 || parameters.some(({ shape }) => shape !== result.shape)) return undefined;
  return (translator) => {
    const { builder } = translator;
    const type = translator.resultOf(TypeKind.Integer);
    const high = translator.value(0, type);
    const low = translator.value(1, type);
    const count = translator.value(2, type);
    if (!isRight) return builder.ternary(Op.FunnelShiftLeft, high, low, count);
    const zero = builder.integer(type, 0);
    const width = bitsOf(type);
    // Only for a power of two is the negated count right modulo the width.
    const wraps = (width & (width - 1)) === 0;
    const places = (): Value => withConstant(builder, wraps ? Op.And : Op.URem, count, wraps ? width - 1 : width);
    const left = wraps
      ? builder.binary(Op.Sub, zero, count)
      : builder.binary(Op.Sub, builder.integer(type, width), places());
    const shifted = builder.ternary(Op.FunnelShiftLeft, high, low, left);
    if (high === low) return shifted;
    return builder.select(builder.icmp(IntPredicate.Eq, places(), zero), low, shifted);
  };
}

export const callHandlers: Handlers = {
  [SpvOp.FunctionCall](translator) {
    const { callers } = translator.unit;
    const id = translator.word(0);
    let call = callers.get(id);
    if (call === undefined) callers.set(id, (call = prepareCall(translator, id)));
    translator.first++;
    return call(translator);
  },
  [SpvOp.ExtInst]: (translator) => translator.unit.dialect.extendedInstruction(translator),
  [SpvOp.ExtInstWithForwardRefsKHR]: (translator) => translator.dispatch(SpvOp.ExtInst),
};
