import { firstNonPhi } from "../edges.ts";
import { type Block, type Func, type Value, noBlock } from "../func.ts";
import { AtomicOperation, type SystemValue } from "../immediates.ts";
import { atomicArithmetic, isBFloatAtomic } from "../meaning/atomics.ts";
import { evaluate } from "../meaning/evaluate.ts";
import { constantBits } from "../meaning/fold.ts";
import type { Module } from "../module.ts";
import { Op } from "../op.ts";
import { hasTrait, opName } from "../opcodes.ts";
import { Trait } from "../traits.ts";
import { AddressSpace, Type, addressSpaceOf, bitsOf, byteSizeOf, elementType, isVector, lengthOf } from "../types.ts";
import { operandTypes } from "../verify/instruction.ts";
import { type Datum, Memory, castAddress, elementsOf, junk, spaceOfGeneric } from "./memory.ts";
import { listOf } from "@spv2gen/stage";

export interface InterpreterHooks {
  readonly systemValue?: (which: SystemValue, type: Type) => bigint;
  /** Asked first about each scalar of arithmetic, and about rows with no meaning here, such as `Op.Builtin`. */
  readonly operation?: (
    op: Op,
    type: Type,
    argTypes: readonly Type[],
    args: readonly bigint[],
    immediate: number,
  ) => bigint | undefined;
  /** A run of more instructions than this throws. */
  readonly stepLimit?: number;
}

function datumOf(type: Type, element: (lane: number) => bigint): Datum {
  const elements = listOf(lengthOf(type), (lane) => BigInt.asUintN(bitsOf(type), element(lane)));
  return isVector(type) ? elements : elements[0]!;
}

const split = (type: Type, bits: bigint): Datum => datumOf(type, (lane) => bits >> BigInt(lane * bitsOf(type)));

/** Runs one work-item, slowly and plainly. A misaligned access throws, as does `unreachable`. */
export class Interpreter {
  readonly memory: Memory = new Memory();
  /** The address of each global. */
  readonly globals: readonly bigint[];
  /** How many instructions have run. */
  steps = 0;
  readonly #module: Module;
  readonly #hooks: InterpreterHooks;

  constructor(module: Module, hooks: InterpreterHooks = {}) {
    const { memory } = this;
    this.#module = module;
    this.#hooks = hooks;
    this.globals = module.globals.map(({ space, bytes, alignment }) => memory.allocate(space, bytes, alignment));
    module.globals.forEach(({ space, bytes, initializer, pointers }, index) => {
      const address = this.globals[index]!;
      const contents = initializer ?? new Uint8Array(space === AddressSpace.Local ? 0 : bytes);
      memory.store(space, address, Type.I8, Array.from(contents, BigInt));
      for (const { offset, target, addend } of pointers)
        memory.store(space, address + BigInt(offset), Type.I64, this.globals[target]! + BigInt(addend));
    });
  }

