/** How a function takes its parameters and gives its result. */
import { Decoration, FunctionControl, FunctionParameterAttribute, SpvOp } from "@spv2gen/headers";
import { type Func, Op, Type, type Value } from "@spv2gen/ir";
import type { EntryPoint, SpirvFunction } from "@spv2gen/reader";
import { translateBody } from "./body.ts";
import { describeKernel } from "./kernel.ts";
import { findWideVariables } from "./physical32.ts";
import { hasAttribute, signatureOf } from "./signature.ts";
import { Translator } from "./translator.ts";
import type { SpirvType } from "./types.ts";
import type { Unit } from "./unit.ts";
import { fromLeaves } from "./values.ts";
import { describeShader } from "./shaders/entry.ts";
import { markIfUnmasked } from "./unmasked.ts";

/** Growing a function's storage in steps costs more than guessing a little high. */
const wordsPerValue = 4;

function begin(unit: Unit, source: SpirvFunction, func: Func, contracts: boolean): Translator {
  const translator = new Translator(unit, func, unit.slots);
  translator.at = source.start;
  translator.contracts = contracts;
  if (source.blockCount === 0) translator.invalid("the function has no body");
  func.reserve(Math.ceil((source.end - source.start) / wordsPerValue));
  if (unit.sizeType === Type.I32) translator.wideVariables = findWideVariables(unit, source);
  translator.returnType = signatureOf(unit, source).result;
  return translator;
}

function finish(translator: Translator, source: SpirvFunction): void {
  const control: FunctionControl = translator.words[source.start + 3]!;
  translator.at = source.start;
  for (const { onFunction } of translator.unit.dialect.hooks)
    onFunction?.(translator.func, control, translator, source.id);
  translateBody(translator, source);
}

export function translateKernel(unit: Unit, entry: EntryPoint, func: Func, contracts: boolean): void {
  const source = unit.spirv.functions.get(entry.function)!;
  const translator = begin(unit, source, func, contracts);
  if (translator.returnType!.opcode !== SpvOp.TypeVoid) translator.invalid("a kernel must return void");
  func.linkage = "export";
  func.kernel = unit.isShader ? describeShader(translator, entry) : describeKernel(translator, entry, source);
  for (const applied of unit.spirv.executionModes.get(entry.function) ?? []) {
    translator.at = applied.instruction;
    unit.dialect.modeHandler(applied.mode)?.(translator, applied);
  }
  finish(translator, source);
}

/** An aggregate is passed as its leaves, and returned through a private pointer that comes before the other parameters. */
export function translateFunction(unit: Unit, id: number, func: Func, contracts: boolean): void {
  const source = unit.spirv.functions.get(id)!;
  const translator = begin(unit, source, func, contracts);
  const control: FunctionControl = translator.words[source.start + 3]!;
  // DontInline is not kept: unoptimized code has it on every function, and images only work once their users are inlined.
  if (control & FunctionControl.Inline) func.inlining = "always";
  if (translator.returnType!.isReturnedInMemory) translator.returnPointer = func.addParameter(Type.PrivatePointer);
  else func.returnType = translator.returnType!.ir;
  for (const at of source.parameters) {
    translator.at = at;
    const parameterId = translator.words[at + 2]!;
    const type = unit.types.get(translator.words[at + 1]!, at);
    let value = fromLeaves(translator, type, (leaf) => func.addParameter(leaf.type.ir));
    if (type.opcode === SpvOp.TypePointer && hasAttribute(unit, parameterId, FunctionParameterAttribute.ByVal))
      value = copyByValue(translator, parameterId, type, value as Value);
    translator.define(parameterId, type, value);
  }
  finish(translator, source);
  markIfUnmasked(unit, id, func);
}

function copyByValue(translator: Translator, id: number, pointer: SpirvType, original: Value): Value {
  const { unit, builder } = translator;
  if (pointer.ir !== Type.PrivatePointer && pointer.ir !== Type.GenericPointer)
    translator.unsupported("a ByVal parameter must point to the Function or the Generic storage class");
  if (pointer.isUntyped) translator.invalid("a ByVal parameter cannot be an untyped pointer");
  const { bytes, alignment } = unit.types.pointee(pointer, translator.at);
  const isDecorated = unit.spirv.findDecoration(id, Decoration.Alignment) !== 0;
  const known = isDecorated ? unit.alignmentOf(id) : alignment;
  const copy = translator.temporary(bytes, Math.max(alignment, known));
  builder.emit(Op.MemoryCopy, Type.Void, copy, original, builder.integer(Type.I64, bytes), known);
  return builder.cast(Op.AddrSpaceCast, pointer.ir, copy);
}
