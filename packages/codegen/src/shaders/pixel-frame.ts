/** The fragment stage. What its code reads decides what the rasteriser is asked for, and so where everything lies. */
import { Op, PixelArea, PixelValue, type ShaderInfo, TargetWrite, type Value, areaOfPixelWord } from "@spv2gen/ir";
import {
  Condition,
  DataType,
  type Device,
  InterpolatorPlace,
  Opcode,
  type PixelAttribute,
  type PixelState,
  type ShaderState,
  SharedFunction,
  barycentricModes,
  builtInSlots,
  interpolatorSampleShift,
} from "@spv2gen/machine";
import { type FragmentFacts, Interpolation, firstLocationSlot, listOf, pointSlot } from "@spv2gen/stage";
import type { Emitter } from "../emit/emitter.ts";
import { noteGuardUse } from "../select/conditions.ts";
import { Coverage } from "../select/flags.ts";
import type { Selector } from "../select/selector.ts";
import { type Ref, Shape, noRef, nullRef } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionMode, conditionOfMode } from "../virtual/step.ts";
import type { StageFrame } from "./frame.ts";
import { emitCoveredLanes, emitPull, emitReordering, emitUnpacking, pullForm, weightLanes } from "./pixel-inputs.ts";
import { PixelLayout, laneKey } from "./pixel-layout.ts";
import { emitTargetRead, emitTargetWrite, selectTargetRead, selectTargetWrite } from "./render-targets.ts";

const { UD } = DataType;
/** At the wider width, the last message has room for this many units in the registers that it must come from. */
const mostLastUnits = 7;

const varyingOf = (slot: number): PixelAttribute["varying"] =>
  slot === pointSlot ? "point-coordinate" : slot >= firstLocationSlot ? slot - firstLocationSlot : builtInSlots[slot]!;

export class PixelFrame implements StageFrame {
  readonly #device: Device;
  readonly #shader: ShaderInfo;
  readonly #facts: FragmentFacts;
  readonly #values = new Set<PixelValue>();
  readonly #areas = new Set<PixelArea>();
  #pulls = false;
  #isNarrow: boolean;
  #state: PixelState | undefined = undefined;

  constructor(shader: ShaderInfo, device: Device) {
    this.#device = device;
    this.#shader = shader;
    this.#facts = shader.fragment!;
    this.#isNarrow = this.#facts.dualSource || this.#facts.writesStencil;
  }

  get widths(): readonly number[] {
    const narrow = this.#device.simdWidths[0]!;
    return this.#isNarrow ? [narrow] : [2 * narrow, narrow];
  }

  select(selector: Selector, value: Value): boolean {
    const { func } = selector;
    const immediate = func.immediate(value);
    switch (func.op(value)) {
      case Op.PixelValue:
        this.#values.add(immediate);
        if (immediate >= (PixelValue.Coverage as number)) selector.bind(value, selector.arrival(laneKey(immediate)));
        else selector.result(selector.begin(Pseudo.StageStep, Mode.None, immediate), selector.define(value));
        return true;
      case Op.PixelWord:
        this.#areas.add(areaOfPixelWord(immediate));
        selector.bind(value, selector.threadData(immediate));
        return true;
      case Op.InitDiscardMask:
        selectCoveredLanes(selector, value);
        return true;
      case Op.PullSnappedBarys:
      case Op.PullSampleIndexBarys:
        this.#pulls = true;
        selectPull(selector, value);
        return true;
      case Op.RTWrite:
      case Op.RTDualBlendSource:
        if (selectTargetWrite(selector, value) > mostLastUnits && immediate & TargetWrite.Last) this.#isNarrow = true;
        return true;
      case Op.RTRead:
        selectTargetRead(selector, value);
        return true;
      default:
        return func.op(value) === Op.Ret;
    }
  }

