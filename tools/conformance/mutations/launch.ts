/** Runs a program, which may be damaged, on whatever its own metadata asks for. */
import type { Kernel, Program } from "@spv2gen/machine";
import { type Argument, type Descriptor, type Image, imageRank, loadProgram, newTarget } from "@spv2gen/simulator";
import { type ArgumentRow, argumentRows } from "../kernel-arguments.ts";

const instructionBudget = 1000;
const bufferBytes = 4096;
const mostArguments = 64;
const mostValueBytes = 256;
const imageSide = 2;
const sampler = { addressing: "clamp_edge", filter: "nearest", normalized: false } as const;

function imageOf(type: Image["type"]): Image {
  const size = Array.from({ length: imageRank(type) }, () => imageSide);
  return { type, size, order: "rgba", channelType: "float", data: new Float32Array(4 * imageSide ** size.length) };
}

function argumentsOf(kernel: Kernel): Argument[] {
  return Array.from(argumentRows(kernel).slice(0, mostArguments), (argument): Argument => {
    // A damaged binary may skip an argument.
    const row = (argument as ArgumentRow | undefined)?.row;
    if (row?.kind === "value") return { kind: "value", data: new Uint8Array(Math.min(argument.size, mostValueBytes)) };
    if (row?.kind === "local") return { kind: "local", size: bufferBytes };
    if (row?.kind === "image") return { kind: "image", ...imageOf(row.imageType) };
    if (row?.kind === "sampler") return { kind: "sampler", ...sampler };
    return { kind: "buffer", data: new Uint8Array(bufferBytes) };
  });
}

const descriptorsOf = (kernels: readonly Kernel[]): Descriptor[] =>
  kernels
    .flatMap(({ shader }) => shader?.resources ?? [])
    .map(({ kind, set, binding }) =>
      kind === "uniform-buffer" || kind === "storage-buffer"
        ? { set, binding, kind: "buffer", data: new Uint8Array(bufferBytes) }
        : { set, binding, kind: "image", image: imageOf("image_2d"), sampler },
    );

/** A triangle that covers the target, whichever locations a shader reads. */
const attributes = [0, 1, 2, 3].map((location) => ({
  location,
  components: 4,
  data: Float32Array.of(-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1),
}));

export function launch(program: Program): void {
  const loaded = loadProgram(program);
  const [kernel] = program.kernels;
  if (!kernel) return;
  if (!kernel.shader) {
    const global = kernel.requiredGroupSize ?? [kernel.simdWidth];
    loaded.run({ kernel: kernel.name, global, arguments: argumentsOf(kernel), instructionBudget });
    return;
  }
  const pushConstants = new Uint8Array(mostValueBytes);
  const bindings = { descriptors: descriptorsOf(program.kernels), pushConstants, instructionBudget };
  if (kernel.shader.stage === "compute") loaded.dispatch({ ...bindings, shader: kernel.name, groups: [1] });
  else loaded.draw({ ...bindings, target: newTarget({ width: 4, height: 4 }), vertexCount: 3, attributes });
}
