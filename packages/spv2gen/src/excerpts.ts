/** Finds the text that a diagnostic's position points at. Whatever cannot be found is left out. */
import { dirname, resolve } from "node:path";
import { Header, instructionTexts, isSpirvBinary, wordsOf } from "@spv2gen/reader";
import { CompileError, type Position, type SourceLine } from "@spv2gen/stage";
import { FileError, type Problem } from "./failure.ts";
import { readInput, sizeOfFile } from "./files.ts";

/** A module may name any path, and must not get a line of a private file into a build's log. */
const sourceEnding =
  /\.(cl(cpp)?|[ch](c|h|pp|xx)?|inc|cuh?|f(90)?|rs|[ghw][lg]sl|slang|vert|tesc|tese|geom|frag|comp)$/i;
const mostSourceBytes = 1 << 26;

function ifPossible(find: () => string | undefined): string | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof CompileError || error instanceof FileError) return undefined;
    throw error;
  }
}

const lineOf = (bytes: Uint8Array, line: number): string | undefined =>
  new TextDecoder().decode(bytes).split(/\r\n?|\n/, line)[line - 1];

/** What follows the instruction may be damaged, so it is not read. */
function instructionAt(bytes: Uint8Array, word: number): string | undefined {
  const words = wordsOf(bytes);
  let end: number = Header.Length;
  while (end <= word && words[end]! >>> 16 > 0) end += words[end]! >>> 16;
  if (end <= word) return undefined;
  return instructionTexts(bytes.subarray(0, end * words.BYTES_PER_ELEMENT), { rawIds: true })
    .at(-1)
    ?.trimStart();
}

function inputTextAt({ line, word }: Position, path: string): string | undefined {
  if ((line ?? word) === undefined) return undefined;
  const bytes = readInput(path);
  if (isSpirvBinary(bytes)) return word === undefined ? undefined : instructionAt(bytes, word);
  return line === undefined ? undefined : lineOf(bytes, line);
}

function sourceTextAt({ file, line }: SourceLine, paths: readonly string[]): string | undefined {
  if (!sourceEnding.test(file)) return undefined;
  const candidates = [".", ...paths.map(dirname)].map((folder) => resolve(folder, file));
  const path = candidates.find((candidate) => sizeOfFile(candidate) > 0 && sizeOfFile(candidate) < mostSourceBytes);
  return path && lineOf(readInput(path), line);
}

/** A position does not say which of several linked inputs it is in. */
export function withExcerpts(problems: readonly Problem[], paths: readonly string[]): Problem[] {
  return problems.map((problem) => {
    const { position } = problem;
    const inputText = paths.length === 1 ? ifPossible(() => inputTextAt(position, paths[0]!)) : undefined;
    return {
      ...problem,
      inputText,
      sourceText: ifPossible(() => position.source && sourceTextAt(position.source, paths)),
    };
  });
}
