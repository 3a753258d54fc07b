import {
  Builder,
  Flag,
  type Func,
  type Module,
  Op,
  Term as TermOf,
  Type,
  type Value,
  isFloat,
  noValue,
  opName,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { Demand } from "./integers/demand.ts";
import type { FunctionLayout } from "./memory/layout.ts";
import type { Origins } from "./origins.ts";
import { rewrite } from "./rewrite.ts";
import type { Term } from "./term.ts";
import type { ResourceTable } from "./shaders/resources.ts";

export interface Operation {
  readonly op: Op;
  readonly first: Value;
  readonly second: Value;
  readonly demand: Demand;
}

/**
 * A builder that lowers whatever it is given, so that a sequence may use any operation of the IR.
 *
 * Every result keeps the type that was asked for. Where the device holds it in another form, the result is a wrapper
 * which its users look through: `JoinPair` around halves, `Trunc` around a narrow integer, `IntToPtr` around an address,
 * `BuildVector` around elements. Wrappers that nothing needs are dead code afterwards.
 */
export class Emitter extends Builder {
  readonly device: Device;
  readonly module: Module;
  readonly layout: FunctionLayout;
  /** What the users want of the 64-bit integer now being lowered. */
  demand: Demand = Demand.Halves;
  /** The address of the function's private frame, if it has one. */
  frame: Value = noValue;
  /** Where the stack ends, if it can grow from here. */
  stackEnd: Value = noValue;
  /** The callers' part of `wholeSpillStack`, if the function may recurse. */
  heldSpillStack: Value = noValue;
  /** If private memory is in the global buffer, the pointer to this thread's part of it. */
  threadFrames: Value = noValue;
  /** For each of `Survey.traced`, what its operands could be. */
  readonly origins: Map<Value, Origins[]> = new Map();
  /** On a device without 64-bit integers, the sum or shift that each `JoinPair` stands for. */
  readonly wideOperations: Map<Value, Operation> = new Map();
  /** The local variable through which work-group operations go, as an index into `Module.globals`. */
  groupSlots = -1;
  /** Likewise, the lock that guards 64-bit atomics on local memory if the device has none. */
  atomicLock = -1;
  /** Whether any function of the module makes one. */
  hasBindlessHandles = false;
  /** Set in a shader's functions. */
  resources: ResourceTable | undefined = undefined;

  constructor(func: Func, module: Module, device: Device, layout: FunctionLayout) {
    super(func);
    this.module = module;
    this.device = device;
    this.layout = layout;
  }

  override emit(op: Op, type: Type, a = noValue, b = noValue, c = noValue, immediate = 0, flags = 0): Value {
    return rewrite(this, op, type, a, b, c, immediate, flags) || super.emit(op, type, a, b, c, immediate, flags);
  }
  /** Emits an operation that the device has. */
  keep(op: Op, type: Type, a = noValue, b = noValue, c = noValue, immediate = 0, flags: number = Flag.None): Value {
    return super.emit(op, type, a, b, c, immediate, flags);
  }
  /** What replaces an instruction that has no result. */
  nothing(): Value {
    return this.func.undef(Type.I32);
  }

  term(value: Value): Term {
    return new TermOf<Emitter>(this, value);
  }
  number(type: Type, value: number): Term {
    return new TermOf<Emitter>(this, isFloat(type) ? this.float(type, value) : this.integer(type, value));
  }

  /** Refuses the instruction now being lowered. */
  refuse(op: Op, message: string): never {
    const source = this.module.sourceLines[this.location - 1];
    return refuse("unsupported", message, { function: this.func.name, instruction: opName(op), source });
  }
}
