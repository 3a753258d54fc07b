import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { checkLimit, printable } from "@spv2gen/stage";
import { FileError, Status } from "./failure.ts";

/** In place of a path: standard input or standard output. */
export const standardStream = "-";

function withFile<Result>(verb: string, path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new FileError(`cannot ${verb} ${path}: ${error.message.replace(/^\w+: ([^,]*).*/s, "$1")}`);
  }
}

export function readInput(path: string): Uint8Array {
  return withFile("read", path, () => {
    if (path === standardStream) return readFileSync(0);
    checkLimit("inputBytes", statSync(path).size);
    return readFileSync(path);
  });
}

function followLinks(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Equal for two paths that lead to the same file, whether or not it exists yet. */
export function identityOf(path: string): string {
  const full = followLinks(path) ?? join(followLinks(dirname(path)) ?? resolve(dirname(path)), basename(path));
  return process.platform === "linux" ? full : full.toLowerCase();
}

export function makeFolder(path: string): void {
  withFile("make the folder", path, () => mkdirSync(path, { recursive: true }));
}

/** A file is replaced whole or not at all. A device or a pipe cannot be replaced, so it is written to. */
export function writeOutput(path: string, content: Uint8Array | string): void {
  if (path === standardStream) return typeof content === "string" ? printText(content) : print(content);
  withFile("write", path, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() === false) return writeFileSync(path, content);
    const target = existing === undefined ? path : realpathSync.native(path);
    const temporary = join(dirname(target), `.spv2gen-${Math.random().toString(36).slice(2)}`);
    try {
      writeFileSync(temporary, content, { flag: "wx", mode: existing?.mode });
      renameSync(temporary, target);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  });
}

function stopPrinting(error: NodeJS.ErrnoException): never {
  // A reader that has had enough, such as `head`, is no failure.
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`spv2gen: cannot write to standard output: ${error.message}\n`);
  process.exit(Status.Refused);
}

export function print(content: Uint8Array | string): void {
  if (!process.stdout.listeners("error").includes(stopPrinting)) process.stdout.on("error", stopPrinting);
  process.stdout.write(content);
}

/** Lines of text that may hold names from a module. */
export function printableLines(text: string): string {
  return text.replaceAll(/[^\t\n -~]+/g, printable);
}

export function printText(text: string): void {
  print(printableLines(text));
}
