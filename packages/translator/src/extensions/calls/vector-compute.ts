/** What explicit-SIMD modules have beyond kernels. Their invocations run in lanes, like any others. */
import { SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, Op, Type, type Value } from "@spv2gen/ir";
import { translateGlobal } from "../../constants/globals.ts";
import { addPrivateVariable, localizePrivateVariables } from "../../shaders/private-variables.ts";
import type { Translator } from "../../translator.ts";
import { setScalar, unsupported } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks } from "../extension.ts";

const longestVector = 1024;
const surfaceBytes = 8;

/** By a register global's id, the number of its private variable. */
const numberGlobals = (): Map<number, number> => new Map();

/** Each invocation starts with a copy of the initializer, which is kept in constant memory. */
function addRegisterGlobal(unit: Unit, id: number): number {
  const { linker, spirv, types } = unit;
  const at = spirv.definitions[id]!;
  const { bytes, alignment: natural } = types.heldBy(at);
  const alignment = Math.max(natural, unit.alignmentOf(id));
  const initializer = types.initializerOf(at);
  if (initializer === 0 || spirv.opcode(spirv.definitions[spirv.words[initializer]!]!) === SpvOp.Undef)
    return addPrivateVariable(linker, { bytes, alignment });
  const name = linker.uniqueName(`${spirv.name(id) ?? "register"}.initial`);
  const image = linker.addGlobal({ unit, id }, translateGlobal(unit, id, name, "internal", AddressSpace.Constant));
  return addPrivateVariable(linker, {
    bytes,
    alignment,
    initialize(builder, address) {
      const source = builder.func.globalAddress(Type.ConstantPointer, image);
      builder.emit(Op.MemoryCopy, Type.Void, address, source, builder.integer(Type.I64, bytes), alignment);
    },
  });
}

function registerGlobal(translator: Translator): Value {
  const own = translator.words[translator.at + 2]!;
  // Constants are computed by a translator that has no function to return from.
  if (translator.returnType === undefined)
    translator.invalid("an initializer cannot hold the address of a Private variable");
  const { unit, id } =
    translator.unit.linker.resolve(translator.unit, own) ??
    translator.invalid(`no module exports the variable ${translator.unit.linkageOf(own)!.name}`);
  const numbers = unit.shared(numberGlobals);
  if (!numbers.has(id)) numbers.set(id, addRegisterGlobal(unit, id));
  return translator.func.globalAddress(Type.PrivatePointer, numbers.get(id)!);
}

export const privateVariableHooks = (): Hooks => ({ onLinked: localizePrivateVariables });

export const vectorComputeHooks = (unit: Unit): Hooks => ({
  storageClasses: { [StorageClass.Private]: AddressSpace.Private },
  types: {
    [SpvOp.TypeVector](type, next) {
      const length = unit.spirv.words[type.at + 3]!;
      if (length > longestVector) unsupported(type, `vectors of more than ${longestVector} elements are not supported`);
      else if (length < 2 || [2, 3, 4, 8, 16].includes(length)) next();
      else unit.types.describeVector(type, true);
    },
    [SpvOp.TypeBufferSurfaceINTEL]: (type) => setScalar(type, Type.GlobalPointer, surfaceBytes),
  },
  constants: {
    [SpvOp.Variable](translator, next) {
      const storage: StorageClass = translator.word(0);
      return storage === StorageClass.Private ? registerGlobal(translator) : next(translator);
    },
  },
});