  #attributes(): PixelAttribute[] {
    const attributes = this.#facts.attributes.map(({ slot, flat }) => ({
      varying: varyingOf(slot),
      ...(flat && { flat }),
    }));
    // Gen9 may hang if a thread gets neither attributes nor pushed data.
    const isBare = attributes.length === 0 && this.#shader.layout!.pushed.length === 0;
    return isBare && !this.#device.hasRenderTargetDescriptor ? [{ varying: "header", flat: true }] : attributes;
  }

  /** Selection must be over. */
  get #pixel(): PixelState {
    if (this.#state) return this.#state;
    const [values, areas, facts] = [this.#values, this.#areas, this.#facts];
    const { depthMode, earlyTests, postDepthCoverage } = this.#shader.graphics!.modes;
    const firstWeight = (mode: number): PixelValue => PixelValue.FirstWeight + 2 * mode;
    const flags = {
      usesDepth: values.has(PixelValue.Depth),
      usesW: values.has(PixelValue.W),
      usesCoverage: values.has(PixelValue.Coverage),
      usesPositionOffsets: values.has(PixelValue.SampleX) || values.has(PixelValue.SampleY),
      usesSampleOffsets: areas.has(PixelArea.SampleOffsets),
      usesDepthPlanes: areas.has(PixelArea.DepthPlanes),
      usesPerspectivePlanes: areas.has(PixelArea.PerspectivePlanes),
      usesLinearPlanes: areas.has(PixelArea.LinearPlanes),
      pullsBarycentrics: this.#pulls,
      runsHelpers: facts.runsHelpers,
      perSample: facts.perSample,
      kills: facts.kills,
      computesStencil: facts.writesStencil,
      writesSampleMask: facts.writesSampleMask,
      dualSource: facts.dualSource,
      earlyTests,
      postDepthCoverage,
      hasSideEffects: facts.hasSideEffects,
    } satisfies Partial<Record<keyof PixelState, boolean | undefined>>;
    return (this.#state = {
      attributes: this.#attributes(),
      barycentrics: barycentricModes.filter(
        (_, mode) => values.has(firstWeight(mode)) || values.has(firstWeight(mode) + 1),
      ),
      ...Object.fromEntries(Object.entries(flags).filter(([, isSet]) => isSet)),
      ...(facts.writesDepth && { computedDepth: depthMode === "greater" || depthMode === "less" ? depthMode : "any" }),
    });
  }

  lay(lanes: number, pushedRegisters: number): PixelLayout {
    return new PixelLayout(this.#device, lanes, this.#pixel, pushedRegisters);
  }

  emitPrologue(emitter: Emitter): void {
    emitReordering(emitter, layoutOf(emitter));
  }

  emit(emitter: Emitter, step: Step): void {
    const { code } = emitter;
    const unit: SharedFunction = code.detail(step);
    if (code.operation(step) === Pseudo.StageStep) {
      const setsFlag = conditionOfMode(code.mode(step)) !== Condition.None;
      (setsFlag ? emitCoveredLanes : emitUnpacking)(emitter, step, layoutOf(emitter));
    } else if (unit === SharedFunction.PixelInterpolator) emitPull(emitter, step);
    else if (code.resultCount(step) > 0) emitTargetRead(emitter, step, this.#facts.perSample);
    else emitTargetWrite(emitter, step, this.#facts);
  }

  describe(): Partial<ShaderState> {
    return { pixel: this.#pixel };
  }
}

const layoutOf = ({ plan }: Emitter): PixelLayout => plan.stageBank!.layout as PixelLayout;

function selectCoveredLanes(selector: Selector, value: Value): void {
  const { flags, code } = selector;
  const guard = flags.claim((code.stepCount + 1) as Step);
  const load = selector.begin(Pseudo.StageStep, (guard & ~Mode.Guarded) | conditionMode(Condition.NotEqual));
  selector.result(load, nullRef(UD));
  selector.alu(Opcode.Sel, selector.define(value), selector.immediate(UD, -1), selector.immediate(UD, 0), noRef, guard);
  noteGuardUse(selector, guard);
  flags.hold(value, guard, Coverage.ActiveLanes);
}

function selectPull(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const operands = listOf(func.argCount(value), (index) => func.arg(value, index));
  const isKnown = operands.every((operand) => func.isConstant(operand));
  const [first, second] = operands.map((operand) => (isKnown ? func.immediate(operand) & 15 : 0));
  const isSample = second === undefined;
  let sources: Ref[] = [];
  if (!isKnown && isSample) {
    sources = [selector.temp(Shape.Block)];
    selector.alu(Opcode.Shl, sources[0]!, selector.ref(operands[0]!), selector.immediate(UD, interpolatorSampleShift));
  } else if (!isKnown) sources = operands.map((operand) => selector.wholeElement(operand, 0, Shape.Lanes32));
  const { Sample, SharedOffset, LaneOffsets } = InterpolatorPlace;
  const mode: Interpolation = func.immediate(value);
  const form = pullForm(isSample ? Sample : isKnown ? SharedOffset : LaneOffsets, mode === Interpolation.Linear);
  selector.needs.staging.note(weightLanes, 2, 2);
  const step = selector.begin(Pseudo.Message, Mode.None, SharedFunction.PixelInterpolator);
  code.setMessage(step, form, isSample ? first! << 4 : first! | (second << 4), sources.length);
  for (const weight of selector.defineElements(value)) selector.result(step, weight);
  for (const source of sources) code.addSource(step, source);
}
