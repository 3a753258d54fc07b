import { Builder, type Func, type Module, Op, Type, type Value } from "@spv2gen/ir";
import { callsIn } from "../inline/splice.ts";
import { isEntry } from "../remove-unused.ts";
import { isCastToGeneric } from "./address-spaces.ts";

interface Site {
  readonly caller: Func;
  readonly call: Value;
}

/** The one specific pointer type that every call casts to make an argument, if there is one. */
function agreedType(sites: readonly Site[], index: number): Type | undefined {
  const types = sites.map(({ caller, call }) => {
    const arg = caller.arg(call, index);
    return isCastToGeneric(caller, arg) ? caller.type(caller.arg(arg, 0)) : undefined;
  });
  return types.every((type) => type === types[0]) ? types[0] : undefined;
}

function specializeParameters(func: Func, sites: readonly Site[]): boolean {
  let changed = false;
  func.parameters.forEach((parameter, index) => {
    const type = func.type(parameter) === Type.GenericPointer ? agreedType(sites, index) : undefined;
    if (type === undefined) return;
    const specific = (func.parameters[index] = func.create(Op.Parameter, type, 0, index));
    func.replace(
      parameter,
      new Builder(func).at(func.first(func.entry)).emit(Op.AddrSpaceCast, Type.GenericPointer, specific),
    );
    for (const { caller, call } of sites) caller.setArg(call, index, caller.arg(caller.arg(call, index), 0));
    changed = true;
  });
  return changed;
}

/**
 * Makes the generic parameters of functions that stay calls specific, where all calls agree on the address space.
 * `refine` is to carry that through a changed function, so that its own callees gain too.
 *
 * Needs: `functions` with callers before callees.
 * Leaves: unused casts in callers.
 * Cost: linear.
 */
export function inferParameterSpaces(module: Module, functions: readonly Func[], refine: (func: Func) => void): void {
  const sites = new Map(module.functions.map((func) => [func, [] as Site[]]));
  for (const caller of functions)
    for (const call of callsIn(caller)) sites.get(module.functions[caller.immediate(call)]!)!.push({ caller, call });
  for (const func of functions) if (!isEntry(func) && specializeParameters(func, sites.get(func)!)) refine(func);
}
