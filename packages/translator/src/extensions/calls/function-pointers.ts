/**
 * A pointer to a function is the function's number. That of an indirectly referenced one is the address of its exported
 * copy, which the host may ask the driver for. Either way the low 32 bits tell the function, and a call only compares them.
 */
import { Decoration, SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, type Builder, type Func, HintName, Op, Type, type Value, isPointer } from "@spv2gen/ir";
import { emitWithResult } from "../../instructions/calls.ts";
import type { Linker } from "../../linker.ts";
import type { Translated, Translator } from "../../translator.ts";
import { type SpirvType, setScalar } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import {
  type Callee,
  Callees,
  argumentLeaves,
  exportFunction,
  functionOperand,
  namedFunctions,
  writeDispatch,
} from "./dispatch.ts";

const addressTaken = (): Callees => new Callees();
/** For each exported function, the global that stands for its code. */
const codeGlobals = (): Map<Callee, number> => new Map();

function findTargets(unit: Unit): void {
  const { linker, spirv } = unit;
  const callees = linker.shared(addressTaken);
  for (const { definition } of namedFunctions(unit, SpvOp.ConstantFunctionPointerINTEL)) callees.add(definition);
  for (const id of spirv.functions.keys()) {
    const isReferenced = spirv.findDecoration(id, Decoration.ReferencedIndirectlyINTEL) !== 0;
    const definition = isReferenced ? linker.resolve(unit, id) : undefined;
    if (definition === undefined || linker.shared(codeGlobals).has(callees.add(definition))) continue;
    const symbol = exportFunction(definition);
    const global = linker.addGlobal(definition, {
      name: linker.uniqueName(`${symbol}.code`),
      space: AddressSpace.Global,
      bytes: 1,
      alignment: 1,
      linkage: "import",
      readOnly: true,
      pointers: [],
      hints: [[HintName.CodeOf, symbol]],
    });
    linker.shared(codeGlobals).set(callees.add(definition), global);
  }
}

function pointerTo(builder: Builder, callee: Callee): Value {
  const global = callee.unit.linker.shared(codeGlobals).get(callee);
  if (global !== undefined) return builder.func.globalAddress(Type.GlobalPointer, global);
  return builder.emit(Op.IntToPtr, Type.GlobalPointer, builder.integer(Type.I64, callee.number));
}

const lowBits = (builder: Builder, pointer: Value): Value =>
  builder.emit(Op.Trunc, Type.I32, builder.emit(Op.PtrToInt, Type.I64, pointer));

function takeAddress(translator: Translator): Value {
  const { builder, type, unit } = translator;
  const pointer = pointerTo(builder, unit.linker.shared(addressTaken).add(functionOperand(translator)));
  if (type.opcode !== SpvOp.TypePointer) translator.invalid("the result type is not a pointer");
  return recast(builder, type.ir, pointer);
}

/** Producers move a function's address between storage classes freely, and its bits must survive that. */
function recast(builder: Builder, type: Type, pointer: Value): Value {
  if (builder.func.type(pointer) === type) return pointer;
  return builder.emit(Op.IntToPtr, type, builder.emit(Op.PtrToInt, Type.I64, pointer));
}

const resultKey = (type: SpirvType): string => (type.isReturnedInMemory ? `${type.bytes} bytes` : String(type.ir));

/** Its parameters are the callee's, and then the selector. */
function writeDispatcher(func: Func, linker: Linker, result: SpirvType, parameters: readonly Type[]): void {
  if (result.isReturnedInMemory) func.addParameter(Type.PrivatePointer);
  else func.returnType = result.ir;
  for (const type of parameters) func.addParameter(type);
  const passed = func.parameters.slice();
  const callees = linker.shared(addressTaken).taking(parameters);
  writeDispatch(
    func,
    func.addParameter(Type.I32),
    callees.filter((callee) => resultKey(callee.result) === resultKey(result)),
    (builder, callee) =>
      linker.shared(codeGlobals).has(callee)
        ? lowBits(builder, pointerTo(builder, callee))
        : builder.integer(Type.I32, callee.number),
    (builder, callee) => builder.emitList(Op.Call, func.returnType, passed, linker.indexOf(callee)),
  );
}

function callThrough(translator: Translator): Translated | void {
  const { builder, func, type } = translator;
  const { linker } = translator.unit;
  const selector = lowBits(builder, translator.pointer(0));
  const leaves = argumentLeaves(translator);
  const parameters = leaves.map((leaf) => func.type(leaf));
  const name = ["dispatch", linker.subgroupSize ?? 0, resultKey(type), ...parameters].join(".");
  const index = linker.helperIndex(name, (helper) => writeDispatcher(helper, linker, type, parameters));
  return emitWithResult(translator, Op.Call, [...leaves, selector], index);
}

export function functionPointerHooks(unit: Unit): Hooks {
  const { spirv } = unit;
  const pointsToCode = ({ opcode, at, isUntyped }: SpirvType): boolean => {
    if (opcode !== SpvOp.TypePointer) return false;
    const storage: StorageClass = spirv.words[at + 2]!;
    if (storage === StorageClass.CodeSectionINTEL) return true;
    const mayBeCode = storage === StorageClass.Function && !isUntyped;
    return mayBeCode && spirv.opcode(spirv.definitions[spirv.words[at + 3]!]!) === SpvOp.TypeFunction;
  };
  const bitcast: Interceptor = (translator, next) => {
    const [from, to] = [translator.typeOf(0), translator.type];
    const movesCode = isPointer(from.ir) && isPointer(to.ir) && (pointsToCode(from) || pointsToCode(to));
    return movesCode ? recast(translator.builder, to.ir, translator.pointer(0)) : next(translator);
  };
  return {
    storageClasses: { [StorageClass.CodeSectionINTEL]: AddressSpace.Global },
    types: {
      [SpvOp.TypePointer](type, next) {
        next();
        if (pointsToCode(type)) setScalar(type, Type.GlobalPointer, type.bytes);
      },
    },
    constants: { [SpvOp.ConstantFunctionPointerINTEL]: takeAddress },
    instructions: {
      // The first drafts had it within functions.
      [SpvOp.ConstantFunctionPointerINTEL]: takeAddress,
      [SpvOp.FunctionPointerCallINTEL]: callThrough,
      [SpvOp.Bitcast]: bitcast,
    },
    onLink: () => findTargets(unit),
  };
}
