/**
 * Runs a test in piglit's language, with OpenGL's conventions. A scene may also say `state JSON`, which sets fields of the
 * draws that follow, and `read target N`, which turns the probes to another colour attachment.
 */
import {
  type Attribute,
  type Descriptor,
  type Draw,
  type Image,
  type LoadedProgram,
  type Topology,
  newTarget,
} from "@spv2gen/simulator";
import { traceIfAsked } from "../trace.ts";
import { type Pipeline, samplesOf } from "./pipelines.ts";
import { type Picture, type Probe, numbersIn, parseProbe, problemOfProbe } from "./probes.ts";
import { Reflection, type Slot } from "./reflection.ts";
import { parseValues, parseVertexData, shapeOf } from "./values.ts";

/** A pipeline's code, and any descriptors that its compiler needs for itself. */
export interface Built {
  readonly loaded: LoadedProgram;
  readonly descriptors?: readonly Descriptor[];
}

const windowSize = { width: 250, height: 250 };
const blockBytes = 1 << 15;
const rectanglePatchVertices = 4;
const instructionBudget = 20_000_000;
const locationCount = 32;
const openGl = {
  domainOrigin: "lower-left",
  provokingVertex: "last",
  clipDepth: "negative-one-to-one",
  frontFace: "clockwise",
} as const;

const topologies: Readonly<Record<string, Topology>> = {
  POINTS: "point-list",
  LINES: "line-list",
  LINE_STRIP: "line-strip",
  LINES_ADJACENCY: "line-list-adjacency",
  TRIANGLES: "triangle-list",
  TRIANGLE_STRIP: "triangle-strip",
  TRIANGLE_FAN: "triangle-fan",
  TRIANGLES_ADJACENCY: "triangle-list-adjacency",
  TRIANGLE_STRIP_ADJACENCY: "triangle-strip-adjacency",
  PATCHES: "patch-list",
};

function sectionOf(test: string, title: string): string[] {
  const body = test.split(`[${title}]\n`)[1]?.split(/^\[/m)[0] ?? "";
  return body
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim())
    .filter(Boolean);
}

/** The sizes of the patches that a test draws; or one `undefined`. */
export function patchSizesOf({ test, modules }: Pipeline): (number | undefined)[] {
  const sizes = new Set<number>();
  let size = 3;
  for (const line of modules.has("tesc") ? sectionOf(test, "test") : []) {
    if (line.startsWith("patch parameter vertices")) size = numbersIn(line)[0]!;
    else if (line.startsWith("draw ")) sizes.add(line.startsWith("draw rect") ? rectanglePatchVertices : size);
  }
  return sizes.size > 0 ? [...sizes] : [undefined];
}

/** Red, green, blue and white quarters. */
function quarters(width: number, height: number): Image {
  const colors = [0xff0000ff, 0xff00ff00, 0xffff0000, 0xffffffff];
  const quarterOf = (pixel: number): number =>
    Number(pixel % width >= width >> 1) + 2 * Number(Math.floor(pixel / width) >= height >> 1);
  const pixels = Uint32Array.from({ length: width * height }, (_, pixel) => colors[quarterOf(pixel)]!);
  return {
    type: "image_2d",
    size: [width, height],
    order: "rgba",
    channelType: "unorm_int8",
    data: new Uint8Array(pixels.buffer),
  };
}

class TestRun {
  readonly #builds: ReadonlyMap<number | undefined, Built>;
  readonly #lines: readonly string[];
  readonly #stages: readonly Reflection[];
  readonly #vertexData: readonly Attribute[];
  readonly #target: ReturnType<typeof newTarget>;
  readonly #blocks = new Map<string, Slot & { readonly data: Uint8Array }>();
  readonly #textures: Image[] = [];
  /** Of the images, by name. */
  readonly #units = new Map<string, number>();
  #filter: "nearest" | "linear" = "nearest";
  #picture: Picture;
  #clearColor = [0, 0, 0, 0];
  #tolerance = [0.01, 0.01, 0.01, 0.01];
  #patchVertices = 3;
  #state: Partial<Draw> = {};

