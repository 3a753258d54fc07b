import { type Diagnostic, type DiagnosticCode, type Position, formatDiagnostic } from "./diagnostic.ts";

/** The input was refused, or a run faulted. */
export class CompileError extends Error {
  override readonly name = "CompileError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
    this.diagnostics = diagnostics;
  }
}

/** A bug in spv2gen. No input may cause one. */
export class InternalError extends Error {
  override readonly name = "InternalError";
}

export function refuse(code: DiagnosticCode, message: string, position: Position = {}): never {
  throw new CompileError([{ code, message, position }]);
}
