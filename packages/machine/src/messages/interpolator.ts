/** Messages to the pixel interpolator, which Xe2 lacks. Each gives barycentrics, laid out as those of the payload. */
import { bits, placed, valueIn } from "../encoding/field.ts";
import { withLengths } from "./descriptor.ts";

export enum InterpolatorPlace {
  /** From the pixel's centre, in sixteenths from -8 to 7. */
  SharedOffset,
  Sample,
  Centroid,
  /** The payload is each lane's x, then each lane's y, as integers. The others send any one register. */
  LaneOffsets,
}

export interface InterpolatorMessage {
  readonly place: InterpolatorPlace;
  readonly linear: boolean;
  /** 8 or 16. */
  readonly lanes: number;
  readonly firstLane: number;
  readonly offsetX: number;
  /** Or the sample's number. */
  readonly offsetY: number;
}

const offsetX = bits(3, 0);
const offsetY = bits(7, 4);
const secondHalf = bits(11);
const place = bits(13, 12);
const linear = bits(14);
const sixteenLanes = bits(16);

/** Where a sample's number goes, in a descriptor that is made in `a0`. */
export const interpolatorSampleShift: number = offsetY.shift;

/** Complete with lengths, for a payload that is all in src0. */
export function interpolatorDescriptor(message: InterpolatorMessage): number {
  const registers = message.lanes / 4;
  const descriptor =
    placed(offsetX, message.offsetX) |
    placed(offsetY, message.offsetY) |
    placed(secondHalf, message.firstLane >> 4) |
    placed(place, message.place) |
    placed(linear, Number(message.linear)) |
    placed(sixteenLanes, message.lanes >> 4);
  return withLengths(descriptor, message.place === InterpolatorPlace.LaneOffsets ? registers : 1, registers);
}

/** The offsets are their four bits, unsigned. */
export const readInterpolatorMessage = (descriptor: number): InterpolatorMessage => ({
  place: valueIn(descriptor, place),
  linear: valueIn(descriptor, linear) !== 0,
  lanes: 8 << valueIn(descriptor, sixteenLanes),
  firstLane: 16 * valueIn(descriptor, secondHalf),
  offsetX: valueIn(descriptor, offsetX),
  offsetY: valueIn(descriptor, offsetY),
});
