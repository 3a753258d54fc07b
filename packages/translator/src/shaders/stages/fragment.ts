/** The instructions and execution modes that only a fragment shader has. */
import { BuiltIn, Decoration, ExecutionMode, GlslStd450, SpvOp } from "@spv2gen/headers";
import { Fence, Op, Type, TypeKind, type Value, isFloat, noValue, vectorType } from "@spv2gen/ir";
import { Interpolation, type StageModes, extended } from "@spv2gen/stage";
import type { Hooks, ModeHandler } from "../../extensions/extension.ts";
import type { Handler, Translator } from "../../translator.ts";
import { elementsOf } from "../../values.ts";
import { floatOperands } from "../floats.ts";
import { loadPlace } from "./access.ts";
import { isHelper } from "./fragment-built-ins.ts";
import { type Place, interpolationOf } from "./places.ts";
import { currentStage, placeAt, recordMode } from "./stage.ts";

const { I1, I32, F32 } = Type;
const pairType = vectorType(F32, 2);

export const inFragment =
  (handler: Handler): Handler =>
  (translator) =>
    currentStage(translator)?.name === "fragment"
      ? handler(translator)
      : translator.invalid("only a fragment shader can have this instruction");

const fragmentMode = (modes: StageModes): ModeHandler => recordMode((_, stage) => (stage === "fragment" ? modes : {}));

const demote: Handler = ({ builder }) => void builder.emit(Op.Discard, Type.Void, builder.integer(I1, 1));

/** Lowering sends every block without successors to the shader's end. */
function terminate(translator: Translator): void {
  demote(translator);
  translator.builder.emit(Op.Unreachable, Type.Void);
}

const derivative = (op: Op): Handler =>
  inFragment((translator) => translator.builder.unary(op, floatOperands(translator, 1)[0]!));

const width = (alongX: Op, alongY: Op): Handler =>
  inFragment((translator) => {
    const { builder } = translator;
    const [value] = floatOperands(translator, 1);
    const size = (op: Op): Value => builder.unary(Op.FAbs, builder.unary(op, value!));
    return builder.binary(Op.FAdd, size(alongX), size(alongY));
  });

/** `placeOf` gives the operands of the row that finds the weights. */
const interpolateAt = (op: Op, placeOf: (translator: Translator) => Value[]): Handler =>
  inFragment((translator) => {
    const { builder } = translator;
    const place = placeAt(translator, 0);
    if (place === undefined || place.isOutput)
      return translator.invalid("the interpolant is not a pointer to an input");
    if (place.type.shape !== translator.resultOf(TypeKind.Float) || !isFloat(place.type.ir))
      translator.invalid("the interpolant does not point to the result type");
    const operands = placeOf(translator);
    if (interpolationOf(place) === Interpolation.Flat || typeof place.builtIn?.source === "function")
      return loadPlace(translator, place);
    const mode = place.isLinear ? Interpolation.Linear : Interpolation.Perspective;
    const hasOneSample = op !== Op.PullSnappedBarys && translator.unit.linker.options.pipeline?.samples === 1;
    const weights = hasOneSample ? [] : elementsOf(builder, builder.emitList(op, pairType, operands, mode));
    return loadPlace(translator, place, (_, word) =>
      builder.emitList(Op.InputVec, I32, [builder.integer(I32, mode), ...weights], word),
    );
  });

/** To declare such an input is to ask for an invocation for each sample, even if its value is never needed. */
function asksForSamples({ unit, at, type, isOutput }: Place): boolean {
  const { spirv } = unit;
  const builtIn = unit.builtIns.get(spirv.resultId(at));
  if (builtIn === BuiltIn.SampleId || builtIn === BuiltIn.SamplePosition) return true;
  let inner = type;
  while (inner.opcode === SpvOp.TypeArray) inner = inner.member(0);
  const decorations = [spirv.resultId(at), spirv.words[inner.at + 1]!].flatMap((id) => spirv.decorations(id));
  return !isOutput && decorations.some(({ decoration }) => decoration === Decoration.Sample);
}

function noteSampleShading(translator: Translator): void {
  const { func } = translator;
  const shader = func.kernel!.shader!;
  const graphics = shader.graphics!;
  const { samples, sampleShading } = graphics.pipeline;
  if (samples === 1 || !(sampleShading || [...currentStage(translator)!.places.values()].some(asksForSamples))) return;
  const modes = { ...graphics.modes, perSample: true };
  func.kernel = { ...func.kernel!, shader: extended(shader, { graphics: { ...graphics, modes } }) };
}

