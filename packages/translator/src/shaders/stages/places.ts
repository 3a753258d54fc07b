/**
 * Inputs and outputs have no addresses. A pointer to one is followed while it is translated, as the words that it stands
 * for: Vulkan lets no such pointer into a call, a phi or memory.
 */
import { type BuiltIn, Decoration, OperandKind, SpvOp, enumerantName } from "@spv2gen/headers";
import { type Value, bitsOf, isFloat, isPointer, lengthOf } from "@spv2gen/ir";
import {
  Interpolation,
  type ShaderStage,
  extended,
  firstLocationSlot,
  mostLocations,
  secondSourceLocation,
  slotOf,
  slotWords,
} from "@spv2gen/stage";
import type { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import { type BuiltInMeaning, stageBuiltIns } from "./built-ins.ts";

/** An index that is known only at run time. */
export interface RunTimeIndex {
  readonly value: Value;
  readonly count: number;
  /** In words. */
  readonly stride: number;
}

export interface Place {
  readonly unit: Unit;
  readonly stage: Exclude<ShaderStage, "compute">;
  /** The `OpVariable`. */
  readonly at: number;
  readonly isOutput: boolean;
  type: SpirvType;
  /** With every run-time index at 0. Undefined for a block whose members say where they are. */
  word: number | undefined;
  indices: readonly RunTimeIndex[];
  /** The type is an array with an element for each vertex. */
  lacksVertex: boolean;
  vertex: Value | undefined;
  /** The slots of the outermost array that it is in. */
  array: { readonly slot: number; readonly slots: number } | undefined;
  builtIn: BuiltInMeaning | undefined;
  isPatch: boolean;
  isFlat: boolean;
  isLinear: boolean;
  /** One of the three perspective modes. */
  sampling: Interpolation;
  stream: number;
}

const invalid = ({ unit, at }: Place, message: string): never => unit.refuse("invalid", message, at);
const idOf = ({ unit, type }: Place): number => unit.spirv.words[type.at + 1]!;

export const wordsPerElement = ({ ir }: SpirvType): number => (bitsOf(ir) === 64 ? 2 : 1);

function slotsOf(type: SpirvType): number {
  if (!type.isAggregate) return Math.ceil((lengthOf(type.ir) * wordsPerElement(type)) / slotWords);
  if (type.opcode !== SpvOp.TypeStruct) return type.length * slotsOf(type.member(0));
  return type.members.reduce((sum, member) => sum + slotsOf(member), 0);
}

export const interpolationOf = ({ isFlat, isLinear, sampling, type }: Place): Interpolation =>
  isFlat || !isFloat(type.ir) || bitsOf(type.ir) === 64
    ? Interpolation.Flat
    : sampling + (isLinear ? Interpolation.Linear : Interpolation.Perspective);

function applyBuiltIn(place: Place, builtIn: BuiltIn): void {
  const meaning = stageBuiltIns[place.stage][Number(place.isOutput)]![builtIn];
  const role = `${place.isOutput ? "an output" : "an input"} of a ${place.stage} shader`;
  if (meaning === undefined)
    place.unit.refuse(
      "unsupported",
      `the built-in ${enumerantName(OperandKind.BuiltIn, builtIn)} is not supported as ${role}`,
      place.at,
    );
  place.builtIn = meaning;
  place.word = typeof meaning.source === "number" ? meaning.source : 0;
  place.isPatch = meaning.isPatch === true;
}

/** Applies the decorations of a variable, or with `member` those of a struct's member. */
function decorate(place: Place, id: number, member?: number): void {
  const { spirv } = place.unit;
  const has = (decoration: Decoration): boolean => spirv.findDecoration(id, decoration, member) !== 0;
  const parameter = (decoration: Decoration): number | undefined =>
    has(decoration) ? spirv.words[spirv.findDecoration(id, decoration, member)] : undefined;
  place.isPatch ||= has(Decoration.Patch);
  place.isFlat ||= has(Decoration.Flat);
  place.isLinear ||= has(Decoration.NoPerspective);
  // A pixel of one sample has it at its centre.
  const hasSamples = place.unit.linker.options.pipeline?.samples !== 1;
  if (hasSamples && has(Decoration.Centroid)) place.sampling = Interpolation.PerspectiveCentroid;
  if (hasSamples && has(Decoration.Sample)) place.sampling = Interpolation.PerspectiveSample;
  if (has(Decoration.PerVertexKHR) || has(Decoration.PerPrimitiveEXT))
    place.unit.refuse("unsupported", "per-vertex and per-primitive inputs of a fragment are not supported", place.at);
  place.stream = parameter(Decoration.Stream) ?? place.stream;
  const builtIn = parameter(Decoration.BuiltIn);
  if (builtIn !== undefined) return applyBuiltIn(place, builtIn);
  const location = parameter(Decoration.Location);
  if (location !== undefined && place.array === undefined)
    place.word = (firstLocationSlot + location + (parameter(Decoration.Index) ?? 0) * secondSourceLocation) * slotWords;
  const component = parameter(Decoration.Component) ?? 0;
  if (component >= slotWords) invalid(place, `a location has no component ${component}`);
  if (place.word !== undefined) place.word += component;
}

/** Whether the variable is a block, or an array of blocks, whose members are the patch's. */
function hasPatchMembers({ unit: { spirv }, type }: Place): boolean {
  let inner = type;
  while (inner.opcode === SpvOp.TypeArray) inner = inner.member(0);
  return spirv.decorations(spirv.words[inner.at + 1]!).some(({ decoration }) => decoration === Decoration.Patch);
}

export function placeOfVariable(unit: Unit, stage: Place["stage"], at: number, isOutput: boolean): Place {
  const place: Place = {
    unit,
    stage,
    at,
    isOutput,
    type: unit.types.heldBy(at),
    word: undefined,
    indices: [],
    lacksVertex: false,
    vertex: undefined,
    array: undefined,
    builtIn: undefined,
    isPatch: false,
    isFlat: false,
    isLinear: false,
    sampling: Interpolation.Perspective,
    stream: 0,
  };
  decorate(place, unit.spirv.resultId(at));
  const hasVertices = stage === "tessellation-control" || (!isOutput && stage !== "vertex" && stage !== "fragment");
  place.isPatch ||= hasVertices && hasPatchMembers(place);
  if (place.isPatch && stage !== (isOutput ? "tessellation-control" : "tessellation-evaluation"))
    invalid(place, "only what passes between the tessellation stages can belong to a patch");
  place.lacksVertex = hasVertices && !place.isPatch && typeof place.builtIn?.source !== "function";
  if (place.lacksVertex && place.type.opcode !== SpvOp.TypeArray)
    invalid(place, "the variable must be an array, with an element for each vertex");
  return place;
}

export function vertexOf(place: Place, vertex: Value): Place {
  return extended(place, { type: place.type.member(0), lacksVertex: false, vertex });
}

/** A member without a location follows the one before it. */
export function membersOf(place: Place): Place[] {
  let { word } = place;
  return place.type.members.map((type, index) => {
    const member = { ...place, type, word };
    decorate(member, idOf(place), index);
    word = member.word === undefined ? undefined : (slotOf(member.word) + slotsOf(type)) * slotWords;
    return member;
  });
}

export const wordOf = (place: Place): number => place.word ?? invalid(place, "the variable needs a Location");

/** An element of an array, a matrix or a vector. */
export function elementOf(place: Place, index: number | { readonly value: Value }): Place {
  const { type, builtIn } = place;
  const element = type.member(0);
  const spansSlots = type.isAggregate && builtIn === undefined;
  const stride = spansSlots ? slotsOf(element) * slotWords : builtIn?.isReversed ? -1 : wordsPerElement(element);
  const word = wordOf(place);
  const array = place.array ?? (spansSlots ? { slot: slotOf(word), slots: slotsOf(type) } : undefined);
  if (typeof index === "number") return { ...place, type: element, array, word: word + index * stride };
  return { ...place, type: element, array, indices: [...place.indices, { ...index, count: type.length, stride }] };
}

/** The slots that a variable's locations lie in; nothing if it holds only built-ins. */
export function checkedSlots(variable: Place): { slot: number; slots: number } | undefined {
  const whole = variable.lacksVertex ? { ...variable, type: variable.type.member(0) } : variable;
  const parts = whole.type.opcode === SpvOp.TypeStruct && whole.builtIn === undefined ? membersOf(whole) : [whole];
  let [first, end] = [Infinity, 0];
  for (const part of parts) {
    const { builtIn, type } = part;
    if (builtIn !== undefined) {
      const scalar = type.members[0] ?? type;
      if (
        type.opcode === SpvOp.TypeStruct ||
        scalar.length > 0 ||
        bitsOf(scalar.ir) > 32 ||
        type.length > builtIn.words
      )
        invalid(part, "a built-in variable has the wrong type");
      continue;
    }
    first = Math.min(first, slotOf(wordOf(part)));
    end = Math.max(end, slotOf(wordOf(part)) + slotsOf(type));
    if (end > firstLocationSlot + mostLocations)
      part.unit.refuse("limit", `a stage's inputs, and its outputs, have ${mostLocations} locations`, part.at);
    for (const { type: leaf } of part.unit.types.leavesOf(type, part.at)) {
      const component = wordOf(part) % slotWords;
      if (leaf.shape <= 0 || bitsOf(leaf.ir) === 1 || isPointer(leaf.ir))
        invalid(part, "an input or an output holds only numbers");
      if (component > 0 && component + lengthOf(leaf.ir) * wordsPerElement(leaf) > slotWords)
        invalid(part, "the variable's components do not fit in a location");
    }
  }
  return end > first ? { slot: first, slots: end - first } : undefined;
}
