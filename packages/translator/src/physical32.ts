/**
 * Under Physical32 addressing a pointer takes four bytes in memory, but the IR's pointers stay 64 bits wide. So buffers
 * may lie anywhere, unless their addresses pass through memory or through integers: see `narrow-addresses.ts`.
 */
import { SpvOp } from "@spv2gen/headers";
import { Type } from "@spv2gen/ir";
import type { SpirvFunction } from "@spv2gen/reader";
import type { Translator } from "./translator.ts";
import type { Unit } from "./unit.ts";

/**
 * The variables of pointer type that are only loaded and stored, as those of unoptimized code are. No one can see their
 * size, so they keep all 64 bits. Any other word that equals a variable's id counts as a use, which errs on the safe side.
 */
export function findWideVariables({ spirv, types }: Unit, source: SpirvFunction): Set<number> {
  const { words } = spirv;
  const wide = new Set<number>();
  for (let at = source.start; at < source.end; at = spirv.next(at)) {
    const opcode = spirv.opcode(at);
    if (opcode === SpvOp.Variable || opcode === SpvOp.UntypedVariableKHR) {
      wide.delete(words[types.initializerOf(at)]!);
      if (types.heldId(at) !== 0 && types.peek(types.heldId(at), at).opcode === SpvOp.TypePointer)
        wide.add(words[at + 2]!);
    } else if (opcode === SpvOp.Store) wide.delete(words[at + 2]!);
    else if (
      opcode !== SpvOp.Load &&
      opcode !== SpvOp.Line &&
      opcode !== SpvOp.LifetimeStart &&
      opcode !== SpvOp.LifetimeStop
    )
      for (let offset = at + 1; offset < spirv.next(at); offset++) wide.delete(words[offset]!);
  }
  return wide;
}

/** A generic pointer's high bits say which space it points into, so 32 bits cannot stand for one. */
export function checkNarrowPointer(translator: Translator, type: Type): void {
  if (type === Type.GenericPointer)
    translator.unsupported(
      "under Physical32 addressing, a Generic pointer cannot be kept in memory or made from an integer",
    );
}
