/** Pointers into memory, and the accesses through them. */
import { type Expression, type Operation, type Shape, apply, constant, groupSizeOf, word } from "../program.ts";
import {
  type Pointer,
  type Type,
  array,
  contains,
  i64,
  isAggregate,
  nothing,
  partOf,
  pointer,
  targetOf,
} from "../types.ts";
import { type Index, descent } from "./composites.ts";
import { type Place, type Scope, globalId, localId, newStorage } from "./scope.ts";

const mostBuffers = 12;

export const heldBy = (place: Place): Type => targetOf(place.pointer.type);
export const spaceOf = (place: Place): Pointer["space"] => (place.pointer.type as Pointer).space;
const itemCountOf = (shape: Shape): number => groupSizeOf(shape) * shape.groups;

export function placesOf({ places, whole, isKernel, readsBoards }: Scope): Place[] {
  return [...places, ...whole.globals, ...(isKernel ? whole.buffers : []), ...(readsBoards ? whole.boards : [])];
}

export const placesWith = (scope: Scope, type: Type): Place[] =>
  placesOf(scope).filter((place) => contains(heldBy(place), type));

/** A part of a place, of the type `wanted`. Arrays are mostly indexed at run time. */
export function partOfPlace({ choices }: Scope, place: Place, wanted: Type, index: Index): Place {
  const steps = descent(choices, heldBy(place), wanted);
  const indexes = steps.map(({ type, index: at }) =>
    "count" in type && choices.chance(type.kind === "array" ? 0.6 : 0.15) ? index(type.count) : word(at),
  );
  if (place.count === undefined && steps.length === 0) return place;
  const hasElement = place.count !== undefined || choices.chance(0.5);
  if (hasElement) indexes.unshift(place.count === undefined ? constant(i64, 0) : index(place.count));
  const name = `Op${choices.chance(0.7) ? "InBounds" : ""}${hasElement ? "Ptr" : ""}AccessChain`;
  return {
    ...place,
    pointer: apply(name, pointer(spaceOf(place), wanted), place.pointer, ...indexes),
    count: undefined,
    isMisaligned: place.isMisaligned || steps.some(({ type }) => type.kind === "struct" && type.isPacked),
  };
}

const aligned = (access: Operation, { isMisaligned }: Place): Expression =>
  isMisaligned ? { ...access, literals: ["Aligned", 1] } : access;

export const load = (place: Place): Expression => aligned(apply("OpLoad", heldBy(place), place.pointer), place);

export const store = (place: Place, value: Expression): Expression =>
  aligned(apply("OpStore", nothing, place.pointer, value), place);

export const hasRoomForBuffer = ({ isKernel, whole, choices }: Scope, type: Type): boolean =>
  isKernel && whole.buffers.length < mostBuffers && (!isAggregate(type) || choices.allows("aggregateBuffer"));

export function newBuffer(scope: Scope, type: Type, count: number): Place {
  const elements = array(type, count);
  const address = newStorage(scope, "CrossWorkgroup", elements, scope.choices.data(elements));
  return { pointer: address, count, isOwn: false, isUniform: true };
}

/** A buffer with an element for each work-item. */
export function newOwnBuffer(scope: Scope, type: Type): Place {
  const { pointer: first } = newBuffer(scope, type, itemCountOf(scope.whole.shape));
  return { pointer: apply("OpInBoundsPtrAccessChain", first.type, first, globalId(scope)), isOwn: true };
}

/** A buffer or a constant table that holds `type`. */
export function newInput(scope: Scope, type: Type): Place {
  const { choices, whole } = scope;
  const count = choices.pick([3, 4, 8, 13]);
  if (hasRoomForBuffer(scope, type) && choices.chance(0.9)) {
    whole.buffers.push(choices.chance(0.5) ? newOwnBuffer(scope, type) : newBuffer(scope, type, count));
    return whole.buffers.at(-1)!;
  }
  const table = array(type, type.bytes > 16 ? 2 : count);
  whole.globals.push({
    pointer: newStorage(scope, "UniformConstant", table, choices.data(table)),
    isOwn: false,
    isUniform: true,
  });
  return whole.globals.at(-1)!;
}

/** This work-item's element of a local array. */
export function ownElement(scope: Scope, { pointer: elements }: Place): Place {
  const type = pointer("Workgroup", partOf(targetOf(elements.type), 0));
  return { pointer: apply("OpInBoundsAccessChain", type, elements, localId(scope)), isOwn: true };
}
