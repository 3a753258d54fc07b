/** Takes each instance of a draw through the stages. */
import { type ShaderStage, checkLimit, mostPatchVertices, refuse } from "@spv2gen/stage";
import { type Progress, newProgress } from "../group.ts";
import { type Primitive, assemble, topologies } from "./assembly.ts";
import { geometryStage } from "./geometry-stage.ts";
import { pixelStage } from "./pixel-stage.ts";
import type { Draw, DrawResult, Topology } from "./requests.ts";
import { setUp } from "./setup.ts";
import type { BoundStage } from "./stage-threads.ts";
import { checkTarget } from "./target.ts";
import { domainStage, hullStage } from "./tessellation-stages.ts";
import { vertexStage } from "./vertex-stage.ts";

function checkCounts(draw: Draw, topology: Topology, isTessellated: boolean): void {
  const { vertexCount, instanceCount = 1, patchVertices = 3, indices, attributes = [] } = draw;
  if (![vertexCount, instanceCount].every((count) => Number.isInteger(count) && count >= 0))
    refuse("invalid", "the counts of vertices and instances must be whole numbers");
  checkLimit("drawnVertices", Math.max(vertexCount, 1) * instanceCount);
  if (indices && indices.length < vertexCount) refuse("invalid", `${vertexCount} vertices need as many indices`);
  if (!topologies.includes(topology)) refuse("invalid", `there is no topology ${topology}`);
  if ((topology === "patch-list") !== isTessellated)
    refuse("invalid", "a pipeline draws patches if it has tessellation shaders, and only then");
  if (!Number.isInteger(patchVertices) || patchVertices < 1 || patchVertices > mostPatchVertices)
    refuse("invalid", `a patch has 1 to ${mostPatchVertices} vertices, not ${patchVertices}`);
  for (const { location, components } of attributes)
    if (![1, 2, 3, 4].includes(components)) refuse("invalid", `attribute ${location} must have 1 to 4 components`);
}

export function drawPipeline(stages: readonly BoundStage[], draw: Draw): DrawResult {
  const find = (stage: ShaderStage): BoundStage | undefined => {
    const found = stages.filter(({ shader }) => shader.stage === stage);
    if (found.length > 1) refuse("invalid", `there are ${found.length} ${stage} shaders; name the stages to draw with`);
    return found[0];
  };
  const vertex = find("vertex") ?? refuse("invalid", "a draw needs a vertex shader");
  const [hull, domain, geometry] = [find("tessellation-control"), find("tessellation-evaluation"), find("geometry")];
  if (!hull !== !domain) refuse("invalid", "tessellation needs both of its shaders");
  const { topology = hull ? "patch-list" : "triangle-list", patchVertices = 3, instanceCount = 1 } = draw;
  checkCounts(draw, topology, hull !== undefined);
  checkTarget(draw);

  const statistics: DrawResult["statistics"] = {};
  const progressOf = (stage: BoundStage | undefined): Progress => {
    const progress = newProgress(draw);
    if (stage) statistics[stage.shader.stage] = progress.statistics;
    return progress;
  };
  const shadeVertices = vertexStage(vertex, draw, progressOf(vertex));
  const transforms = [
    hull && hullStage(hull, patchVertices, progressOf(hull)),
    domain && domainStage(domain, draw, progressOf(domain)),
    geometry && geometryStage(geometry, draw, progressOf(geometry)),
  ];
  const output = (geometry ?? domain ?? vertex).shader.output!;
  const fragment = find("fragment");
  const fill = pixelStage(fragment, output, draw, progressOf(fragment));
  const corners = assemble(topology, draw.vertexCount, draw.provokingVertex === "last", patchVertices);
  for (let instance = 0; instance < instanceCount * (vertex.shader.vertex!.viewCount ?? 1); instance++) {
    const shaded = shadeVertices(instance);
    let primitives = corners.map((numbers, id): Primitive => ({
      vertices: numbers.map((at) => shaded[at]!),
      id,
      stream: 0,
    }));
    for (const transform of transforms) primitives = transform?.(primitives) ?? primitives;
    for (const primitive of primitives) {
      draw.onPrimitive?.(primitive.vertices, primitive.stream);
      const polygon = primitive.stream === 0 && setUp(primitive, output, draw);
      if (polygon) fill(polygon);
    }
  }
  return { statistics };
}
