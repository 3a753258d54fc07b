/** Where an instruction runs, which is what scoreboard distances count. */
import { type Instruction, Pipe, sourceOf } from "../instruction.ts";
import { Format, formatOf, sourceCountOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { DataType, isFloatType, typeOf } from "../operand.ts";

/** Whether the instruction finishes in its own time, and so needs a token. */
export function isOutOfOrder(instruction: Instruction): boolean {
  const format = formatOf(instruction.opcode);
  return format === Format.Send || format === Format.Systolic;
}

function pipeOfType(type: DataType): Pipe {
  return type === DataType.DF ? Pipe.Long : isFloatType(type) ? Pipe.Float : Pipe.Integer;
}

/** The in-order pipe that counts this instruction; none counts `nop`, `sync`, `halt` or what is out of order. */
export function pipeOf(instruction: Instruction): Pipe | undefined {
  switch (formatOf(instruction.opcode)) {
    case Format.Basic:
    case Format.Ternary:
    case Format.Boolean:
      return pipeOfType(typeOf(instruction.dst));
    case Format.Math:
      return Pipe.Math;
    case Format.Branch:
      return instruction.opcode === Opcode.Halt ? undefined : Pipe.Integer;
    default:
      return undefined;
  }
}

/** The pipe that a bare `@n` on this instruction means: the one that would have made its sources. */
export function inferredPipeOf(instruction: Instruction): Pipe | undefined {
  const format = formatOf(instruction.opcode);
  if (format <= Format.Sync || format >= Format.Send) return undefined;
  let pipe = Pipe.Float;
  for (let index = sourceCountOf(instruction) - 1; index >= 0; index--) {
    const own = pipeOfType(typeOf(sourceOf(instruction, index)));
    if (own === Pipe.Long) return own;
    if (own === Pipe.Integer) pipe = own;
  }
  return pipe;
}

/** An instruction has finished once more than this many of its pipe have followed it, and needs no wait. */
export function pipeDepth(pipe: Pipe): number {
  return pipe === Pipe.Math ? 18 : pipe === Pipe.Long ? 15 : 11;
}
