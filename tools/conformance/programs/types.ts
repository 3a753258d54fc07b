/** The types of generated programs, and OpenCL's layout of them. Two types are equal if their names are. */
export type Space = "Function" | "Workgroup" | "CrossWorkgroup" | "UniformConstant" | "Generic" | "Input" | "Uniform";

interface Sized {
  readonly name: string;
  readonly bytes: number;
  readonly alignment: number;
}
export interface Scalar extends Sized {
  readonly kind: "void" | "bool" | "int" | "float";
  readonly bits: number;
}
export interface Sequence extends Sized {
  readonly kind: "vector" | "array";
  readonly element: Type;
  readonly count: number;
}
interface Struct extends Sized {
  readonly kind: "struct";
  readonly members: readonly Type[];
  readonly offsets: readonly number[];
  readonly isPacked: boolean;
}
export interface Pointer extends Sized {
  readonly kind: "pointer";
  readonly space: Space;
  readonly target: Type;
}
export type Type = Scalar | Sequence | Struct | Pointer;

function scalar(kind: Scalar["kind"], bits: number, name = `${kind[0]}${bits}`): Scalar {
  const bytes = Math.ceil(bits / 8);
  return { kind, bits, name, bytes, alignment: bytes };
}

export const nothing: Scalar = scalar("void", 0, "void");
export const bool: Scalar = scalar("bool", 1, "bool");
export const integer = (bits: number): Scalar => scalar("int", bits);
export const float = (bits: number): Scalar => scalar("float", bits);
export const [i32, i64] = [integer(32), integer(64)];
export const vectorCounts: readonly number[] = [2, 3, 4, 8, 16];

/** A vector of one element is that element. */
export function vector(element: Type, count: number): Type {
  if (count === 1) return element;
  const bytes = element.bytes * (count === 3 ? 4 : count);
  return { kind: "vector", element, count, name: `v${count}${element.name}`, bytes, alignment: bytes };
}

export function array(element: Type, count: number): Sequence {
  const { name, bytes, alignment } = element;
  return { kind: "array", element, count, name: `a${count}${name}`, bytes: count * bytes, alignment };
}

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export function struct(members: readonly Type[], isPacked = false): Type {
  let end = 0;
  const offsets = members.map(({ bytes, alignment }) => (end = roundUp(end, isPacked ? 1 : alignment) + bytes) - bytes);
  const alignment = isPacked ? 1 : Math.max(...members.map((member) => member.alignment));
  const name = `${isPacked ? "packed" : "s"}${members.length}_${members.map((member) => member.name).join("_")}`;
  return { kind: "struct", members, offsets, isPacked, name, bytes: roundUp(end, alignment), alignment };
}

export function pointer(space: Space, target: Type): Pointer {
  return { kind: "pointer", space, target, name: `${space}_${target.name}`, bytes: 8, alignment: 8 };
}

export const isScalar = (type: Type): type is Scalar => "bits" in type;
export const isAggregate = (type: Type): boolean => type.kind === "array" || type.kind === "struct";
export const elementOf = (type: Type): Scalar => (type.kind === "vector" ? type.element : type) as Scalar;
export const countOf = (type: Type): number => (type.kind === "vector" ? type.count : 1);
export const shapedLike = (type: Type, element: Type): Type => vector(element, countOf(type));
export const targetOf = (type: Type): Type => (type as Pointer).target;

export function partsOf(type: Type): readonly Type[] {
  return type.kind === "struct" ? type.members : "count" in type ? Array<Type>(type.count).fill(type.element) : [];
}

export const partOf = (type: Type, index: number): Type =>
  type.kind === "struct" ? type.members[index]! : (type as Sequence).element;

export const offsetOf = (type: Type, index: number): number =>
  type.kind === "struct" ? type.offsets[index]! : index * (type as Sequence).element.bytes;

export function contains(type: Type, wanted: Type): boolean {
  if (type.name === wanted.name) return true;
  if (type.kind === "struct") return type.members.some((member) => contains(member, wanted));
  return "element" in type && contains(type.element, wanted);
}

export interface Leaf {
  readonly type: Scalar;
  readonly path: readonly number[];
  readonly offset: number;
}

export function leavesOf(type: Type, path: readonly number[] = [], offset = 0): Leaf[] {
  if (isScalar(type)) return [{ type, path, offset }];
  return partsOf(type).flatMap((part, index) => leavesOf(part, [...path, index], offset + offsetOf(type, index)));
}
