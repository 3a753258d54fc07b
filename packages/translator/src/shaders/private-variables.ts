/**
 * Variables outside functions that each invocation has for itself. Until the module is linked they are
 * `GlobalAddress` values of the private space, numbered apart from the globals; then the entry point allocates each, and passes it to the functions that need it.
 */
import { Builder, type Func, type Module, Op, Type, type Value, noBlock } from "@spv2gen/ir";
import type { Linker } from "../linker.ts";
import type { Translator } from "../translator.ts";
import { listOf } from "@spv2gen/stage";

interface Room {
  readonly bytes: number;
  readonly alignment: number;
  /** Runs at the start of each kernel that needs the variable. */
  readonly initialize?: (builder: Builder, address: Value) => void;
}

const listVariables = (): Room[] => [];
const numberVariables = (): Map<number, number> => new Map();

/** The number of a new variable. */
export const addPrivateVariable = (linker: Linker, room: Room): number => linker.shared(listVariables).push(room) - 1;

/** The address of the variable that the translator is at, or of another by its id. */
export function privateAddress({ unit, func, words, at }: Translator, id: number = words[at + 2]!): Value {
  const { linker } = unit;
  const numbers = unit.shared(numberVariables);
  if (!numbers.has(id)) numbers.set(id, addPrivateVariable(linker, unit.types.heldBy(unit.spirv.definitions[id]!)));
  return func.globalAddress(Type.PrivatePointer, numbers.get(id)!);
}

interface Uses {
  /** By a variable's number, the value that stands for it. */
  readonly addresses: Map<number, Value>;
  readonly calls: Value[];
  /** With those of its callees. */
  readonly needed: Set<number>;
}

function usesOf(func: Func): Uses {
  const addresses = new Map<number, Value>();
  const calls: Value[] = [];
  for (let value = 1 as Value; value < func.valueBound; value++) {
    const op = func.op(value);
    if (op === Op.Call && func.block(value) !== noBlock) calls.push(value);
    else if (op === Op.GlobalAddress && func.type(value) === Type.PrivatePointer)
      addresses.set(func.immediate(value), value);
  }
  return { addresses, calls, needed: new Set(addresses.keys()) };
}

function passUpToCallers(module: Module, uses: readonly Uses[]): void {
  const callers = uses.map(() => new Set<number>());
  uses.forEach(({ calls }, caller) => {
    for (const call of calls) callers[module.functions[caller]!.immediate(call)]!.add(caller);
  });
  uses.forEach(({ addresses }, user) => {
    for (const variable of addresses.keys()) {
      const pending = [user];
      for (const callee of pending)
        for (const caller of callers[callee]!) {
          if (uses[caller]!.needed.has(variable)) continue;
          uses[caller]!.needed.add(variable);
          pending.push(caller);
        }
    }
  });
}

export function localizePrivateVariables(linker: Linker): void {
  const module = linker.output;
  const variables = linker.shared(listVariables);
  if (variables.length === 0) return;
  const uses = module.functions.map(usesOf);
  passUpToCallers(module, uses);
  module.functions.forEach((func, index) => {
    const { addresses, calls, needed } = uses[index]!;
    const builder = new Builder(func).at(func.first(func.entry));
    const own = new Map<number, Value>();
    for (const variable of needed) {
      const { bytes, alignment, initialize } = variables[variable]!;
      own.set(
        variable,
        func.kernel ? builder.alloca(Math.max(bytes, 1), alignment) : func.addParameter(Type.PrivatePointer),
      );
      if (func.kernel) initialize?.(builder, own.get(variable)!);
    }
    for (const [variable, address] of addresses) func.replace(address, own.get(variable)!);
    for (const call of calls) {
      const extra = [...uses[func.immediate(call)]!.needed].map((variable) => own.get(variable)!);
      if (extra.length === 0) continue;
      const args = listOf(func.argCount(call), (slot) => func.arg(call, slot));
      builder.at(call);
      func.replace(
        call,
        builder.emitList(Op.Call, func.type(call), [...args, ...extra], func.immediate(call), func.flags(call)),
      );
    }
  });
}
