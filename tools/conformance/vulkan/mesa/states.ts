/** From the hardware's commands to the states of the shader section. */
import {
  type DomainState,
  type GeometryState,
  type HullState,
  type PixelAttribute,
  type PixelState,
  type VertexComponent,
  type VertexOutput,
  type VertexState,
  barycentricModes,
  depthModes,
  levelLayouts,
  partitionings,
  tessellatorTopologies,
  urbRowBytes,
  urbSlotBytes,
} from "@spv2gen/machine";
import type { Capture, Command } from "./capture.ts";

const entryUnitBytes = 64;
const storesSource = 1;
const swizzledAttributes = 16;
const primitiveIdSource = 3;

export function entryBytesOf(capture: Capture, unit: string): number {
  const command = capture.state(`3DSTATE_URB_${unit}`, `3DSTATE_URB_ALLOC_${unit}`);
  return (command.get(`${unit} URB Entry Allocation Size`) + 1) * entryUnitBytes;
}

export function vertexState(capture: Capture): VertexState {
  const command = capture.state("3DSTATE_VERTEX_ELEMENTS");
  const elements = command.all("Source Element Offset").map((offset, element) => ({
    location: offset / urbSlotBytes,
    components: [0, 1, 2, 3].map((at): VertexComponent =>
      command.all(`Component ${at} Control`)[element] === storesSource ? "source" : "zero",
    ),
  }));
  const generate = (name: string, field: string, component: VertexComponent): void => {
    const values = capture.state(name);
    if (values.has(`${field} Enable`))
      elements[values.get(`${field} Element Offset`)]!.components[values.get(`${field} Component Number`)] = component;
  };
  generate("3DSTATE_VF_SGVS", "VertexID", "vertex-id");
  generate("3DSTATE_VF_SGVS", "InstanceID", "instance-id");
  generate("3DSTATE_VF_SGVS_2", "XP0", "first-vertex");
  generate("3DSTATE_VF_SGVS_2", "XP1", "first-instance");
  generate("3DSTATE_VF_SGVS_2", "XP2", "draw-index");
  if (capture.state("3DSTATE_VF").has("Component Packing Enable"))
    elements.forEach(({ components }, element) => {
      const enables = capture.state("3DSTATE_VF_COMPONENT_PACKING").all(/^Vertex Element Enables\[/)[element]!;
      for (const at of components.keys()) if (!((enables >> at) & 1)) components[at] = "none";
    });
  return { elements };
}

const readOf = (command: Command): Pick<DomainState, "readOffset" | "readBytes"> => ({
  readOffset: command.get(/URB Entry Read Offset/) * urbRowBytes,
  readBytes: command.get(/URB Entry Read Length/) * urbRowBytes,
});

/** From Xe2 on the command has no mode. */
export const hullState = (capture: Capture, command: Command): HullState => ({
  mode: command.all("Dispatch Mode")[0] === 0 ? "single-patch" : "multi-patch",
  instances: command.get("Instance Count") + 1,
  includesPrimitiveId: command.has("Include Primitive ID"),
  entryBytes: entryBytesOf(capture, "HS"),
});

export function domainState(capture: Capture, command: Command): DomainState {
  const engine = capture.state("3DSTATE_TE");
  return {
    domain: (["quads", "triangles", "isolines"] as const)[engine.get("TE Domain")]!,
    partitioning: partitionings[engine.get("Partitioning")]!,
    topology: tessellatorTopologies[engine.get("Output Topology")]!,
    levelLayout: levelLayouts[engine.get("Patch Header Layout") - 2],
    ...readOf(command),
  };
}

const outputTopologies: Readonly<Record<number, GeometryState["topology"]>> = {
  1: "points",
  3: "line-strip",
  5: "triangle-strip",
};

export const geometryState = (capture: Capture, command: Command): GeometryState => ({
  inputVertices: command.get("Expected Vertex Count"),
  invocations: command.get("Instance Control") + 1,
  includesPrimitiveId: command.has("Include Primitive ID"),
  includesHandles: command.has("Include Vertex Handles"),
  topology: outputTopologies[command.get("Output Topology")]!,
  controlFormat: command.has("Control Data Format") ? "stream" : "cut",
  controlBytes: command.get("Control Data Header Size") * urbRowBytes,
  vertexBytes: (command.get("Output Vertex Size") + 1) * urbSlotBytes,
  staticVertexCount: command.has("Static Output") ? command.get("Static Output Vertex Count") : undefined,
  entryBytes: entryBytesOf(capture, "GS"),
  ...readOf(command),
});

/** Each slot is named by its number, which is how the fragment stage's commands name it. */
export const vertexOutput = (capture: Capture, command: Command, bytes: number): VertexOutput => ({
  slots: Array.from({ length: bytes / urbSlotBytes }, (_, slot) => slot),
  clipMask: command.get("User Clip Distance Clip Test Enable Bitmask"),
  cullMask: command.get("User Clip Distance Cull Test Enable Bitmask"),
  writesPointSize: !capture.state("3DSTATE_SF").has("Point Width Source"),
  writesLayer: !capture.state("3DSTATE_CLIP").has("Force Zero RTA Index Enable"),
});

function attributesOf(capture: Capture): PixelAttribute[] {
  const setup = capture.state("3DSTATE_SBE");
  const swizzles = capture.state("3DSTATE_SBE_SWIZ");
  return Array.from({ length: setup.get("Number of SF Output Attributes") }, (_, index): PixelAttribute => {
    const isSet = (field: string): boolean => ((setup.get(field) >>> index) & 1) === 1;
    const isOverridden =
      setup.has("Primitive ID Override Component X") && setup.get("Primitive ID Override Attribute Select") === index;
    if (isSet("Point Sprite Texture Coordinate Enable")) return { varying: "point-coordinate" };
    if (isOverridden || swizzles.all("Constant Source")[index] === primitiveIdSource)
      return { varying: "primitive-id" };
    const source = index < swizzledAttributes ? swizzles.all("Source Attribute")[index]! : index;
    return {
      varying: 2 * setup.get("Vertex URB Entry Read Offset") + source,
      flat: isSet("Constant Interpolation Enable"),
    };
  });
}

/** `nir` tells what only the messages say to hardware. */
export function pixelState(capture: Capture, command: Command, nir: string): PixelState {
  const extra = capture.state("3DSTATE_PS_EXTRA");
  const windower = capture.state("3DSTATE_WM");
  return {
    attributes: attributesOf(capture),
    barycentrics: barycentricModes.filter((_, index) => (windower.get("Barycentric Interpolation Mode") >> index) & 1),
    usesDepth: extra.has("Pixel Shader Uses Source Depth"),
    usesW: extra.has("Pixel Shader Uses Source W"),
    usesCoverage: extra.has("Input Coverage Mask State"),
    usesPositionOffsets: command.has("Position XY Offset Select"),
    usesSampleOffsets: extra.has("Pixel Shader Requires Subpixel Sample Offsets"),
    usesDepthPlanes: extra.has("Pixel Shader Requires Source Depth and/or W Plane Coefficients"),
    usesPerspectivePlanes: extra.has("Pixel Shader Requires Perspective Bary Plane Coefficients"),
    usesLinearPlanes: extra.has("Pixel Shader Requires Non-Perspective Bary Plane Coefficients"),
    pullsBarycentrics: extra.has("Pixel Shader Pulls Bary"),
    runsHelpers: command.has("Vector Mask Enable"),
    perSample: extra.has("Pixel Shader Is Per Sample"),
    kills: extra.has("Pixel Shader Kills Pixel"),
    computedDepth: depthModes[extra.get("Pixel Shader Computed Depth Mode") - 1],
    computesStencil: extra.has("Pixel Shader Computes Stencil"),
    writesSampleMask: /FRAG_RESULT_SAMPLE_MASK/.test(nir),
    dualSource: /FRAG_RESULT_DUAL_SRC_BLEND|dualsrc/.test(nir),
    earlyTests: windower.get("Early Depth/Stencil Control") === 2,
    hasSideEffects: extra.has("Pixel Shader Has UAV"),
  };
}
