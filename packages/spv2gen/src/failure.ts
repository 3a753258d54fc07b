import { CompileError, formatDiagnostic, printable } from "@spv2gen/stage";
import { printError } from "./terminal.ts";

/** A run of several files ends with the highest of their statuses. */
export enum Status {
  Done = 0,
  Refused = 1,
  Usage = 2,
  Bug = 70,
}

/** The command line is wrong. */
export class UsageError extends Error {}

/** A file cannot be read or written. */
export class FileError extends Error {}

/** Plain data, so that a worker can send it back. The lines are safe to print. */
export interface Failure {
  readonly status: Status;
  readonly lines: readonly string[];
}

/** `subject` is the file that was being worked on. */
export function failureOf(error: unknown, subject = "spv2gen"): Failure {
  const about = (text: string): string => printable(`${subject}: ${text}`);
  if (error instanceof CompileError)
    return { status: Status.Refused, lines: error.diagnostics.map(formatDiagnostic).map(about) };
  if (error instanceof FileError) return { status: Status.Refused, lines: [printable(`spv2gen: ${error.message}`)] };
  if (error instanceof UsageError) return { status: Status.Usage, lines: [printable(`spv2gen: ${error.message}`)] };
  const trace = (error instanceof Error && error.stack) || String(error);
  const heading = about("internal error; this is a bug in spv2gen, so please report it with the input");
  return { status: Status.Bug, lines: [heading, ...trace.split("\n").map(printable)] };
}

export const warn = (message: string): void => printError(`spv2gen: warning: ${printable(message)}\n`);

export function report({ status, lines }: Failure): Status {
  printError(`${lines.join("\n")}\n`);
  return status;
}
