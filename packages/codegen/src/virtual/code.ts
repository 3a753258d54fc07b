import { checkLimit, temporaryTable } from "@spv2gen/stage";
import { type Ref, Shape, type Temp, tempOf, unitsOf } from "./ref.ts";
import { type Operation, type Step, noStep } from "./step.ts";

enum StepField {
  Operation,
  Mode,
  Detail,
  Descriptor,
  Offset,
  Addresses,
  Binding,
  FirstSlot,
  Results,
  Sources,
  Location,
  Size,
}

enum TempField {
  Shape,
  /** The defining step of a virtual register; the low bits of an immediate; otherwise a slot or a dimension. */
  Data,
  High,
  Size,
}

const bindingBits = 8;
const bindingMask = (1 << bindingBits) - 1;

function grown(array: Int32Array): Int32Array {
  const larger = temporaryTable(array.length * 2);
  larger.set(array);
  return larger;
}

/**
 * One function's steps and temps. It is in SSA form, but for steps that update their result.
 * A step's operands lie in consecutive slots, results first; the allocator gives each slot a place.
 */
export class VirtualCode {
  /** The steps in the order of the code. Passes replace it. */
  sequence: Step[] = [];
  /** The `Func.location` that new steps get. */
  location = 0;
  #steps: Int32Array;
  #stepCount = 0;
  #temps: Int32Array;
  #tempCount = 0;
  /** A ref and a place for each slot. */
  #slots: Int32Array;
  #slotCount = 0;

  constructor(expectedSteps: number) {
    const room = expectedSteps + 16;
    this.#steps = temporaryTable(room * StepField.Size);
    this.#temps = temporaryTable(room * TempField.Size);
    this.#slots = temporaryTable(room * 6);
    this.addTemp(Shape.Null);
  }

  get stepCount(): number {
    return this.#stepCount;
  }
  get tempCount(): number {
    return this.#tempCount;
  }

  addTemp(shape: Shape, data: number = noStep, high = 0): Temp {
    const at = this.#tempCount * TempField.Size;
    if (at === this.#temps.length) {
      checkLimit("virtualRegisters", this.#tempCount);
      this.#temps = grown(this.#temps);
    }
    this.#temps[at + TempField.Shape] = shape;
    this.#temps[at + TempField.Data] = data;
    this.#temps[at + TempField.High] = high;
    return this.#tempCount++ as Temp;
  }
  shape(temp: Temp): Shape {
    return this.#temps[temp * TempField.Size + TempField.Shape]!;
  }
  shapeOf(ref: Ref): Shape {
    return this.shape(tempOf(ref));
  }
  setShape(temp: Temp, shape: Shape): void {
    this.#temps[temp * TempField.Size + TempField.Shape] = shape;
  }
  data(temp: Temp): number {
    return this.#temps[temp * TempField.Size + TempField.Data]!;
  }
  setData(temp: Temp, data: number): void {
    this.#temps[temp * TempField.Size + TempField.Data] = data;
  }
  highBits(immediate: Temp): number {
    return this.#temps[immediate * TempField.Size + TempField.High]!;
  }

  /** A new step, in no sequence. Its operands follow: all results, then all sources. */
  addStep(operation: Operation, mode: number, detail = 0): Step {
    const at = this.#stepCount * StepField.Size;
    if (at === this.#steps.length) this.#steps = grown(this.#steps);
    this.#steps[at + StepField.Operation] = operation;
    this.#steps[at + StepField.Mode] = mode;
    this.#steps[at + StepField.Detail] = detail;
    this.#steps[at + StepField.FirstSlot] = this.#slotCount;
    this.#steps[at + StepField.Location] = this.location;
    return this.#stepCount++ as Step;
  }
  addResult(step: Step, ref: Ref): number {
    this.#steps[step * StepField.Size + StepField.Results]!++;
    return this.#addSlot(ref);
  }
  addSource(step: Step, ref: Ref): number {
    this.#steps[step * StepField.Size + StepField.Sources]!++;
    return this.#addSlot(ref);
  }
  #addSlot(ref: Ref): number {
    if (this.#slotCount * 2 === this.#slots.length) this.#slots = grown(this.#slots);
    this.#slots[this.#slotCount * 2] = ref;
    return this.#slotCount++;
  }

  operation(step: Step): Operation {
    return this.#steps[step * StepField.Size + StepField.Operation]!;
  }
  locationOf(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Location]!;
  }
  mode(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Mode]!;
  }
  addMode(step: Step, bits: number): void {
    this.#steps[step * StepField.Size + StepField.Mode]! |= bits;
  }
  /** A machine opcode's subfunction; see `Pseudo` for the rest. */
  detail(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Detail]!;
  }
  setDetail(step: Step, detail: number): void {
    this.#steps[step * StepField.Size + StepField.Detail] = detail;
  }
  /** A message's descriptor, without lengths. */
  descriptor(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Descriptor]!;
  }
  /** Bytes that a message adds to its addresses. */
  offset(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Offset]!;
  }
  /** How many of a message's sources make up its address. */
  addressCount(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Addresses]!;
  }
  /** The entry of the binding table that a message goes through, if its descriptor says that it does. */
  binding(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Binding]! & bindingMask;
  }
  /** How many of a message's sources come before its rows. They are uniform, and lie anywhere. */
  looseCount(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Binding]! >> bindingBits;
  }
  setBinding(step: Step, binding: number, looseCount = 0): void {
    this.#steps[step * StepField.Size + StepField.Binding] = binding | (looseCount << bindingBits);
  }
  setMessage(step: Step, descriptor: number, offset: number, addresses = 1): void {
    this.#steps[step * StepField.Size + StepField.Addresses] = addresses;
    this.#steps[step * StepField.Size + StepField.Descriptor] = descriptor;
    this.#steps[step * StepField.Size + StepField.Offset] = offset;
  }

  resultSlot(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.FirstSlot]!;
  }
  sourceSlot(step: Step): number {
    return this.resultSlot(step) + this.resultCount(step);
  }
  endSlot(step: Step): number {
    return this.sourceSlot(step) + this.sourceCount(step);
  }
  resultCount(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Results]!;
  }
  sourceCount(step: Step): number {
    return this.#steps[step * StepField.Size + StepField.Sources]!;
  }
  ref(slot: number): Ref {
    return this.#slots[slot * 2]! as Ref;
  }
  tempAt(slot: number): Temp {
    return tempOf(this.ref(slot));
  }
  unitsAt(slot: number): number {
    return unitsOf(this.shape(this.tempAt(slot)));
  }
  setRef(slot: number, ref: Ref): void {
    this.#slots[slot * 2] = ref;
  }
  /** The first unit of the slot's register, within its bank. */
  place(slot: number): number {
    return this.#slots[slot * 2 + 1]!;
  }
  setPlace(slot: number, place: number): void {
    this.#slots[slot * 2 + 1] = place;
  }
}
