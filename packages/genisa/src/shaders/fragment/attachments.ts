/** A fragment's reads of its own pixel in the attachments: from the render cache where it can, else through the sampler. */
import {
  type Block,
  ImageShape,
  Op,
  PixelValue,
  TargetRead,
  Type,
  type Value,
  emitImageRow,
  isZero,
  lengthOf,
  splitBlockBefore,
  vectorType,
} from "@spv2gen/ir";
import { colorChannels, mostColorAttachments } from "@spv2gen/stage";
import type { Stage } from "../stages/stage.ts";

const { I32 } = Type;

/** The colour attachment that a handle is known to name. */
function targetOf(stage: Stage, handle: Value): number | undefined {
  const { func } = stage;
  const pointer = func.op(handle) === Op.PtrToInt ? func.arg(handle, 0) : handle;
  if (func.op(pointer) !== Op.GetBufferPtr) return undefined;
  const resource = func.kernel!.shader!.resources[func.immediate(pointer)];
  const element = stage.constantOf(func.arg(pointer, 0));
  if (resource?.kind !== "color-attachment" || element === undefined) return undefined;
  const target = resource.binding + (element >>> 0);
  return target < mostColorAttachments ? target : undefined;
}

/** The render cache gives an invocation for one sample that sample, and any other the first. */
function isOwnSample({ func, graphics: { modes, pipeline } }: Stage, sample: Value): boolean {
  if (pipeline.samples === 1) return true;
  if (!modes.perSample) return func.isConstant(sample) && isZero(func, sample);
  return func.op(sample) === Op.PixelValue && func.immediate(sample) === (PixelValue.SampleId as number);
}

export function lowerAttachmentRead(stage: Stage, read: Value): void {
  const { func, device } = stage;
  const type = func.type(read);
  const [image, sample] = [func.arg(read, 0), func.arg(read, 1)];
  const order: TargetRead = func.immediate(read);
  const target = targetOf(stage, image);
  if (lengthOf(type) !== colorChannels) stage.refuse("invalid", "an attachment is read as four channels");
  stage.at(read);
  if (target !== undefined && device.hasRenderTargetRead && isOwnSample(stage, sample))
    return func.replace(read, stage.nullary(Op.RTRead, type, target | order));

  if (order === TargetRead.InOrder) stage.nullary(Op.UavSerializeAll, Type.Void);
  const [u, v, r] = [PixelValue.X, PixelValue.Y, PixelValue.Layer].map((axis) =>
    stage.nullary(Op.PixelValue, I32, axis),
  );
  const load = (isMultisampled: boolean): Value =>
    isMultisampled
      ? emitImageRow(stage, Op.SamplerLoadMultisample, type, ImageShape.MultisampledArray, {
          image,
          u,
          v,
          r,
          level: sample,
        })
      : emitImageRow(stage, Op.SamplerLoad, type, ImageShape.PlaneArray, { image, u, v, r });
  const { samples } = stage.graphics.pipeline;
  if (samples !== undefined) return func.replace(read, load(samples > 1));

  const sizes = emitImageRow(stage, Op.QuerySamples, vectorType(I32, colorChannels), ImageShape.MultisampledArray, {
    image,
  });
  const hasSamples = stage.term(stage.extract(sizes, 0)).gt(1);
  const head = stage.block;
  const rest = splitBlockBefore(func, read);
  const merged = stage.phi(type, rest);
  const arm = (isMultisampled: boolean): Block => {
    const block = stage.atEndOf(func.addBlock()).block;
    func.addIncoming(merged, load(isMultisampled), block);
    stage.jump(rest);
    return block;
  };
  const [several, one] = [arm(true), arm(false)];
  stage.atEndOf(head).branch(hasSamples.value, several, one);
  func.replace(read, merged);
}
