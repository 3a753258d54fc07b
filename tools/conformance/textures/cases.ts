/** shaders.ts says what the inputs p, d, q, e, g, h, s, n and o hold. */
import type { Format, Resource } from "./resources.ts";
import { type TextureCase, directionBias } from "./shaders.ts";

const ofTypes = (types: Readonly<Record<string, string>>): Record<string, Resource> =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

const colors = ofTypes({
  line: "sampler1D",
  lines: "sampler1DArray",
  plane: "sampler2D",
  planes: "sampler2DArray",
  volume: "sampler3D",
  cube: "samplerCube",
  cubes: "samplerCubeArray",
});
const depths = ofTypes({
  line: "sampler1DShadow",
  lines: "sampler1DArrayShadow",
  plane: "sampler2DShadow",
  planes: "sampler2DArrayShadow",
  cube: "samplerCubeShadow",
  cubes: "samplerCubeArrayShadow",
});

const biased = (type: string): Resource => ({ type, sampler: { bias: directionBias } });
const biasedCubes = { cube: biased("samplerCube"), cubes: biased("samplerCubeArray") };

/** Lavapipe takes a logarithm to within 0.05 or so, and the images' levels are unrelated. */
const levelTolerance = 0.05;
const onCube = "d.xyz / max(max(abs(d.x), abs(d.y)), abs(d.z))";
const clamping = ["GL_ARB_sparse_texture_clamp"];
const shadowLevels = ["GL_EXT_texture_shadow_lod"];
const variable = ["GL_EXT_texture_offset_non_const"];
const nonUniform = ["GL_EXT_nonuniform_qualifier"];

/** The same expression on a plane of each of several kinds. */
function each(kinds: readonly Resource[], ...expressions: ((name: string, kind: Resource) => string)[]): TextureCase {
  return {
    resources: Object.fromEntries(kinds.map((kind, index) => [`t${index}`, kind])),
    expressions: expressions.flatMap((make) => kinds.map((kind, index) => make(`t${index}`, kind))),
  };
}

const withFormats = (type: string, ...formats: Format[]): Resource[] => formats.map((format) => ({ type, format }));
const withSamplers = (type: string, ...samplers: Resource["sampler"][]): Resource[] =>
  samplers.map((sampler) => ({ type, sampler }));

const storageFormats = (kinds: readonly Resource[]): TextureCase =>
  each(
    kinds,
    (name) => `imageLoad(${name}, cell)`,
    (name, { type }) =>
      `imageStore(${name}, cell, ${type.startsWith("im") ? "vec4(n) * 0.1875" : `${type[0]}vec4(n)`});`,
    (name) => `imageLoad(${name}, cell)`,
  );

const gathering: Record<string, TextureCase> = {
  gather: {
    resources: { ...colors, whole: { type: "usampler2D" } },
    expressions: [
      "textureGather(plane, p.xy)",
      "textureGather(plane, p.xy, 3).yw",
      "textureGather(planes, vec3(p.xy, d.w), 1)",
      "textureGather(cube, d.xyz, 2)",
      "textureGather(cubes, d)",
      "textureGather(whole, p.xy, 2)",
    ],
  },
  "gather-offsets": {
    resources: colors,
    expressions: [
      "textureGatherOffset(plane, p.xy, ivec2(-3, 7), 1)",
      "textureGatherOffset(plane, p.xy, ivec2(21, -18), 2)",
      "textureGatherOffset(plane, p.xy, o.zw)",
      "textureGatherOffset(planes, vec3(p.xy, d.w), o.zw, 3)",
      "textureGatherOffsets(plane, p.xy, ivec2[](ivec2(1, 2), ivec2(-7, 0), ivec2(0, 13), ivec2(0, 0)), 1)",
    ],
  },
  "gather-compare": {
    resources: depths,
    expressions: [
      "textureGather(plane, p.xy, s.y)",
      "textureGather(planes, vec3(p.xy, d.w), s.y)",
      "textureGather(cube, d.xyz, s.y)",
      "textureGather(cubes, d, s.y)",
      "textureGatherOffset(plane, p.xy, s.y, ivec2(2, -5))",
      "textureGatherOffset(planes, vec3(p.xy, d.w), s.y, o.zw)",
      "textureGatherOffsets(plane, p.xy, s.y, ivec2[](ivec2(1, 2), ivec2(-17, 0), ivec2(0, 3), ivec2(5, 5)))",
    ],
  },
};

