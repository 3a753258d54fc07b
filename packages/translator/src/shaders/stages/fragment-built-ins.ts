/** The built-in inputs that only a fragment shader has. */
import { BuiltIn } from "@spv2gen/headers";
import { Op, PixelValue, Type, type Value } from "@spv2gen/ir";
import { type Word, termsAt } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import type { BuiltInMeaning, BuiltInTable } from "./built-ins.ts";

const { I1, I32, F32 } = Type;
const sixteenth = 1 / 16;

function pixelValue(translator: Translator, which: PixelValue, type: Type = I32): Word {
  const builder = termsAt(translator);
  return builder.term(builder.nullary(Op.PixelValue, type, which));
}

export const isHelper = ({ builder }: Translator): Value => builder.not(builder.nullary(Op.GetPixelMask, I1));

function meaning(words: number, read: (translator: Translator, word: number) => Word): BuiltInMeaning {
  return {
    words,
    source(translator, word) {
      const term = read(translator, word);
      return term.cast(term.type === I1 ? Op.ZExt : Op.BitCast, I32).value;
    },
  };
}

function samplePosition(translator: Translator, axis: number): Word {
  return pixelValue(translator, PixelValue.SampleX + axis)
    .cast(Op.SIToFP, F32)
    .mul(sixteenth);
}

function coordinate(translator: Translator, axis: number): Word {
  if (axis === 2) return pixelValue(translator, PixelValue.Depth, F32);
  if (axis === 3) return pixelValue(translator, PixelValue.W, F32).unary(Op.Reciprocal);
  return pixelValue(translator, PixelValue.X + axis)
    .cast(Op.SIToFP, F32)
    .add(samplePosition(translator, axis));
}

export const fragmentBuiltIns: BuiltInTable = {
  [BuiltIn.FragCoord]: meaning(4, coordinate),
  [BuiltIn.FrontFacing]: meaning(1, (translator) => pixelValue(translator, PixelValue.BackFacing).eq(0)),
  [BuiltIn.PointCoord]: meaning(2, (translator, axis) => pixelValue(translator, PixelValue.PointX + axis, F32)),
  [BuiltIn.SampleId]: meaning(1, (translator) => pixelValue(translator, PixelValue.SampleId)),
  [BuiltIn.SamplePosition]: meaning(2, samplePosition),
  [BuiltIn.SampleMask]: meaning(1, (translator) => pixelValue(translator, PixelValue.Coverage)),
  [BuiltIn.Layer]: meaning(1, (translator) => pixelValue(translator, PixelValue.Layer)),
  [BuiltIn.ViewportIndex]: meaning(1, (translator) => pixelValue(translator, PixelValue.Viewport)),
  [BuiltIn.HelperInvocation]: meaning(1, (translator) => termsAt(translator).term(isHelper(translator))),
};
