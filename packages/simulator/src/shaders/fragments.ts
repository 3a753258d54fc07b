/** The lanes of a fragment thread: where they are, and what the thread has written for them. */
import type { PixelState } from "@spv2gen/machine";
import { lowestLane, maxLanes } from "../execute/lanes.ts";
import { quadPixels, samplePlacesOf } from "./rasteriser.ts";
import type { Draw } from "./requests.ts";
import { type Plane, type Polygon, valueAt } from "./setup.ts";
import { Color, channelCount, mostTargets, sampleIndexOf, testSample, writeColor } from "./target.ts";

export type SamplePlace = readonly [x: number, y: number];
export const pixelCentre: SamplePlace = [0.5, 0.5];

/** A colour for each lane, channel after channel. */
const newColors = (): Int32Array => new Int32Array(channelCount * maxLanes);

export class FragmentOutput {
  readonly colors: readonly Int32Array[] = Array.from({ length: mostTargets }, newColors);
  readonly secondColors: Int32Array = newColors();
  /** For each target, the lanes that have a colour. */
  readonly written: Int32Array = new Int32Array(mostTargets);
  /** The lanes that were on in their last write. */
  kept = 0;
  readonly depths: Float32Array = new Float32Array(maxLanes);
  readonly stencils: Uint8Array = new Uint8Array(maxLanes);
  readonly sampleMasks: Uint16Array = new Uint16Array(maxLanes);

  clear(): void {
    this.written.fill(0);
    this.kept = 0;
  }
}

const color = new Color();
const secondColor = new Color();

function pickColor(colors: Int32Array, lane: number, into: Color): void {
  for (let channel = 0; channel < channelCount; channel++) into.bits[channel] = colors[channel * maxLanes + lane]!;
}

export class Fragments {
  readonly draw: Draw;
  readonly state: PixelState;
  readonly samplePlaces: readonly SamplePlace[];
  readonly output: FragmentOutput = new FragmentOutput();
  polygon!: Polygon;
  /** Lanes come four at a time. */
  count = 0;
  /** The lanes that are not helpers. */
  covered = 0;
  readonly x: Int32Array = new Int32Array(maxLanes);
  readonly y: Int32Array = new Int32Array(maxLanes);
  /** 0 unless each sample is shaded. */
  readonly sample: Int32Array = new Int32Array(maxLanes);
  /** The pixel's samples that the polygon covers, and those that the lane's result goes to. */
  readonly coverage: Int32Array = new Int32Array(maxLanes);
  readonly receivers: Int32Array = new Int32Array(maxLanes);
  /** The thread has sent a message whose answer depends on where its lanes are. */
  askedByPlace = false;

  constructor(draw: Draw, state: PixelState) {
    this.draw = draw;
    this.state = state;
    this.samplePlaces = samplePlacesOf(draw.target)!;
  }

  /** Adds a quad, for its samples in `wanted`, unless none is covered or passes the early tests. */
  add(x: number, y: number, coverage: Int32Array, wanted: number): void {
    const { earlyTests, postDepthCoverage } = this.state;
    let covered = 0;
    for (let pixel = 0, lane = this.count; pixel < quadPixels; pixel++, lane++) {
      this.x[lane] = x + (pixel & 1);
      this.y[lane] = y + (pixel >> 1);
      this.sample[lane] = lowestLane(wanted);
      const receivers = earlyTests ? this.#test(lane, coverage[pixel]! & wanted, false) : coverage[pixel]! & wanted;
      this.receivers[lane] = receivers;
      this.coverage[lane] = postDepthCoverage ? receivers : coverage[pixel]!;
      if (receivers !== 0) covered |= 1 << lane;
    }
    this.covered |= covered;
    if (covered !== 0) this.count += quadPixels;
  }

  /** Where the lane is shaded. */
  placeOf(lane: number): SamplePlace {
    return this.state.perSample ? this.samplePlaces[this.sample[lane]!]! : pixelCentre;
  }

  /** The centre if all samples are covered, or none; else the first that is. */
  centroidOf(lane: number): SamplePlace {
    const coverage = this.coverage[lane]!;
    if (this.state.perSample || coverage === 0 || coverage + 1 === 1 << this.samplePlaces.length)
      return this.placeOf(lane);
    return this.samplePlaces[lowestLane(coverage)]!;
  }

  /**
   * In single precision, step by step as Mesa's code does it where there is no pixel interpolator: piglit expects that to
   * give the payload's very bits.
   */
  planeAt(lane: number, place: SamplePlace, plane: Plane): number {
    const { start } = this.polygon.shading;
    const x = Math.fround(this.x[lane]! - start[0] + place[0]);
    const y = Math.fround(this.y[lane]! - start[1] + place[1]);
    return Math.fround(Math.fround(plane[2] + plane[0] * x) + plane[1] * y);
  }

  /** The weight of the second vertex, or the third, at a place in the lane's pixel. */
  weightAt(lane: number, place: SamplePlace, vertex: 1 | 2, isLinear: boolean): number {
    const { linear, overW, inverseW } = this.polygon.shading;
    if (isLinear) return this.planeAt(lane, place, linear[vertex]!);
    return this.planeAt(lane, place, overW[vertex]!) * Math.fround(1 / this.planeAt(lane, place, inverseW));
  }

  firstSampleOf(lane: number): number {
    return sampleIndexOf(this.draw.target, this.polygon.layer, this.x[lane]!, this.y[lane]!);
  }

  /** Gives the samples that pass. */
  #test(lane: number, samples: number, usesOutput: boolean): number {
    const { draw, state, output } = this;
    if (!draw.depthTest && !draw.stencilTest) return samples;
    const reference = usesOutput && state.computesStencil ? output.stencils[lane] : undefined;
    let passed = 0;
    for (let rest = samples; rest !== 0; rest &= rest - 1) {
      const sample = lowestLane(rest);
      const [x, y] = this.samplePlaces[sample]!;
      const depth =
        usesOutput && state.computedDepth
          ? output.depths[lane]!
          : valueAt(this.polygon.depth, this.x[lane]! + x, this.y[lane]! + y);
      if (testSample(draw, this.firstSampleOf(lane) + sample, depth, reference)) passed |= 1 << sample;
    }
    return passed;
  }

  /** Hands the output to the target, and makes room for the next thread's lanes. */
  retire(): void {
    const { output, state } = this;
    const { target, blend } = this.draw;
    for (let lanes = this.covered & output.kept; lanes !== 0; lanes &= lanes - 1) {
      const lane = lowestLane(lanes);
      const offered = this.receivers[lane]! & (state.writesSampleMask ? output.sampleMasks[lane]! : -1);
      const samples = state.earlyTests ? offered : this.#test(lane, offered, true);
      for (let index = 0; index < target.colors.length; index++) {
        const attachment = target.colors[index];
        if (!attachment || !((output.written[index]! >> lane) & 1)) continue;
        pickColor(output.colors[index]!, lane, color);
        if (blend) pickColor(output.secondColors, lane, secondColor);
        for (let rest = samples; rest !== 0; rest &= rest - 1)
          writeColor(attachment, this.firstSampleOf(lane) + lowestLane(rest), color, secondColor, blend);
      }
    }
    this.count = this.covered = 0;
  }
}
