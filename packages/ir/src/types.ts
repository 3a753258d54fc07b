export enum TypeKind {
  Void,
  Integer,
  Float,
  Pointer,
}

/** Numbered as in LLVM's SPIR targets. */
export enum AddressSpace {
  Private,
  Global,
  Constant,
  Local,
  Generic,
  /** A shader's descriptors. The high half of a pointer numbers one, and the low half is an offset into its buffer. */
  Buffer,
  /** Lowering gives each entry of the binding table a space, from this one up. Its pointers are 32-bit offsets. */
  Bound = 256,
}

/**
 * A type is its own description, so no table is needed: kind in bits 0-3, width or address space in bits 4-19, and a
 * vector's length above. Structs and arrays are not values: front ends split them, and memory holds only bytes.
 * Bit 3 marks a second type of one kind and width. A front end may build with those, and must then rewrite them.
 */
export enum Type {
  Void = 0,
  I1 = 0x011,
  I8 = 0x081,
  I16 = 0x101,
  I32 = 0x201,
  I64 = 0x401,
  F16 = 0x102,
  F32 = 0x202,
  F64 = 0x402,
  BF16 = 0x10a,
  /** A one-bit integer that is no bool. */
  Bit = 0x019,
  PrivatePointer = 0x03,
  GlobalPointer = 0x13,
  ConstantPointer = 0x23,
  LocalPointer = 0x33,
  GenericPointer = 0x43,
  BufferPointer = 0x53,
}

export const integerType = (bits: number): Type => TypeKind.Integer | (bits << 4);
export const floatType = (bits: number): Type => TypeKind.Float | (bits << 4);
export const pointerType = (space: AddressSpace): Type => TypeKind.Pointer | (space << 4);
/** A vector of one element is that element. */
export const vectorType = (element: Type, length: number): Type => element | ((length - 1) << 20);

export const elementType = (type: Type): Type => type & 0xfffff;
/** 1 for a scalar. */
export const lengthOf = (type: Type): number => (type >>> 20) + 1;
export const isVector = (type: Type): boolean => type >>> 20 !== 0;
/** A type of the same length with another element. */
export const withElement = (type: Type, element: Type): Type => (type & ~0xfffff) | element;

// These describe a vector's element.
export const kindOf = (type: Type): TypeKind => type & 7;
export const isInteger = (type: Type): boolean => kindOf(type) === TypeKind.Integer;
export const isFloat = (type: Type): boolean => kindOf(type) === TypeKind.Float;
export const isPointer = (type: Type): boolean => kindOf(type) === TypeKind.Pointer;
export const addressSpaceOf = (pointer: Type): AddressSpace => (pointer >> 4) & 0xffff;
export const boundPointer = (binding: number): Type => pointerType(AddressSpace.Bound + binding);
const isBoundPointer = (type: Type): boolean => isPointer(type) && addressSpaceOf(type) >= AddressSpace.Bound;
/** Whether a pointer's address has 32 bits. */
export const isOffsetPointer = (type: Type): boolean =>
  type === Type.LocalPointer || type === Type.PrivatePointer || isBoundPointer(type);
/** In memory, every pointer takes 64 bits. */
export const bitsOf = (type: Type): number => (isPointer(type) ? 64 : (type >> 4) & 0xffff);

/** The bytes that a load or store of the type touches. */
export const byteSizeOf = (type: Type): number => ((bitsOf(type) + 7) >> 3) * lengthOf(type);

const longestVector = 1 << 10;
const secondTypeBit = 8;

/** Whether a value can have this type. */
export function isValueType(type: Type): boolean {
  if (lengthOf(type) > longestVector || type & secondTypeBit) return false;
  if (isPointer(type)) return addressSpaceOf(type) <= AddressSpace.Buffer || addressSpaceOf(type) >> 8 === 1;
  const bits = bitsOf(type);
  return isInteger(type) ? bits >= 1 && bits <= 64 : isFloat(type) && (bits === 16 || bits === 32 || bits === 64);
}

/** As LLVM spells it. */
export function typeName(type: Type): string {
  if (isVector(type)) return `<${lengthOf(type)} x ${typeName(elementType(type))}>`;
  if (isInteger(type)) return `i${bitsOf(type)}`;
  if (type === Type.BF16) return "bfloat";
  if (isFloat(type)) return type === Type.F16 ? "half" : type === Type.F32 ? "float" : "double";
  if (!isPointer(type)) return "void";
  return type === Type.PrivatePointer ? "ptr" : `ptr addrspace(${addressSpaceOf(type)})`;
}
