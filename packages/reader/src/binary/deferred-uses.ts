import { SpvOp, Trait, opcodeTable } from "@spv2gen/headers";
import { refuse } from "@spv2gen/stage";
import { isContinuation } from "./continuations.ts";
import type { Module, SpirvFunction } from "./module.ts";

function ownerOf(functions: readonly SpirvFunction[], instruction: number): SpirvFunction | undefined {
  let low = 0;
  let high = functions.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (functions[middle]!.end < instruction) low = middle + 1;
    else high = middle;
  }
  return low < functions.length && functions[low]!.start <= instruction ? functions[low] : undefined;
}

/** Types and constants cannot form a cycle, since all that they may name ahead is an address. */
function mayDeclareAhead(module: Module, user: number, definition: number, isForwardPointer: boolean): boolean {
  const target = module.opcode(definition);
  if (target === SpvOp.TypePointer || target === SpvOp.TypeUntypedPointerKHR) return isForwardPointer;
  if (opcodeTable().traits[module.opcode(user)]! & Trait.DeclaresType) return false;
  return target === SpvOp.Function || target === SpvOp.Variable || target === SpvOp.UntypedVariableKHR;
}

/** Judges the uses of ids that were not yet defined, or were defined after the start of an earlier function. */
export function checkDeferredUses(module: Module, uses: readonly number[], forwardPointers: ReadonlySet<number>): void {
  const functions = [...module.functions.values()];
  let owner: SpirvFunction | undefined;
  for (let index = 0; index < uses.length; index += 2) {
    const user = uses[index]!;
    const id = uses[index + 1]!;
    const definition = module.definitions[id]!;
    if (definition === 0) refuse("invalid", "the id is never defined", module.position(user, id));
    if (owner === undefined || user > owner.end) owner = ownerOf(functions, user);
    if (owner !== undefined && definition >= owner.start && definition < owner.end) continue;
    const opcode = module.opcode(user);
    const onlyAnnotates = owner === undefined && module.resultId(user) === 0 && !isContinuation(opcode);
    if (onlyAnnotates) continue;
    if (module.opcode(definition) !== SpvOp.Function && ownerOf(functions, definition) !== undefined)
      refuse("invalid", "the id belongs to another function", module.position(user, id));
    if (
      owner === undefined &&
      definition >= user &&
      !mayDeclareAhead(module, user, definition, forwardPointers.has(id))
    )
      refuse("invalid", "the id is used before its definition", module.position(user, id));
  }
}
