/** Runs a case in the simulator, and compares what it leaves with what lavapipe does. */
import { type Descriptor, type LoadedProgram, newTarget } from "@spv2gen/simulator";
import { type Resource, imageOf, isSampler, isStorage, samplerOf, samplesOf } from "./resources.ts";
import { type Stage, type TextureCase, firstResourceBinding, inputData, invocations, side } from "./shaders.ts";

export type Bound = Descriptor & { readonly element: number; readonly name: string; readonly resource?: Resource };

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
export const dataOf = (bound: Bound): ArrayBufferView | undefined =>
  bound.kind === "buffer" ? bound.data : bound.image?.data;

/** Fresh, and the same each time. */
export function descriptorsOf({ resources, expressions }: TextureCase): Bound[] {
  const results = new Float32Array(expressions.length * invocations * 4);
  return [
    { set: 0, binding: 0, element: 0, name: "given", kind: "buffer", data: inputData() },
    { set: 0, binding: 1, element: 0, name: "results", kind: "buffer", data: results },
    ...Object.entries(resources).flatMap(([name, resource], index) =>
      Array.from({ length: resource.count ?? 1 }, (_, element): Bound => ({
        set: 0,
        binding: firstResourceBinding + index,
        element,
        name,
        resource,
        kind: "image",
        image: isSampler(resource) ? undefined : imageOf(resource, index * 1000 + element),
        sampler: samplerOf(resource, element),
      })),
    ),
  ];
}

const filterTolerance = 0.01;

function difference(
  { expressions, tolerance = filterTolerance }: TextureCase,
  found: Bound[],
  expected: Bound[],
): string | undefined {
  const [ours, theirs] = [found, expected].map((bound) => dataOf(bound[1]!) as Float32Array) as [
    Float32Array,
    Float32Array,
  ];
  const problems = expressions.flatMap((text, index) => {
    const starts = Array.from({ length: invocations }, (_, invocation) => (index * invocations + invocation) * 4);
    const wrong = starts.filter((at) =>
      [0, 1, 2, 3].some((part) => !(Math.abs(ours[at + part]! - theirs[at + part]!) <= tolerance)),
    );
    const shown = (values: Float32Array): string =>
      Array.from(values.subarray(wrong[0], wrong[0]! + 4), (value) => value.toPrecision(3)).join(" ");
    return wrong.length === 0
      ? []
      : [
          `${text} differs ${wrong.length} times, as ${shown(ours)} for ${shown(theirs)} in invocation ${starts.indexOf(wrong[0]!)}`,
        ];
  });
  found.forEach((bound, index) => {
    if (!bound.resource || !isStorage(bound.resource) || samplesOf(bound.resource) > 1) return;
    const wanted = bytesOf(dataOf(expected[index]!)!);
    const byte = bytesOf(dataOf(bound)!).findIndex((value, at) => value !== wanted[at]);
    if (byte >= 0) problems.push(`${bound.name} differs at byte ${byte}`);
  });
  return problems.join("\n") || undefined;
}

export function problemOfRun(
  subject: TextureCase,
  stage: Stage,
  loaded: LoadedProgram,
  expected: Bound[],
  more: readonly Descriptor[] = [],
): string | undefined {
  const found = descriptorsOf(subject);
  const descriptors = [...found, ...more];
  if (stage === "comp") loaded.dispatch({ groups: [1], descriptors });
  else loaded.draw({ target: newTarget({ width: side, height: side }, []), vertexCount: 3, descriptors });
  return difference(subject, found, expected);
}
