import { CompileError, type DiagnosticCode, type Position, formatDiagnostic, printable } from "@spv2gen/stage";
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

/** A line of `--diagnostics json`. */
export interface Problem {
  /** The input that was being worked on. */
  readonly file?: string;
  readonly code: DiagnosticCode | "file" | "usage" | "internal" | "warning";
  readonly message: string;
  readonly position: Position;
  /** The input's line or instruction at that position. */
  readonly inputText?: string;
  /** The line that `position.source` names. */
  readonly sourceText?: string;
  readonly stack?: string;
}

/** Plain data, so that a worker can send it back. */
export interface Failure {
  readonly status: Status;
  readonly problems: readonly Problem[];
}

let printsJson = false;

export function setJsonDiagnostics(isOn: boolean): void {
  printsJson = isOn;
}

/** A typed array or a worker's heap. When the main thread's heap is full, Node ends the process. */
const isOutOfMemory = (error: unknown): boolean =>
  error instanceof Error &&
  (error.message === "Array buffer allocation failed" ||
    ("code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY"));

export function failureOf(error: unknown, file?: string): Failure {
  if (error instanceof CompileError)
    return { status: Status.Refused, problems: error.diagnostics.map((diagnostic) => ({ file, ...diagnostic })) };
  const position = {};
  if (error instanceof FileError)
    return { status: Status.Refused, problems: [{ file, code: "file", message: error.message, position }] };
  if (error instanceof UsageError)
    return { status: Status.Usage, problems: [{ code: "usage", message: error.message, position }] };
  if (isOutOfMemory(error))
    return {
      status: Status.Refused,
      problems: [{ file, code: "limit", message: "there is not enough memory", position }],
    };
  const stack = (error instanceof Error && error.stack) || String(error);
  const message = "internal error; this is a bug in spv2gen, so please report it with the input";
  return { status: Status.Bug, problems: [{ file, code: "internal", message, position, stack }] };
}

const gutterWidth = 8;
const shownColumns = 160;

/** A long line is cut around the column, which gets a mark. */
function excerptLines(label: string, text: string | undefined, column = 0): string[] {
  if (text === undefined) return [];
  const start = text.length > shownColumns ? Math.max(0, column - shownColumns / 2) : 0;
  const shown = (end: number): string => printable(text.slice(start, end).replaceAll("\t", " "));
  const line = `${label.padStart(gutterWidth)} | ${shown(start + shownColumns)}`;
  return column > 0 ? [line, `${" ".repeat(gutterWidth)} | ${" ".repeat(shown(column - 1).length)}^`] : [line];
}

function linesOf({ file = "spv2gen", code, message, position, inputText, sourceText, stack }: Problem): string[] {
  if (code === "file" || code === "usage") return [`spv2gen: ${message}`];
  if (code === "warning") return [`spv2gen: warning: ${message}`];
  if (code === "internal") return [`${file}: ${message}`, ...stack!.split("\n")];
  return [
    `${file}: ${formatDiagnostic({ code, message, position })}`,
    ...excerptLines(String(position.line ?? "SPIR-V"), inputText, position.column),
    ...excerptLines(String(position.source?.line), sourceText, position.source?.column),
  ];
}

/** JSON in ASCII, so that it is as safe on a terminal as the text is. */
export const asciiJson = (value: unknown): string =>
  JSON.stringify(value).replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function printProblem(problem: Problem): void {
  printError(`${printsJson ? asciiJson(problem) : linesOf(problem).map(printable).join("\n")}\n`);
}

export const warn = (message: string): void => printProblem({ code: "warning", message, position: {} });

/** `paths` are the inputs that the failure is about. */
export async function report({ status, problems }: Failure, paths: readonly string[] = []): Promise<Status> {
  const shown = paths.length > 0 ? (await import("./excerpts.ts")).withExcerpts(problems, paths) : problems;
  for (const problem of shown) printProblem(problem);
  return status;
}
