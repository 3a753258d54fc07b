/** What each instruction does for one work-item. */
import { numberOf } from "../floats.ts";
import { type Data, type Operation, demand } from "../program.ts";
import { type Type, countOf, elementOf, offsetOf, partOf, partsOf, targetOf } from "../types.ts";
import { type Meaning, type Widths, elementwise } from "./elementwise.ts";
import { type Address, type Value, known } from "./memory.ts";

type Step = (operands: readonly Value[], operation: Operation, item: number) => Value;

const partAt = (value: Value, index: number): Data => (Array.isArray(value) ? value[index] : (value as Data));
export const elementsOf = (value: Value): bigint[] => (Array.isArray(value) ? value : [value]).map(known<bigint>);

function inserted(whole: Value, type: Type, [first, ...rest]: readonly number[], value: Data): Data {
  if (first === undefined) return value;
  return partsOf(type).map((part, index) =>
    index === first ? inserted(partAt(whole, index), part, rest, value) : partAt(whole, index),
  );
}

const indexOf = (value: Value, type: Type): number => Number(BigInt.asIntN(elementOf(type).bits, known(value)));

function indexInto(whole: Type, value: Value, type: Type): number {
  const index = indexOf(value, type);
  demand(index >= 0 && index < partsOf(whole).length, "an index is in range");
  return index;
}

const bitcast: Step = ([value], { type, operands }) => {
  if (type.kind === "pointer") return value;
  const [from, to] = [elementOf(operands[0]!.type), elementOf(type)];
  const bits = elementsOf(value).reduceRight((high, low) => {
    demand(from.kind !== "float" || !Number.isNaN(numberOf(from.bits, low)), "the bits of a NaN are not read");
    return (high << BigInt(from.bits)) | low;
  }, 0n);
  const element = (_: unknown, index: number): bigint => BigInt.asUintN(to.bits, bits >> BigInt(index * to.bits));
  return type.kind === "vector" ? Array.from({ length: type.count }, element) : bits;
};

const accessChain =
  (hasElement: boolean): Step =>
  (values, { operands }) => {
    const { memory, offset: start } = known<Address>(values[0]);
    let offset = start;
    let type = targetOf(operands[0]!.type);
    if (hasElement) offset += type.bytes * indexOf(values[1], operands[1]!.type);
    for (let at = hasElement ? 2 : 1; at < values.length; at++) {
      const index = indexInto(type, values[at], operands[at]!.type);
      offset += offsetOf(type, index);
      type = partOf(type, index);
    }
    return { memory, offset };
  };

function load(address: Value, type: Type, item: number, index: Value = 0n): Data {
  const { memory, offset } = known<Address>(address);
  return memory.load(type, offset + Number(index) * type.bytes, { item, how: "read" });
}

function store(address: Value, type: Type, value: Value, item: number, index: Value = 0n): undefined {
  const { memory, offset } = known<Address>(address);
  memory.store(type, offset + Number(index) * type.bytes, value as Data, { item, how: "write" });
}

/** The operands that matter follow the pointer, the scope and the semantics. */
const atomic =
  (meaning: Meaning): Step =>
  (values, { name, type, isContended }, item) => {
    const { memory, offset } = known<Address>(values[0]);
    const access = { item, how: isContended ? name : "write" };
    const { bits } = elementOf(type);
    const old = known(memory.load(type, offset, access));
    const widths = { from: bits, to: bits, decorations: undefined };
    const result = meaning(widths, old, known(values.at(-1)), known(values.at(-2)));
    memory.store(type, offset, BigInt.asUintN(bits, result), access);
    return isContended ? undefined : old;
  };

