import { DataType, type Modifier } from "@spv2gen/machine";

/** A virtual register, or something else that an instruction can name. */
export type Temp = number & { readonly brand: "Temp" };

export enum Shape {
  // The allocator places these. Narrower types take a whole dword, and leave its high bits undefined.
  Lanes32,
  Lanes64,
  /** Uniform data that a message reads or writes, and so at the start of a register. */
  Block,
  Scalar32,
  Scalar64,

  Null,
  Immediate,
  /** A slot of the cross-thread data, from the byte that its high bits give. */
  Payload,
  /** `r0`. */
  Header,
  /** An architecture register that tells where the thread runs. */
  State,
  /** Packed 16-bit lanes. */
  LocalId,
  /** An argument or result of a call, in the registers that are kept for them. */
  Passed32,
  Passed64,
  /** What a graphics stage finds in its payload, by its frame's key and the byte that its high bits give. */
  Thread,
  ThreadLanes,
}

/** The most that a block holds. */
export const blockDwords = 8;

export const isVirtual = (shape: Shape): boolean => shape <= Shape.Scalar64;
export const isScalarShape = (shape: Shape): boolean => shape === Shape.Scalar32 || shape === Shape.Scalar64;
/** A virtual register's size, in dwords for each lane or in scalar slots. */
export const unitsOf = (shape: Shape): number => (shape === Shape.Lanes64 || shape === Shape.Scalar64 ? 2 : 1);

const pitches = new Uint8Array(Shape.ThreadLanes + 1);
pitches[Shape.Lanes32] = pitches[Shape.Passed32] = pitches[Shape.ThreadLanes] = 4;
pitches[Shape.Lanes64] = pitches[Shape.Passed64] = 8;
pitches[Shape.LocalId] = 2;

/** Bytes from one lane to the next; 0 when all lanes read the same bytes. */
export const pitchOf = (shape: Shape): number => pitches[shape]!;

/** A view of a temp: its type in bits 0-3, a source modifier in 4-5, a byte within each lane in 6-10, then the temp. */
export type Ref = number & { readonly brand: "Ref" };

/** Temp 0 is the null register. */
const nullTemp = 0 as Temp;
export const noRef = 0 as Ref;

export const refTo = (temp: Temp, type: DataType, byte = 0): Ref => ((temp << 11) | (byte << 6) | type) as Ref;
export const nullRef = (type: DataType): Ref => refTo(nullTemp, type);
export const tempOf = (ref: Ref): Temp => (ref >>> 11) as Temp;
export const viewType = (ref: Ref): DataType => ref & 15;
export const viewModifier = (ref: Ref): Modifier => (ref >> 4) & 3;
export const viewByte = (ref: Ref): number => (ref >> 6) & 31;
export const typed = (ref: Ref, type: DataType): Ref => ((ref & ~15) | type) as Ref;
export const modified = (ref: Ref, modifier: Modifier): Ref => ((ref & ~0x30) | (modifier << 4)) as Ref;

/** The type that moves a whole temp unchanged. */
export const rawTypeOf = (shape: Shape): DataType => (unitsOf(shape) === 2 ? DataType.UQ : DataType.UD);