const explicit: Record<string, TextureCase> = {
  level: {
    resources: colors,
    expressions: ["s.x", "0"].flatMap((level) =>
      [
        "line, p.x",
        "lines, vec2(p.x, d.w)",
        "plane, p.xy",
        "planes, vec3(p.xy, d.w)",
        "volume, p.xyz",
        "cube, d.xyz",
        "cubes, d",
      ].map((place) => `textureLod(${place}, ${level})`),
    ),
  },
  "level-forms": {
    resources: colors,
    expressions: [
      "textureLod(plane, p.xy, s.x).w",
      "textureLod(plane, vec2(p.x, 0), 1).y",
      "textureLodOffset(line, p.x, s.x, -8)",
      "textureLodOffset(plane, p.xy, s.x, ivec2(7, -3)).yw",
      "textureLodOffset(volume, p.xyz, 0, ivec3(1, -2, 3))",
      "textureProjLod(plane, vec3(p.xy, s.w), s.x)",
      "textureProjLodOffset(volume, vec4(p.xyz, s.w), s.x, ivec3(-1, 0, 2))",
      "textureLod(cube, vec3(d.x, 1.25, 0), s.x)",
    ],
  },
  "level-compare": {
    resources: depths,
    extensions: shadowLevels,
    expressions: ["s.x", "0"].flatMap((level) => [
      ...[
        "line, vec3(p.x, 0, s.y)",
        "lines, vec3(p.x, d.w, s.y)",
        "plane, vec3(p.xy, s.y)",
        "planes, vec4(p.xy, d.w, s.y)",
        "cube, vec4(d.xyz, s.y)",
        "cubes, d, s.y",
      ].map((place) => `textureLod(${place}, ${level})`),
      `textureProjLodOffset(plane, vec4(p.xy, s.y, s.w), ${level}, ivec2(2, 1))`,
    ]),
  },
  gradients: {
    resources: colors,
    tolerance: levelTolerance,
    expressions: [
      "textureGrad(line, p.x, g.x, h.x)",
      "textureGrad(lines, vec2(p.x, d.w), g.x, h.x)",
      "textureGrad(plane, p.xy, g.xy, h.xy)",
      "textureGrad(planes, vec3(p.xy, d.w), g.xy, h.xy)",
      "textureGrad(volume, p.xyz, g.xyz, h.xyz)",
      "textureGradOffset(plane, p.xy, g.xy, h.xy, ivec2(-4, 5))",
      "textureProjGrad(plane, vec3(p.xy, s.w), g.xy, h.xy)",
    ],
  },
  "gradients-cubes": {
    resources: colors,
    tolerance: levelTolerance,
    expressions: [
      `textureGrad(cube, ${onCube}, 2 * g.xyz, 2 * h.xyz)`,
      `textureGrad(cubes, vec4(${onCube}, d.w), 2 * g.xyz, 2 * h.xyz)`,
    ],
  },
  "gradients-long-directions": {
    resources: colors,
    tolerance: levelTolerance,
    mesaLacks: () => "Mesa divides a direction by its largest part, and leaves its gradients as they were",
    expressions: ["textureGrad(cube, d.xyz, 4 * g.xyz, 4 * h.xyz)"],
  },
  "gradients-compare": {
    resources: depths,
    tolerance: levelTolerance,
    expressions: [
      "textureGrad(line, vec3(p.x, 0, s.y), g.x, h.x)",
      "textureGrad(plane, vec3(p.xy, s.y), g.xy, h.xy)",
      "textureGrad(planes, vec4(p.xy, d.w, s.y), g.xy, h.xy)",
      `textureGrad(cube, vec4(${onCube}, s.y), 2 * g.xyz, 2 * h.xyz)`,
      "textureProjGradOffset(plane, vec4(p.xy, s.y, s.w), g.xy, h.xy, ivec2(3, -1))",
    ],
  },
  "gradients-least-level": {
    resources: { ...colors, depth: depths.plane! },
    extensions: clamping,
    tolerance: levelTolerance,
    expressions: [
      "textureGradClampARB(plane, p.xy, g.xy, h.xy, s.z)",
      "textureGradOffsetClampARB(volume, p.xyz, g.xyz, h.xyz, ivec3(1, 2, -1), s.z)",
      "textureGradClampARB(depth, vec3(p.xy, s.y), g.xy, h.xy, s.z)",
    ],
  },
};

