/** Pipes and device-side enqueue need a driver's run-time support, so they are only carried into the IR. */
import { SpvOp, Trait, opcodeTable } from "@spv2gen/headers";
import { Op, Type, type Value } from "@spv2gen/ir";
import type { Handler, Handlers } from "../translator.ts";
import { emitWithResult, pushLeaves } from "./calls.ts";

/** A function operand, which is the block to run, is passed as its SPIR-V id. */
export function carry(op: Op, opcode: SpvOp, hasResult: boolean): Handler {
  return (translator) => {
    const operands: Value[] = [];
    for (let operand = 0; operand < translator.count; operand++) {
      const word = translator.word(operand);
      const isLiteral = opcode === SpvOp.ConstantPipeStorage || translator.unit.spirv.functions.has(word);
      pushLeaves(
        translator,
        operands,
        isLiteral ? translator.func.constant(Type.I32, word) : translator.translatedId(word),
      );
    }
    return hasResult
      ? emitWithResult(translator, op, operands, opcode)
      : translator.builder.emitList(op, Type.Void, operands, opcode);
  };
}

const families: readonly (readonly [op: Op, first: SpvOp, last: SpvOp])[] = [
  [Op.Pipe, SpvOp.ReadPipe, SpvOp.GroupCommitWritePipe],
  [Op.Pipe, SpvOp.ConstantPipeStorage, SpvOp.CreatePipeFromPipeStorage],
  [Op.DeviceEnqueue, SpvOp.EnqueueMarker, SpvOp.BuildNDRange],
  [Op.DeviceEnqueue, SpvOp.GetKernelLocalSizeForSubgroupCount, SpvOp.GetKernelMaxNumSubgroups],
];

export function runtimeHandlers(): Handlers {
  const { traits } = opcodeTable();
  const handlers: Partial<Record<SpvOp, Handler>> = {};
  for (const [op, first, last] of families)
    for (let opcode = first; opcode <= last; opcode++)
      handlers[opcode] = carry(op, opcode, (traits[opcode]! & Trait.HasType) !== 0);
  return handlers;
}
