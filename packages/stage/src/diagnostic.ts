import { printable } from "./printable.ts";

/**
 * - `invalid`: the input breaks the rules of its format.
 * - `unsupported`: the input is valid, and spv2gen or the device cannot do what it asks.
 * - `limit`: the input is past a stated limit.
 * - `fault`: a kernel did something illegal in the simulator.
 */
export type DiagnosticCode = "invalid" | "unsupported" | "limit" | "fault";

/** A place in the program that the input was compiled from. */
export interface SourceLine {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Where a problem is. Each stage fills in what it knows. */
export interface Position {
  /** Line and column of a text input, from 1. */
  readonly line?: number;
  readonly column?: number;
  /** Offset into a SPIR-V module, in words. */
  readonly word?: number;
  /** Offset into machine code or a binary, in bytes. */
  readonly byte?: number;
  readonly instruction?: string;
  /** A SPIR-V id. */
  readonly id?: number;
  readonly function?: string;
  readonly source?: SourceLine;
}

export interface Diagnostic {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly position: Position;
}

/** One line of text that is safe to print on a terminal, whatever names the input holds. */
export function formatDiagnostic({ code, message, position }: Diagnostic): string {
  const { line, column, word, byte, instruction, id, source } = position;
  const places = [
    source && `${source.file}:${source.line}:${source.column}`,
    position.function !== undefined && `in ${position.function}`,
    line !== undefined && `line ${line}`,
    column !== undefined && `column ${column}`,
    word !== undefined && `word ${word}`,
    byte !== undefined && `byte ${byte}`,
    instruction,
    id !== undefined && `id %${id}`,
  ].filter(Boolean);
  return printable(`${code}: ${message}${places.length > 0 ? ` (${places.join(", ")})` : ""}`);
}
