/** The stages before the rasteriser. Lowering has laid out their payloads and messages, as they have only one width. */
import { Fence, Op, type ShaderInfo, type Value, lengthOf } from "@spv2gen/ir";
import {
  DataType,
  type Device,
  FenceFlush,
  FenceScope,
  lscFenceDescriptor,
  urbFenceDescriptor,
  Opcode,
  type ShaderState,
  SharedFunction,
  urbPayloadOf,
} from "@spv2gen/machine";
import type { Emitter } from "../emit/emitter.ts";
import { guardFor, noteGuardUse } from "../select/conditions.ts";
import { selectFence, writeFence } from "../select/fences.ts";
import { noGuard } from "../select/flags.ts";
import type { Selector } from "../select/selector.ts";
import { type Ref, Shape, noRef } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import type { StageFrame, ThreadLayout } from "./frame.ts";
import { emitIndexedRead, emitUrbMessage, urbForm } from "./urb-code.ts";

const { UD } = DataType;
const dwordBytes = 4;
/** Operands of `URBWrite`. */
const [enable, handle, slots, mask, firstWord] = [0, 1, 2, 3, 4];

/** An input's key is its byte in a payload that has no pushed data. */
export class UrbFrame implements StageFrame {
  readonly widths: readonly number[];
  readonly barrierThreads: number | undefined;
  readonly #device: Device;
  readonly #state: Partial<ShaderState>;
  readonly #payload: ReturnType<typeof urbPayloadOf>;
  readonly #kept: [number, number][] = [];
  #isIndexed: boolean | undefined = undefined;

  constructor({ state = {} }: ShaderInfo, device: Device) {
    this.widths = device.simdWidths.slice(0, 1);
    this.#device = device;
    this.barrierThreads = (state as Partial<ShaderState>).hull?.instances;
    this.#state = state;
    this.#payload = urbPayloadOf(device, state);
  }

  select(selector: Selector, value: Value): boolean {
    const op = selector.func.op(value);
    if (op === Op.PayloadLanes || op === Op.PayloadWord) this.#selectInput(selector, value, op === Op.PayloadLanes);
    else if (op === Op.URBRead || op === Op.URBReadOutput) this.#selectRead(selector, value);
    else if (op === Op.URBWrite) this.#selectWrite(selector, value);
    else {
      if (op === Op.Barrier) this.#fenceOutputs(selector);
      return op === Op.Ret;
    }
    return true;
  }