/** The arithmetic that atomics and group instructions name by these suffixes. */
export const combinations: Readonly<Record<string, Meaning>> = Object.fromEntries(
  [
    ...["IAdd", "ISub", "IMul", "FAdd"].map((name) => [name, `Op${name}`]),
    ...["And", "Or", "Xor"].flatMap((name) => ["", "Bitwise", "Logical"].map((of) => [of + name, `OpBitwise${name}`])),
    ...["SMin", "SMax", "UMin", "UMax"].map((name) => [name, `${name[0]}_${name.slice(1)}`.toLowerCase()]),
    ...["FMin", "FMax"].map((name) => [name, name.toLowerCase()]),
  ].map(([suffix, name]) => [suffix, elementwise[name!]]),
);

const unchanged: Step = ([value]) => value;

const steps: Readonly<Record<string, Step>> = {
  ...Object.fromEntries(Object.entries(combinations).map(([name, meaning]) => [`OpAtomic${name}`, atomic(meaning)])),
  OpAtomicIIncrement: atomic((_, old) => old + 1n),
  OpAtomicIDecrement: atomic((_, old) => old - 1n),
  OpAtomicExchange: atomic((_, _old, value) => value),
  OpAtomicCompareExchange: atomic((_, old, comparator, value) => (old === comparator ? value : old)),
  OpLoad: ([address], { type }, item) => load(address, type, item),
  OpStore: ([address, value], { operands }, item) => store(address, operands[1]!.type, value, item),
  vloadn: ([index, address], { type }, item) => load(address, type, item, known(index)),
  vstoren: ([value, index, address], { operands }, item) =>
    store(address, operands[0]!.type, value, item, known(index)),
  OpCopyMemorySized([target, source, size], _, item) {
    const { memory, offset } = known<Address>(target);
    memory.copy(offset, known<Address>(source), Number(size), item);
    return undefined;
  },
  OpAccessChain: accessChain(false),
  OpInBoundsAccessChain: accessChain(false),
  OpPtrAccessChain: accessChain(true),
  OpInBoundsPtrAccessChain: accessChain(true),
  OpPtrCastToGeneric: unchanged,
  OpCopyObject: unchanged,
  OpBitcast: bitcast,
  OpCompositeConstruct: (parts, { type }) => (type.kind === "vector" ? parts.flatMap(elementsOf) : (parts as Data[])),
  OpCompositeExtract: ([whole], { literals }) => (literals as number[]).reduce(partAt, whole),
  OpCompositeInsert: ([part, whole], { type, literals }) => inserted(whole, type, literals as number[], part as Data),
  OpVectorExtractDynamic: ([whole, index], { operands }) =>
    partAt(whole, indexInto(operands[0]!.type, index, operands[1]!.type)),
  OpVectorInsertDynamic: ([whole, part, index], { type, operands }) =>
    inserted(whole, type, [indexInto(type, index, operands[2]!.type)], part as Data),
  OpVectorShuffle([first, second], { operands, literals }) {
    const count = countOf(operands[0]!.type);
    return (literals as number[]).map((at) => (at < count ? partAt(first, at) : partAt(second, at - count)));
  },
  OpSelect: ([condition, yes, no]) =>
    Array.isArray(condition)
      ? elementsOf(condition).map((holds, index) => partAt(holds ? yes : no, index))
      : known(condition)
        ? yes
        : no,
  OpAny: ([conditions]) => BigInt(elementsOf(conditions).includes(1n)),
  OpAll: ([conditions]) => BigInt(!elementsOf(conditions).includes(0n)),
};

/** The function from a work-item's operands to its result. */
export function stepOf({ name, type, operands, decorations }: Operation): Step {
  const meaning = elementwise[name];
  if (meaning === undefined) return steps[name]!;
  const widths: Widths = { from: elementOf(operands[0]!.type).bits, to: elementOf(type).bits, decorations };
  const element = (values: readonly Value[], index: number): bigint => {
    const operand = (at: number): bigint => (at < values.length ? known(partAt(values[at], index)) : 0n);
    return BigInt.asUintN(widths.to, meaning(widths, operand(0), operand(1), operand(2)));
  };
  if (type.kind !== "vector") return (values) => element(values, 0);
  const parts = partsOf(type);
  return (values) => parts.map((_, index) => element(values, index));
}
