import { type Func, type Module, Op, type Value, noValue } from "@spv2gen/ir";

export const isEntry = (func: Func): boolean => func.kernel !== undefined || func.linkage === "export";

/** The new index of each item that stays. */
function renumber(used: Uint8Array): Int32Array {
  let count = 0;
  return Int32Array.from(used, (isUsed) => (isUsed ? count++ : -1));
}

/** Removes the functions and globals that no kernel and no export reaches, and renumbers the rest. */
export function removeUnused(module: Module): void {
  const usedFunctions = Uint8Array.from(module.functions, (func) => Number(isEntry(func)));
  const usedGlobals = Uint8Array.from(module.globals, (global) => Number(global.linkage === "export"));
  const reached = module.functions.filter(isEntry);
  /** The instructions that name a function or a global, and the function of each. */
  const mentions: Value[] = [];
  const mentioners: Func[] = [];
  for (const func of reached) {
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        let names = func.op(value) === Op.Call;
        if (names && usedFunctions[func.immediate(value)] === 0) {
          usedFunctions[func.immediate(value)] = 1;
          reached.push(module.functions[func.immediate(value)]!);
        }
        for (let index = usedGlobals.length === 0 ? -1 : func.argCount(value) - 1; index >= 0; index--) {
          const arg = func.arg(value, index);
          if (func.op(arg) !== Op.GlobalAddress) continue;
          usedGlobals[func.immediate(arg)] = 1;
          names = true;
        }
        if (!names) continue;
        mentions.push(value);
        mentioners.push(func);
      }
  }
  const globals = module.globals.filter((_, index) => usedGlobals[index]);
  for (const { pointers } of globals)
    for (const { target } of pointers) {
      if (usedGlobals[target] === 0) globals.push(module.globals[target]!);
      usedGlobals[target] = 1;
    }

  if (reached.length === module.functions.length && !usedGlobals.includes(0)) return;
  const functionNumbers = renumber(usedFunctions);
  const globalNumbers = renumber(usedGlobals);
  mentions.forEach((value, at) => {
    const func = mentioners[at]!;
    if (func.op(value) === Op.Call) func.setImmediate(value, functionNumbers[func.immediate(value)]!);
    for (let index = 0; index < func.argCount(value); index++) {
      const arg = func.arg(value, index);
      if (func.op(arg) === Op.GlobalAddress)
        func.setArg(value, index, func.globalAddress(func.type(arg), globalNumbers[func.immediate(arg)]!));
    }
  });
  module.functions = module.functions.filter((_, index) => usedFunctions[index]);
  module.globals = module.globals
    .filter((_, index) => usedGlobals[index])
    .map((global) => ({
      ...global,
      pointers: global.pointers.map((pointer) => ({ ...pointer, target: globalNumbers[pointer.target]! })),
    }));
}