const implicit: Record<string, TextureCase> = {
  implicit: {
    resources: colors,
    expressions: ["", ", s.x - 1"].flatMap((bias) => [
      ...["line, q.x", "lines, vec2(q.x, d.w)", "plane, q.xy", "planes, vec3(q.xy, d.w)", "volume, q.xyz"].map(
        (place) => `texture(${place}${bias})`,
      ),
      `textureOffset(plane, q.xy, ivec2(-2, 6)${bias})`,
      `textureProj(plane, vec3(q.xy * s.w, s.w)${bias})`,
    ]),
  },
  "implicit-compare": {
    resources: depths,
    extensions: shadowLevels,
    expressions: ["", ", s.x - 1"].flatMap((bias) => [
      ...["line, vec3(q.x, 0, s.y)", "plane, vec3(q.xy, s.y)", "planes, vec4(q.xy, d.w, s.y)"].map(
        (place) => `texture(${place}${bias})`,
      ),
      `textureProjOffset(plane, vec4(q.xy, s.y, 1) * s.w, ivec2(1, -1)${bias})`,
    ]),
  },
  "implicit-cubes": {
    resources: { ...biasedCubes, depth: biased("samplerCubeArrayShadow") },
    extensions: shadowLevels,
    expressions: ["", ", s.x"].flatMap((bias) =>
      ["cube, e.xyz", "cubes, vec4(e.xyz, d.w)", "depth, vec4(e.xyz, d.w), s.y"].map(
        (place) => `texture(${place}${bias})`,
      ),
    ),
  },
  "least-level": {
    resources: { ...colors, ...biasedCubes, depth: depths.plane!, depthCube: depths.cube! },
    extensions: clamping,
    expressions: ["", ", s.x - 1"].flatMap((bias) => [
      ...[
        "line, q.x",
        "plane, q.xy",
        "planes, vec3(q.xy, d.w)",
        "cubes, vec4(e.xyz, d.w)",
        "depth, vec3(q.xy, s.y)",
      ].map((place) => `textureClampARB(${place}, s.z${bias})`),
      `textureOffsetClampARB(plane, q.xy, ivec2(3, 3), s.z${bias})`,
      `textureClampARB(depthCube, vec4(e.xyz, s.y), s.z${bias && `, ${directionBias} + s.x`})`,
    ]),
  },
  "query-level": {
    resources: { ...colors, ...biasedCubes },
    expressions: ["line, q.x", "planes, q.xy", "volume, q.xyz", "cube, e.xyz"].map(
      (place) => `textureQueryLod(${place})`,
    ),
  },
};

