/** Where an instruction runs, which is what scoreboard distances count. */
import type { Device } from "../device.ts";
import { type Instruction, Pipe, sourceOf } from "../instruction.ts";
import { Format, formatOf, sourceCountOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { ArchitectureRegister, DataType, isArchitecture, isFloatType, isImmediate, typeOf } from "../operand.ts";

function hasDoubleOperand(instruction: Instruction): boolean {
  for (let index = sourceCountOf(instruction) - 1; index >= 0; index--)
    if (typeOf(sourceOf(instruction, index)) === DataType.DF) return true;
  return typeOf(instruction.dst) === DataType.DF;
}

/** Whether the instruction finishes in its own time, and so needs a token. */
export function isOutOfOrder(instruction: Instruction, device: Device): boolean {
  const format = formatOf(instruction.opcode);
  if (format === Format.Send || format === Format.Systolic) return true;
  if (format === Format.Math) return device.hasOutOfOrderMath;
  return device.hasOutOfOrderDoubles && format > Format.Sync && format < Format.Send && hasDoubleOperand(instruction);
}

function pipeOfType(type: DataType): Pipe {
  return type === DataType.DF ? Pipe.Long : isFloatType(type) ? Pipe.Float : Pipe.Integer;
}

/**
 * The in-order pipe that counts this instruction; none counts `nop`, `sync`, `halt` or what is out of order. A device's
 * only pipe is called `Integer`.
 */
export function pipeOf(instruction: Instruction, device: Device): Pipe | undefined {
  const { opcode, dst } = instruction;
  const format = formatOf(opcode);
  if (format <= Format.Sync || opcode === Opcode.Halt || isOutOfOrder(instruction, device)) return undefined;
  if (format === Format.Branch || device.inOrderPipes === 1) return Pipe.Integer;
  if (format === Format.Math) return Pipe.Math;
  if (isArchitecture(dst, ArchitectureRegister.Scalar) && isImmediate(instruction.src0)) return Pipe.Scalar;
  return pipeOfType(typeOf(dst));
}

/** The pipe that a bare `@n` on this instruction means: the one that would have made its sources. */
export function inferredPipeOf(instruction: Instruction, device: Device): Pipe | undefined {
  if (device.inOrderPipes === 1) return Pipe.Integer;
  const format = formatOf(instruction.opcode);
  if (format <= Format.Sync || format >= Format.Send) return undefined;
  let pipe = Pipe.Float;
  for (let index = sourceCountOf(instruction) - 1; index >= 0; index--) {
    const own = pipeOfType(typeOf(sourceOf(instruction, index)));
    if (own === Pipe.Long) return device.hasOutOfOrderDoubles ? undefined : own;
    if (own === Pipe.Integer) pipe = own;
  }
  return pipe;
}

/** An instruction has finished once more than this many of its pipe have followed it, and needs no wait. */
export function pipeDepth(pipe: Pipe): number {
  return pipe === Pipe.Math ? 18 : pipe === Pipe.Long ? 15 : pipe === Pipe.Scalar ? 2 : 11;
}
