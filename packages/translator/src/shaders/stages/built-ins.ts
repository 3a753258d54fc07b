/** What each graphics stage's built-in variables stand for. */
import { BuiltIn } from "@spv2gen/headers";
import { Op, SystemValue, Type, type Value } from "@spv2gen/ir";
import { FragmentWord, PatchWord, type ShaderStage, VertexWord } from "@spv2gen/stage";
import type { Translator } from "../../translator.ts";
import { fragmentBuiltIns } from "./fragment-built-ins.ts";

/** Gives the bits of one word of a built-in, as an i32. */
export type WordReader = (translator: Translator, word: number) => Value;

export interface BuiltInMeaning {
  /** The most words that it has. */
  readonly words: number;
  /** Its first word, among those that stages pass on; or, for one that the hardware gives, how to read it. */
  readonly source: number | WordReader;
  readonly isPatch?: boolean;
  readonly isReversed?: boolean;
}

export type BuiltInTable = Partial<Record<BuiltIn, BuiltInMeaning>>;

const systemValue = (first: SystemValue, words = 1): BuiltInMeaning => ({
  words,
  source: ({ builder }, word) => builder.nullary(Op.SystemValue, Type.I32, first + word),
});

const distances: BuiltInTable = {
  [BuiltIn.ClipDistance]: { words: 8, source: VertexWord.FirstDistance },
  [BuiltIn.CullDistance]: { words: 8, source: VertexWord.LastDistance, isReversed: true },
};
const perVertex: BuiltInTable = {
  ...distances,
  [BuiltIn.Position]: { words: 4, source: VertexWord.Position },
  [BuiltIn.PointSize]: { words: 1, source: VertexWord.PointSize },
};
const vertexOutputs: BuiltInTable = {
  ...perVertex,
  [BuiltIn.Layer]: { words: 1, source: VertexWord.Layer },
  [BuiltIn.ViewportIndex]: { words: 1, source: VertexWord.Viewport },
};
const passedPrimitiveId: BuiltInTable = { [BuiltIn.PrimitiveId]: { words: 1, source: VertexWord.PrimitiveId } };
const levels: BuiltInTable = {
  [BuiltIn.TessLevelOuter]: { words: 4, source: PatchWord.OuterLevel, isPatch: true },
  [BuiltIn.TessLevelInner]: { words: 2, source: PatchWord.InnerLevel, isPatch: true },
};
const view: BuiltInTable = { [BuiltIn.ViewIndex]: systemValue(SystemValue.ViewIndex) };
const primitiveInputs: BuiltInTable = {
  ...view,
  ...perVertex,
  [BuiltIn.PrimitiveId]: systemValue(SystemValue.PrimitiveId),
};
const invocation: BuiltInTable = { [BuiltIn.InvocationId]: systemValue(SystemValue.InvocationId) };
const patchSize: BuiltInTable = { [BuiltIn.PatchVertices]: systemValue(SystemValue.PatchVertices) };

export const stageBuiltIns: Record<Exclude<ShaderStage, "compute">, [inputs: BuiltInTable, outputs: BuiltInTable]> = {
  vertex: [
    {
      ...view,
      [BuiltIn.VertexIndex]: systemValue(SystemValue.VertexIndex),
      [BuiltIn.InstanceIndex]: systemValue(SystemValue.InstanceIndex),
      [BuiltIn.BaseVertex]: systemValue(SystemValue.BaseVertex),
      [BuiltIn.BaseInstance]: systemValue(SystemValue.BaseInstance),
      [BuiltIn.DrawIndex]: systemValue(SystemValue.DrawIndex),
    },
    vertexOutputs,
  ],
  "tessellation-control": [
    { ...primitiveInputs, ...invocation, ...patchSize },
    { ...perVertex, ...levels },
  ],
  "tessellation-evaluation": [
    { ...primitiveInputs, ...patchSize, ...levels, [BuiltIn.TessCoord]: systemValue(SystemValue.TessCoord, 3) },
    vertexOutputs,
  ],
  geometry: [
    { ...primitiveInputs, ...invocation },
    { ...vertexOutputs, ...passedPrimitiveId },
  ],
  fragment: [
    { ...view, ...distances, ...passedPrimitiveId, ...fragmentBuiltIns },
    {
      [BuiltIn.FragDepth]: { words: 1, source: FragmentWord.Depth },
      [BuiltIn.SampleMask]: { words: 1, source: FragmentWord.SampleMask },
      [BuiltIn.FragStencilRefEXT]: { words: 1, source: FragmentWord.Stencil },
    },
  ],
};
