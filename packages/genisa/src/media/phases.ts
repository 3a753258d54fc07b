/** Lowering leaves one of the rows of message phases: a `SetMessagePhaseX` that writes a uniform dword. */
import {
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  integerType,
  isPointer,
  isVector,
  lengthOf,
  mediaLanes,
  opName,
  phaseDwords,
  unsignedValue,
  writtenLane,
} from "@spv2gen/ir";
import { refuse } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { isGroupInvariant } from "../facts.ts";
import { laneId, shuffle } from "../groups/subgroups.ts";
import { high, joined, low } from "../integers/halves.ts";
import { elementsOf, fromBits, toBits } from "../memory/access.ts";
import type { Term } from "../term.ts";

const wordBits = 32;
const phaseBits = phaseDwords * wordBits;
/** How many writes a read looks back over for the one that it would see. */
const longestSearch = 64;

export function isLoweredPhaseWrite(func: Func, write: Value): boolean {
  const isBelow = (index: number, end: number): boolean =>
    func.isConstant(func.arg(write, index)) && unsignedValue(func, func.arg(write, index)) < end;
  return isBelow(1, mediaLanes / phaseDwords) && isBelow(2, phaseDwords) && func.type(func.arg(write, 3)) === Type.I32;
}

function ofLane(word: Term, lane: number): Term {
  return word.isConstant || isGroupInvariant(word.emitter, word.value) ? word : shuffle(word, word.like(lane));
}

function readDword(block: readonly Term[], dword: number): Term {
  const lane = dword % mediaLanes;
  const element = block[Math.floor(dword / mediaLanes)]!;
  const { emitter } = element;
  const { func } = emitter;
  let held = element.value;
  for (let count = 0; count < longestSearch && func.op(held) === Op.SetMessagePhaseX; count++) {
    if (writtenLane(func, held) === lane) return emitter.term(func.arg(held, 3));
    held = func.arg(held, 0);
  }
  return ofLane(func.isConstant(held) ? emitter.term(held) : element, lane);
}

function writeDword(block: Term[], dword: number, word: Term): void {
  const { emitter } = word;
  const lane = dword % mediaLanes;
  const index = Math.floor(dword / mediaLanes);
  const operands = [block[index]!, word.like(Math.floor(lane / phaseDwords)), word.like(lane % phaseDwords), word];
  const values = operands.map(({ value }) => value);
  block[index] = emitter.term(emitter.emitList(Op.SetMessagePhaseX, Type.I32, values));
}

function readElement(block: readonly Term[], bit: number, type: Type): Term {
  const dword = Math.floor(bit / wordBits);
  const word = readDword(block, dword);
  if (bitsOf(type) > wordBits) return fromBits(joined(word, readDword(block, dword + 1)), type);
  return fromBits(word.lshr(bit % wordBits).resize(integerType(bitsOf(type)), false), type);
}

/** Bits that are set in a dword that was read, which may only now have turned out to be a constant. */
function refolded(word: Term, depth = 2): Term {
  const { emitter } = word;
  const { func } = emitter;
  const op = func.op(word.value);
  if (depth === 0 || (op !== Op.And && op !== Op.Or)) return word;
  const [first, second] = [0, 1].map((index) => refolded(emitter.term(func.arg(word.value, index)), depth - 1));
  return first!.isConstant ? first!.binary(op, second!) : word;
}

function writeElement(block: Term[], bit: number, element: Term): void {
  const dword = Math.floor(bit / wordBits);
  const bits = toBits(element);
  if (element.width > wordBits)
    return [low(bits), high(bits)].forEach((half, index) => writeDword(block, dword + index, ofLane(half, 0)));
  const word = ofLane(refolded(bits.resize(Type.I32, false)), 0);
  if (element.width === wordBits) return writeDword(block, dword, word);
  const mask = 2 ** element.width - 1;
  const kept = readDword(block, dword).and(~(mask << (bit % wordBits)));
  writeDword(block, dword, kept.or(word.and(mask).shl(bit % wordBits)));
}

/** Gives each lane the dword, of the phase in one half of an element, that its number modulo 8 names. */
const repeated = (element: Term, half: number): Term =>
  shuffle(
    element,
    laneId(element.emitter)
      .and(phaseDwords - 1)
      .or(half * phaseDwords),
  );

export function lowerPhaseRow(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const type = func.type(value);
  const check = (holds: boolean, message: string): void => {
    if (!holds) refuse("invalid", message, { function: func.name, instruction: opName(op) });
  };
  const blockType = op === Op.CreateMessagePhases ? type : func.type(func.arg(value, 0));
  check(elementType(blockType) === Type.I32, "a block of phases must be i32, or a vector of them");
  if (op === Op.CreateMessagePhases) return emitter.integer(type, 0);
  const numberAt = (index: number, end: number, name: string): number => {
    const operand = func.arg(value, index);
    check(
      func.isConstant(operand) && unsignedValue(func, operand) < end,
      `the ${name} must be a constant below ${end}`,
    );
    return func.immediate(operand);
  };
  const block = elementsOf(emitter, func.arg(value, 0));
  const phase = numberAt(1, (lengthOf(blockType) * mediaLanes) / phaseDwords, "phase");
  const [index, half] = [phase >> 1, phase & 1];
  if (op === Op.GetMessagePhase) return repeated(block[index]!, half).value;
  const given = emitter.term(func.arg(value, func.argCount(value) - 1));
  if (op === Op.SetMessagePhase) {
    const isInPhase = laneId(emitter)
      .and(phaseDwords)
      .eq(half * phaseDwords);
    block[index] = isInPhase.select(half === 0 ? given : repeated(given, 0), block[index]!);
  } else {
    const reads = op === Op.GetMessagePhaseX || op === Op.GetMessagePhaseXV;
    const element = reads ? type : given.type;
    const bits = bitsOf(element);
    check(bits >= 8 && !isVector(element) && !isPointer(element), "an element of a phase must be a number");
    const bit = phase * phaseBits + numberAt(2, phaseBits / bits, "element") * bits;
    if (reads) return readElement(block, bit, type).value;
    writeElement(block, bit, given);
  }
  return emitter.vector(block.map((element) => element.value));
}
