/** A shader's reads through a sampler. */
import { Dim, ImageOperands as Given, SpvOp } from "@spv2gen/headers";
import {
  type ImageOperands,
  Op,
  Type,
  type Value,
  elementType,
  emitImageRow,
  isCube,
  isFloat,
  offsetNames,
  slopeNames,
  vectorType,
} from "@spv2gen/ir";
import { type Image, imageOf } from "../../instructions/image-type.ts";
import { asTexel, texelType } from "../../instructions/images.ts";
import type { Handler, Handlers, Translator } from "../../translator.ts";
import { elementsOf, flatten } from "../../values.ts";
import { Options, coordinateCount, leading, named, oneOffset, placeOf, scalarAt } from "./operands.ts";
import { extended } from "@spv2gen/stage";

const { F32, I32 } = Type;
const fourOffsets = Given.ConstOffsets | Given.Offsets;
/** Of a gather's four texels, the one at its least coordinates. */
const nearCorner = 3;

function sampledImage(translator: Translator): [handles: ImageOperands, image: Image] {
  const type = translator.typeOf(0, SpvOp.TypeSampledImage);
  const image = imageOf(translator, type.member(0));
  if (image.isMultisampled || image.dim === Dim.Buffer || image.dim === Dim.SubpassData)
    translator.invalid("an image of this type cannot be sampled", translator.word(0));
  return [named(["image", "sampler"], flatten(translator.translated(0, type))), image];
}

function offsetOf(translator: Translator, options: Options, image: Image): ImageOperands {
  if (!options.has(oneOffset)) return {};
  if (isCube(image.shape)) translator.invalid("a cube cannot have an offset");
  return named(offsetNames, leading(translator, options.at(oneOffset), I32, image.dimensions));
}

interface Form {
  readonly isExplicit?: boolean;
  readonly compares?: boolean;
  readonly projects?: boolean;
}

function sampleOp(options: Options, compares: boolean): Op {
  if (options.has(Given.Grad)) return compares ? Op.SampleDC : Op.SampleD;
  if (options.has(Given.Lod)) return compares ? Op.SampleLC : Op.SampleL;
  if (options.has(Given.Bias)) return compares ? Op.SampleBC : Op.SampleB;
  return compares ? Op.SampleC : Op.Sample;
}

function sample({ isExplicit = false, compares = false, projects = false }: Form): Handler {
  return (translator) => {
    const { builder } = translator;
    const [handles, image] = sampledImage(translator);
    const levels = isExplicit ? Given.Lod | Given.Grad : Given.Bias;
    const options = new Options(translator, compares ? 3 : 2, levels | oneOffset | Given.MinLod);
    if (isExplicit && options.has(Given.Lod) === options.has(Given.Grad))
      translator.invalid("either a level or gradients are needed");
    if (options.has(Given.Lod) && options.has(Given.MinLod)) translator.invalid("a level cannot have a minimum");
    if (projects && (image.isArrayed || isCube(image.shape)))
      translator.invalid("an array or a cube cannot be projected");
    const coordinates = leading(translator, 1, F32, coordinateCount(image) + Number(projects));
    const scale = projects ? builder.unary(Op.Reciprocal, coordinates.pop()!) : undefined;
    const project = (value: Value): Value => (scale === undefined ? value : builder.binary(Op.FMul, value, scale));
    const operands = extended(handles, {
      ...placeOf(image, coordinates.map(project)),
      ...offsetOf(translator, options, image),
    });
    if (compares) operands.reference = project(scalarAt(translator, 2, F32));
    if (options.has(Given.MinLod)) operands.minLevel = scalarAt(translator, options.at(Given.MinLod), F32);
    if (options.has(Given.Grad))
      slopeNames.forEach((names, side) =>
        Object.assign(
          operands,
          named(names, leading(translator, options.at(Given.Grad) + side, F32, image.dimensions)),
        ),
      );
    else if (options.has(levels)) operands.level = scalarAt(translator, options.at(levels), F32);
    const op = sampleOp(options, compares);
    return asTexel(translator, emitImageRow(builder, op, texelType(translator), image.shape, operands));
  };
}

