/** Statements on memory. Each gives `undefined` if there is nothing that it could work on. */
import { type Expression, type Statement, apply, constant, read, scopes, word } from "../program.ts";
import {
  type Pointer,
  type Sequence,
  type Type,
  array,
  bool,
  i32,
  i64,
  integer,
  isScalar,
  leavesOf,
  nothing,
  pointer,
  targetOf,
  vector,
} from "../types.ts";
import { anyPart } from "./composites.ts";
import { resized, select } from "./conversions.ts";
import { expression, indexBelow } from "./expressions.ts";
import {
  hasRoomForBuffer,
  heldBy,
  load,
  newInput,
  newOwnBuffer,
  partOfPlace,
  placesOf,
  placesWith,
  spaceOf,
  store,
} from "./places.ts";
import { type Place, type Scope, declare, newStorage, newVariable, perform } from "./scope.ts";

export const partAtRandom = (scope: Scope, place: Place, type = anyPart(scope.choices, heldBy(place))): Place =>
  partOfPlace(scope, place, type, (bound) => indexBelow(scope, bound));

const anyPlace = (scope: Scope, fits: (place: Place) => boolean): Place | undefined =>
  scope.choices.pick(placesOf(scope).filter(fits));

const ownPlace = (scope: Scope): Place | undefined => anyPlace(scope, ({ isOwn }) => isOwn);

export function privateMemory(scope: Scope): unknown {
  const { choices } = scope;
  const element = choices.type();
  const count = element.bytes > 16 ? 2 : choices.pick([2, 3, 4, 5, 8, 16, 35]);
  const type = choices.chance(0.8) ? array(element, count) : choices.aggregate();
  const initial = choices.chance(0.8) ? choices.data(type) : undefined;
  const hasInitializer = initial !== undefined && choices.chance(0.5) && choices.allows("initializer");
  const place = { pointer: newStorage(scope, "Function", type, hasInitializer ? initial : undefined), isOwn: true };
  if (!hasInitializer) {
    const value = leavesOf(type).length > 12 ? undefined : expression(scope, type, false, 1);
    perform(scope, store(place, value ?? { kind: "constant", type, value: initial ?? choices.data(type) }));
  }
  scope.places.push(place);
  return storeTo(scope, place);
}

export function storeTo(scope: Scope, place = ownPlace(scope)): unknown {
  if (place === undefined) return undefined;
  const part = partAtRandom(scope, place);
  return perform(scope, store(part, expression(scope, heldBy(part), scope.choices.chance(scope.whole.uniformShare))));
}

export function loadFrom(scope: Scope): unknown {
  return declare(
    scope,
    load(partAtRandom(scope, anyPlace(scope, () => true) ?? newInput(scope, scope.choices.type()))),
  );
}

/** Between two objects: an own place may be reached by several pointers, so the source is never one. */
export function copy(scope: Scope): unknown {
  const place = ownPlace(scope);
  if (place === undefined) return undefined;
  const target = partAtRandom(scope, place);
  const type = heldBy(target);
  const source =
    scope.choices.pick(placesWith(scope, type).filter(({ isUniform }) => isUniform)) ?? newInput(scope, type);
  if (source === place || !source.isUniform) return undefined;
  const from = partAtRandom(scope, source, type);
  const copying = apply("OpCopyMemorySized", nothing, target.pointer, from.pointer, constant(i64, type.bytes));
  return perform(scope, {
    ...copying,
    literals: ["Aligned", target.isMisaligned || from.isMisaligned ? 1 : type.alignment],
  });
}

const isDense = (type: Type): boolean =>
  type.kind === "int" ||
  (type.kind === "array" && isDense(type.element)) ||
  (type.kind === "vector" && type.count !== 3 && isDense(type.element));

/** Another view of the bytes of some integers. */
export function pun(scope: Scope): unknown {
  const { choices } = scope;
  const place = anyPlace(scope, (own) => own.isOwn && isDense(heldBy(own)));
  const element = choices.numeric(integer(choices.pick([8, 16, 32, 64])));
  if (place === undefined || !isDense(element) || element.bytes > heldBy(place).bytes) return undefined;
  const type = array(element, Math.floor(heldBy(place).bytes / element.bytes));
  const isMisaligned = place.isMisaligned || type.alignment > heldBy(place).alignment;
  scope.places.push({
    pointer: apply("OpBitcast", pointer(spaceOf(place), type), place.pointer),
    isOwn: true,
    isMisaligned,
  });
  return storeTo(scope, scope.places.at(-1));
}