  call(func: Func, args: readonly Datum[]): Datum | undefined {
    if (func.blocks.length === 0) throw new Error(`${func.name} has no body`);
    const values = new Map<Value, Datum | undefined>(
      func.parameters.map((parameter, index) => [parameter, args[index]]),
    );
    const read = (value: Value): Datum => values.get(value) ?? this.#leaf(func, value);
    for (let block = func.entry, from = noBlock; ;) {
      const body = firstNonPhi(func, block);
      const arriving = new Map<Value, Datum>();
      for (let phi = func.first(block); phi !== body; phi = func.next(phi))
        arriving.set(phi, read(func.arg(phi, func.incomingIndex(phi, from))));
      for (const [phi, datum] of arriving) values.set(phi, datum);
      for (let value = body; ; value = func.next(value)) {
        if (++this.steps > (this.#hooks.stepLimit ?? 1e7)) throw new Error("the step limit was reached");
        const operands = listOf(func.argCount(value), (index) => read(func.arg(value, index)));
        if (func.op(value) === Op.Ret) return operands[0];
        if (hasTrait(func.op(value), Trait.Terminator)) {
          [from, block] = [block, successorTaken(func, value, operands)];
          break;
        }
        values.set(value, this.#execute(func, value, operands));
      }
    }
  }

  #leaf(func: Func, value: Value): Datum {
    if (func.isConstant(value)) return constantBits(func, value);
    if (func.op(value) === Op.GlobalAddress) return this.globals[func.immediate(value)]!;
    if (func.op(value) === Op.Undef) return datumOf(func.type(value), () => junk);
    throw new Error(`value ${value} of ${func.name} is read before it is set`);
  }

  #execute(func: Func, value: Value, args: readonly Datum[]): Datum | undefined {
    const op = func.op(value);
    const type = func.type(value);
    const types = operandTypes(func, value);
    const immediate = func.immediate(value);
    const [first = [], second = [], third = []] = args.map(elementsOf);
    switch (op) {
      case Op.Call:
        return this.call(this.#module.functions[immediate]!, args);
      case Op.StopIf:
        if (first[0] !== 0n) throw new Error("the work-item stops");
        return undefined;
      case Op.StackSave:
      case Op.SpillShare:
        return 0n;
      case Op.Alloca:
      case Op.StackAllocate:
        return this.memory.allocate(AddressSpace.Private, Number(first[0]), immediate);
      case Op.Load:
      case Op.Store:
      case Op.MemoryCopy:
      case Op.MemorySet:
      case Op.Atomic:
      case Op.CompareExchange:
        return this.#access(op, type, types, args, immediate);
      case Op.StackRestore:
      case Op.Barrier:
      case Op.MemoryFence:
        return undefined;
      case Op.BuildVector:
        return args as bigint[];
      case Op.ExtractElement:
        return datumOf(type, () => first[Number(second[0])] ?? junk);
      case Op.InsertElement:
        return datumOf(type, (lane) => (BigInt(lane) === third[0] ? second[0]! : first[lane]!));
      case Op.BitCast:
        return split(
          type,
          first.reduceRight((bits, element) => (bits << BigInt(bitsOf(types[0]!))) | element, 0n),
        );
      default: {
        if (!hasTrait(op, Trait.Elementwise))
          return split(type, this.#scalar(op, type, types, args as bigint[], immediate));
        const at = (lane: number): bigint[] => args.map((arg) => (typeof arg === "bigint" ? arg : arg[lane]!));
        return datumOf(type, (lane) =>
          this.#scalar(op, elementType(type), types.map(elementType), at(lane), immediate),
        );
      }
    }
  }

  #scalar(op: Op, type: Type, types: readonly Type[], args: readonly bigint[], immediate: number): bigint {
    const [a = 0n, b = 0n] = args;
    const [from = Type.Void] = types;
    const hooked = this.#hooks.operation?.(op, type, types, args, immediate);
    if (hooked !== undefined) return hooked;
    if (op === Op.GetElementPtr) return a + BigInt.asIntN(bitsOf(types[1]!), b);
    if (op === Op.AddrSpaceCast) return castAddress(a, addressSpaceOf(from), addressSpaceOf(type));
    if (op === Op.SpaceOf) return BigInt(from === Type.GenericPointer ? spaceOfGeneric(a) : addressSpaceOf(from));
    const result =
      op === Op.SystemValue ? this.#hooks.systemValue?.(immediate, type) : evaluate(op, type, from, args, immediate);
    if (result === undefined) throw new Error(`${opName(op)} needs a hook`);
    return result;
  }

  #access(op: Op, type: Type, types: readonly Type[], args: readonly Datum[], immediate: number): Datum | undefined {
    const { memory } = this;
    const place = (index: number, alignment: number): [AddressSpace, bigint] => {
      const address = args[index] as bigint;
      if (address % BigInt(alignment) !== 0n)
        throw new Error(`${opName(op)} at ${address} is not aligned to ${alignment}`);
      return [addressSpaceOf(types[index]!), address];
    };
    if (op === Op.Load) return memory.load(...place(0, immediate), type);
    if (op === Op.Store) {
      memory.store(...place(1, immediate), types[0]!, args[0]!);
      return undefined;
    }
    const [, operand, last] = args as bigint[];
    if (op === Op.MemoryCopy || op === Op.MemorySet) {
      const bytes = listOf(Number(last), (offset) => {
        if (op === Op.MemorySet) return operand!;
        const [space, address] = place(1, immediate);
        return memory.load(space, address + BigInt(offset), Type.I8) as bigint;
      });
      memory.store(...place(0, immediate), Type.I8, bytes);
      return undefined;
    }
    const target = place(0, byteSizeOf(type));
    const old = memory.load(...target, type) as bigint;
    let updated = immediate === (AtomicOperation.Load as number) ? old : operand!;
    const combine = atomicArithmetic[immediate as AtomicOperation];
    const number = isBFloatAtomic(immediate) ? Type.BF16 : type;
    if (op === Op.CompareExchange) updated = old === operand ? last! : old;
    else if (combine !== undefined) updated = evaluate(combine, number, number, [old, operand!], 0)!;
    memory.store(...target, type, updated);
    return old;
  }
}

function successorTaken(func: Func, terminator: Value, operands: readonly Datum[]): Block {
  const successors = func.successors(func.block(terminator));
  if (func.op(terminator) === Op.Unreachable) throw new Error("unreachable was reached");
  if (func.op(terminator) === Op.Br) return successors[operands[0] === 0n ? 1 : 0]!;
  return successors[Math.max(0, operands.indexOf(operands[0]!, 1))]!;
}
