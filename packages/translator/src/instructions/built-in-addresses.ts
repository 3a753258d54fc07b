/** Any use of a built-in variable but a plain load works on a private copy, which the optimizer takes apart. */
import type { BuiltIn } from "@spv2gen/headers";
import { Op, Type, type Value, noBlock } from "@spv2gen/ir";
import type { Translator } from "../translator.ts";
import { readBuiltIn } from "./built-ins.ts";

/** Some producers put the variable in global or constant memory. The copy's address then has that type for a while. */
export function builtInAddress(translator: Translator, builtIn: BuiltIn): Value {
  const type = translator.unit.types.heldBy(translator.at);
  const value = readBuiltIn(translator, builtIn, type);
  const memory = translator.temporary(
    type.bytes,
    Math.max(type.alignment, translator.unit.alignmentOf(translator.words[translator.at + 2]!)),
  );
  translator.builder.store(value, memory, type.alignment);
  if (translator.type.ir === Type.PrivatePointer) return memory;
  const disguised = translator.builder.emit(Op.Freeze, translator.type.ir, memory);
  translator.disguisedBuiltIns.push({ address: disguised, variable: translator.at });
  return disguised;
}

/** Once a function is complete, makes private every pointer that comes from such an address. */
export function revealBuiltIns({ func, unit, disguisedBuiltIns }: Translator): void {
  const variables = new Map(disguisedBuiltIns.map(({ address, variable }) => [address, variable]));
  const phis: Value[] = [];
  const visit = (value: Value): void => {
    const op = func.op(value);
    for (let index = 0; index < func.argCount(value); index++) {
      const variable = variables.get(func.arg(value, index));
      if (variable === undefined || op === Op.Load || op === Op.AddrSpaceCast || (op === Op.MemoryCopy && index === 1))
        continue;
      if (op !== Op.GetElementPtr)
        unit.refuse("unsupported", "a built-in variable outside the Input storage class can only be read", variable);
      variables.set(value, variable);
    }
  };
  // Only a phi may use a later value.
  for (let value = 1 as Value; value < func.valueBound; value++) {
    if (func.op(value) === Op.Phi) phis.push(value);
    else if (func.block(value) !== noBlock) visit(value);
  }
  phis.forEach(visit);
  for (const pointer of variables.keys()) func.setType(pointer, Type.PrivatePointer);
}
