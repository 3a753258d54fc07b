/**
 * `OpCooperativeMatrixApplyFunctionINTEL` names an object, and not its call operator. That is taken to be the one function
 * of the module whose parameters are a pointer to the object's type and a component, by value or by reference.
 */
import { SpvOp } from "@spv2gen/headers";
import { Builder, type Func, IntPredicate, Op, Type, type Value, noValue } from "@spv2gen/ir";
import { signatureOf } from "../../signature.ts";
import type { Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import { componentsFor, fromComponents, ownLength } from "./matrix-elements.ts";
import { matrixOf } from "./matrix-types.ts";

function findOperator(translator: Translator, component: SpirvType): number {
  const { spirv, types } = translator.unit;
  const objectId = types.pointeeId(translator.typeOf(0, SpvOp.TypePointer));
  const pointeeOf = (type: SpirvType): number | undefined =>
    type.opcode === SpvOp.TypePointer ? types.pointeeId(type) : undefined;
  const candidates = [...spirv.functions].filter(([, { parameters, blockCount }]) => {
    const [object, element, ...others] = parameters.map((at) => types.peek(spirv.words[at + 1]!, at));
    if (blockCount === 0 || element === undefined || others.length > 0 || pointeeOf(object!) !== objectId) return false;
    const referent = pointeeOf(element);
    return (referent === undefined ? element : types.peek(referent, translator.at)).shape === component.shape;
  });
  if (candidates.length !== 1)
    translator.unsupported(
      `${candidates.length} functions take the object and a component, so its call operator is unknown`,
    );
  return candidates[0]![0];
}

/** Calls a function if its first parameter holds, which it does not for a lane's padding. */
function buildGuardedCall(func: Func, callee: number, result: Type, parameters: readonly Type[]): void {
  func.returnType = result;
  const [holds, ...operands] = [Type.I1, ...parameters].map((type) => func.addParameter(type));
  const [entry, call, skip] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new Builder(func);
  builder.atEndOf(entry).branch(holds!, call, skip);
  const returned = builder.atEndOf(call).emitList(Op.Call, result, operands, callee);
  builder.ret(result === Type.Void ? noValue : returned);
  builder.atEndOf(skip).ret(result === Type.Void ? noValue : func.undef(result));
}

export function applyFunction(translator: Translator): Value[] {
  const { builder, func, unit } = translator;
  const matrix = matrixOf(translator, translator.type);
  const [component, componentAt] = componentsFor(translator, matrix, 1);
  const id = findOperator(translator, component);
  const { result, parameters } = signatureOf(unit, unit.spirv.functions.get(id)!);
  const types = parameters.map(({ ir }) => ir);
  const place =
    parameters[1]!.opcode === SpvOp.TypePointer ? translator.temporary(component.bytes, component.alignment) : noValue;
  if ((result.hasValues || place === noValue ? result : component).shape !== matrix.component.shape)
    translator.invalid("the call operator does not give the result's component");
  const pass = (pointer: Value, type: Type): Value =>
    type === func.type(pointer) || type === Type.GenericPointer
      ? builder.cast(Op.AddrSpaceCast, type, pointer)
      : translator.invalid("the call operator takes a pointer to another storage class");
  const callee = unit.linker.indexOf({ unit, id });
  const guarded = unit.linker.helperIndex(`apply.${callee}`, (helper) =>
    buildGuardedCall(helper, callee, result.ir, types),
  );
  const object = pass(translator.pointer(0), types[0]!);
  const length = ownLength(translator, matrix);

  return fromComponents(translator, matrix, (element) => {
    const own = componentAt(element);
    if (place !== noValue) builder.store(own, place, component.alignment);
    const holds = builder.icmp(IntPredicate.Ult, builder.integer(Type.I32, element), length);
    const returned = builder.emitList(
      Op.Call,
      result.ir,
      [holds, object, place === noValue ? own : pass(place, types[1]!)],
      guarded,
    );
    return result.hasValues ? returned : builder.load(component.ir, place, component.alignment);
  });
}
