/** What Gen9 asks of every send, whatever its message. */
import { type Instruction, InstructionOption, Predicate } from "../../instruction.ts";
import { dstLengthOf, src0LengthOf } from "../../messages/descriptor.ts";
import { Format } from "../../opcode-table.ts";
import { SharedFunction } from "../../opcodes.ts";
import { isGeneral, registerOf } from "../../operand.ts";
import { type Rule, bytesOf } from "../rule.ts";
import { overlap } from "../send-rules.ts";

const mostResultRegisters = 16;
const endingUnits = [SharedFunction.ThreadSpawner, SharedFunction.Urb, SharedFunction.RenderCache];

/** A length that is in a register is at least 1. */
const src0LengthIn = ({ options, descriptor }: Instruction): number =>
  options & InstructionOption.DescriptorInRegister ? 1 : src0LengthOf(descriptor);
const src1LengthIn = ({ options, src1Length }: Instruction): number =>
  options & InstructionOption.ExtendedDescriptorInRegister ? 1 : src1Length;

export const gen9SendRules: readonly Rule[] = [
  {
    name: "send-shape",
    says: "a send has at most 16 lanes, a first payload in general registers, and at most 16 registers of result",
    source: "Mesa send_restrictions, brw_fs_get_lowered_simd_width",
    formats: [Format.Send],
    isBroken: ({ instruction, lanes }) =>
      lanes > 16 ||
      !isGeneral(instruction.src0) ||
      src0LengthIn(instruction) === 0 ||
      dstLengthOf(instruction.descriptor) > mostResultRegisters,
  },
  {
    name: "send-payload-overlap",
    says: "the two payloads of a send with more than one lane share no register",
    source: "vISA fixSendInst; Mesa send_restrictions",
    workaround: "separateSendSources",
    formats: [Format.Send],
    isBroken: ({ instruction, lanes }) =>
      lanes > 1 && overlap(instruction.src0, src0LengthIn(instruction), instruction.src1, src1LengthIn(instruction)),
  },
  {
    name: "send-last-register",
    says: "a result that overlaps a payload does not reach r127",
    source: "vISA needsToReserveR127; Mesa send_restrictions",
    workaround: "reserveLastRegister",
    formats: [Format.Send],
    isBroken({ instruction, dst, registerCount }) {
      const length = dstLengthOf(instruction.descriptor);
      return (
        registerOf(dst) + length >= registerCount &&
        (overlap(dst, length, instruction.src0, src0LengthIn(instruction)) ||
          overlap(dst, length, instruction.src1, src1LengthIn(instruction)))
      );
    },
  },
  {
    name: "last-send",
    says: "the send that ends a thread goes to the render cache, or with no predicate to the URB or the thread spawner",
    // Mesa's validator has no such rule, and its compiler predicates only the last pixel write, after a discard.
    source:
      "Mesa brw_emit_single_fb_write; vISA G4_BB::isLastInstEOT, by which a predicated send may not end its thread",
    formats: [Format.Send],
    isBroken: ({ instruction: { options, predicate, subfunction } }) =>
      (options & InstructionOption.EndOfThread) !== 0 &&
      ((predicate !== Predicate.None && subfunction !== SharedFunction.RenderCache) ||
        !endingUnits.includes(subfunction)),
  },
  {
    name: "send-types",
    says: "on Atom parts, a send's operands have no 64-bit type",
    source: "vISA HWWorkaround",
    formats: [Format.Send],
    isBroken: ({ operands, device }) =>
      device.fixesLongLanePlaces && operands.some((operand) => bytesOf(operand) === 8),
  },
];
