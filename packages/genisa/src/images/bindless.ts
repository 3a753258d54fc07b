/**
 * While it is passed around, a bindless handle is its offset under a high word of 1, which no argument's number has. A
 * lowered message takes a `BindlessHandle` of a uniform offset.
 */
import { type Func, ImageProperty, Op, Type, type Value } from "@spv2gen/ir";
import { bindlessImageLayout, bindlessImageProperties as places } from "@spv2gen/stage";
import { high, joined } from "../integers/halves.ts";
import type { Term } from "../term.ts";

export const markedAsBindless = (offset: Term): Term => joined(offset, offset.like(1));
export const isMarkedAsBindless = (handle: Term): Term => high(handle).ne(0);

/** `offset` must come from `forEachDistinct` or `fromFirstLane`. */
export const bindlessHandle = ({ emitter, value }: Term): Term =>
  emitter.term(emitter.keep(Op.BindlessHandle, Type.I64, value));

export const isBindless = (func: Func, handle: Value): boolean => func.op(handle) === Op.BindlessHandle;

const propertyPlaces: Readonly<Partial<Record<ImageProperty, number>>> = {
  [ImageProperty.Width]: places.image_width,
  [ImageProperty.Height]: places.image_height,
  [ImageProperty.Depth]: places.image_depth,
  [ImageProperty.ArraySize]: places.image_array_size,
  [ImageProperty.ChannelDataType]: places.image_channel_data_type,
  [ImageProperty.ChannelOrder]: places.image_channel_order,
  [ImageProperty.Levels]: places.image_num_mip_levels,
  [ImageProperty.Samples]: places.image_num_samples,
};

/** Of a lowered handle. Nothing is known of a bindless sampler, so its properties are 0. */
export function propertyOf({ emitter, value: handle }: Term, which: ImageProperty): Term {
  const { func } = emitter;
  if (!isBindless(func, handle)) return emitter.term(emitter.emitList(Op.ImageProperty, Type.I32, [handle], which));
  const place = propertyPlaces[which];
  if (place === undefined) return emitter.number(Type.I32, 0);
  const buffer = bindlessHandle(emitter.term(func.arg(handle, 0)).add(bindlessImageLayout.properties));
  // A block message ignores the execution mask, so lane 0 gets its word even if it is not active.
  const block = emitter.keep(Op.SimdBlockReadBindless, Type.I32, buffer.value, emitter.integer(Type.I32, place));
  return emitter.term(emitter.keep(Op.WaveShuffleIndex, Type.I32, block, emitter.integer(Type.I32, 0)));
}
