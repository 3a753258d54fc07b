/** Prepares an instruction that computes: gather, operate, convert, scatter, set flags. */
import {
  ArchitectureRegister,
  Condition,
  DataType,
  type Instruction,
  InstructionOption,
  Modifier,
  Opcode,
  type Operand,
  OpcodeTrait,
  hasTrait,
  horizontalStrideOf,
  isArchitecture,
  isFloatType,
  isMathMacro,
  isNull,
  modifierOf,
  opcodeTable,
  perRowAddress,
  region,
  sourceCountOf,
  sourceOf,
  typeOf,
  typeSize,
  withRegion,
  withType,
} from "@spv2gen/machine";
import { unimplemented } from "../fault.ts";
import { formatOfType } from "../numbers/formats.ts";
import { Place, type Shape } from "../registers.ts";
import type { Thread } from "../thread.ts";
import { accumulatorOperation, accumulatorWriter, keepExcess } from "./accumulator.ts";
import { compare } from "./compare.ts";
import { conversion, flushDenormals, wrapToType } from "./convert.ts";
import { floatOperation } from "./float.ts";
import { narrowOperation } from "./integer.ts";
import { Domain, isWideType, scatter } from "./lane-values.ts";
import {
  a,
  aHigh,
  b,
  bHigh,
  c,
  cHigh,
  enabledLanes,
  maxLanes,
  predicatedLanes,
  result,
  resultHigh,
  runningLanes,
  writeFlags,
} from "./lanes.ts";
import { Location } from "./location.ts";
import { macroOperation } from "./macros.ts";
import { mathOperation } from "./math.ts";
import { Source } from "./operands.ts";
import { orderWide, wideOperation } from "./wide.ts";

export interface Arithmetic {
  readonly run: (thread: Thread) => void;
  /** These must be resolved before each run. */
  readonly indirect: readonly Location[];
}

/** Fills `result`. Gives the flag bits, if the operation makes them itself. */
type Compute = (thread: Thread, enabled: number, count: number) => number | void;

const lows = [a, b, c];
const highs = [aHigh, bHigh, cHigh];
const zeros = new Float64Array(maxLanes);

const unsignedOfSize = (size: number): DataType => DataType.UB + Math.log2(size);
const asBits = (operand: Operand): Operand => withType(operand, unsignedOfSize(typeSize(typeOf(operand))));

const moves = (opcode: Opcode): boolean => opcode === Opcode.Mov || opcode === Opcode.Movi || opcode === Opcode.Smov;

/** Whether floats are only copied, so that denormals and the payloads of NaNs survive. */
function copiesBits({ opcode, condition, options, dst }: Instruction, sources: readonly Operand[]): boolean {
  if (!moves(opcode) && opcode !== Opcode.Sel) return false;
  if (condition !== Condition.None || options & InstructionOption.Saturate || !isFloatType(typeOf(dst))) return false;
  return sources.every((source) => typeOf(source) === typeOf(dst) && modifierOf(source) === Modifier.None);
}

function domainOf({ opcode }: Instruction, dst: Operand, sources: readonly Operand[]): Domain {
  if (sources.some((source) => isFloatType(typeOf(source)))) return Domain.Float;
  if ([dst, ...sources].some((operand) => isWideType(typeOf(operand)))) return Domain.Wide;
  const multiplies = opcode === Opcode.Mul || opcode === Opcode.Mad;
  return multiplies && sources.slice(-2).every((source) => typeSize(typeOf(source)) === 4)
    ? Domain.Wide
    : Domain.Narrow;
}

function choose(count: number, first: number): void {
  for (let lane = 0; lane < count; lane++) result[lane] = (first >> lane) & 1 ? a[lane]! : b[lane]!;
}

function selection(instruction: Instruction, domain: Domain): Compute {
  const { opcode, condition, lanes: count } = instruction;
  if (opcode === Opcode.Csel) return () => choose(count, compare(condition, count, c, zeros));
  if (condition === Condition.None || domain === Domain.Wide)
    return (thread) => {
      const first =
        condition === Condition.None
          ? predicatedLanes(thread, instruction)
          : compare(condition, count, orderWide(count), zeros);
      choose(count, first);
      if (domain === Domain.Wide)
        for (let lane = 0; lane < count; lane++) resultHigh[lane] = (first >> lane) & 1 ? aHigh[lane]! : bHigh[lane]!;
    };
  const least = condition === Condition.Less || condition === Condition.LessOrEqual;
  if (!least && condition !== Condition.Greater && condition !== Condition.GreaterOrEqual)
    return () => choose(count, compare(condition, count, a, b));
  return () => {
    for (let lane = 0; lane < count; lane++) {
      const x = a[lane]!;
      const y = b[lane]!;
      result[lane] = Number.isNaN(x) ? y : Number.isNaN(y) ? x : least ? Math.min(x, y) : Math.max(x, y);
    }
  };
}

function comparison({ opcode, condition, dst, lanes: count }: Instruction, domain: Domain): Compute {
  return () => {
    let bits =
      domain === Domain.Wide ? compare(condition, count, orderWide(count), zeros) : compare(condition, count, a, b);
    if (opcode === Opcode.Cmpn) {
      const secondIsNaN = compare(Condition.Unordered, count, b, b);
      bits = condition === Condition.NotEqual ? bits & ~secondIsNaN : bits | secondIsNaN;
    }
    if (!isNull(dst)) for (let lane = 0; lane < count; lane++) result[lane] = resultHigh[lane] = -((bits >> lane) & 1);
    return bits;
  };
}

