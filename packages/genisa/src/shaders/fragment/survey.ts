import { type Func, Op, PixelValue, Trait, Type, type Value, hasTrait, noValue } from "@spv2gen/ir";

/** What the instructions of a fragment shader's entry point are, to the passes that prepare it. */
export class FragmentSurvey {
  /** What interpolates an attribute, or reads a flat one. */
  readonly inputs: Value[] = [];
  readonly attachmentReads: Value[] = [];
  readonly discards: Value[] = [];
  readonly maskReads: Value[] = [];
  hasSideEffects = false;
  /** Whether a lane may read another's value. */
  needsHelpers = false;

  constructor(func: Func) {
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const op = func.op(value);
        if (op === Op.InputVec || isPointCoordinate(func, value)) this.inputs.push(value);
        else if (op === Op.AttachmentRead) this.attachmentReads.push(value);
        else if (op === Op.Discard) this.discards.push(value);
        else if (op === Op.GetPixelMask) this.maskReads.push(value);
        else if (hasTrait(op, Trait.Convergent) && op !== Op.Call) this.needsHelpers = true;
        this.hasSideEffects ||= isSideEffect(func, value);
      }
  }
}

export function isPointCoordinate(func: Func, value: Value): boolean {
  const which: PixelValue = func.immediate(value);
  return func.op(value) === Op.PixelValue && which >= PixelValue.PointX;
}

/** Whether an instruction changes memory that is not the invocation's own. */
export function isSideEffect(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (!hasTrait(op, Trait.Writes)) return false;
  switch (op) {
    case Op.Store:
      return func.type(func.arg(value, 1)) !== Type.PrivatePointer;
    case Op.MemoryCopy:
    case Op.MemorySet:
      return func.type(func.arg(value, 0)) !== Type.PrivatePointer;
    // A stage calls only what computes.
    case Op.Call:
    case Op.Output:
    case Op.Discard:
    case Op.RTWrite:
    case Op.RTDualBlendSource:
    case Op.UavSerializeAll:
    case Op.UavSerializeOnResID:
    case Op.MemoryFence:
    case Op.Barrier:
    case Op.CycleCounter:
      return false;
    default:
      return true;
  }
}
