// The rules that one instruction can break by itself. Each function returns what is wrong, if anything.
import type { Func, Value } from "../func.ts";
import { immediateName, isNamedImmediate } from "../immediate-names.ts";
import type { Module } from "../module.ts";
import { Op } from "../op.ts";
import { hasTrait, immediateKindOf } from "../opcodes.ts";
import { type Signature, type TypePattern, signatureFor } from "../signature.ts";
import { Immediate, Trait } from "../traits.ts";
import {
  Type,
  bitsOf,
  elementType,
  isFloat,
  isInteger,
  isPointer,
  isValueType,
  isVector,
  kindOf,
  lengthOf,
  typeName,
  vectorType,
} from "../types.ts";
import { AtomicOperation } from "../immediates.ts";

type Fault = string | undefined;

const unless = (holds: boolean, fault: string): Fault => (holds ? undefined : fault);
const isScalarInteger = (type: Type): boolean => isInteger(type) && !isVector(type);
const is64BitScalar = (type: Type): boolean => bitsOf(type) === 64 && !isVector(type);

export const isAlignment = (bytes: number): boolean => bytes > 0 && bytes === (bytes & -bytes);

export function operandTypes(func: Func, value: Value): Type[] {
  const types: Type[] = [];
  for (let index = 0; index < func.argCount(value); index++) types.push(func.type(func.arg(value, index)));
  return types;
}

export function instructionFault(func: Func, value: Value, module: Module): Fault {
  const op = func.op(value);
  const type = func.type(value);
  const immediate = func.immediate(value);
  if (type !== Type.Void && !isValueType(type)) return "its type is not one of the IR's";
  const kind = immediateKindOf(op);
  if (kind === Immediate.Alignment && !isAlignment(immediate)) return `alignment ${immediate} is not a power of two`;
  if (isNamedImmediate(kind) && immediateName(kind, immediate) === undefined)
    return `immediate ${immediate} means nothing`;
  const operands = operandTypes(func, value);
  if (!operands.every(isValueType)) return "an operand has no value";
  const signature = signatureFor(op, immediate);
  if (signature === undefined) return specialFault(func, value, operands, module);
  if (fits(op, signature, type, operands))
    return conversionFault(op, type, operands[0]!) ?? bufferFault(op, type, operands, immediate);
  return `${typeName(type)}(${operands.map(typeName).join(", ")}) does not fit its signature, ${signature.text}`;
}

function fits(op: Op, signature: Signature, result: Type, operands: readonly Type[]): boolean {
  const fixedCount = signature.operands.length;
  if (signature.variadic ? operands.length < fixedCount : operands.length !== fixedCount) return false;
  if (signature.variadic && fixedCount === 0) return true;
  const elementwise = hasTrait(op, Trait.Elementwise);
  const bound = new Map<string, Type>();
  const matches = ({ variable, kind, fixed, length }: TypePattern, whole: Type, mayBeScalar: boolean): boolean => {
    if (elementwise && lengthOf(whole) !== lengthOf(result) && (isVector(whole) || !mayBeScalar)) return false;
    const isTakenWhole = !elementwise && length === 1 && variable !== undefined && kind === undefined;
    if (!elementwise && !isTakenWhole && lengthOf(whole) !== length) return false;
    const type = isTakenWhole ? whole : elementType(whole);
    if (variable === undefined) return type === fixed;
    if (!bound.has(variable)) bound.set(variable, type);
    return type !== Type.Void && (kind === undefined || kindOf(type) === kind) && bound.get(variable) === type;
  };
  const scalarOperand = op === Op.Select ? 0 : op === Op.GetElementPtr ? 1 : -1;
  return (
    matches(signature.result, result, false) &&
    signature.operands.every((pattern, index) => matches(pattern, operands[index]!, index === scalarOperand))
  );
}

/** What signatures cannot say. */
function conversionFault(op: Op, to: Type, from: Type): Fault {
  switch (op) {
    case Op.SExt:
    case Op.ZExt:
    case Op.FPExt:
      return unless(bitsOf(to) > bitsOf(from), "the result must be wider than the operand");
    case Op.Trunc:
    case Op.FPTrunc:
    case Op.FPTruncNearestEven:
    case Op.FPTruncTowardZero:
    case Op.FPTruncUp:
    case Op.FPTruncDown:
      return unless(bitsOf(to) < bitsOf(from), "the result must be narrower than the operand");
    case Op.BitCast:
      if (to !== from && (isPointer(to) || isPointer(from))) return "it cannot convert pointers";
      return unless(bitsOf(to) * lengthOf(to) === bitsOf(from) * lengthOf(from), "the sizes differ");
    case Op.AddrSpaceCast:
      return unless(to !== from, "the address spaces must differ");
    case Op.ICmp:
      return unless(!isFloat(from), "it compares integers or pointers");
    case Op.SplitPair:
      return unless(is64BitScalar(from), "the operand must be a 64-bit scalar");
    case Op.JoinPair:
      return unless(is64BitScalar(to), "the result must be a 64-bit scalar");
    case Op.StackRestore:
      return unless(from === Type.PrivatePointer, "the operand must be a private pointer");
    case Op.Alloca:
    case Op.StackAllocate:
    case Op.StackSave:
      return unless(to === Type.PrivatePointer, "the result must be a private pointer");
    default:
      return undefined;
  }
}

