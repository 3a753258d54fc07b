/** Reads the `[config]` and `[test]` sections of piglit's OpenCL program tests. */
import { existsSync, readFileSync } from "node:fs";
import type { SamplerState } from "@spv2gen/machine";
import type { ChannelOrder, ChannelType } from "@spv2gen/simulator";
import { type ScalarType, scalarTypes } from "../scalars.ts";

export interface Values {
  readonly type: ScalarType;
  /** Components of one element; a vector of 3 takes the room of 4. */
  readonly width: number;
  readonly length: number;
  /** They repeat until the elements are full. Undefined for `NULL`. */
  readonly components: readonly string[] | undefined;
  readonly tolerance: { readonly amount: number; readonly inUlps: boolean };
}

export interface ImageShape {
  readonly size: readonly number[];
  readonly order: ChannelOrder;
  readonly channelType: ChannelType;
}

export type TestArgument =
  | ({ readonly kind: "value" | "buffer" } & Values)
  | ({ readonly kind: "image"; readonly image: ImageShape } & Values)
  | ({ readonly kind: "sampler" } & SamplerState);

export interface TestCase {
  readonly name: string;
  readonly kernel: string;
  readonly global: readonly number[];
  readonly local: readonly number[] | undefined;
  readonly offset: readonly number[] | undefined;
  readonly inputs: ReadonlyMap<number, TestArgument>;
  readonly outputs: ReadonlyMap<number, TestArgument>;
}

const addressings: Record<string, SamplerState["addressing"]> = {
  NONE: "none",
  CLAMP: "clamp_border",
  CLAMP_TO_EDGE: "clamp_edge",
  REPEAT: "repeat",
  MIRRORED_REPEAT: "mirror",
};

function fail(message: string): never {
  throw new Error(`piglit test: ${message}`);
}

function parseArgument(text: string): [number, TestArgument] {
  const [index, ...words] = text.split(/\s+/);
  /** Removes a key and its value from the words. */
  const option = (key: string): string | undefined =>
    words.includes(key) ? words.splice(words.indexOf(key), 2)[1] : undefined;
  const required = (key: string): string => option(key) ?? fail(`no ${key} in "${text}"`);
  const flag = (word: string): boolean => words.includes(word) && words.splice(words.indexOf(word), 1).length > 0;

  if (flag("sampler")) {
    const normalized = /^(1|true)$/.test(required("normalized_coords"));
    const addressing = addressings[required("addressing_mode")] ?? fail(`unknown addressing in "${text}"`);
    return [
      Number(index),
      { kind: "sampler", normalized, addressing, filter: required("filter_mode") === "LINEAR" ? "linear" : "nearest" },
    ];
  }
  const isBuffer = flag("buffer");
  const image: ImageShape | undefined = flag("image")
    ? {
        size:
          required("image_type") === "2d"
            ? [Number(required("image_width")), Number(required("image_height"))]
            : fail("only 2D images"),
        order: required("image_channel_order").toLowerCase() as ChannelOrder,
        channelType: required("image_channel_data_type").toLowerCase() as ChannelType,
      }
    : undefined;
  const tolerance = { inUlps: flag("ulp"), amount: Number(option("tolerance") ?? 0) };
  const repeats = flag("repeat");
  const [, typeName, widthText, lengthText] =
    /^([a-z]+)(\d*)(?:\[(\d+)\])?$/.exec(words.shift()!) ?? fail(`no type in "${text}"`);
  const type = scalarTypes[typeName!] ?? fail(`unknown type ${typeName}`);
  const width = Number(widthText || 1);
  const length = image ? image.size[0]! * image.size[1]! : Number(lengthText ?? 1);
  const components = flag("NULL") ? undefined : words;
  if (components && !repeats && components.length !== width * length) fail(`${components.length} values in "${text}"`);
  const values = { type, width, length, components, tolerance };
  return [
    Number(index),
    image ? { kind: "image", image, ...values } : { kind: isBuffer ? "buffer" : "value", ...values },
  ];
}

function parseTests(source: string): TestCase[] {
  const text = (/\/\*!(.*?)!\*\//s.exec(source)?.[1] ?? source).replace(/#.*/g, "").replace(/\\[ \t]*\r?\n/g, " ");
  const sections = [...text.matchAll(/^\s*\[(\w+)\]\s*$((?:(?!^\s*\[\w+\]\s*$)[^])*)/gm)].map(([, kind, body]) => ({
    kind,
    entries: [...body!.matchAll(/^\s*(\w+)\s*:(.*)$/gm)].map(([, key, value]) => [key!, value!.trim()] as const),
  }));
  const config = sections.find(({ kind }) => kind === "config")?.entries ?? [];
  return sections
    .filter(({ kind }) => kind === "test")
    .map(({ entries }, number) => {
      const settings = new Map([...config.filter(([key]) => key !== "name"), ...entries]);
      const sizes = (key: string): number[] | undefined =>
        /^(NULL|null)$/.test(settings.get(key) ?? "NULL")
          ? undefined
          : settings
              .get(key)!
              .split(/\s+/)
              .slice(0, Number(settings.get("dimensions") ?? 1))
              .map(Number);
      const argumentsOf = (wanted: string): Map<number, TestArgument> =>
        new Map(entries.filter(([key]) => key === wanted).map(([, value]) => parseArgument(value)));
      return {
        name: settings.get("name") ?? `test ${number}`,
        kernel: settings.get("kernel_name") ?? fail("a test names no kernel"),
        global: sizes("global_size") ?? [1],
        local: sizes("local_size"),
        offset: sizes("global_offset"),
        inputs: argumentsOf("arg_in"),
        outputs: argumentsOf("arg_out"),
      };
    });
}

/** The cases of a module of the corpus, which lie beside it. */
export function testsOf(spirvPath: string): TestCase[] {
  return parseTests(readFileSync(testFileOf(spirvPath), "latin1"));
}

function testFileOf(spirvPath: string): string {
  const separate = spirvPath.replace(/\.spv$/, ".program_test");
  return existsSync(separate) ? separate : spirvPath.replace(/\.spv$/, ".cl");
}
