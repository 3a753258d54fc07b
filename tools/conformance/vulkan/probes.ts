/** piglit's probes. */
import type { Rectangle } from "@spv2gen/simulator";
import { floatOf } from "./values.ts";

export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly samples: number;
  /** Four channels, in which `one` stands for 1. */
  readonly data: ArrayLike<number>;
  readonly one: number;
}

export interface Probe extends Rectangle {
  readonly expected: readonly number[];
}

export const numbersIn = (text: string): number[] =>
  text
    .split(/[\s(),;]+/)
    .filter((word) => /^[-+.\d]/.test(word))
    .map(floatOf);

export function parseProbe(line: string, { width, height }: Pick<Picture, "width" | "height">): Probe | undefined {
  const [, relative, form, channels, rest] = /^(relative )?probe (all |rect )?(rgba?)\b(.*)/.exec(line) ?? [];
  if (!channels) return undefined;
  const numbers = numbersIn(rest!);
  const place = numbers.splice(0, form === "all " ? 0 : form ? 4 : 2);
  const expected = numbers.slice(0, channels.length);
  if (expected.length < channels.length) throw new Error(`too few numbers in: ${line}`);
  if (form === "all ") return { x: 0, y: 0, width, height, expected };
  const scaled = place.map((value, at) =>
    Math.trunc(relative ? Math.fround(Math.fround(value) * (at % 2 ? height : width)) : value),
  );
  const [x, y, across = 1, down = 1] = scaled as [number, number, number?, number?];
  return { x: Math.min(x, width - 1), y: Math.min(y, height - 1), width: across, height: down, expected };
}

/** A pixel is the mean of its samples. */
export function problemOfProbe(probe: Probe, picture: Picture, tolerance: readonly number[]): string | undefined {
  const { width, samples, data, one } = picture;
  const { expected } = probe;
  const valueAt = (pixel: number, channel: number): number => {
    let sum = 0;
    for (let sample = 0; sample < samples; sample++) sum += data[4 * (pixel * samples + sample) + channel]!;
    return sum / samples / one;
  };
  for (let y = probe.y; y < probe.y + probe.height; y++)
    for (let x = probe.x; x < probe.x + probe.width; x++)
      for (let channel = 0; channel < expected.length; channel++)
        if (!(Math.abs(valueAt(y * width + x, channel) - expected[channel]!) <= tolerance[channel]!)) {
          const seen = expected.map((_, at) => Number(valueAt(y * width + x, at).toFixed(3)));
          return `pixel ${x},${y} is ${seen.join(" ")}, not ${expected.join(" ")}`;
        }
  return undefined;
}
