/** What a case leaves in its buffers and images on lavapipe. tools/peers/scripts/lavapipe-run.c describes the script. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Image, type Sampler, imageBytes } from "@spv2gen/simulator";
import { inTemporaryFolder, runPeer } from "../../peers/tools.ts";
import { type Resource, formatOf, formats, isSampler, isStorage, samplesOf } from "./resources.ts";
import { type Bound, bytesOf, dataOf, descriptorsOf } from "./run.ts";
import { type Stage, type TextureCase, modulesOf, side, spirvOf } from "./shaders.ts";

// Each list is in the order of Vulkan's numbers.
const viewTypes = [
  "image_1d",
  "image_2d",
  "image_3d",
  "image_cube",
  "image_1d_array",
  "image_2d_array",
  "image_cube_array",
];
const addressings = ["repeat", "mirror", "clamp_edge", "clamp_border", "mirror_once"];
const comparisons = ["never", "less", "equal", "less-or-equal", "greater", "not-equal", "greater-or-equal", "always"];
const floatBorders = ["0,0,0,0", "0,0,0,1", "1,1,1,1"];

enum DescriptorType {
  Sampler,
  Combined,
  SampledImage,
  StorageImage,
  UniformTexels,
  StorageTexels,
  StorageBuffer = 7,
  InputAttachment = 10,
}

/** Past those of any case. */
const firstFillBinding = 100;

function typeOf(resource: Resource | undefined): DescriptorType {
  if (!resource) return DescriptorType.StorageBuffer;
  const { type } = resource;
  if (isSampler(resource)) return DescriptorType.Sampler;
  if (type.includes("subpass")) return DescriptorType.InputAttachment;
  if (type.includes("Buffer")) return isStorage(resource) ? DescriptorType.StorageTexels : DescriptorType.UniformTexels;
  if (isStorage(resource)) return DescriptorType.StorageImage;
  return type.includes("sampler") ? DescriptorType.Combined : DescriptorType.SampledImage;
}

function samplerLine(sampler: Sampler, isInteger: boolean): string {
  const {
    addressing,
    filter,
    minFilter = filter,
    mipFilter,
    normalized,
    bias = 0,
    minLevel = 0,
    compare,
    border,
  } = sampler;
  const filters = [filter, minFilter, mipFilter].map((each) => Number(each === "linear"));
  const modes = [0, 1, 2].map((axis) =>
    addressings.indexOf(typeof addressing === "string" ? addressing : addressing[axis]!),
  );
  const levels = [bias, minLevel, normalized ? (sampler.maxLevel ?? 1000) : 0];
  const borderColor = 2 * (border ? floatBorders.indexOf(border.join()) : 0) + Number(isInteger);
  return [
    "sampler",
    ...filters,
    ...modes,
    ...levels,
    comparisons.indexOf(compare ?? ""),
    borderColor,
    Number(!normalized),
  ].join(" ");
}

function imageLine(file: string, image: Image, format: number): string {
  const { type, size, order, channelType, levels, samples } = image;
  if (type === "image_buffer") return `texels ${file} ${format}`;
  const isArray = type.endsWith("array");
  const extents = [...(isArray ? size.slice(0, -1) : size), 1, 1].slice(0, 3);
  const layers = (isArray ? size.at(-1)! : 1) * (type.includes("cube") ? 6 : 1);
  const texelBytes = imageBytes({ size: [1], order, channelType });
  return ["image", file, format, viewTypes.indexOf(type), ...extents, layers, levels, samples, texelBytes].join(" ");
}

/** Only a shader can fill a multisampled image. This one takes the texels through a view of the same bytes. */
function fillSource(resource: Resource, { size: [width, height, layers] }: Image, binding: number): string {
  const prefix = /^[iu](?!mage)/.exec(resource.type)?.[0] ?? "";
  const samples = samplesOf(resource);
  return `#version 460
layout(local_size_x = ${width}, local_size_y = ${height}) in;
layout(binding = ${binding}) uniform ${prefix}samplerBuffer texels;
layout(binding = ${binding + 1}) writeonly uniform ${prefix}image2DMS${layers ? "Array" : ""} image;
void main() {
  ivec2 at = ivec2(gl_LocalInvocationID);
  for (int plane = 0; plane < ${(layers ?? 1) * samples}; plane++)
    imageStore(image, ${layers ? `ivec3(at, plane / ${samples})` : "at"}, plane % ${samples}, texelFetch(texels, (plane * ${height} + at.y) * ${width} + at.x));
}`;
}

export async function referenceOf(subject: TextureCase, stage: Stage): Promise<Bound[]> {
  const descriptors = descriptorsOf(subject);
  const files = new Map<string, Uint8Array>(await modulesOf(subject, stage));
  const [objects, samplers, binds, fillBinds, fills]: [string[], string[], string[], string[], string[]] = [
    [],
    [],
    [],
    [],
    [],
  ];
  for (const [index, bound] of descriptors.entries()) {
    const { binding, element, resource } = bound;
    const [file, data, object] = [`data${index}`, dataOf(bound), objects.length];
    binds.push(`bind ${binding} ${element} ${typeOf(resource)} ${data ? object : 0} ${samplers.length}`);
    if (data) files.set(file, bytesOf(data));
    if (bound.kind === "buffer") objects.push(`buffer ${file}`);
    if (bound.kind === "buffer" || !resource) continue;
    const { image, sampler } = bound;
    const [format] = formats[formatOf(resource)];
    if (sampler) samplers.push(samplerLine(sampler, /^[iu]/.test(resource.type)));
    if (image) objects.push(imageLine(file, image, format));
    if (!image || samplesOf(resource) === 1) continue;
    const first = firstFillBinding + fillBinds.length;
    objects.push(`texels ${file} ${format}`);
    fillBinds.push(`bind ${first} 0 ${DescriptorType.UniformTexels} ${object + 1} 0`);
    fillBinds.push(`bind ${first + 1} 0 ${DescriptorType.StorageImage} ${object} 0`);
    files.set(`fill${index}`, await spirvOf(fillSource(resource, image, first), "comp"));
    fills.push(`dispatch fill${index}`);
  }
  const last = stage === "comp" ? "dispatch comp" : `draw vert frag ${side}`;
  return inTemporaryFolder(async (folder) => {
    for (const [name, bytes] of files) await writeFile(join(folder, name), bytes);
    await writeFile(
      join(folder, "script"),
      [...objects, ...samplers, ...binds, ...fillBinds, ...fills, last].join("\n"),
    );
    const { ok, stderr, signal } = await runPeer("lavapipe-run", ["script"], folder);
    if (!ok) throw new Error(`lavapipe-run: ${signal ?? stderr}`);
    for (const [index, bound] of descriptors.entries())
      if (dataOf(bound)) bytesOf(dataOf(bound)!).set(await readFile(join(folder, `data${index}`)));
    return descriptors;
  });
}