const compares = (opcode: Opcode): boolean => opcode === Opcode.Cmp || opcode === Opcode.Cmpn;
const selects = (opcode: Opcode): boolean => opcode === Opcode.Sel || opcode === Opcode.Csel;

function computation(instruction: Instruction, domain: Domain, shape: Shape): Compute {
  const opcode = moves(instruction.opcode) ? Opcode.Mov : instruction.opcode;
  const missing = (): never =>
    unimplemented(`${opcodeTable[opcode].name} on ${["integers", "64-bit integers", "this type of float"][domain]}`);
  if (compares(opcode)) return comparison(instruction, domain);
  if (selects(opcode))
    return domain === Domain.Wide && opcode === Opcode.Csel ? missing() : selection(instruction, domain);
  if (isMathMacro(instruction)) return macroOperation(instruction);
  if (hasTrait(opcode, OpcodeTrait.ReadsAccumulator | OpcodeTrait.WritesAccumulator))
    return domain === Domain.Wide ? missing() : accumulatorOperation(instruction, shape);
  let operation;
  if (opcode === Opcode.Math) operation = mathOperation(instruction);
  else if (domain === Domain.Float) operation = floatOperation(opcode, instruction);
  else operation = domain === Domain.Wide ? wideOperation(opcode, instruction) : narrowOperation(opcode, instruction);
  const operate = operation ?? missing();
  return (thread, _, count) => operate(count, thread);
}

/** The flag bits of a result, judged as its destination holds it. */
function testResult(condition: Condition, count: number, type: DataType): number {
  const wrapped = isFloatType(type) ? 0 : wrapToType(count, type);
  if (isWideType(type)) for (let lane = 0; lane < count; lane++) result[lane] = resultHigh[lane]! || result[lane]!;
  if (condition !== Condition.Overflow) return compare(condition, count, result, zeros);
  return isFloatType(type) ? unimplemented("the overflow condition on floats") : wrapped;
}

function sourceOperands(instruction: Instruction): Operand[] {
  // The second source of `smov` is a mask of lanes.
  if (instruction.opcode === Opcode.Smov) return [instruction.src0];
  // `movi` is a `mov` whose lanes each have their own address.
  if (instruction.opcode === Opcode.Movi) return [withRegion(instruction.src0, region(perRowAddress, 1, 0))];
  return Array.from({ length: sourceCountOf(instruction) }, (_, index) => sourceOf(instruction, index));
}

export function prepareArithmetic(instruction: Instruction, shape: Shape): Arithmetic {
  const { opcode, condition, options, immediate, immediateHigh } = instruction;
  const named = sourceOperands(instruction);
  const raw = opcode === Opcode.Srnd || copiesBits(instruction, named);
  const operands = raw ? named.map(asBits) : named;
  const dst = raw || compares(opcode) ? asBits(instruction.dst) : instruction.dst;
  const domain = domainOf(instruction, dst, operands);
  const pitch = typeSize(typeOf(dst)) * horizontalStrideOf(dst);
  const sources = operands.map((operand, index) => {
    const bits = [index === 2 ? immediateHigh : immediate, immediateHigh] as const;
    const location = new Location(operand, instruction, shape, false);
    return new Source(location, bits, pitch, domain, hasTrait(opcode, OpcodeTrait.Logic), lows[index]!, highs[index]!);
  });
  const formats = domain === Domain.Float ? operands.map((operand) => formatOfType(typeOf(operand))) : [];
  const compute = computation(instruction, domain, shape);
  const convert = compares(opcode)
    ? undefined
    : conversion(domain, typeOf(dst), (options & InstructionOption.Saturate) !== 0);
  const target = new Location(dst, instruction, shape, true);
  const stores = !isNull(dst);
  const keepsExcess =
    isArchitecture(dst, ArchitectureRegister.Accumulator) && !isFloatType(typeOf(dst)) && !isWideType(typeOf(dst));
  const setsFlags = condition !== Condition.None && !selects(opcode);
  const setsControl = isArchitecture(dst, ArchitectureRegister.Control);
  if (target.place >= Place.ChannelEnable && target.place < Place.State)
    unimplemented("writing to this architecture register");
  const alsoWrites = accumulatorWriter(instruction, shape);

  const run = (thread: Thread): void => {
    const { registers } = thread;
    const enabled = opcode === Opcode.Sel ? runningLanes(thread, instruction) : enabledLanes(thread, instruction);
    if (enabled === 0) return;
    // Nothing is worked out past the last enabled lane.
    const count = 32 - Math.clz32(enabled);
    for (let index = 0; index < sources.length; index++) sources[index]!.read(thread, count);
    for (let index = 0; index < formats.length; index++) flushDenormals(count, lows[index]!, formats[index]!, thread);
    const bits = compute(thread, enabled, count);
    convert?.(count, thread);
    if (stores) scatter(registers, target, enabled, result, resultHigh);
    if (keepsExcess) keepExcess(registers, target, enabled, result, domain === Domain.Wide ? resultHigh : undefined);
    alsoWrites?.(registers, enabled, domain === Domain.Wide ? resultHigh : undefined);
    if (setsFlags) writeFlags(thread, instruction, enabled, bits ?? testResult(condition, count, typeOf(dst)));
    if (setsControl) thread.controlChanged();
  };
  return { run, indirect: [target, ...sources.map(({ location }) => location)].filter(({ isIndirect }) => isIndirect) };
}
