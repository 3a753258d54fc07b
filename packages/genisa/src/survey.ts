import {
  AddressSpace,
  type Func,
  Op,
  Type,
  type Value,
  addressSpaceOf,
  bitsOf,
  elementType,
  isInteger,
  isMediaRow,
  isPointer,
  isVector,
  mediaLanes,
  noValue,
} from "@spv2gen/ir";
import { isImageOp } from "@spv2gen/optimizer";
import { isExpandedRow } from "./expand-rows.ts";

const integerTypes = new Set([Type.I1, Type.I8, Type.I16, Type.I32, Type.I64]);

/** What one walk finds in a function: what the layout needs to know, and which preparations can be skipped. */
export class Survey {
  readonly allocas: Value[] = [];
  /** Indices into `Module.functions`. */
  readonly callees: Set<number> = new Set();
  /** Indices into `Module.globals`. */
  readonly localVariables: Set<number> = new Set();
  /** The instructions that have a 64-bit integer as an operand. */
  readonly wideUsers: Value[] = [];
  /** The instructions whose images, samplers or strings have to be traced. */
  readonly traced: Value[] = [];
  /** The subgroup sizes that its matrices and its message phases were laid out for. */
  readonly matrixLanes: Set<number> = new Set();
  /** A bit for each `AddressSpace` from which a pointer is made generic. */
  genericSpaces = 0;
  /** A bit for each `AddressSpace` in which the program could tell an address of 0 from others. */
  observedSpaces = 0;
  /** A bit for each `AddressSpace` of a pointer that a 64-bit atomic takes. */
  wideAtomicSpaces = 0;
  /** The largest alignment of its arrays of run-time length; 0 if it neither has any nor saves the stack. */
  arrayAlignment = 0;
  hasSwitch = false;
  hasExpandedRows = false;
  hasUnmaskedRegions = false;
  hasBindlessHandles = false;
  hasGroupOperations = false;
  hasVectorOperations = false;
  /** A value that is an integer of a width that no device has. */
  oddInteger: Value = noValue;

  constructor(func: Func) {
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) this.#note(func, value);
  }

  #note(func: Func, value: Value): void {
    const op = func.op(value);
    const type = func.type(value);
    if (isMediaRow(op)) this.matrixLanes.add(mediaLanes);
    if (op === Op.Alloca) this.allocas.push(value);
    else if (op === Op.Call) this.callees.add(func.immediate(value));
    else if (op >= Op.StackAllocate && op <= Op.StackRestore)
      this.arrayAlignment = Math.max(this.arrayAlignment, func.immediate(value), 1);
    else if (op === Op.BindlessHandle) this.hasBindlessHandles = true;
    else if (op === Op.Switch) this.hasSwitch = true;
    else if (op === Op.UnmaskedRegionBegin || op === Op.UnmaskedRegionEnd) this.hasUnmaskedRegions = true;
    else if (isExpandedRow(op)) this.hasExpandedRows = true;
    else if (op >= Op.WorkgroupAll && op <= Op.WorkgroupBroadcast) this.hasGroupOperations = true;
    else if (op >= Op.MatrixLoad && op <= Op.RequireLanes) this.matrixLanes.add(func.immediate(value));
    else if (op >= Op.TypedRead && (op === Op.Printf || isImageOp(op))) this.traced.push(value);
    else if (op === Op.ExtractElement) this.hasVectorOperations ||= !func.isConstant(func.arg(value, 1));
    else if (op === Op.BitCast) this.hasVectorOperations ||= isVector(type | func.type(func.arg(value, 0)));
    else if (isVector(type)) this.hasVectorOperations ||= !mayGiveVector(op);
    if (isOddInteger(elementType(type))) this.oddInteger = value;
    let usesWide = false;
    for (let index = func.argCount(value) - 1; index >= 0; index--) {
      const operand = func.arg(value, index);
      const operandType = elementType(func.type(operand));
      if (operandType === Type.I64) usesWide = true;
      else if (isPointer(operandType)) this.#notePointer(func, value, operand, index);
      else if (isOddInteger(operandType)) this.oddInteger ||= operand;
    }
    if (usesWide) this.wideUsers.push(value);
  }

  #notePointer(func: Func, value: Value, pointer: Value, index: number): void {
    const user = func.op(value);
    const space = addressSpaceOf(func.type(pointer));
    const maker = func.op(pointer);
    if (space === AddressSpace.Local && maker === Op.GlobalAddress) this.localVariables.add(func.immediate(pointer));
    if (user === Op.AddrSpaceCast) this.genericSpaces |= 1 << space;
    const isAtomic = user === Op.Atomic || user === Op.CompareExchange;
    if (isAtomic && index === 0 && bitsOf(func.type(value)) === 64) this.wideAtomicSpaces |= 1 << space;
    const isExposed = user === Op.AddrSpaceCast || user === Op.PtrToInt || (user === Op.Store && index === 0);
    const mayBeNull =
      maker === Op.Constant || maker === Op.IntToPtr || maker === Op.Load || maker === Op.ExtractElement;
    if (isExposed || mayBeNull) this.observedSpaces |= 1 << space;
  }
}

const isOddInteger = (type: Type): boolean => type !== Type.I32 && isInteger(type) && !integerTypes.has(type);

function mayGiveVector(op: Op): boolean {
  if (op === Op.Load || op === Op.Call || op === Op.BuildVector) return true;
  if (op === Op.URBRead || op === Op.URBReadOutput) return true;
  return op === Op.AddCarry || op === Op.SubBorrow || (op >= Op.AddPair && op <= Op.SplitPair);
}
