/**
 * Packs a polygon's quads into fragment threads, and runs them.
 *
 * A thread is a function of its lanes and of the bytes of payload that it reads, unless it writes memory or asks a unit
 * about its pixels. So one that agrees in those with the last thread of its polygon is not run: it takes that one's output.
 */
import { type PixelState, type VertexOutput, pixelPayloadOf, setupPlacesOf } from "@spv2gen/machine";
import { type Accesses, Storage } from "../accesses.ts";
import { dispatchMaskWord, samplerTableWord, scratchWord } from "../driver/thread-header.ts";
import { maskOf } from "../execute/lanes.ts";
import type { Progress } from "../group.ts";
import { Registers } from "../registers.ts";
import { Fragments } from "./fragments.ts";
import { loadLanes, loadPolygon } from "./pixel-inputs.ts";
import { quadPixels, rasterise } from "./rasteriser.ts";
import type { Draw } from "./requests.ts";
import type { Polygon } from "./setup.ts";
import { type BoundStage, StageThreads, type StageWork } from "./stage-threads.ts";
import { channelCount } from "./target.ts";

/** Leaves the output for the lanes that it holds in `fragments`. */
interface Shader {
  readonly width: number;
  startPolygon(): void;
  shade(): void;
}

/** Where a thread's payload is put together. */
const staged = new Registers();

class PixelThreads implements Shader {
  readonly width: number;
  readonly #fragments: Fragments;
  readonly #output: VertexOutput;
  readonly #threads: StageThreads;
  readonly #payload;
  readonly #fixedWords: number;
  readonly #endWord: number;
  /** The fixed payload of the last thread that ran, and which of its words it read. */
  readonly #last: Int32Array;
  readonly #wasRead: Uint8Array;
  /** Its covered lanes; 0 when its output is of no use to another. */
  #lastCovered = 0;

  constructor(stage: BoundStage, fragments: Fragments, output: VertexOutput, progress: Progress) {
    const { device, kernel } = stage.resources;
    const { state } = fragments;
    this.width = kernel.simdWidth;
    this.#fragments = fragments;
    this.#output = output;
    this.#payload = pixelPayloadOf(device, this.width, state);
    const components = state.attributes.length * channelCount;
    const inputRegisters =
      components && Math.floor(setupPlacesOf(device, components - 1).base / device.registerBytes) + 1;
    this.#threads = new StageThreads(
      stage,
      { fragments },
      { fixedRegisters: this.#payload.registers, inputRegisters },
      progress,
    );
    this.#fixedWords = (this.#payload.registers * device.registerBytes) / 4;
    this.#endWord = (this.#threads.inputStart + inputRegisters * device.registerBytes) / 4;
    this.#last = new Int32Array(this.#fixedWords);
    this.#wasRead = new Uint8Array(this.#fixedWords);
  }

  startPolygon(): void {
    this.#lastCovered = 0;
    staged.poison();
    loadPolygon(staged, this.#threads.device, this.#payload, this.#fragments, this.#output, this.#threads.inputStart);
  }

  #repeatsLast(): boolean {
    if (this.#fragments.covered !== this.#lastCovered) return false;
    for (let word = 0; word < this.#fixedWords; word++)
      if (this.#wasRead[word] && staged.i32[word] !== this.#last[word]) return false;
    return true;
  }

  shade(): void {
    const fragments = this.#fragments;
    loadLanes(staged, this.#threads.device, this.#payload, fragments);
    if (this.#repeatsLast()) return;
    this.#last.set(staged.i32.subarray(0, this.#fixedWords));
    this.#wasRead.fill(0);
    fragments.output.clear();
    fragments.askedByPlace = false;
    this.#threads.run(this.#work());
    this.#lastCovered = fragments.askedByPlace || fragments.state.hasSideEffects ? 0 : fragments.covered;
  }

  #work(): StageWork {
    const { state, covered, count, x, y } = this.#fragments;
    const setupWord = this.#threads.inputStart / 4;
    return {
      lanes: state.runsHelpers ? maskOf(count) : covered,
      load: ({ registers: { i32 } }) => {
        for (const word of [samplerTableWord, scratchWord]) staged.i32[word] = i32[word]!;
        i32.set(staged.i32.subarray(0, this.#fixedWords));
        i32.set(staged.i32.subarray(setupWord, this.#endWord), setupWord);
        i32.set([covered, maskOf(count)], dispatchMaskWord);
      },
      describe: (_, lane) => (lane < count ? `pixel ${x[lane]},${y[lane]} (lane ${lane})` : `lane ${lane}`),
      watch: ({ ranges }: Accesses) => {
        for (const { start, end, storage, writes } of ranges)
          if (!writes && storage === Storage.General) this.#wasRead.fill(1, start >> 2, (end + 3) >> 2);
      },
    };
  }
}

const noInputs: PixelState = { attributes: [], barycentrics: [] };

/** Gives a function that draws a polygon. With no shader, that only tests and writes depth and stencil. */
export function pixelStage(
  stage: BoundStage | undefined,
  output: VertexOutput,
  draw: Draw,
  progress: Progress,
): (polygon: Polygon) => void {
  const fragments = new Fragments(draw, stage?.shader.pixel ?? noInputs);
  const { perSample, hasSideEffects } = fragments.state;
  const shader: Shader = stage
    ? new PixelThreads(stage, fragments, output, progress)
    : { width: quadPixels, startPolygon: () => (fragments.output.kept = -1), shade: () => {} };
  const sampleSets = perSample ? fragments.samplePlaces.map((_, sample) => 1 << sample) : [-1];
  const flush = (): void => {
    shader.shade();
    fragments.retire();
  };
  return (polygon) => {
    fragments.polygon = polygon;
    let started = false;
    rasterise(polygon, draw.target, hasSideEffects ? undefined : draw.regions, (x, y, coverage) => {
      if (!started) shader.startPolygon();
      started = true;
      for (const wanted of sampleSets) {
        fragments.add(x, y, coverage, wanted);
        if (fragments.count === shader.width) flush();
      }
    });
    if (fragments.count > 0) flush();
  };
}