/** What the raw and structured rows move. */
function bufferFault(op: Op, result: Type, operands: readonly Type[], operation: AtomicOperation): Fault {
  const moved = result === Type.Void ? operands.at(-1)! : result;
  switch (op) {
    case Op.LoadRaw:
    case Op.StoreRaw:
      return unless(!isVector(moved), "it moves a scalar");
    case Op.LoadRawVector:
    case Op.StoreRawVector:
      return unless(isVector(moved), "it moves a vector");
    case Op.LoadStructured:
      return unless(bitsOf(moved) === 32 && lengthOf(moved) <= 4, "it gives one to four 32-bit numbers");
    case Op.StoreStructured1:
    case Op.StoreStructured2:
    case Op.StoreStructured3:
    case Op.StoreStructured4:
      return unless(bitsOf(moved) === 32 && !isVector(moved), "it stores 32-bit scalars");
    case Op.AtomicRaw:
    case Op.AtomicStructured:
      return unless(operation < AtomicOperation.FAdd, "its operation must be one on integers");
    default:
      return undefined;
  }
}

function specialFault(func: Func, value: Value, operands: readonly Type[], module: Module): Fault {
  const op = func.op(value);
  const type = func.type(value);
  const [first = Type.Void, second = Type.Void, third = Type.Void] = operands;
  if (hasTrait(op, Trait.Terminator))
    return type === Type.Void ? terminatorFault(func, value, operands) : "a terminator has no result";
  switch (op) {
    case Op.Phi:
      return unless(type !== Type.Void && operands.every((operand) => operand === type), "its types differ");
    case Op.Call: {
      const callee = module.functions[func.immediate(value)];
      if (callee === undefined) return "there is no such function";
      const agrees = (parameter: Value, index: number): boolean => callee.type(parameter) === operands[index];
      return unless(
        type === callee.returnType && operands.length === callee.parameters.length && callee.parameters.every(agrees),
        `its types are not those of ${callee.name}`,
      );
    }
    case Op.InsertElement:
      return unless(
        operands.length === 3 &&
          isVector(type) &&
          first === type &&
          second === elementType(type) &&
          isScalarInteger(third),
        "it takes a vector, an element and an index",
      );
    case Op.ExtractElement:
      return unless(
        operands.length === 2 && isVector(first) && type === elementType(first) && isScalarInteger(second),
        "it takes a vector and an index, and gives an element",
      );
    case Op.BuildVector:
      return unless(
        isVector(type) &&
          operands.length === lengthOf(type) &&
          operands.every((operand) => vectorType(operand, operands.length) === type && !isVector(operand)),
        "it takes one scalar for each element",
      );
    default:
      return "this operation cannot be used in a block";
  }
}

function terminatorFault(func: Func, value: Value, operands: readonly Type[]): Fault {
  const targets = func.successors(func.block(value)).length;
  const [first = Type.Void] = operands;
  switch (func.op(value)) {
    case Op.Ret:
      return unless(
        targets === 0 && operands.length <= 1 && first === func.returnType,
        `the function returns ${typeName(func.returnType)}`,
      );
    case Op.Br:
      return unless(
        operands.length === 0 ? targets === 1 : operands.length === 1 && first === Type.I1 && targets === 2,
        "it takes one target, or an i1 and two targets",
      );
    case Op.Switch: {
      if (!isScalarInteger(first) || targets !== operands.length)
        return "it takes an integer and a target for each case";
      const cases = new Set<Value>();
      for (let index = 1; index < operands.length; index++) {
        const label = func.arg(value, index);
        if (!func.isConstant(label) || operands[index] !== first) return "a case is no constant of the selector's type";
        cases.add(label);
      }
      return unless(cases.size === operands.length - 1, "a case is repeated");
    }
    default:
      return unless(targets + operands.length === 0, "it has no operands and no targets");
  }
}