const samplers: Record<string, TextureCase> = {
  addressing: each(
    (["nearest", "linear"] as const).flatMap((filter) =>
      withSamplers(
        "sampler3D",
        { filter, addressing: ["mirror", "clamp_edge", "repeat"] },
        { filter, addressing: ["mirror_once", "repeat", "clamp_border"], border: [1, 1, 1, 1] },
        { filter, addressing: "clamp_border", border: [0, 0, 0, 1] },
      ),
    ),
    (name) => `textureLod(${name}, p.xyz, s.x)`,
  ),
  filters: each(
    withSamplers(
      "sampler2D",
      { mipFilter: "nearest" },
      { filter: "nearest", minFilter: "linear" },
      { minFilter: "nearest", mipFilter: "nearest" },
      { bias: 0.75 },
      { minLevel: 0.5, maxLevel: 2.25 },
      { normalized: false, addressing: "clamp_edge", mipFilter: "nearest" },
    ),
    (name, { sampler }) =>
      sampler?.normalized === false ? `textureLod(${name}, p.xy * 9, 0)` : `textureLod(${name}, p.xy, s.x)`,
  ),
  comparisons: each(
    [
      ...withSamplers(
        "sampler2DShadow",
        { compare: "greater" },
        { compare: "always" },
        { compare: "never" },
        { compare: "not-equal" },
      ),
      ...withSamplers("sampler2DShadow", {
        compare: "greater-or-equal",
        addressing: "clamp_border",
        border: [1, 1, 1, 1],
      }),
      ...withFormats("sampler2DShadow", "d16", "d24"),
    ],
    (name) => `textureLod(${name}, vec3(p.xyz), s.x)`,
  ),
  formats: each(
    withFormats(
      "sampler2D",
      "r5g6b5",
      "r8",
      "rg8_snorm",
      "srgba8",
      "bgra8",
      "rgb10_a2",
      "rg16",
      "rgba16f",
      "r32f",
      "rgba32f",
      "r11f_g11f_b10f",
    ),
    (name) => `textureLod(${name}, p.xy, s.x)`,
  ),
  "integer-formats": each(
    [
      ...withFormats("isampler2D", "rgba8i", "rg16i", "r32i"),
      ...withFormats("usampler2D", "rgba8ui", "rgb10_a2ui"),
      { type: "usampler2D", sampler: { addressing: "clamp_border", border: [1, 1, 1, 1] } },
      { type: "isamplerCubeArray" },
    ],
    (name, { type }) => `textureLod(${name}, ${type.includes("Cube") ? "d" : "p.xy"}, s.x)`,
  ),
};

const texels: Record<string, TextureCase> = {
  fetch: {
    resources: { ...colors, whole: { type: "isampler2D" }, texels: { type: "samplerBuffer", format: "rgba16f" } },
    expressions: [
      "texelFetch(line, n.x, n.w)",
      "texelFetch(lines, ivec2(n.x & 1, n.y), n.w)",
      "texelFetch(plane, cell, 0)",
      "texelFetch(plane, n.xy, n.w & 1).z",
      "texelFetch(planes, n.xyz, n.w & 1)",
      "texelFetch(volume, n.xyz, 0)",
      "texelFetchOffset(whole, n.xy, 0, ivec2(5, 2))",
      "texelFetch(texels, i)",
    ],
  },
  multisample: {
    resources: ofTypes({ plane: "sampler2DMS", planes: "usampler2DMSArray" }),
    expressions: [
      "texelFetch(plane, cell, n.x)",
      "texelFetch(plane, cell, 0).y",
      "texelFetch(planes, ivec3(cell, n.y), n.x)",
      "texelFetch(plane, cell, 1) + 2 * texelFetch(plane, cell, 2) - texelFetch(plane, cell.yx, 2)",
      "n.z > 1 ? texelFetch(plane, cell, uniformIndex) : texelFetch(plane, ivec2(3, n.y), 3)",
      "textureSamples(plane)",
      "textureSize(planes)",
    ],
  },
  queries: {
    resources: { ...colors, texels: { type: "samplerBuffer" } },
    expressions: [
      ...Object.keys(colors).flatMap((name) => [`textureSize(${name}, 0)`, `textureSize(${name}, uniformIndex)`]),
      "textureSize(volume, 3)",
      "textureSize(texels)",
      "textureQueryLevels(planes)",
    ],
  },
  "input-attachments": {
    resources: ofTypes({ color: "subpassInput", whole: "usubpassInput", samples: "subpassInputMS" }),
    needsPixels: true,
    expressions: ["subpassLoad(color)", "subpassLoad(whole)", "subpassLoad(samples, n.x)"],
  },
};

const storagePlaces = {
  image1D: "i",
  image1DArray: "ivec2(i & 15, i >> 4)",
  image2DArray: "ivec3(cell, n.x)",
  image3D: "ivec3(cell, n.y)",
  imageCube: "ivec3(cell, n.x + 2)",
  imageCubeArray: "ivec3(cell, n.x * 5)",
  imageBuffer: "i",
};
const placeIn = ({ type }: Resource): string => storagePlaces[type as keyof typeof storagePlaces];