const accepted: ModeHandler = () => undefined;
const refused =
  (what: string): ModeHandler =>
  (translator) =>
    translator.unsupported(`${what} is not supported, as Vulkan does not allow it`);

export const fragmentHooks: Hooks = {
  instructions: {
    [SpvOp.Kill]: inFragment(terminate),
    [SpvOp.TerminateInvocation]: inFragment(terminate),
    [SpvOp.DemoteToHelperInvocation]: inFragment(demote),
    [SpvOp.IsHelperInvocationEXT]: inFragment(isHelper),
    [SpvOp.DPdx]: derivative(Op.GradientX),
    [SpvOp.DPdy]: derivative(Op.GradientY),
    [SpvOp.DPdxCoarse]: derivative(Op.GradientX),
    [SpvOp.DPdyCoarse]: derivative(Op.GradientY),
    [SpvOp.DPdxFine]: derivative(Op.GradientXfine),
    [SpvOp.DPdyFine]: derivative(Op.GradientYfine),
    [SpvOp.Fwidth]: width(Op.GradientX, Op.GradientY),
    [SpvOp.FwidthCoarse]: width(Op.GradientX, Op.GradientY),
    [SpvOp.FwidthFine]: width(Op.GradientXfine, Op.GradientYfine),
    [SpvOp.BeginInvocationInterlockEXT]: inFragment(
      ({ builder }) => void builder.nullary(Op.UavSerializeAll, Type.Void),
    ),
    // The next thread at these pixels starts its own section only once this one has ended.
    [SpvOp.EndInvocationInterlockEXT]: inFragment(({ builder }) => {
      const fence = Fence.Device | Fence.Release | Fence.Global | Fence.Image;
      builder.emit(Op.MemoryFence, Type.Void, noValue, noValue, noValue, fence);
    }),
  },
  instructionSets: {
    "GLSL.std.450": {
      [GlslStd450.InterpolateAtCentroid]: interpolateAt(Op.PullCentroidBarys, () => []),
      [GlslStd450.InterpolateAtSample]: interpolateAt(Op.PullSampleIndexBarys, (translator) => [
        translator.integer(1, I32),
      ]),
      [GlslStd450.InterpolateAtOffset]: interpolateAt(Op.PullSnappedBarys, (translator) => {
        const { builder } = translator;
        const offsets = elementsOf(builder, translator.floats(1));
        if (offsets.length !== 2) translator.invalid("an offset has two components");
        const isHalf = builder.func.type(offsets[0]!) === Type.F16;
        return offsets.map((offset) => builder.cast(isHalf ? Op.FPExt : Op.FPTrunc, F32, offset));
      }),
    },
  },
  executionModes: {
    [ExecutionMode.OriginUpperLeft]: accepted,
    [ExecutionMode.OriginLowerLeft]: refused("an origin at the lower left"),
    [ExecutionMode.PixelCenterInteger]: refused("a pixel centre at whole coordinates"),
    [ExecutionMode.EarlyFragmentTests]: fragmentMode({ earlyTests: true }),
    [ExecutionMode.PostDepthCoverage]: fragmentMode({ postDepthCoverage: true }),
    [ExecutionMode.DepthReplacing]: accepted,
    [ExecutionMode.DepthGreater]: fragmentMode({ depthMode: "greater" }),
    [ExecutionMode.DepthLess]: fragmentMode({ depthMode: "less" }),
    [ExecutionMode.DepthUnchanged]: fragmentMode({ depthMode: "unchanged" }),
    [ExecutionMode.StencilRefReplacingEXT]: accepted,
    // The hardware orders whole pixels, which keeps each of these promises.
    [ExecutionMode.PixelInterlockOrderedEXT]: accepted,
    [ExecutionMode.PixelInterlockUnorderedEXT]: accepted,
    [ExecutionMode.SampleInterlockOrderedEXT]: accepted,
    [ExecutionMode.SampleInterlockUnorderedEXT]: accepted,
  },
  onFunction(func, _, translator) {
    if (func.kernel?.shader?.stage === "fragment") noteSampleShading(translator);
  },
};