/** `vloadn` or `vstoren`, from some element of an array of scalars. */
export function vectorAccess(scope: Scope): unknown {
  const { choices } = scope;
  const length = choices.pick([2, 4, 8]);
  const place = anyPlace(scope, (candidate) => {
    const held = heldBy(candidate);
    return (
      held.kind === "array" &&
      isScalar(held.element) &&
      held.count >= length &&
      !candidate.isMisaligned &&
      candidate.count === undefined
    );
  });
  if (place === undefined) return undefined;
  const { element, count } = heldBy(place) as Sequence;
  const type = vector(element, length);
  const skipped = choices.below(count - length + 1);
  const first = apply("OpInBoundsAccessChain", pointer(spaceOf(place), element), place.pointer, word(skipped));
  const index = resized(indexBelow(scope, Math.floor((count - skipped) / length)), i64);
  if (place.isOwn && choices.chance(0.5))
    return perform(scope, apply("vstoren", nothing, expression(scope, type), index, first));
  return declare(scope, { ...apply("vloadn", type, index, first), literals: [length] });
}

/** An aligned pointer to something that only this work-item uses. */
export function ownPointer(scope: Scope, type: Pointer): Expression | undefined {
  const { choices } = scope;
  const fits = (place: Place): boolean => place.isOwn && (type.space === "Generic" || spaceOf(place) === type.space);
  const place: Place | undefined = choices.pick(placesWith(scope, type.target).filter(fits));
  const part = place && partAtRandom(scope, place, type.target);
  if (part === undefined || part.isMisaligned) return undefined;
  return spaceOf(part) === type.space ? part.pointer : apply("OpPtrCastToGeneric", type, part.pointer);
}

export function pointerType(scope: Scope): Pointer | undefined {
  const place = ownPlace(scope);
  return (
    place && pointer(scope.choices.chance(0.35) ? "Generic" : spaceOf(place), anyPart(scope.choices, heldBy(place)))
  );
}

/** A pointer that is chosen at run time: by a select, or by a branch and so by a phi. */
export function pointerVariable(scope: Scope): unknown {
  const type = pointerType(scope);
  if (type === undefined) return undefined;
  if (hasRoomForBuffer(scope, type.target) && type.space === "Generic")
    scope.whole.buffers.push(newOwnBuffer(scope, type.target));
  const [first, second] = [ownPointer(scope, type), ownPointer(scope, type)];
  if (first === undefined || second === undefined) return undefined;
  const result = newVariable(scope, type);
  const condition = expression(scope, bool, scope.choices.chance(scope.whole.uniformShare));
  if (scope.choices.chance(0.5)) perform(scope, select(condition, first, second), result);
  else {
    const [taken, other] = [first, second].map((value): Statement[] => [{ kind: "do", operands: [value], result }]);
    scope.body.push({ kind: "if", operands: [condition], taken: taken!, other: other! });
  }
  scope.places.push({ pointer: read(result), isOwn: true });
  return storeTo(scope, scope.places.at(-1));
}

export const commutingAtomics: readonly string[] = [
  "IAdd",
  "ISub",
  "IIncrement",
  "IDecrement",
  "And",
  "Or",
  "Xor",
  "SMin",
  "SMax",
  "UMin",
  "UMax",
];

function atomic(scope: Scope, name: string, address: Expression, isContended: boolean): Expression {
  const type = targetOf(address.type);
  const value = (): Expression => expression(scope, type, scope.choices.chance(scope.whole.uniformShare), 1);
  const relaxed = word(0);
  const rest = name.endsWith("crement") ? [] : [value()];
  if (name === "CompareExchange") rest.unshift(relaxed, value());
  return { ...apply(`OpAtomic${name}`, type, address, word(scopes.device), relaxed, ...rest), isContended };
}

export function contendedAtomic(scope: Scope): unknown {
  if (scope.counters.length === 0) return undefined;
  const { place, name } = scope.choices.pick(scope.counters);
  return perform(
    scope,
    atomic(scope, name, partAtRandom(scope, place, leavesOf(heldBy(place))[0]!.type).pointer, true),
  );
}

/** With no other work-item at its place, any atomic has a known result. */
export function ownAtomic(scope: Scope): unknown {
  const { choices } = scope;
  const type = choices.pick([i32, i32, i64]);
  const address = ownPointer(scope, pointer(choices.pick(["CrossWorkgroup", "Workgroup"] as const), type));
  return (
    address &&
    declare(scope, atomic(scope, choices.pick([...commutingAtomics, "Exchange", "CompareExchange"]), address, false))
  );
}
