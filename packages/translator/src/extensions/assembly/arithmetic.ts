/** Runs the instructions that work channel by channel on registers. */
import { Op, Type, floatType, integerType } from "@spv2gen/ir";
import type { Word } from "../../term-builder.ts";
import { type Assembly, type Channels, type Operand, isNull, offsetsOf } from "./assembly.ts";
import { type VisaType, convert, isReal, saturate, visaType } from "./numbers.ts";
import type { Inputs, Operation } from "./operations.ts";
import type { Statement } from "./syntax.ts";
import { listOf } from "@spv2gen/stage";

/** Writes what `compute` gives for each destination. Every turn reads before any writes, as one instruction does. */
function run(
  assembly: Assembly,
  statement: Statement,
  destinations: readonly Operand[],
  compute: (channels: Channels) => Word[],
): void {
  const { gatherer } = assembly;
  const turns = assembly.turnsOf(statement).map((channels) => {
    const before = gatherer.divergentResults;
    const predicate = assembly.predicateOf(statement, channels);
    const words = compute(channels).map(
      (word, index) => predicate?.select(word, assembly.read(destinations[index]!, channels)) ?? word,
    );
    return { channels, words, isUniform: gatherer.divergentResults === before };
  });
  for (const { channels, words, isUniform } of turns)
    destinations.forEach((destination, index) =>
      assembly.writeAt(destination, offsetsOf(destination, channels), words[index]!, isUniform),
    );
}

/** The type that holds every source's value, as far as the operation can tell. */
function workingType(
  operation: Operation,
  sources: readonly Operand[],
  result: VisaType,
  saturates: boolean,
): VisaType {
  const types = sources.map(({ type }) => type);
  if (types.some(isReal)) {
    const reals = [...types, result].filter(isReal).map(({ bytes, kind }) => (kind === "bfloat" ? 4 : bytes));
    return visaType(floatType(8 * Math.max(...reals, operation.takes === "reals" ? 4 : 0)), "float");
  }
  if (operation.takes === "words") return visaType(Type.I32, result.kind === "signed" ? "signed" : "unsigned");
  const hasUnsigned = (bytes: number): boolean =>
    types.some((type) => type.kind === "unsigned" && type.bytes === bytes);
  const hasSign = sources.some(({ type, modifier }) => type.kind === "signed" || modifier?.startsWith("-"));
  const isWide =
    saturates ||
    [...types, result].some((type) => type.bytes === 8 && !isReal(type)) ||
    (operation.isOrdered === true && hasSign && hasUnsigned(4));
  const isUnsigned = hasUnsigned(isWide ? 8 : 4);
  return visaType(isWide ? Type.I64 : Type.I32, isUnsigned ? "unsigned" : "signed");
}

function readAs(assembly: Assembly, operand: Operand, channels: Channels, type: VisaType): Word {
  const { modifier = "" } = operand;
  let word = convert({ word: assembly.read(operand, channels), type: operand.type }, type);
  if (modifier.endsWith("abs") && operand.type.kind !== "unsigned") word = word.abs();
  if (modifier === "~" && isReal(type)) assembly.refuse("invalid", "a float has no complement");
  return modifier === "~" ? word.not() : modifier.startsWith("-") ? word.neg() : word;
}

/** A move that changes no bit only renames bytes. */
function copy(assembly: Assembly, statement: Statement, destination: Operand, source: Operand): void {
  const { bytes } = source.type;
  assembly.turnsOf(statement);
  listOf(statement.size, (channel) => assembly.bytesAt(source, source.elementOf(channel) * bytes, bytes)).forEach(
    (element, channel) => assembly.setBytes(destination, destination.elementOf(channel) * bytes, element),
  );
}

function isCopy({ name, predicate, suffixes }: Statement, { type: to }: Operand, { type, modifier }: Operand): boolean {
  const keepsBits = type.bytes === to.bytes && (type.kind === to.kind || !(isReal(type) || isReal(to)));
  return name === "mov" && keepsBits && predicate === undefined && modifier === undefined && suffixes.length === 0;
}

function checkForm(
  assembly: Assembly,
  { name, suffixes }: Statement,
  { takes }: Operation,
  operands: readonly Operand[],
): void {
  const pattern = name === "cmp" ? /^(?:eq|ne|[lg][te])$/ : name === "bfn" ? /^x[\da-f]{1,2}$/ : /^(?:sat)?$/;
  if (!pattern.test(suffixes.join(".")))
    assembly.refuse("unsupported", `${name} cannot have the suffix "${suffixes.join(".")}"`);
  const fits = ({ type }: Operand): boolean =>
    takes === undefined ||
    (takes === "reals" ? isReal(type) : !isReal(type) && (takes === "integers" || type.bytes <= 4));
  if (!operands.every(fits)) assembly.refuse("invalid", `${name} cannot have operands of these types`);
  const predicates = operands.filter(({ isPredicate }) => isPredicate).length;
  const mayHave =
    name === "cmp" ? Number(operands[0]!.isPredicate === true) : /^(?:and|x?or|not)$/.test(name) ? operands.length : 0;
  if (predicates !== 0 && predicates !== mayHave)
    assembly.refuse("unsupported", `${name} cannot have a predicate as this operand`);
}

