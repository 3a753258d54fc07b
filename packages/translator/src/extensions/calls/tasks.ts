/**
 * A task runs when it is started, and its result joins a ring. Each work-item has a pool of rings in private memory, since a
 * sequence may outlive the function that creates it. A sequence is the address of its ring.
 */
import { SpvOp } from "@spv2gen/headers";
import { type Builder, type Func, Op, Type, type Value, elementType, noValue } from "@spv2gen/ir";
import { Stop, alignUp, checkLimit } from "@spv2gen/stage";
import { load, memoryType } from "../../instructions/memory-access.ts";
import type { Linker } from "../../linker.ts";
import { addPrivateVariable } from "../../shaders/private-variables.ts";
import { type TermBuilder, type Word, termsAt } from "../../term-builder.ts";
import type { Translated, Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks } from "../extension.ts";
import {
  type Callee,
  Callees,
  argumentLeaves,
  functionOperand,
  namedFunctions,
  stopIf,
  writeDispatch,
} from "./dispatch.ts";
import { isolateTasks, startsTasks } from "./task-threads.ts";

/** The words at the start of a ring. The pool itself starts with a bit for each ring in use. */
enum Field {
  Function,
  PoolBit,
  Capacity,
  Stride,
  Oldest,
  Count,
  Size,
}

const wordBytes = 4;
const pointerBytes = 8;
const leastCapacity = 8;
const unbounded = 2 ** 31 - 1;
const spareRings = 7;
const mostRings = 32;

const empty = (builder: Builder, pool: Value): void =>
  void builder.store(builder.integer(Type.I32, 0), pool, wordBytes);

class Pool {
  readonly callees = new Callees();
  rings = spareRings;
  alignment = pointerBytes;
  resultBytes = 0;
  #variable: number | undefined;
  readonly #linker: Linker;

  constructor(linker: Linker) {
    this.#linker = linker;
  }

  get headerBytes(): number {
    return alignUp(Field.Size * wordBytes, this.alignment);
  }
  get ringBytes(): number {
    return this.headerBytes + alignUp(this.resultBytes, this.alignment);
  }

  addressIn(func: Func): Value {
    const bytes = this.headerBytes + this.rings * this.ringBytes;
    checkLimit("privateBytes", bytes, { function: func.name });
    this.#variable ??= addPrivateVariable(this.#linker, { bytes, alignment: this.alignment, initialize: empty });
    return func.globalAddress(Type.PrivatePointer, this.#variable);
  }
}

const makePool = (linker: Linker): Pool => new Pool(linker);

/** `at` is the instruction that creates the ring. */
function shapeOf({ words }: Unit["spirv"], at: number, result: SpirvType): { capacity: number; stride: number } {
  if (!result.hasValues) return { capacity: unbounded, stride: 0 };
  const [finished, running] = [words[at + 6]!, words[at + 7]!];
  return { capacity: Math.max(finished + running, leastCapacity), stride: alignUp(result.bytes, pointerBytes) };
}

function sizePool(unit: Unit): void {
  const pool = unit.linker.shared(makePool);
  for (const { at, definition } of namedFunctions(unit, SpvOp.TaskSequenceCreateINTEL)) {
    const { result } = pool.callees.add(definition);
    const { capacity, stride } = shapeOf(unit.spirv, at, result);
    pool.rings = Math.min(pool.rings + 1, mostRings);
    pool.alignment = Math.max(pool.alignment, result.alignment);
    pool.resultBytes = Math.max(pool.resultBytes, capacity * stride);
  }
}

/** The code of one instruction. */
class Sequences {
  readonly builder: TermBuilder;
  readonly pool: Pool;
  readonly #translator: Translator;

  constructor(translator: Translator) {
    this.#translator = translator;
    this.builder = termsAt(translator);
    this.pool = translator.unit.linker.shared(makePool);
  }

