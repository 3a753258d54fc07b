import { SpvOp } from "@spv2gen/headers";
import { Type } from "@spv2gen/ir";
import type { DiagnosticCode } from "@spv2gen/stage";

/** A scalar, vector, pointer or handle within a value, and its place in memory. */
export interface Leaf {
  readonly type: SpirvType;
  readonly offset: number;
}

interface Problem {
  readonly code: DiagnosticCode;
  readonly message: string;
}

export const longestCoreVector = 16;
const none: readonly never[] = [];

/** A SPIR-V type with its layout by OpenCL C's rules. */
export class SpirvType {
  /** Its declaration. */
  readonly at: number;
  /** `TypePointer` also for an untyped pointer. */
  opcode: SpvOp;
  isUntyped = false;
  /** Equal for types whose values fit each other: the IR type of a number, bool or pointer, and negative for the rest. */
  shape = 0;
  /** `Void` for an aggregate, and for a type without values. */
  ir: Type = Type.Void;
  isAggregate = false;
  bytes = 0;
  alignment = 1;
  /** Of a struct; an array or a vector lists its element once. */
  members: readonly SpirvType[] = none;
  /** The number of members or elements. */
  length = 0;
  /** By member of a struct: its first byte, and its first leaf. */
  offsets: readonly number[] = none;
  firstLeaves: readonly number[] = none;
  leafCount = 1;
  /** Of an array, a matrix or a vector: the bytes from one element to the next. */
  stride = 0;
  /** In a shader, how many descriptors a variable of the type has. */
  descriptors = 0;
  /** A struct's decorations have laid it out otherwise than its id says. */
  isVariant = false;
  depth = 0;
  /** Why the type cannot be used. It is harmless until something that is reached uses it. */
  problem: Problem | undefined = undefined;
  leaves: readonly Leaf[] | undefined = undefined;

  constructor(at: number, opcode: SpvOp) {
    this.at = at;
    this.opcode = opcode;
  }

  get hasValues(): boolean {
    return this.ir !== Type.Void || this.isAggregate;
  }
  /** Whether a function gives such a result through a pointer, as no registers are kept for it. */
  get isReturnedInMemory(): boolean {
    return this.isAggregate || (this.opcode === SpvOp.TypeVector && this.length > longestCoreVector);
  }
  member(index: number): SpirvType {
    return this.members[this.offsets === none ? 0 : index]!;
  }
  /** A column of a row-major matrix. */
  get isScattered(): boolean {
    return this.isVariant && this.opcode === SpvOp.TypeVector;
  }
  memberOffset(index: number): number {
    return this.offsets === none ? index * this.stride : this.offsets[index]!;
  }
  firstLeaf(index: number): number {
    return this.offsets === none ? index * this.members[0]!.leafCount : this.firstLeaves[index]!;
  }
}

export function setScalar(type: SpirvType, ir: Type, bytes: number): void {
  type.shape = type.ir = ir;
  type.bytes = type.alignment = bytes;
}

/** The type is refused if something that is reached uses it. */
export function unsupported(type: SpirvType, message: string): void {
  type.problem = { code: "unsupported", message };
}