  constructor({ modules, test }: Pipeline, builds: ReadonlyMap<number | undefined, Built>) {
    this.#builds = builds;
    this.#lines = sectionOf(test, "test");
    this.#stages = [...modules.values()].map((module) => new Reflection(module));
    this.#vertexData = parseVertexData(sectionOf(test, "vertex data"), this.#stages[0]!.inputs);
    const read = Array.from(test.matchAll(/^read target (\d)/gm), ([, index]) => Number(index));
    const samples = samplesOf(test);
    this.#target = newTarget(
      { ...windowSize, samples },
      Array.from({ length: Math.max(0, ...read) + 1 }, () => "rgba8"),
    );
    this.#picture = this.#pictureOf(0);
    for (const slot of this.#stages.flatMap((stage) => stage.blocks)) this.#blockAt(slot);
  }

  #pictureOf(index: number): Picture {
    return { ...this.#target, data: this.#target.colors[index]!.data, one: 255 };
  }

  #blockAt({ set, binding }: Slot): Uint8Array {
    const key = `${set} ${binding}`;
    if (!this.#blocks.has(key)) this.#blocks.set(key, { set, binding, data: new Uint8Array(blockBytes) });
    return this.#blocks.get(key)!.data;
  }

  #setUniform([type, path, ...words]: string[]): void {
    if (this.#stages.some(({ images }) => images.some(([name]) => name === path)))
      return void this.#units.set(path!, Number(words[0]));
    const { scalar, rows, columns } = shapeOf(type!);
    const values = parseValues(scalar, words.slice(0, rows * columns));
    const size = values.BYTES_PER_ELEMENT;
    const places = this.#stages.flatMap((stage) => stage.uniformPlaces(path!));
    if (places.length === 0) throw new Error(`no stage has the uniform ${path}`);
    for (const { offset, columnStride, rowStride = size, ...slot } of places)
      for (let index = 0; index < values.length; index++) {
        const at = offset + Math.floor(index / rows) * (columnStride || size) + (index % rows) * rowStride;
        this.#blockAt(slot).set(new Uint8Array(values.buffer, index * size, size), at);
      }
  }

