import type { Func } from "./func.ts";
import type { KernelArgument, KernelInfo } from "./module.ts";
import { AddressSpace, type Type, addressSpaceOf, byteSizeOf, isPointer, typeName } from "./types.ts";

/** Describes a kernel that has one argument for each parameter. */
export function kernelOfParameters(func: Func, names: readonly string[]): KernelInfo {
  const describe = (type: Type, index: number): KernelArgument => {
    const space = isPointer(type) ? addressSpaceOf(type) : undefined;
    const pointerKind =
      space === AddressSpace.Local ? "local" : space === AddressSpace.Constant ? "constant" : "global";
    return {
      kind: space === undefined ? "value" : pointerKind,
      name: names[index]!,
      typeName: space === undefined ? typeName(type) : "void*",
      bytes: byteSizeOf(type),
      alignment: byteSizeOf(type),
      access: "readwrite",
      qualifiers: [],
    };
  };
  return {
    arguments: func.parameters.map((parameter, index) => describe(func.type(parameter), index)),
    pieces: func.parameters.map((_, argument) => ({ argument, offset: 0 })),
  };
}
