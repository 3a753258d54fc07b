import {
  type Stats,
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { checkLimit } from "@spv2gen/stage";
import { FileError, UsageError } from "./failure.ts";
import { isCapturing, print, printText } from "./terminal.ts";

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

/** What can be read only once: standard input and pipes. */
const streamed = new Map<string, Uint8Array>();

const chunkBytes = 1 << 16;

/** Standard input has no path. A stream may never end, so the limit applies as it is read. */
function readStream(path: string | undefined): Uint8Array {
  const descriptor = path === undefined ? 0 : openSync(path, "r");
  const chunk = Buffer.allocUnsafe(chunkBytes);
  const chunks: Buffer[] = [];
  try {
    for (let total = 0, bytes = 0; (bytes = readSync(descriptor, chunk)) > 0;) {
      checkLimit("inputBytes", (total += bytes));
      chunks.push(Buffer.from(chunk.subarray(0, bytes)));
    }
  } catch (error) {
    // On Windows, this is how a pipe ends.
    if ((error as NodeJS.ErrnoException).code !== "EOF") throw error;
  } finally {
    if (path !== undefined) closeSync(descriptor);
  }
  return Buffer.concat(chunks);
}

export function readInput(path: string): Uint8Array {
  if (path === standardStream && isCapturing()) throw new UsageError("a persistent worker has no standard input");
  return withFile("read", path, () => {
    const status = path === standardStream ? undefined : statSync(path);
    checkLimit("inputBytes", status?.size ?? 0);
    if (status?.isFile()) return readFileSync(path);
    if (isCapturing() || !streamed.has(path)) streamed.set(path, readStream(status && path));
    return streamed.get(path)!;
  });
}

/** Whoever reads the path reports what is wrong with it. */
function statusOf(path: string): Stats | undefined {
  try {
    return path === standardStream ? undefined : statSync(path);
  } catch {
    return undefined;
  }
}

/** 0 for anything but a regular file. */
export function sizeOfFile(path: string): number {
  const status = statusOf(path);
  return status?.isFile() ? status.size : 0;
}

export const isFolder = (path: string): boolean => statusOf(path)?.isDirectory() === true;

/** The SPIR-V files at any depth, sorted, by their paths from the folder. Hidden entries and links to folders are passed over. */
export function modulesIn(folder: string): string[] {
  const [found, folders]: [string[], string[]] = [[], [""]];
  for (const inner of folders) {
    const path = join(folder, inner);
    for (const entry of withFile("read", path, () => readdirSync(path, { withFileTypes: true }))) {
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory()) folders.push(join(inner, entry.name));
      else if (/\.spv(asm)?$/i.test(entry.name)) found.push(join(inner, entry.name));
    }
  }
  return found.sort();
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
