/** An instruction has at most 65,535 words, so SPV_INTEL_long_composites lets others continue its operands. */
import { SpvOp } from "@spv2gen/headers";

export function continuationOf(opcode: SpvOp): SpvOp | undefined {
  switch (opcode) {
    case SpvOp.TypeStruct:
      return SpvOp.TypeStructContinuedINTEL;
    case SpvOp.ConstantComposite:
      return SpvOp.ConstantCompositeContinuedINTEL;
    case SpvOp.SpecConstantComposite:
      return SpvOp.SpecConstantCompositeContinuedINTEL;
    case SpvOp.CompositeConstruct:
      return SpvOp.CompositeConstructContinuedINTEL;
    default:
      return undefined;
  }
}

export const isContinuation = (opcode: SpvOp): boolean =>
  (opcode >= SpvOp.TypeStructContinuedINTEL && opcode <= SpvOp.SpecConstantCompositeContinuedINTEL) ||
  opcode === SpvOp.CompositeConstructContinuedINTEL;
