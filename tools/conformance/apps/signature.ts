/** What an application's source says of a kernel: SPIR-V keeps neither its parameters' names nor what they point to. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type CorpusModule, corpusFolder } from "../../peers/corpus.ts";

export interface Parameter {
  readonly name: string;
  /** A scalar type's name, or undefined for a structure or another typedef. */
  readonly scalar: string | undefined;
  /** For an image: what the kernel reads or writes in it. */
  readonly pixels: "float" | "int" | "uint";
}

export interface Signature {
  readonly parameters: readonly Parameter[];
  readonly dimensions: number;
  /** Whether the result may depend on the size of a work-group. */
  readonly usesGroups: boolean;
}

/** With the other programs that it includes, and with no comments. */
function readSource(path: string): string {
  return readFileSync(path, "latin1")
    .replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, " ")
    .replace(/#include "(\w+\.cl)"/g, (_, name: string) => readSource(join(dirname(path), name)));
}

export function sourceOf({ group, name, path }: CorpusModule): string {
  const darktable = join(corpusFolder, "packages/darktable/usr/share/darktable/kernels", `${name.split("/")[1]}.cl`);
  return readSource(group === "darktable" ? darktable : path.replace(/\.spv$/, ".cl"));
}

/** From an opening bracket to its partner. */
function enclosed(source: string, start: number, [open, close]: string): string {
  let end = start;
  for (let depth = 0; end === start || (depth > 0 && end < source.length); end++)
    depth += Number(source[end] === open) - Number(source[end] === close);
  return source.slice(start + 1, end - 1);
}

export function signatureOf(source: string, kernel: string): Signature | undefined {
  const start = new RegExp(String.raw`\bvoid\s+${kernel}\s*(?=\()`).exec(source);
  if (!start) return undefined;
  const at = start.index + start[0].length;
  const body = enclosed(source, source.indexOf("{", at), "{}");
  const parameters = enclosed(source, at, "()")
    .split(",")
    .map((text): Parameter => {
      const words = text
        .replace(/\[.*?\]/g, "")
        .replace(/unsigned\s+(?=char|short|int|long)/, "u")
        .replace("unsigned", "uint");
      const name = /(\w+)\W*$/.exec(words)?.[1] ?? "";
      const [, sized, unsigned, bits] = /\b((u?)int(8|16|32|64)_t)\b/.exec(words) ?? [];
      const fixed = sized && `${unsigned}${{ 8: "char", 16: "short", 32: "int", 64: "long" }[bits!]}`;
      const suffix = new RegExp(String.raw`_image(u?i)\s*\(\s*${name}\b`).exec(body)?.[1];
      return {
        name,
        scalar: fixed ?? /\b(u?(?:char|short|int|long)|half|float|double)\d*\b/.exec(words)?.[1],
        pixels: suffix === undefined ? "float" : suffix === "i" ? "int" : "uint",
      };
    });
  const axes = [...body.matchAll(/get_(?:global|local|group)_id\s*\(\s*(\d)/g)].map(([, axis]) => Number(axis));
  return {
    parameters,
    usesGroups: /get_(local|group|num_groups)|barrier/.test(body),
    dimensions: axes.length === 0 ? 2 : Math.max(...axes) + 1,
  };
}