const storage: Record<string, TextureCase> = {
  "storage-shapes": each(
    Object.keys(storagePlaces).map((type) => ({
      type,
      format: "rgba32f",
      qualifier: type === "image3D" ? "coherent" : "",
    })),
    (name, kind) => `imageLoad(${name}, ${placeIn(kind)})`,
    (name, kind) => `imageStore(${name}, ${placeIn(kind)}, p);`,
  ),
  "storage-sizes": {
    ...each(
      Object.keys(storagePlaces).map((type) => ({ type })),
      (name) => `imageSize(${name})`,
    ),
    mesaLacks: (device) =>
      !device.hasLoadStoreCache && "Mesa reads a volume's depth from its own record of the descriptor",
  },
  "storage-formats": storageFormats([
    ...withFormats("image2D", "rgba16f", "r32f"),
    ...withFormats("iimage2D", "rgba8i", "rg16i"),
    ...withFormats("uimage2D", "rgba8ui"),
  ]),
  "storage-normalized": storageFormats(withFormats("image2D", "r8", "rgba8", "rg16", "rgba8_snorm", "r16_snorm")),
  "storage-packed": {
    ...storageFormats([
      ...withFormats("image2D", "rgb10_a2", "r11f_g11f_b10f"),
      ...withFormats("uimage2D", "rgb10_a2ui"),
    ]),
    mesaLacks: (device) => !device.readsPackedTexels && "Mesa binds these images in another format",
  },
  "storage-multisample": {
    mesaLacks: (device) => device.scalarRegisterBytes === 0 && "Mesa has multisampled storage images only from Xe3",
    resources: { plane: { type: "image2DMS" }, planes: { type: "uimage2DMSArray", format: "r32ui" } },
    expressions: [
      "imageLoad(plane, cell, n.x)",
      "imageStore(plane, cell, n.y, abs(g));",
      "imageLoad(plane, cell, n.x)",
      "imageStore(planes, ivec3(cell, n.z), n.y, uvec4(i));",
      "imageLoad(planes, ivec3(cell, n.z), n.x)",
      "imageSize(planes)",
    ],
  },
  "multisample-atomics": {
    mesaLacks: () => "Mesa has no atomics on multisampled images",
    resources: { planes: { type: "uimage2DMSArray", format: "r32ui" } },
    expressions: [
      "imageAtomicAdd(planes, ivec3(cell, n.z), n.y, 5)",
      "imageLoad(planes, ivec3(cell, n.z), n.x)",
      "imageSamples(planes)",
    ],
  },
  atomics: {
    resources: {
      plane: { type: "iimage2D", format: "r32i" },
      volume: { type: "uimage3D", format: "r32ui" },
      cubes: { type: "uimageCubeArray", format: "r32ui" },
      counts: { type: "uimageBuffer", format: "r32ui" },
      floats: { type: "image2D", format: "r32f" },
    },
    expressions: [
      ...["Add", "Min", "Max", "And", "Or", "Xor", "Exchange"].flatMap((name) => [
        `imageAtomic${name}(plane, cell, o.z * 20)`,
        `imageAtomic${name}(volume, ivec3(cell, n.x), abs(o.w) * 30)`,
      ]),
      "imageAtomicCompSwap(plane, cell, o.z * 20 + (i & 1), 77)",
      "imageAtomicAdd(cubes, ivec3(cell, 11), 1)",
      "imageAtomicExchange(floats, cell, p.x)",
      "imageAtomicAdd(counts, n.x, i);",
    ],
  },
  "float-atomics": {
    mesaLacks: (device) => device.hasDataPort && "Mesa sends an integer atomic in place of a float one",
    resources: { floats: { type: "image2D", format: "r32f" } },
    extensions: ["GL_EXT_shader_atomic_float", "GL_EXT_shader_atomic_float2"],
    expressions: [
      ...["Add", "Min", "Max"].map((name, index) => `imageAtomic${name}(floats, cell, p[${index}])`),
      "imageAtomicMax(floats, ivec2(12, n.x), p.x);",
    ],
  },
};

const tooManyDescriptors = (): string => "anv-compile can tell only 14 descriptors apart";

