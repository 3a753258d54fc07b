/** Standard output and standard error, or what stands in for both while a build tool's request is served. */
import { printable } from "@spv2gen/stage";

const failedWriteStatus = 1;
const eraseLine = "\r\u001b[K";

let captured: string[] | undefined;
let statusLine = "";

export const isCapturing = (): boolean => captured !== undefined;

/** Returns the work's result, and all that it would have printed. */
export async function capturing<Result>(work: () => Promise<Result>): Promise<[Result, string]> {
  const pieces = (captured = []);
  try {
    return [await work(), pieces.join("")];
  } finally {
    captured = undefined;
  }
}

/** A line at the bottom of a terminal, which other output passes above. Elsewhere it is not shown. */
export function showStatusLine(text: string): void {
  if (captured || !process.stderr.isTTY || process.env.TERM === "dumb") return;
  statusLine = text.slice(0, (process.stderr.columns || Infinity) - 1);
  process.stderr.write(eraseLine + statusLine);
}

export function clearStatusLine(): void {
  if (statusLine !== "") showStatusLine("");
}

function stopPrinting(error: NodeJS.ErrnoException): never {
  // A reader that has had enough, such as `head`, is no failure.
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`spv2gen: cannot write to standard output: ${error.message}\n`);
  process.exit(failedWriteStatus);
}

function write(stream: NodeJS.WriteStream, content: Uint8Array | string): void {
  if (captured) return void captured.push(typeof content === "string" ? content : new TextDecoder().decode(content));
  if (!stream.listeners("error").includes(stopPrinting)) stream.on("error", stopPrinting);
  const shown = statusLine;
  clearStatusLine();
  stream.write(content);
  if (shown !== "") showStatusLine(shown);
}

export const print = (content: Uint8Array | string): void => write(process.stdout, content);

/** Lines of text that may hold names from a module. */
const printableLines = (text: string): string => text.replaceAll(/[^\t\n -~]+/g, printable);

export const printText = (text: string): void => print(printableLines(text));

export const printError = (text: string): void => write(process.stderr, printableLines(text));
