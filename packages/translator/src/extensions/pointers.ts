import { SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, Type, TypeKind, type Value } from "@spv2gen/ir";
import { accessChain } from "../instructions/access-chains.ts";
import { untypedAsyncCopy } from "../instructions/async-copies.ts";
import type { Translator } from "../translator.ts";
import type { Unit } from "../unit.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "./extension.ts";
import { nativeEverywhere } from "./target.ts";

/** A kernel has no descriptors, so only a variable's size is known. */
function arrayLength(translator: Translator): Value {
  const { spirv, types } = translator.unit;
  const struct = types.get(translator.word(0), translator.at);
  const member = translator.word(2);
  const array = struct.opcode === SpvOp.TypeStruct && member === struct.length - 1 ? struct.member(member) : undefined;
  if (array?.opcode !== SpvOp.TypeRuntimeArray) translator.invalid("the member is not a struct's final run-time array");
  translator.pointer(1);
  const variable = spirv.definitions[translator.word(1)]!;
  if (spirv.opcode(variable) !== SpvOp.Variable && spirv.opcode(variable) !== SpvOp.UntypedVariableKHR)
    translator.unsupported("a kernel can take the length of a run-time array only within a variable");
  const room = Math.max(0, types.heldBy(variable).bytes - struct.memberOffset(member));
  const length = Math.floor(room / Math.max(array.member(0).bytes, 1));
  return translator.builder.integer(translator.resultOf(TypeKind.Integer), length);
}

function untypedPointers(unit: Unit): Hooks {
  const chain =
    (hasElement: boolean, inBounds: boolean): Interceptor =>
    (translator) => {
      const base = unit.types.get(translator.word(0), translator.at);
      translator.first++;
      return accessChain(translator, base, hasElement, inBounds);
    };
  return {
    types: { [SpvOp.TypeUntypedPointerKHR]: (type) => unit.types.describePointer(type) },
    instructions: {
      [SpvOp.UntypedVariableKHR]: (translator) => translator.dispatch(SpvOp.Variable),
      [SpvOp.UntypedAccessChainKHR]: chain(false, false),
      [SpvOp.UntypedInBoundsAccessChainKHR]: chain(false, true),
      [SpvOp.UntypedPtrAccessChainKHR]: chain(true, false),
      [SpvOp.UntypedInBoundsPtrAccessChainKHR]: chain(true, true),
      [SpvOp.UntypedArrayLengthKHR]: arrayLength,
      [SpvOp.UntypedPrefetchKHR]: (translator) => void translator.pointer(0),
      [SpvOp.UntypedGroupAsyncCopyKHR]: untypedAsyncCopy,
    },
  };
}

function sharedMemory(): Hooks {
  const same: Interceptor = (translator) => translator.value(0, Type.GlobalPointer);
  return {
    storageClasses: {
      [StorageClass.DeviceOnlyALTERA]: AddressSpace.Global,
      [StorageClass.HostOnlyALTERA]: AddressSpace.Global,
    },
    instructions: { [SpvOp.PtrCastToCrossWorkgroupALTERA]: same, [SpvOp.CrossWorkgroupCastToPtrALTERA]: same },
  };
}

export const pointerFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_KHR_untyped_pointers",
    class: "executes",
    support: nativeEverywhere,
    summary: "A pointer is only an address space. Each instruction gives the type, and a prefetch does nothing.",
    activate: untypedPointers,
  },
  {
    name: "SPV_INTEL_usm_storage_classes",
    aliases: ["SPV_ALTERA_usm_storage_classes"],
    class: "executes",
    support: nativeEverywhere,
    summary: "Device-only and host-only memory are global memory, and the casts keep the address.",
    activate: sharedMemory,
  },
];
