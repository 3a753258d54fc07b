/** The graphics stage whose functions are being translated. */
import { type BuiltIn, ExecutionMode, SpvOp, StorageClass } from "@spv2gen/headers";
import type { Func } from "@spv2gen/ir";
import type { EntryPoint } from "@spv2gen/reader";
import { type GraphicsInfo, type InterfaceVariable, type ShaderStage, type StageModes, extended } from "@spv2gen/stage";
import type { ModeHandler } from "../../extensions/extension.ts";
import type { Linker } from "../../linker.ts";
import type { Translator } from "../../translator.ts";
import { stageBuiltIns } from "./built-ins.ts";
import { feedbackOf } from "./feedback.ts";
import { Outputs } from "./outputs.ts";
import { type Place, checkedSlots, placeOfVariable } from "./places.ts";

export interface Stage {
  readonly name: Place["stage"];
  /** The entry point, and then what it calls. */
  readonly functions: Func[];
  /** By a pointer's id. */
  readonly places: Map<number, Place>;
  readonly outputs: Outputs;
}

const listStages = (): (Stage | undefined)[] => [];

/** Undefined stands for a compute shader. The last is being translated. */
export const stagesOf = (linker: Linker): (Stage | undefined)[] => linker.shared(listStages);
export const currentStage = ({ unit }: Translator): Stage | undefined => stagesOf(unit.linker).at(-1);

/** What an operand points to, if that is an input or an output. */
export function placeAt(translator: Translator, operand: number): Place | undefined {
  const place = currentStage(translator)?.places.get(translator.word(operand));
  if (place !== undefined) translator.pointer(operand);
  return place;
}

/** Gives nothing for a compute shader. */
export function enterStage({ unit, func }: Translator, entry: EntryPoint, name: ShaderStage): GraphicsInfo | undefined {
  const { linker, spirv } = unit;
  const stage = name === "compute" ? undefined : { name, functions: [func], places: new Map(), outputs: new Outputs() };
  stagesOf(linker).push(stage);
  if (stage === undefined) return undefined;
  const inputs: InterfaceVariable[] = [];
  const outputs: InterfaceVariable[] = [];
  for (const id of entry.interface) {
    const at = spirv.definitions[id]!;
    const storage: StorageClass | undefined = spirv.opcode(at) === SpvOp.Variable ? spirv.words[at + 3] : undefined;
    const isOutput = storage === StorageClass.Output;
    if (!isOutput && storage !== StorageClass.Input) continue;
    // Every stage has the subgroup's built-ins, which are read as a kernel's are.
    const builtIn: BuiltIn | undefined = unit.builtIns.get(id);
    if (!isOutput && builtIn !== undefined && stageBuiltIns[stage.name][0][builtIn] === undefined) continue;
    const place = placeOfVariable(unit, stage.name, at, isOutput);
    const slots = checkedSlots(place);
    stage.places.set(id, place);
    if (slots) (isOutput ? outputs : inputs).push({ name: spirv.name(id) ?? "", ...slots, isPatch: place.isPatch });
  }
  const pipeline = Object.entries(linker.options.pipeline ?? {}).filter(([, value]) => value !== undefined);
  return { inputs, outputs, modes: {}, pipeline: Object.fromEntries(pipeline), isLinked: linker.moduleCount > 1 };
}

export function addModes({ functions: [entry] }: Stage, modes: StageModes, others?: Partial<GraphicsInfo>): void {
  const shader = entry!.kernel!.shader!;
  const graphics = { ...shader.graphics!, ...others, modes: extended(shader.graphics!.modes, modes) };
  entry!.kernel = { ...entry!.kernel!, shader: extended(shader, { graphics }) };
}

/** A handler that records an execution mode, given its first parameter, in the stage's `modes`. */
export const recordMode =
  (modesOf: (parameter: number, stage: ShaderStage) => StageModes): ModeHandler =>
  (translator, { parameters }) => {
    const stage = currentStage(translator) ?? translator.invalid("only a graphics stage can have this execution mode");
    addModes(stage, modesOf(translator.words[parameters]!, stage.name));
  };

const fixed = (modes: StageModes): ModeHandler => recordMode(() => modes);

const captureOutputs: ModeHandler = (translator) => {
  const stage = currentStage(translator);
  // The mode means something only in a stage that can be the last before the rasteriser.
  if (stage === undefined || stage.name === "tessellation-control" || stage.name === "fragment") return;
  const feedback = feedbackOf([...stage.places.values()].filter(({ isOutput }) => isOutput));
  addModes(stage, { capturesOutputs: true }, feedback && { feedback });
};

export const geometryModes: Partial<Record<ExecutionMode, ModeHandler>> = {
  [ExecutionMode.Invocations]: recordMode((invocations) => ({ invocations })),
  [ExecutionMode.OutputVertices]: recordMode((outputVertices) => ({ outputVertices })),
  [ExecutionMode.InputPoints]: fixed({ inputVertices: 1 }),
  [ExecutionMode.InputLines]: fixed({ inputVertices: 2 }),
  [ExecutionMode.InputLinesAdjacency]: fixed({ inputVertices: 4 }),
  [ExecutionMode.InputTrianglesAdjacency]: fixed({ inputVertices: 6 }),
  [ExecutionMode.Triangles]: recordMode((_, stage) =>
    stage === "geometry" ? { inputVertices: 3 } : { domain: "triangles" },
  ),
  [ExecutionMode.OutputPoints]: fixed({ outputTopology: "points" }),
  [ExecutionMode.OutputLineStrip]: fixed({ outputTopology: "line-strip" }),
  [ExecutionMode.OutputTriangleStrip]: fixed({ outputTopology: "triangle-strip" }),
  [ExecutionMode.Quads]: fixed({ domain: "quads" }),
  [ExecutionMode.Isolines]: fixed({ domain: "isolines" }),
  [ExecutionMode.SpacingEqual]: fixed({ partitioning: "integer" }),
  [ExecutionMode.SpacingFractionalOdd]: fixed({ partitioning: "odd" }),
  [ExecutionMode.SpacingFractionalEven]: fixed({ partitioning: "even" }),
  [ExecutionMode.VertexOrderCw]: fixed({ vertexOrder: "cw" }),
  [ExecutionMode.VertexOrderCcw]: fixed({ vertexOrder: "ccw" }),
  [ExecutionMode.PointMode]: fixed({ makesPoints: true }),
  [ExecutionMode.Xfb]: captureOutputs,
};
