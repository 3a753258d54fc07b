import type { Launch, LoadedProgram, Statistics } from "@spv2gen/simulator";
import type { ScalarType } from "../scalars.ts";
import type { Trial } from "./generate.ts";

export interface Run {
  readonly statistics: Statistics;
  readonly printed: string;
  /** The final bytes of each buffer and image. */
  readonly outputs: readonly (Buffer | undefined)[];
}

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

export const contentsOf = ({ arguments: all }: Launch): (Buffer | undefined)[] =>
  all.map((argument) =>
    (argument.kind === "buffer" || argument.kind === "image") && argument.data ? bytesOf(argument.data) : undefined,
  );

/** The same launch, on buffers and images of its own. */
export function copyOf(launch: Launch): Launch {
  const copies = contentsOf(launch).map((bytes) => bytes && new Uint8Array(bytes));
  return {
    ...launch,
    arguments: launch.arguments.map((argument, index) =>
      copies[index] ? { ...argument, data: copies[index] } : argument,
    ),
  };
}

export function runCopy(loaded: LoadedProgram, launch: Launch, changes: Partial<Launch> = {}): Run {
  const copy = copyOf(launch);
  return { ...loaded.run({ ...copy, ...changes }), outputs: contentsOf(copy) };
}

/**
 * A float may differ from the reference by this fraction of the reference's magnitude (or of `smallest`, if larger),
 * plus `spreads` times the most that the math unit's documented errors move the reference.
 */
const floatTolerance = { relative: 1e-4, smallest: 0.1, spreads: 8 } as const;

function isClose(actual: number, expected: number, erring: readonly number[]): boolean {
  if ([expected, ...erring].some((value) => value === actual || Object.is(value, actual))) return true;
  const { relative, smallest, spreads } = floatTolerance;
  const spread = Math.max(0, ...erring.map((value) => Math.abs(value - expected)).filter(Number.isFinite));
  return (
    Number.isFinite(expected) &&
    Math.abs(actual - expected) <= relative * Math.max(Math.abs(expected), smallest) + spreads * spread
  );
}

/** The first element of `actual` that is not as in `reference`. `erring` are runs of the reference with math errors. */
export function differenceOf(
  { types, undefinedChannels }: Trial,
  actual: Run,
  reference: Run,
  erring: readonly Run[],
): string | undefined {
  if (actual.printed !== reference.printed)
    return `it prints ${JSON.stringify(actual.printed)}, not ${JSON.stringify(reference.printed)}`;
  for (const [index, expected] of reference.outputs.entries()) {
    const bytes = actual.outputs[index];
    if (!expected || !bytes || expected.equals(bytes)) continue;
    const type: ScalarType = types[index]!;
    const elementOf = (output: Buffer, at: number): number | bigint =>
      type.read(new DataView(output.buffer, output.byteOffset), at);
    for (let at = 0; at + type.bytes <= bytes.length; at += type.bytes) {
      if (bytes.compare(expected, at, at + type.bytes, at, at + type.bytes) === 0) continue;
      if (undefinedChannels?.includes((at / type.bytes) % 4)) continue;
      const [is, wanted] = [elementOf(bytes, at), elementOf(expected, at)];
      const others = erring.map((run) => Number(elementOf(run.outputs[index]!, at)));
      if (!type.float || !isClose(Number(is), Number(wanted), others))
        return `element ${at / type.bytes} of argument ${index} is ${is}, not ${wanted}`;
    }
  }
  return undefined;
}