const descriptors: Record<string, TextureCase> = {
  "separate-samplers": {
    mesaLacks: tooManyDescriptors,
    resources: { planes: { type: "texture2D", count: 2 }, samplers: { type: "sampler", count: 20 } },
    expressions: Array.from(
      { length: 20 },
      (_, index) => `textureLod(sampler2D(planes[${index & 1}], samplers[${index}]), p.xy, s.x)`,
    ),
  },
  "uniform-index": {
    resources: { planes: { type: "sampler2D", count: 4 } },
    expressions: ["textureLod(planes[uniformIndex], p.xy, s.x)"],
  },
  "uniform-indices": {
    mesaLacks: (device) => device.sendsReadAddressLate && "Mesa rewrites a0 without the wait that IGC makes for a send",
    resources: { planes: { type: "sampler2D", count: 4 }, images: { type: "image2D", format: "r32f", count: 4 } },
    expressions: [
      "textureLod(planes[uniformIndex], p.xy, s.x)",
      "textureGatherOffset(planes[3 - uniformIndex], p.xy, o.zw)",
      "imageStore(images[uniformIndex], cell, p);",
    ],
  },
  "non-uniform-indices": {
    mesaLacks: tooManyDescriptors,
    resources: {
      planes: { type: "sampler2D", count: 4 },
      cubes: { type: "textureCube", count: 4 },
      samplers: { type: "sampler", count: 4 },
      images: { type: "uimage2D", format: "r32ui", count: 4 },
    },
    extensions: nonUniform,
    expressions: [
      "textureLod(planes[nonuniformEXT(n.x)], p.xy, s.x)",
      "textureLod(nonuniformEXT(samplerCube(cubes[nonuniformEXT(n.y)], samplers[nonuniformEXT(n.z)])), d.xyz, s.x)",
      "imageAtomicAdd(images[nonuniformEXT(n.w)], cell, 3)",
      "imageLoad(images[nonuniformEXT(n.x)], cell)",
    ],
  },
  "large-arrays": {
    mesaLacks: tooManyDescriptors,
    resources: { many: { type: "sampler2D", count: 300 }, unsized: { type: "sampler2D", count: 9, isUnsized: true } },
    extensions: nonUniform,
    expressions: [
      "textureLod(many[299], p.xy, s.x)",
      "textureLod(many[nonuniformEXT(i * 4 + n.x)], p.xy, s.x)",
      "textureLod(unsized[nonuniformEXT(n.x + 5)], p.xy, s.x)",
      "texelFetch(unsized[2], cell, 0)",
    ],
  },
};

const inPixels = (subjects: Record<string, TextureCase>): Record<string, TextureCase> =>
  Object.fromEntries(
    Object.entries(subjects).map(([name, subject]) => [
      name,
      { tolerance: levelTolerance, ...subject, needsPixels: true },
    ]),
  );

const variableOffsets: Record<string, TextureCase> = {
  "variable-offsets": {
    resources: { ...colors, depth: depths.plane!, depths: depths.planes! },
    extensions: [...variable, ...shadowLevels],
    expressions: [
      "textureLodOffset(plane, p.xy, s.x, o.xy)",
      "textureLodOffset(volume, p.xyz, 0, ivec3(o.xy, n.x))",
      "textureLodOffset(depth, vec3(p.xy, s.y), s.x, o.xy)",
      "textureLodOffset(depths, vec4(p.xy, d.w, s.y), 0, o.xy)",
      "textureGradOffset(plane, p.xy, vec2(0.25, 0), vec2(0), o.xy)",
      "texelFetchOffset(plane, n.xy, 0, n.zw)",
    ],
  },
  ...inPixels({
    "implicit-variable-offsets": {
      mesaLacks: (device) => !device.hasLaneOffsets && "Mesa's loop over the offsets parts the pixels of a quad",
      resources: { ...colors, depths: depths.planes! },
      extensions: variable,
      expressions: [
        "textureOffset(depths, vec4(q.xy, d.w, s.y), o.xy)",
        "textureOffset(plane, q.xy, o.xy)",
        "textureOffset(planes, vec3(q.xy, d.w), o.xy, s.x - 1)",
      ],
    },
  }),
};

export const cases: Readonly<Record<string, TextureCase>> = {
  ...explicit,
  ...inPixels(implicit),
  ...variableOffsets,
  ...gathering,
  ...samplers,
  ...texels,
  ...storage,
  ...descriptors,
};