  #bindingsOf({
    loaded,
    descriptors = [],
  }: Built): Pick<Draw, "descriptors" | "pushConstants" | "trace" | "instructionBudget"> {
    const sampler = { addressing: "clamp_edge", filter: this.#filter, normalized: true } as const;
    const images = this.#stages.flatMap((stage) => stage.images);
    return {
      descriptors: [
        ...descriptors,
        ...[...this.#blocks.values()].map((block): Descriptor => ({ ...block, kind: "buffer" })),
        ...images.map(([name, slot]): Descriptor => ({
          ...slot,
          kind: "image",
          image: this.#textures[this.#units.get(name) ?? 0],
          sampler,
        })),
      ],
      pushConstants: this.#blocks.get("-1 0")?.data,
      trace: traceIfAsked(loaded.device),
      instructionBudget,
    };
  }

  /** The probes that can see what is drawn at this line. */
  #probesAfter(index: number): Probe[] {
    const later = this.#lines.slice(index);
    const seen = later.includes("clear") ? later.slice(0, later.indexOf("clear")) : later;
    return seen.flatMap((line) => (line.includes("probe") && parseProbe(line, windowSize)) || []);
  }

  #draw(
    index: number,
    draw: Pick<Draw, "topology" | "vertexCount" | "firstVertex" | "patchVertices">,
    given: readonly Attribute[],
  ): void {
    const built = this.#builds.get(draw.patchVertices) ?? this.#builds.get(undefined)!;
    const unset = { components: 4, data: Float32Array.of(0, 0, 0, 1), perInstance: true };
    const attributes = [...given, ...Array.from({ length: locationCount }, (_, location) => ({ ...unset, location }))];
    const regions = process.env.SPV2GEN_EVERY_PIXEL ? undefined : this.#probesAfter(index);
    built.loaded.draw({
      ...openGl,
      ...this.#bindingsOf(built),
      ...draw,
      target: this.#target,
      attributes,
      regions,
      ...this.#state,
    });
  }

  #drawRectangle(index: number, line: string): void {
    const [x, y, width, height] = numbersIn(line) as [number, number, number, number];
    const corners = [x, y, x + width, y, x, y + height, x + width, y + height];
    const data = Float32Array.from(corners, (value) =>
      line.includes("ortho") ? (2 * value) / windowSize.width - 1 : value,
    );
    const topology = line.includes("patch") ? "patch-list" : "triangle-strip";
    const location = this.#stages[0]!.inputs.get("piglit_vertex") ?? 0;
    this.#draw(index, { topology, vertexCount: 4, patchVertices: rectanglePatchVertices }, [
      { location, components: 2, data },
    ]);
  }

  #clear(): void {
    const { colors, depth, stencil } = this.#target;
    const [pixel] = new Uint32Array(Uint8ClampedArray.from(this.#clearColor, (value) => value * 255).buffer);
    const isWindow = this.#picture.width === windowSize.width;
    for (const data of isWindow ? colors.map((color) => color!.data) : [this.#picture.data as Uint8Array])
      new Uint32Array(data.buffer).fill(pixel!);
    depth.fill(1);
    stencil.fill(0);
  }

  #execute(line: string, index: number): void {
    const words = line.split(/\s+/);
    const numbers = numbersIn(line);
    const starts = (text: string): boolean => words.join(" ").startsWith(text);
    if (starts("uniform ")) this.#setUniform(words.slice(1));
    else if (starts("draw rect ")) this.#drawRectangle(index, line);
    else if (starts("draw arrays ")) {
      const [firstVertex, vertexCount] = numbers as [number, number];
      const topology = topologies[words[2]!.replace("GL_", "")]!;
      this.#draw(index, { topology, firstVertex, vertexCount, patchVertices: this.#patchVertices }, this.#vertexData);
    } else if (starts("compute ")) {
      const built = this.#builds.get(undefined)!;
      built.loaded.dispatch({ ...this.#bindingsOf(built), groups: numbers });
    } else if (starts("clear color ")) this.#clearColor = numbers;
    else if (line === "clear") this.#clear();
    else if (starts("tolerance ")) this.#tolerance = numbers;
    else if (starts("patch parameter vertices ")) this.#patchVertices = numbers[0]!;
    else if (starts("texture rgbw ")) this.#textures[numbers[0]!] = quarters(numbers[1]!, numbers[2]!);
    else if (starts("texparameter 2D ")) this.#filter = words[3] === "linear" ? "linear" : "nearest";
    else if (starts("fb tex 2d ")) {
      const { size, data } = this.#textures[Number(words[3])]!;
      this.#picture = { width: size[0]!, height: size[1]!, samples: 1, data: data as Uint8Array, one: 255 };
    } else if (starts("read target ")) this.#picture = this.#pictureOf(numbers[0]!);
    else if (starts("state ")) this.#state = JSON.parse(line.slice(words[0]!.length));
    // An image's unit is its texture's, the samples are read before the test starts, and no test turns the depth test on.
    else if (!["image texture ", "samples ", "clear depth "].some(starts))
      throw new Error(`the runner does not know: ${line}`);
  }

  /** Gives the first probe that fails. */
  run(): string | undefined {
    let probes = 0;
    for (const [index, line] of this.#lines.entries()) {
      const probe = parseProbe(line, this.#picture);
      if (!probe) this.#execute(line, index);
      const problem = probe && problemOfProbe(probe, this.#picture, this.#tolerance);
      if (problem) return `command ${index + 1}: ${problem}`;
      if (probe) probes++;
    }
    return probes === 0 ? "the test probes nothing" : undefined;
  }
}

/** `builds` has one for each of `patchSizesOf`. */
export const problemOfTest = (pipeline: Pipeline, builds: ReadonlyMap<number | undefined, Built>): string | undefined =>
  new TestRun(pipeline, builds).run();
