import { type Diagnostic, checkLimit, decodeText, refuse } from "@spv2gen/stage";
import { Header, magicNumber, newestVersion } from "../binary/words.ts";
import { refuseForeignFormat } from "../foreign-formats.ts";
import { Assembler } from "./assembler.ts";
import { Tokens } from "./tokens.ts";

export interface AssembleOptions {
  /** The header's version word. By default it follows a leading `; Version: 1.N` comment, or else is 1.6's. */
  readonly version?: number;
}

export interface Assembly {
  readonly bytes: Uint8Array;
  /** Restates a diagnostic about `bytes` in terms of the text: line and column for word, and an id's own name. */
  readonly locate: (diagnostic: Diagnostic) => Diagnostic;
}

const headerBytes = 1 << 16;

/** What precedes the first instruction: blank lines and comments. */
function leadingComments(text: string): string {
  return /^(?:\s|;[^\n]*)*/.exec(text.slice(0, headerBytes))![0];
}

function declaredVersion(text: string): number {
  const minor = /^[ \t]*; Version: 1\.([0-6])(?!\d)/m.exec(leadingComments(text))?.[1];
  return minor === undefined ? newestVersion : 0x10000 | (Number(minor) << 8);
}

function cleanText(source: string | Uint8Array): string {
  checkLimit("assemblyBytes", source.length);
  const text = decodeText(source);
  // In a file of LF lines, a CR can only be a string's own.
  return /[\r\n]/.exec(text)?.[0] === "\r" ? text.replaceAll(/\r\n?/g, "\n") : text;
}

/** Says what the input is if its first word cannot start an instruction. */
function refuseUnlessAssembly(source: string | Uint8Array, text: string): void {
  const comments = leadingComments(text).length;
  if (comments === headerBytes || /^(Op[A-Z]|!|%\S+\s+=\s+Op)/.test(text.slice(comments, comments + headerBytes)))
    return;
  refuseForeignFormat(typeof source === "string" ? new TextEncoder().encode(text) : source);
  if (comments === text.length) refuse("invalid", "the text has no instructions");
  if (text.includes("\0")) refuse("invalid", "this is not SPIR-V: it has no magic number 0x07230203, and is not text");
}

/** Assembles text, and keeps what is needed to place later diagnostics in it. */
export function assembleSource(source: string | Uint8Array, options: AssembleOptions = {}): Assembly {
  const text = cleanText(source);
  refuseUnlessAssembly(source, text);
  const tokens = new Tokens(text);
  const assembler = new Assembler(tokens);
  const words = [magicNumber, options.version ?? declaredVersion(text), 0, 0, 0];
  const wordOffsets: number[] = [];
  const textOffsets: number[] = [];
  while (tokens.next !== "") {
    wordOffsets.push(words.length);
    textOffsets.push(tokens.nextOffset);
    for (const word of assembler.instruction()) words.push(word);
  }
  words[Header.Bound] = assembler.ids.size + 1;

  function locate(diagnostic: Diagnostic): Diagnostic {
    const { word, id, ...rest } = diagnostic.position;
    const offset = textOffsets[wordOffsets.findLastIndex((start) => word !== undefined && start <= word)];
    if (offset === undefined) return diagnostic;
    const name = id === undefined ? undefined : [...assembler.ids.keys()][id - 1];
    const message = name === undefined ? diagnostic.message : `${name}: ${diagnostic.message}`;
    return { code: diagnostic.code, message, position: { ...rest, ...tokens.position(offset) } };
  }

  return { bytes: new Uint8Array(Uint32Array.from(words).buffer), locate };
}

/** The binary that `spirv-as` makes of the text, but for the generator word, which is 0. */
export function assemble(source: string | Uint8Array, options?: AssembleOptions): Uint8Array {
  return assembleSource(source, options).bytes;
}