function gather(compares: boolean): Handler {
  return (translator) => {
    const { builder, func } = translator;
    const [handles, image] = sampledImage(translator);
    if (image.dim !== Dim.Dim2D && image.dim !== Dim.Cube) translator.invalid("only planes and cubes can be gathered");
    const options = new Options(translator, 3, oneOffset | fourOffsets | Given.Bias | Given.Lod);
    if (options.has(Given.Bias | Given.Lod)) translator.unsupported("a gather with a bias or a level is not supported");
    const operands = extended(handles, { ...placeOf(image, leading(translator, 1, F32, coordinateCount(image))) });
    if (compares) operands.reference = scalarAt(translator, 2, F32);
    else if (translator.constant(2) > nearCorner) translator.invalid("the component must be 0 to 3");
    else operands.component = builder.integer(I32, translator.constant(2));
    const [plain, programmable] = compares ? [Op.Gather4C, Op.Gather4POC] : [Op.Gather4, Op.Gather4PO];
    const op = options.has(Given.Offset | fourOffsets) ? programmable : plain;
    const read = (offset: ImageOperands): Value =>
      emitImageRow(builder, op, texelType(translator), image.shape, { ...operands, ...offset });
    if (!options.has(fourOffsets)) return asTexel(translator, read(offsetOf(translator, options, image)));
    const offsets = flatten(translator.translatedId(translator.word(options.at(fourOffsets))));
    const isPair = (offset: Value): boolean => func.type(offset) === vectorType(I32, 2);
    if (offsets.length !== nearCorner + 1 || !offsets.every(isPair) || isCube(image.shape))
      translator.invalid("the offsets must be four pairs of 32-bit integers, in a plane");
    const corners = offsets.map((offset) =>
      builder.extract(read(named(offsetNames, elementsOf(builder, offset))), nearCorner),
    );
    return asTexel(translator, builder.vector(corners));
  };
}

function queryLevel(translator: Translator): Value {
  const [handles, image] = sampledImage(translator);
  if (!isFloat(elementType(translator.type.ir))) translator.invalid("the instruction cannot have this result type");
  const operands = extended(handles, { ...placeOf(image, leading(translator, 1, F32, image.dimensions)) });
  return asTexel(
    translator,
    emitImageRow(translator.builder, Op.QueryLod, texelType(translator), image.shape, operands),
  );
}

/** The two image types may differ in their depth, which only the instruction that samples decides. */
function combine(translator: Translator): Value[] {
  const { type } = translator;
  const given = translator.typeOf(0, SpvOp.TypeImage);
  if (
    type.opcode !== SpvOp.TypeSampledImage ||
    imageOf(translator, type.member(0)).shape !== imageOf(translator, given).shape
  )
    translator.invalid("the result type is not a sampled image of this image");
  return [given, type.member(1)].map((member, operand) => translator.translated(operand, member) as Value);
}

export const samplingHandlers: Handlers = {
  [SpvOp.SampledImage]: combine,
  [SpvOp.ImageSampleImplicitLod]: sample({}),
  [SpvOp.ImageSampleExplicitLod]: sample({ isExplicit: true }),
  [SpvOp.ImageSampleDrefImplicitLod]: sample({ compares: true }),
  [SpvOp.ImageSampleDrefExplicitLod]: sample({ isExplicit: true, compares: true }),
  [SpvOp.ImageSampleProjImplicitLod]: sample({ projects: true }),
  [SpvOp.ImageSampleProjExplicitLod]: sample({ isExplicit: true, projects: true }),
  [SpvOp.ImageSampleProjDrefImplicitLod]: sample({ compares: true, projects: true }),
  [SpvOp.ImageSampleProjDrefExplicitLod]: sample({ isExplicit: true, compares: true, projects: true }),
  [SpvOp.ImageGather]: gather(false),
  [SpvOp.ImageDrefGather]: gather(true),
  [SpvOp.ImageQueryLod]: queryLevel,
};
