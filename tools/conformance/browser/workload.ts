/** Runs unchanged in Node and in a browser, so it may use only the packages. */
import { compile } from "@spv2gen/compiler";
import { loadProgram, newTarget } from "@spv2gen/simulator";
import { snapshotStages } from "@spv2gen/stage";

/** Each is SPIR-V text. */
export interface Sources {
  readonly saxpy: string;
  /** Kernels that use much of OpenCL. */
  readonly mixed: string;
  readonly rings: readonly string[];
}

const hex = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

function saxpyValues(zebin: Uint8Array): string {
  const [a, x, y] = [Float32Array.of(2), Float32Array.of(1, 2, 3, 4), Float32Array.of(10, 20, 30, 40)];
  const buffers = [x, y].map((data) => ({ kind: "buffer", data }) as const);
  loadProgram(zebin).run({ global: [y.length], arguments: [{ kind: "value", data: a }, ...buffers] });
  return y.join(" ");
}

function ringsPixels(zebin: Uint8Array): string {
  const target = newTarget({ width: 32, height: 32 });
  loadProgram(zebin).draw({ target, vertexCount: 1, patchVertices: 1 });
  return hex(target.colors[0]!.data as Uint8Array);
}

/** Each output and result as text, by name. */
export function resultsOf({ saxpy, mixed, rings }: Sources): Record<string, string> {
  const results: Record<string, string> = {};
  for (const device of ["skl", "dg2", "bmg"]) {
    results[`the mixed kernels for ${device}`] = hex(compile(mixed, { device, verify: true }).output);
    results[`saxpy's values on ${device}`] = saxpyValues(compile(saxpy, { device }).output);
  }
  let input: string | Uint8Array = mixed;
  for (const stopAfter of snapshotStages) {
    input = compile(input, { device: "bmg", emit: "snapshot", stopAfter }).output;
    results[`the snapshot after ${stopAfter}`] = hex(input);
  }
  const pipeline = compile(rings, { device: "bmg" }).output;
  return { ...results, "the pipeline": hex(pipeline), "its picture": ringsPixels(pipeline) };
}
