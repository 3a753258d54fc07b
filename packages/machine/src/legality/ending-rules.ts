/** The workarounds at the start and the end of a thread. */
import { type Instruction, InstructionOption } from "../instruction.ts";
import { dstLengthOf } from "../messages/descriptor.ts";
import { CacheControl, isLscAtomic, isLscUnit, lscCacheControlOf } from "../messages/lsc.ts";
import { OpcodeTrait, hasTrait } from "../opcode-table.ts";
import { Opcode, SharedFunction } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  isArchitecture,
  isFloatType,
  isImmediate,
  isIndirect,
  perRowAddress,
  registerOf,
  typeOf,
  verticalStrideOf,
} from "../operand.ts";
import { Space, isFenceOf, isWrite, memoryUseOf } from "./message-facts.ts";
import { type SequenceRule, drainsPipes, endsRun, endsThread, indicesOf, neighbourOf } from "./sequence.ts";

const largeRegisterCount = 256;
/** The policies under which the first-level cache holds a store until it is done. */
const keptStores = [CacheControl.WriteBackWriteBack, CacheControl.StreamingUncached, CacheControl.StreamingCached];

const ignoresMask = ({ options }: Instruction): boolean => (options & InstructionOption.NoMask) !== 0;

/** The ends of thread that do not have what `isWanted` picks before them, with no branch or `spoils` between. */
function endsWithout(
  code: readonly Instruction[],
  isWanted: (instruction: Instruction) => boolean,
  spoils: (instruction: Instruction) => boolean,
): number[] {
  return indicesOf(code, endsThread).filter((end) => {
    for (let index = end - 1; index >= 0; index--) {
      if (isWanted(code[index]!)) return false;
      if (endsRun(code[index]!) || spoils(code[index]!)) break;
    }
    return true;
  });
}

function endsUnfenced(
  code: readonly Instruction[],
  space: Space,
  needsFence: (send: Instruction) => boolean,
): number[] {
  if (!code.some(needsFence)) return [];
  return endsWithout(code, (send) => isFenceOf(memoryUseOf(send), space), needsFence);
}

function writesIn(send: Instruction, local: boolean): boolean {
  const use = memoryUseOf(send);
  return isWrite(use) && (use.space === Space.Local) === local;
}

function isUncachedWrite(send: Instruction): boolean {
  const use = memoryUseOf(send);
  if (!isWrite(use) || use.space !== Space.Global) return false;
  if (!isLscUnit(send.subfunction)) return true;
  return isLscAtomic(use.operation)
    ? dstLengthOf(send.descriptor) === 0
    : !keptStores.includes(lscCacheControlOf(send.descriptor));
}

const writesAccumulator = ({ dst }: Instruction): boolean => isArchitecture(dst, ArchitectureRegister.Accumulator);

export const changesAccumulator = (instruction: Instruction): boolean =>
  writesAccumulator(instruction) ||
  hasTrait(instruction.opcode, OpcodeTrait.WritesAccumulator) ||
  (instruction.options & InstructionOption.AccumulatorWrite) !== 0;

const endsStage = ({ subfunction: unit }: Instruction): boolean =>
  unit === (SharedFunction.Urb as number) || unit === (SharedFunction.RenderCache as number);

const clearsAccumulator = (move: Instruction): boolean =>
  move.opcode === Opcode.Mov &&
  writesAccumulator(move) &&
  registerOf(move.dst) === (ArchitectureRegister.Accumulator as number) &&
  typeOf(move.dst) === DataType.F &&
  move.lanes === 16 &&
  ignoresMask(move) &&
  isImmediate(move.src0) &&
  move.immediate === 0;

function followsSelects(code: readonly Instruction[], end: number): boolean {
  const last = neighbourOf(code, end, -1);
  const selects = [code[last], code[neighbourOf(code, last, -1)]].filter((select) => select?.opcode === Opcode.Csel);
  return new Set(selects.map((select) => isFloatType(typeOf(select!.dst)))).size === 2;
}

export const endingRules: readonly SequenceRule[] = [
  {
    name: "unmasked-start",
    says: "a kernel's first instruction has NoMask",
    source: "vISA addEmaskSetupProlog",
    workaround: "startWithNoMask",
    breakers: (code) => (code.some(endsThread) && !ignoresMask(code[0]!) ? [0] : []),
  },
  {
    name: "cleared-addresses",
    says: "all of a0 is written, with NoMask, before a source has an address for each row",
    source: "vISA resetA0",
    workaround: "clearAddressRegister",
    breakers(code, { addressSubregisters }) {
      const first = code.findIndex(({ src0 }) => isIndirect(src0) && verticalStrideOf(src0) === perRowAddress);
      const fills = (write: Instruction): boolean =>
        isArchitecture(write.dst, ArchitectureRegister.Address) &&
        write.lanes === addressSubregisters &&
        ignoresMask(write);
      return first < 0 || code.slice(0, first).some(fills) ? [] : [first];
    },
  },
  {
    name: "fenced-writes",
    says: "a kernel that writes memory fences it, and local memory apart, just before it ends",
    source: "vISA insertFenceBeforeEOT",
    workaround: "fenceWritesBeforeEnd",
    breakers: (code) => [
      ...endsUnfenced(code, Space.Global, (send) => writesIn(send, false)),
      ...endsUnfenced(code, Space.Local, (send) => writesIn(send, true)),
    ],
  },
  {
    name: "fenced-uncached-writes",
    says: "a kernel with an atomic that has no result, or a store that the first-level cache does not keep, fences just before it ends",
    source: "vISA insertFenceBeforeEOT",
    workaround: "fenceUncachedWritesBeforeEnd",
    breakers: (code) => endsUnfenced(code, Space.Global, isUncachedWrite),
  },
  {
    name: "cleared-accumulator",
    says: "16 floats of acc0 are cleared, with NoMask, just before a thread ends, but for a graphics stage that changes no accumulator",
    source: "vISA HWWorkaround; Mesa Wa_14010017096",
    workaround: "clearAccumulatorBeforeEnd",
    breakers: (code) =>
      endsWithout(code, clearsAccumulator, writesAccumulator).filter(
        (end) => !endsStage(code[end]!) || code.some(changesAccumulator),
      ),
  },
  {
    name: "selects-before-end",
    says: "with 256 registers, a csel of words and a csel of floats come just before the end of a thread",
    source: "vISA insertDummyCsel",
    workaround: "selectBeforeEnd",
    breakers: (code, _, __, registerCount) =>
      registerCount === largeRegisterCount
        ? indicesOf(code, endsThread).filter((end) => !followsSelects(code, end))
        : [],
  },
  {
    name: "drained-end",
    says: "the end of a thread waits for all in-order work",
    source: "vISA SBDDD",
    workaround: "waitBeforeEnd",
    breakers: (code, device) => indicesOf(code, endsThread).filter((end) => !drainsPipes(code, end, device)),
  },
  {
    name: "instruction-after-end",
    says: "an instruction follows the end of a thread",
    source: "vISA HWWorkaround",
    workaround: "nopAfterEnd",
    breakers: (code) =>
      indicesOf(code, endsThread).filter((end) => (code[end + 1]?.opcode ?? Opcode.Illegal) === Opcode.Illegal),
  },
];
