/** A case as shaders. 64 invocations each read the same kinds of input, and store the value of every expression. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Device } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { randomFrom } from "../random.ts";
import { type Resource, formatOf, isStorage } from "./resources.ts";

export interface TextureCase {
  /** By their names in GLSL. */
  readonly resources: Readonly<Record<string, Resource>>;
  /** In order. One that ends in a semicolon is a statement, with no value. */
  readonly expressions: readonly string[];
  /** Otherwise it runs as a compute shader too. */
  readonly needsPixels?: boolean;
  /** By default what 8 bits of a filter's weights can cost. */
  readonly tolerance?: number;
  readonly extensions?: readonly string[];
  /** Why Mesa's code for it cannot be run. */
  readonly mesaLacks?: (device: Device) => string | false;
}

export type Stage = "comp" | "frag";
export const side = 8;
export const invocations: number = side * side;
/** Inputs and results come first. */
export const firstResourceBinding = 2;

/** Directions change so little within a quad that their places on a face do so evenly. This bias makes up for it. */
export const directionBias = 6;

const inputs = `
  vec4 p;    // a place, or with z a layer: from -0.5 to 1.5, clear of every texel's edges and middle
  vec4 d;    // a direction that is as clear of them; w is a layer
  vec4 q, e; // a place and a direction that vary evenly within a quad
  vec4 g, h; // gradients
  vec4 s;    // a level, a reference, a least level and a divisor
  ivec4 n;   // 0 to 3
  ivec4 o;   // offsets: from -8 to 7 in x and y, and from -32 to 31 in z and w`;
const inputVectors = 9;

export function inputData(): Float32Array {
  const random = randomFrom(7);
  const between = (least: number, most: number): number => least + random() * (most - least);
  const whole = (least: number, end: number): number => Math.floor(between(least, end));
  const clear = (least: number, most: number): number => (whole(least * 128, most * 128) + 0.5) / 128;
  const four = (make: (axis: number) => number): number[] => [0, 1, 2, 3].map(make);
  const slope = (): number[] => {
    const scale = 2 ** between(-5, -1);
    return four(() => scale * between(-1, 1));
  };
  const direction = (): number[] => {
    const [major, scale] = [whole(0, 3), 2 ** whole(-1, 3)];
    return four((axis) =>
      axis === 3 ? between(-1, 4) : scale * (axis === major ? 2 * whole(0, 2) - 1 : clear(-1, 1)),
    );
  };
  const quads = Array.from({ length: invocations / 4 }, () => ({
    place: four(() => between(0, 1)),
    direction: direction(),
    slopes: [slope(), slope()],
  }));
  const data = new Float32Array(invocations * inputVectors * 4);
  for (let index = 0; index < invocations; index++) {
    const [x, y] = [index % side, Math.floor(index / side)];
    const quad = quads[(y >> 1) * (side / 2) + (x >> 1)]!;
    const evenly = (start: number[], scale: number): number[] =>
      start.map((at, axis) => at + scale * ((x & 1) * quad.slopes[0]![axis]! + (y & 1) * quad.slopes[1]![axis]!));
    const scalars = [clear(-0.5, 3.5), between(0, 1), between(0, 2.5), 2 ** whole(-1, 2)];
    const floats = [
      four(() => clear(-0.5, 1.5)),
      direction(),
      evenly(quad.place, 1),
      evenly(quad.direction, 2 ** -directionBias),
      slope(),
      slope(),
      scalars,
    ];
    const integers = [four(() => whole(0, 4)), four((axis) => (axis < 2 ? whole(-8, 8) : whole(-32, 32)))];
    data.set(floats.flat(), index * inputVectors * 4);
    new Int32Array(data.buffer).set(integers.flat(), (index * inputVectors + floats.length) * 4);
  }
  return data;
}

function declarations(resources: TextureCase["resources"]): string[] {
  let attachments = 0;
  return Object.entries(resources).map(([name, resource], index) => {
    const { type, count, isUnsized, qualifier = "" } = resource;
    const more = isStorage(resource)
      ? `, ${formatOf(resource)}`
      : type.includes("subpass")
        ? `, input_attachment_index = ${attachments++}`
        : "";
    const array = count === undefined ? "" : `[${isUnsized ? "" : count}]`;
    return `layout(binding = ${firstResourceBinding + index}${more}) uniform ${qualifier} ${type} ${name}${array};`;
  });
}

function sourceOf({ resources, expressions, extensions = [] }: TextureCase, stage: Stage): string {
  const stores = expressions.map((text, index) =>
    text.endsWith(";") ? text : `results[${index * invocations} + i] = wide(${text});`,
  );
  return `#version 460
${extensions.map((name) => `#extension ${name} : require`).join("\n")}
${stage === "comp" ? `layout(local_size_x = ${invocations}) in;` : ""}
struct Inputs {${inputs}
};
layout(binding = 0) readonly buffer Given { Inputs given[]; };
layout(binding = 1) writeonly buffer Results { vec4 results[]; };
${declarations(resources).join("\n")}
vec4 wide(float v) { return vec4(v); }
vec4 wide(vec2 v) { return v.xyxy; }
vec4 wide(vec3 v) { return v.xyzx; }
vec4 wide(vec4 v) { return v; }
void main() {
  int i = ${stage === "comp" ? "int(gl_LocalInvocationIndex)" : `int(gl_FragCoord.y) * ${side} + int(gl_FragCoord.x)`};
  ivec2 cell = ivec2(i & ${side - 1}, i >> ${Math.log2(side)});
  int uniformIndex = given[0].n.x;
  vec4 p = given[i].p, d = given[i].d, q = given[i].q, e = given[i].e, g = given[i].g, h = given[i].h, s = given[i].s;
  ivec4 n = given[i].n, o = given[i].o;
  ${stores.join("\n  ")}
}`;
}

/** One triangle over the whole target. */
const vertexSource = `#version 460
void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }`;

const built = new Map<string, Promise<Uint8Array>>();

export function spirvOf(source: string, stage: Stage | "vert"): Promise<Uint8Array> {
  const build = async (folder: string): Promise<Uint8Array> => {
    await writeFile(join(folder, `source.${stage}`), source);
    const { ok, stdout } = await runPeer("glslang", ["-V", "--target-env", "vulkan1.2", `source.${stage}`], folder);
    if (!ok) throw new Error(stdout);
    return new Uint8Array(await readFile(join(folder, `${stage}.spv`)));
  };
  if (!built.has(source)) built.set(source, inTemporaryFolder(build));
  return built.get(source)!;
}

export async function modulesOf(subject: TextureCase, stage: Stage): Promise<Map<string, Uint8Array>> {
  const own = [stage, await spirvOf(sourceOf(subject, stage), stage)] as const;
  return new Map<string, Uint8Array>(stage === "comp" ? [own] : [["vert", await spirvOf(vertexSource, "vert")], own]);
}
