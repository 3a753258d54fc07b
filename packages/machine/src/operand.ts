/**
 * An operand is one 32-bit integer, so that building and comparing operands allocates nothing.
 *
 * | Bits  | Field                                                                                  |
 * |-------|----------------------------------------------------------------------------------------|
 * | 0-13  | place: register number times 64 plus byte; or address subregister and offset           |
 * | 14-15 | file                                                                                   |
 * | 16-19 | data type                                                                              |
 * | 20-27 | region                                                                                 |
 * | 28-29 | negate, absolute                                                                       |
 * | 30    | an indirect offset's eleventh bit, where it differs from the tenth                     |
 */
export type Operand = number & { readonly brand: "Operand" };

export enum RegisterFile {
  Architecture,
  General,
  /** General registers reached through the address register. */
  Indirect,
  /** The bits are in the instruction. */
  Immediate,
}

/** The high four bits of an architecture register's number give its kind; `acc1` is `Accumulator + 1`. */
export enum ArchitectureRegister {
  Null = 0x00,
  Address = 0x10,
  Accumulator = 0x20,
  Flag = 0x30,
  ChannelEnable = 0x40,
  Message = 0x50,
  StackPointer = 0x60,
  State = 0x70,
  Control = 0x80,
  Notification = 0x90,
  InstructionPointer = 0xa0,
  ThreadDependency = 0xb0,
  Timestamp = 0xc0,
  FlowControl = 0xd0,
  Debug = 0xf0,
  /** `s0`. The number is our own: the devices that have it give it the stack pointer's. */
  Scalar = 0xe0,
}

export enum DataType {
  UB,
  UW,
  UD,
  UQ,
  B,
  W,
  D,
  Q,
  BF,
  HF,
  F,
  DF,
  /** Immediates only: eight 4-bit integers, unsigned or signed, or four 8-bit floats. */
  UV,
  V,
  VF,
  TF32,
}

const typeSizes = Uint8Array.of(1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 2, 2, 4, 4);

/** Bytes in one element. */
export function typeSize(type: DataType): number {
  return typeSizes[type]!;
}

export const isFloatType = (type: DataType): boolean =>
  type >= DataType.BF && type !== DataType.UV && type !== DataType.V;

export const isSignedIntegerType = (type: DataType): boolean =>
  (type >= DataType.B && type <= DataType.Q) || type === DataType.V;

/** `<vertical;width,horizontal>` in elements. Destinations have only a horizontal stride. */
export type Region = number & { readonly brand: "Region" };

/** The vertical stride of an indirect region whose rows each have their own address. */
export const perRowAddress = 64;

const strideCode = (stride: number): number => 32 - Math.clz32(stride);
const strideOf = (code: number): number => (1 << code) >> 1;

export function region(vertical: number, width: number, horizontal: number): Region {
  return ((strideCode(vertical) << 5) | ((strideCode(width) - 1) << 2) | strideCode(horizontal)) as Region;
}

export function destinationRegion(stride: number): Region {
  return region(0, 1, stride);
}

/** Every lane reads the same element. */
export const scalarRegion: Region = region(0, 1, 0);

function pack(file: RegisterFile, place: number, type: DataType, shape: Region): Operand {
  return (place | (file << 14) | (type << 16) | (shape << 20)) as Operand;
}

export function general(register: number, byte: number, type: DataType, shape: Region): Operand {
  return pack(RegisterFile.General, (register << 6) | byte, type, shape);
}

export function architecture(register: number, byte: number, type: DataType, shape: Region): Operand {
  return pack(RegisterFile.Architecture, (register << 6) | byte, type, shape);
}

/** `r[a0.subregister, offset]`; the offset is in bytes, from -1024 to 1023. */
export function indirect(subregister: number, offset: number, type: DataType, shape: Region): Operand {
  const far = ((offset >> 10) ^ (offset >> 9)) & 1;
  return pack(RegisterFile.Indirect, (far << 30) | ((offset & 0x3ff) << 4) | subregister, type, shape);
}

export function immediate(type: DataType): Operand {
  return pack(RegisterFile.Immediate, 0, type, scalarRegion);
}

/** `null:ub`, which also stands in the operand slots that an opcode does not have. */
export const noOperand = 0 as Operand;

export const fileOf = (operand: Operand): RegisterFile => (operand >> 14) & 3;
export const registerOf = (operand: Operand): number => (operand >> 6) & 0xff;
/** The byte within the register. For the operands of math macros, the `mme` number instead (8 is `nomme`). */
export const byteOf = (operand: Operand): number => operand & 63;
export const addressSubregisterOf = (operand: Operand): number => operand & 15;
export const addressOffsetOf = (operand: Operand): number => ((operand << 18) >> 22) ^ (((operand << 1) >> 31) << 10);
export const typeOf = (operand: Operand): DataType => (operand >> 16) & 15;
export const regionOf = (operand: Operand): Region => ((operand >> 20) & 0xff) as Region;
export const verticalStrideOf = (operand: Operand): number => strideOf((operand >> 25) & 7);
export const widthOf = (operand: Operand): number => 1 << ((operand >> 22) & 7);
export const horizontalStrideOf = (operand: Operand): number => strideOf((operand >> 20) & 3);
export const isNull = (operand: Operand): boolean => (operand & 0xffc0) === 0;
export const isGeneral = (operand: Operand): boolean => fileOf(operand) === RegisterFile.General;
export const isIndirect = (operand: Operand): boolean => fileOf(operand) === RegisterFile.Indirect;
export const isImmediate = (operand: Operand): boolean => fileOf(operand) === RegisterFile.Immediate;

/** Whether the operand is an architecture register of this kind, whatever its number. */
export const isArchitecture = (operand: Operand, kind: ArchitectureRegister): boolean =>
  (operand & 0xfc00) === kind << 6;

/** The `mme` number of a math macro's operand that names none. */
export const noMacroRegister = 8;

/** Elements from one lane of a source to the next; -1 if they are not evenly spaced. */
export function linearStrideOf(source: Operand, lanes: number): number {
  const vertical = verticalStrideOf(source);
  const width = widthOf(source);
  const horizontal = horizontalStrideOf(source);
  if (vertical === perRowAddress) return -1;
  if (width === 1) return vertical;
  return width >= lanes || vertical === width * horizontal ? horizontal : -1;
}

/** On logic instructions, `Negate` is a bitwise not. */
export enum Modifier {
  None = 0,
  Negate = 1,
  Absolute = 2,
  NegateAbsolute = 3,
}

export const modifierOf = (operand: Operand): Modifier => (operand >> 28) & 3;

export function withModifier(operand: Operand, modifier: Modifier): Operand {
  return ((operand & ~(3 << 28)) | (modifier << 28)) as Operand;
}

export function withType(operand: Operand, type: DataType): Operand {
  return ((operand & ~(15 << 16)) | (type << 16)) as Operand;
}

export function withRegion(operand: Operand, shape: Region): Operand {
  return ((operand & ~(0xff << 20)) | (shape << 20)) as Operand;
}

/** A general register's operand with 0 for its register, and any other operand as it is. */
export function withoutGeneralNumber(operand: Operand): Operand {
  return (isGeneral(operand) ? operand & ~(0xff << 6) : operand) as Operand;
}

/** The same operand at another register and byte. */
export function withPlace(operand: Operand, register: number, byte: number): Operand {
  return ((operand & ~0x3fff) | (register << 6) | byte) as Operand;
}
