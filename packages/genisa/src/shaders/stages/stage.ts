import {
  Builder,
  type Func,
  type Module,
  Op,
  SystemValue,
  Term as TermOf,
  Type,
  type Value,
  noValue,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { type Pass, runPasses } from "@spv2gen/optimizer";
import { type DiagnosticCode, type GraphicsInfo, type ShaderStage, type StageContext, refuse } from "@spv2gen/stage";

export const wordBytes = 4;

export type Word = TermOf<Stage>;

/** A graphics stage's entry point, while its inputs and outputs are lowered. What it emits is lowered later, with the rest. */
export class Stage extends Builder {
  readonly name: ShaderStage;
  readonly device: Device;
  readonly graphics: GraphicsInfo;
  /** Its neighbours in a linked pipeline. */
  previous: Stage | undefined = undefined;
  next: Stage | undefined = undefined;
  /** If it is linked to the next stage: the slots of a vertex and of a patch that pass between them, in order. */
  passed: { readonly vertex: readonly number[]; readonly patch: readonly number[] } | undefined = undefined;
  readonly #module: Module;
  readonly #context: StageContext;

  constructor(func: Func, module: Module, device: Device, context: StageContext) {
    super(func);
    this.name = func.kernel!.shader!.stage;
    this.graphics = func.kernel!.shader!.graphics!;
    this.device = device;
    this.#module = module;
    this.#context = context;
  }

  term(value: Value): Word {
    return new TermOf<Stage>(this, value);
  }
  number(type: Type, value: number): Word {
    return this.term(this.integer(type, value));
  }
  word(value: number): Word {
    return this.number(Type.I32, value);
  }
  get always(): Value {
    return this.integer(Type.I1, 1);
  }
  constantOf(value: Value): number | undefined {
    return this.func.isConstant(value) ? this.func.immediate(value) : undefined;
  }

  /** The instructions whose operation is wanted. */
  find(isWanted: (op: Op) => boolean): Value[] {
    const { func } = this;
    const found: Value[] = [];
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value))
        if (isWanted(func.op(value))) found.push(value);
    return found;
  }

  systemValues(): Set<SystemValue> {
    return new Set(this.find((op) => op === Op.SystemValue).map((value) => this.func.immediate(value)));
  }

  /** Replaces each read of a system value for which `make` gives something. */
  supply(make: (which: SystemValue) => Word | undefined): void {
    for (const value of this.find((op) => op === Op.SystemValue)) {
      this.at(value);
      const made = make(this.func.immediate(value));
      if (made !== undefined) this.func.replace(value, made.value);
    }
  }

  payloadLanes(register: number, index: Value = this.integer(Type.I32, 0)): Word {
    return this.term(this.emit(Op.PayloadLanes, Type.I32, index, noValue, noValue, register));
  }
  payloadWord(dword: number, index: Value = this.integer(Type.I32, 0)): Word {
    return this.term(this.emit(Op.PayloadWord, Type.I32, index, noValue, noValue, dword));
  }

  /** A vertex's number, made less than `count`. An invocation's own is below `invocations` already. */
  vertexBelow(vertex: Value, count: number, invocations = Infinity): Word {
    const isOwn =
      this.func.op(vertex) === Op.SystemValue && this.func.immediate(vertex) === (SystemValue.InvocationId as number);
    return isOwn && invocations <= count ? this.term(vertex) : this.term(vertex).binary(Op.UMin, count - 1);
  }

  /** `isShared`: the thread has one primitive or patch, so each vertex has a dword from that register on. */
  inputHandle(register: number, vertex: Value, isShared: boolean): Word {
    return isShared
      ? this.payloadWord((register * this.device.registerBytes) / wordBytes, vertex)
      : this.payloadLanes(register, vertex);
  }

  run(...passes: Pass[]): void {
    runPasses(this.func, this.#module, passes, this.#context);
  }

  /** Shows the module to `afterStage`, for rows that are made and lowered again within this stage. */
  show(step: string): void {
    this.#context.afterStage?.(step, this.#module);
  }

  refuse(code: DiagnosticCode, message: string): never {
    return refuse(code, message, { function: this.func.name });
  }
}