  /** The patch's other threads may read, after a barrier, what this one has written. */
  #fenceOutputs(selector: Selector): void {
    const { hasLoadStoreCache, hasLscUrb } = this.#device;
    if (!hasLoadStoreCache) return selectFence(selector, Fence.Workgroup | Fence.Global | Fence.Release);
    const descriptor = hasLscUrb ? lscFenceDescriptor(FenceScope.Group, FenceFlush.None) : urbFenceDescriptor;
    writeFence(selector, SharedFunction.Urb, descriptor);
  }

  /** The handles of the input vertices stay where they are if any is chosen at run time. */
  #indexesHandles({ func, flow }: Selector): boolean {
    return (this.#isIndexed ??= flow.layout.blocks.some((block) => {
      for (let value = func.first(block); value !== func.last(block); value = func.next(value))
        if (func.op(value) === Op.PayloadLanes && !func.isConstant(func.arg(value, 0))) return true;
      return false;
    }));
  }

  #selectInput(selector: Selector, value: Value, hasLanes: boolean): void {
    const { func } = selector;
    const { registerBytes } = this.#device;
    const { inputHandles, dispatchStart } = this.#payload;
    const stride = hasLanes ? registerBytes : dwordBytes;
    const index = func.arg(value, 0);
    const key = (func.immediate(value) + (selector.smallConstant(index) ?? 0)) * stride;
    const register = Math.floor(key / registerBytes);
    const isHandle = register >= inputHandles && register < dispatchStart;
    if (hasLanes && !(isHandle && this.#indexesHandles(selector))) return selector.bind(value, selector.arrival(key));
    this.#kept.push(isHandle ? [inputHandles, dispatchStart] : [register, register + 1]);
    if (func.isConstant(index)) return selector.bind(value, selector.threadData(key, hasLanes));
    let offset = selector.tempLike(selector.ref(index), UD);
    selector.alu(Opcode.Shl, offset, selector.ref(index), selector.immediate(UD, Math.log2(stride)));
    if (hasLanes && !selector.isUniform(offset)) {
      const [lane, own] = [selector.temp(Shape.Lanes32), selector.temp(Shape.Lanes32)];
      selector.result(selector.begin(Pseudo.LaneId), lane);
      selector.alu(Opcode.Shl, own, lane, selector.immediate(UD, Math.log2(dwordBytes)));
      const start = offset;
      selector.alu(Opcode.Add, (offset = selector.temp(Shape.Lanes32)), start, own);
    }
    const dst = selector.define(value);
    const step = selector.begin(Pseudo.StageStep, selector.modeFor(dst), dispatchStart * registerBytes - key);
    selector.result(step, dst);
    selector.code.addSource(step, selector.threadData(key, hasLanes));
    selector.code.addSource(step, offset);
  }

  /** The handle; and before Xe2 the offsets and the masks, unless they are 0. */
  #addresses(selector: Selector, operands: readonly Value[]): Ref[] {
    return operands.map((operand, index) => {
      const isAbsent = index > 0 && (this.#device.hasLscUrb || selector.smallConstant(operand) === 0);
      return isAbsent ? noRef : selector.wholeElement(operand, 0, Shape.Lanes32);
    });
  }

  #begin(selector: Selector, value: Value, mode: number, addresses: readonly Ref[], channels: number): Step {
    const step = selector.begin(Pseudo.Message, mode, SharedFunction.Urb);
    const form = urbForm(addresses[1] !== noRef, channels);
    selector.code.setMessage(step, form, selector.func.immediate(value), addresses.filter(Boolean).length);
    return step;
  }

  #selectRead(selector: Selector, value: Value): void {
    const { func, code } = selector;
    const addresses = this.#addresses(selector, [func.arg(value, 0), func.arg(value, 1)]);
    const step = this.#begin(selector, value, Mode.None, addresses, 0);
    const results = lengthOf(func.type(value)) === 1 ? [selector.define(value)] : selector.defineElements(value);
    for (const result of results) selector.result(step, result);
    for (const address of addresses) if (address !== noRef) code.addSource(step, address);
  }

  /** Lowering has left a write before the return. */
  #selectWrite(selector: Selector, value: Value): void {
    const { func, code } = selector;
    const operand = (index: number): Value => func.arg(value, index);
    const sources = this.#addresses(selector, [handle, slots, mask].map(operand));
    const addresses = [...sources];
    for (let index = firstWord; index < func.argCount(value); index++) {
      const word = selector.wholeElement(operand(index), 0, Shape.Lanes32);
      // The two payloads of a message cannot share a register.
      const own = addresses.includes(word) ? selector.temp(Shape.Lanes32) : word;
      if (own !== word) selector.move(own, word);
      sources.push(own);
    }
    const guard = selector.smallConstant(operand(enable)) === 1 ? noGuard : guardFor(selector, operand(enable), true);
    const mode = guard | (func.op(func.next(value)) === Op.Ret ? Mode.EndsThread : Mode.None);
    const channels = this.#device.hasLscUrb ? selector.smallConstant(operand(mask))! : Number(addresses[2] !== noRef);
    const step = this.#begin(selector, value, mode, addresses, channels);
    for (const source of sources) if (source !== noRef) code.addSource(step, source);
    if (guard !== noGuard) noteGuardUse(selector, guard);
  }

  lay(_: number, pushedRegisters: number): ThreadLayout {
    const { registerBytes } = this.#device;
    const { dispatchStart, end } = this.#payload;
    const moved = (register: number): number => register + (register >= dispatchStart ? pushedRegisters : 0);
    return {
      dispatchStart,
      end: end + pushedRegisters,
      firstUnit: 1,
      kept: this.#kept.map(([first, after]) => [moved(first), moved(first) + after - first]),
      byteOf: (key) => moved(Math.floor(key / registerBytes)) * registerBytes + (key % registerBytes),
    };
  }

  emit(emitter: Emitter, step: Step): void {
    if (emitter.code.operation(step) === Pseudo.Message) emitUrbMessage(emitter, step);
    else emitIndexedRead(emitter, step);
  }

  describe(): Partial<ShaderState> {
    return this.#state;
  }
}