  /** The ring of operand 0. */
  ring(): Value {
    const type = this.#translator.typeOf(0, SpvOp.TypeTaskSequenceINTEL);
    return this.builder.emit(Op.IntToPtr, Type.PrivatePointer, this.#translator.translated(0, type) as Value);
  }
  get(start: Value, field = 0): Word {
    const { builder } = this;
    return builder.term(builder.load(Type.I32, builder.offset(start, field * wordBytes), wordBytes));
  }
  set(start: Value, field: number, word: Word): void {
    this.builder.store(word.value, this.builder.offset(start, field * wordBytes), wordBytes);
  }
  /** What lies this many bytes past the header of a ring, or of the pool. */
  after(start: Value, bytes: Word): Value {
    return this.builder.binary(Op.GetElementPtr, start, bytes.add(this.pool.headerBytes).resize(Type.I64, false).value);
  }
  /** An index of less than twice the capacity, brought into the ring. */
  wrapped(ring: Value, index: Word): Word {
    const capacity = this.get(ring, Field.Capacity);
    return index.below(capacity).select(index, index.sub(capacity));
  }
}

function create(translator: Translator): Value {
  if (translator.type.opcode !== SpvOp.TypeTaskSequenceINTEL) translator.invalid("the result type is no task sequence");
  const code = new Sequences(translator);
  const { builder, pool } = code;
  const { number, result } = pool.callees.add(functionOperand(translator));
  const { capacity, stride } = shapeOf(translator.unit.spirv, translator.at, result);
  const start = pool.addressIn(translator.func);
  const used = code.get(start);
  stopIf(builder, used.eq((2 ** pool.rings - 1) | 0).value, Stop.TooManySequences);
  const bit = used.add(1).and(used.not());
  code.set(start, 0, used.or(bit));
  const ring = code.after(start, bit.unary(Op.FirstBitLow).mul(pool.ringBytes));
  [number, bit, capacity, stride, 0, 0].forEach((word, field) => code.set(ring, field, used.like(word)));
  return builder.emit(Op.PtrToInt, Type.I64, ring);
}

/** Its parameters are the function's number, the place for its result, and its arguments. */
function writeStarter(func: Func, linker: Linker, parameters: readonly Type[]): void {
  func.attributes.set(startsTasks, "");
  const selector = func.addParameter(Type.I32);
  const place = func.addParameter(Type.PrivatePointer);
  const passed = parameters.map((type) => func.addParameter(type));
  const run = (builder: TermBuilder, callee: Callee): Value => {
    const { result } = callee;
    const index = linker.indexOf(callee);
    if (result.isReturnedInMemory) return builder.emitList(Op.Call, Type.Void, [place, ...passed], index);
    const value = builder.emitList(Op.Call, result.ir, passed, index);
    if (!result.hasValues) return noValue;
    const stored = elementType(result.ir) === Type.I1 ? builder.emit(Op.ZExt, memoryType(result), value) : value;
    return builder.store(stored, place, result.alignment);
  };
  const callees = linker.shared(makePool).callees.taking(parameters);
  writeDispatch(func, selector, callees, (builder, { number }) => builder.integer(Type.I32, number), run);
}

function start(translator: Translator): void {
  const { linker } = translator.unit;
  const leaves = argumentLeaves(translator);
  const code = new Sequences(translator);
  const ring = code.ring();
  const count = code.get(ring, Field.Count);
  stopIf(code.builder, count.eq(code.get(ring, Field.Capacity)).value, Stop.TaskDeadlock);
  code.set(ring, Field.Count, count.add(1));
  const entry = code.wrapped(ring, code.get(ring, Field.Oldest).add(count));
  const place = code.after(ring, entry.mul(code.get(ring, Field.Stride)));
  const parameters = leaves.map((leaf) => translator.func.type(leaf));
  const name = ["task", linker.subgroupSize ?? 0, ...parameters].join(".");
  const starter = linker.helperIndex(name, (func) => writeStarter(func, linker, parameters));
  code.builder.emitList(Op.Call, Type.Void, [code.get(ring, Field.Function).value, place, ...leaves], starter);
}

function getResult(translator: Translator): Translated | void {
  const { type } = translator;
  const code = new Sequences(translator);
  const ring = code.ring();
  const count = code.get(ring, Field.Count);
  stopIf(code.builder, count.eq(0).value, Stop.TaskDeadlock);
  code.set(ring, Field.Count, count.sub(1));
  const oldest = code.get(ring, Field.Oldest);
  code.set(ring, Field.Oldest, code.wrapped(ring, oldest.add(1)));
  if (!type.hasValues) return undefined;
  const place = code.after(ring, oldest.mul(code.get(ring, Field.Stride)));
  // A pointer is queued whole, whatever the addressing model.
  if (type.opcode === SpvOp.TypePointer) return code.builder.load(type.ir, place, type.alignment);
  return load(translator, type, place, type.alignment);
}

function release(translator: Translator): void {
  const code = new Sequences(translator);
  const bit = code.get(code.ring(), Field.PoolBit);
  const pool = code.pool.addressIn(translator.func);
  code.set(pool, 0, code.get(pool).and(bit.not()));
}

export const taskHooks = (unit: Unit): Hooks => ({
  types: { [SpvOp.TypeTaskSequenceINTEL]: (type) => void unit.types.describeHandle(type, "") },
  instructions: {
    [SpvOp.TaskSequenceCreateINTEL]: create,
    [SpvOp.TaskSequenceAsyncINTEL]: start,
    [SpvOp.TaskSequenceGetINTEL]: getResult,
    [SpvOp.TaskSequenceReleaseINTEL]: release,
  },
  onLink: () => sizePool(unit),
  onLinked: isolateTasks,
});
