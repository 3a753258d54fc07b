/** What passes may assume of an opcode. */
export enum Trait {
  None = 0,
  // The seven flags that drive instruction selection.
  /** A negation or absolute value may be folded into a source. */
  Modifiers = 1 << 0,
  /** A clamp of the result may be folded into the destination. */
  Saturate = 1 << 1,
  /** It may run under a flag register, in place of a select of its result. */
  Predicate = 1 << 2,
  /** It may set a flag register, in place of a comparison of its result with zero. */
  ConditionModifier = 1 << 3,
  /** An intrinsic that is pure arithmetic. */
  Math = 1 << 4,
  Atomic = 1 << 5,
  /** It may read a byte or word of a wider value in place. */
  Regioning = 1 << 6,

  Reads = 1 << 7,
  /** It writes memory or has another effect, so it stays even when its result is unused. */
  Writes = 1 << 8,
  /** Its result depends on which lanes run it together, so it may not move to another block or be duplicated. */
  Convergent = 1 << 9,
  /** Lanes get different results even from equal operands. */
  Divergent = 1 << 10,
  /** All lanes get one result even from different operands. */
  Uniform = 1 << 11,
  /** Two of them with equal operands give different results. */
  Distinct = 1 << 12,
  Terminator = 1 << 13,
  Commutes = 1 << 14,
  /** On vectors, it works on each element alone. */
  Elementwise = 1 << 15,
}

/** What an opcode's immediate means. */
export enum Immediate {
  None,
  Number,
  /** In bytes; a power of two. */
  Alignment,
  /** An index into `Module.functions`. */
  Function,
  /** An index into `Module.globals`. */
  Global,
  IntPredicate,
  FloatPredicate,
  Rounding,
  AtomicOperation,
  Fence,
  SystemValue,
  Builtin,
  Combiner,
  ImageShape,
  ImageProperty,
  FloatMode,
}