export function runOperation(assembly: Assembly, statement: Statement, operation: Operation): void {
  const texts = assembly.operandsOf(statement, operation.sources + 1);
  if (isNull(texts[0]!)) return;
  const operands = texts.map((text) => assembly.operand(text, statement));
  const [destination, ...sources] = operands as [Operand, ...Operand[]];
  checkForm(assembly, statement, operation, operands);
  if (isCopy(statement, destination, sources[0]!)) return copy(assembly, statement, destination, sources[0]!);
  const { suffixes, name } = statement;
  const result = destination.type;
  const saturates = suffixes.includes("sat");
  if (
    saturates &&
    (operation.takes === "words" || (name !== "mov" && sources.some(({ type }) => type.ir === Type.I64)))
  )
    assembly.refuse("unsupported", `${name} cannot saturate on these types`);
  const type = workingType(operation, sources, name === "cmp" ? sources[0]!.type : result, saturates);
  run(assembly, statement, [destination], (channels) => {
    const word = operation.compute({
      words: sources.map((source) => readAs(assembly, source, channels, type)) as unknown as Inputs["words"],
      isSigned: type.kind === "signed",
      isReal: isReal(type),
      types: sources.map((source) => source.type),
      result,
      suffixes,
    });
    if (destination.isPredicate) return [word.resize(Type.I1, false).resize(Type.I8, false)];
    if (name === "cmp") return [word.resize(integerType(8 * result.bytes), true).cast(Op.BitCast, result.ir)];
    return [(saturates ? saturate : convert)({ word, type }, result)];
  });
}

/** Its predicate chooses between the sources, and every channel is written. */
export function runSelect(assembly: Assembly, statement: Statement): void {
  const operands = assembly.operandsOf(statement, 3).map((text) => assembly.operand(text, statement));
  const [destination, ...sources] = operands as [Operand, Operand, Operand];
  const operation: Operation = { sources: 2, isOrdered: true, compute: ({ words: [first] }) => first };
  checkForm(assembly, statement, operation, operands);
  const saturates = statement.suffixes.length > 0;
  const type = workingType(operation, sources, destination.type, saturates);
  run(assembly, { ...statement, predicate: undefined }, [destination], (channels) => {
    const [first, second] = sources.map((source) => readAs(assembly, source, channels, type));
    const word = assembly.predicateOf(statement, channels)?.select(first!, second!) ?? first!;
    return [(saturates ? saturate : convert)({ word, type }, destination.type)];
  });
}

/** `addc` and `subb`, whose second destination gets the carry or the borrow. */
export function runCarry(assembly: Assembly, statement: Statement): void {
  const operands = assembly.operandsOf(statement, 4).map((text) => assembly.operand(text, statement));
  if (statement.suffixes.length > 0 || operands.some(({ type, modifier }) => type.ir !== Type.I32 || modifier))
    assembly.refuse("unsupported", `${statement.name} takes plain 32-bit integers`);
  run(assembly, statement, operands.slice(0, 2), (channels) => {
    const [a, b] = operands.slice(2).map((source) => assembly.read(source, channels)) as [Word, Word];
    const [result, carries] = statement.name === "addc" ? [a.add(b), a.add(b).below(a)] : [a.sub(b), a.below(b)];
    return [result, carries.resize(Type.I32, false)];
  });
}

/** A scalar gives each channel one of its bits, and a vector the lowest of each element. */
export function runSetPredicate(assembly: Assembly, statement: Statement): void {
  const [destination, source] = assembly.operandsOf(statement, 2).map((text) => assembly.operand(text, statement)) as [
    Operand,
    Operand,
  ];
  if (!destination.isPredicate || isReal(source.type))
    assembly.refuse("invalid", "setp sets a predicate from an integer");
  const isScalar = source.elementOf(statement.size - 1) === 0;
  run(assembly, statement, [destination], (channels) => {
    const word = assembly.read(source, channels).resize(Type.I32, false);
    const shift = isScalar ? assembly.gatherer.table(channels) : word.like(0);
    return [word.lshr(shift).and(1).resize(Type.I8, false)];
  });
}
