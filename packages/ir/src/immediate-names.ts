// Text and snapshots spell an immediate by name, so they outlive a renumbering of the enums.
import { type Builtin, builtinTable } from "./builtins.ts";
import {
  AtomicOperation,
  Combiner,
  Fence,
  FloatMode,
  FloatPredicate,
  ImageProperty,
  ImageShape,
  IntPredicate,
  Rounding,
  SystemValue,
  fenceScope,
} from "./immediates.ts";
import { Immediate } from "./traits.ts";

/** Every immediate that has a name is below this. */
const namedBound = 1 << 10;
const dimensions = 3;
const valuesByName = new Map<Immediate, Map<string, number>>();

function fenceName(fence: number): string | undefined {
  const parts: (string | undefined)[] = [Fence[fenceScope(fence)]];
  for (let bit: number = Fence.Acquire; bit <= fence; bit *= 2) if (fence & bit) parts.push(Fence[bit]);
  return fence < 0 || parts.includes(undefined) ? undefined : parts.join("_");
}

/** The y and z of `LocalId` are `LocalId_1` and `LocalId_2`. */
function systemValueName(value: number): string | undefined {
  if (SystemValue[value] !== undefined) return SystemValue[value];
  for (let dimension = 1; dimension < dimensions; dimension++) {
    const first = value - dimension;
    const hasDimensions = SystemValue[first + dimensions] !== undefined && SystemValue[first + 1] === undefined;
    if (SystemValue[first] !== undefined && hasDimensions) return `${SystemValue[first]}_${dimension}`;
  }
  return undefined;
}

/** Whether immediates of this kind have names; the others are plain numbers. */
export const isNamedImmediate = (kind: Immediate): boolean => kind >= Immediate.IntPredicate;

/** Undefined for a value that means nothing. */
export function immediateName(kind: Immediate, value: number): string | undefined {
  switch (kind) {
    case Immediate.IntPredicate:
      return IntPredicate[value]?.toLowerCase();
    case Immediate.FloatPredicate:
      return FloatPredicate[value]?.toLowerCase();
    case Immediate.Rounding:
      return Rounding[value];
    case Immediate.FloatMode:
      return value & FloatMode.Flush ? Rounding[value - FloatMode.Flush]?.concat("_Flush") : Rounding[value];
    case Immediate.AtomicOperation:
      return AtomicOperation[value];
    case Immediate.Combiner:
      return Combiner[value];
    case Immediate.ImageShape:
      return ImageShape[value];
    case Immediate.ImageProperty:
      return ImageProperty[value];
    case Immediate.Fence:
      return fenceName(value);
    case Immediate.SystemValue:
      return systemValueName(value);
    case Immediate.Builtin:
      return builtinTable[value as Builtin]?.[0];
    default:
      return String(value);
  }
}

export function immediateNamed(kind: Immediate, name: string): number | undefined {
  if (!isNamedImmediate(kind)) return /^-?\d{1,10}$/.test(name) ? Number(name) | 0 : undefined;
  let values = valuesByName.get(kind);
  if (values === undefined) {
    valuesByName.set(kind, (values = new Map()));
    for (let value = 0; value < namedBound; value++) {
      const known = immediateName(kind, value);
      if (known !== undefined) values.set(known, value);
    }
  }
  return values.get(name);
}
