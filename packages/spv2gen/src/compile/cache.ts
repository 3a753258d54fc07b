/** An entry is a SHA-256 of its key and its body, then the body: a `Compiled` as MessagePack. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Compiled } from "@spv2gen/compiler";
import { Packr } from "msgpackr/pack";
import { FileError, warn } from "../failure.ts";
import { makeFolder, writeOutput } from "../files.ts";
import type { Task } from "./task.ts";

/** The bundler puts a hash of the whole bundle in its place. */
const build = "<spv2gen build>";
const checksumBytes = 32;
const packr = new Packr({ moreTypes: true, useRecords: false });

const checksum = (key: string, body: Uint8Array): Buffer => createHash("sha256").update(key).update(body).digest();

export class Cache {
  readonly #folder: string;
  #hasWarned = false;

  constructor(folder: string) {
    makeFolder(folder);
    this.#folder = folder;
  }

  keyOf({ inputs, options }: Task): string {
    const hash = createHash("sha256").update(JSON.stringify([build, options, inputs.map(({ length }) => length)]));
    for (const input of inputs) hash.update(input);
    return hash.digest("hex");
  }

  #pathOf(key: string): string {
    return join(this.#folder, key.slice(0, 2), key.slice(2));
  }

  /** An entry that is absent, unreadable or damaged is a miss. */
  find(key: string): Compiled | undefined {
    try {
      const entry = readFileSync(this.#pathOf(key));
      const body = entry.subarray(checksumBytes);
      return checksum(key, body).equals(entry.subarray(0, checksumBytes))
        ? (packr.unpack(body) as Compiled)
        : undefined;
    } catch {
      return undefined;
    }
  }

  /** An entry appears whole, and rivals write the same bytes, so processes need no lock. */
  store(key: string, compiled: Compiled): void {
    const [path, body] = [this.#pathOf(key), packr.pack(compiled)];
    try {
      makeFolder(dirname(path));
      writeOutput(path, Buffer.concat([checksum(key, body), body]));
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      if (!this.#hasWarned) warn(`the cache is not being filled: ${error.message}`);
      this.#hasWarned = true;
    }
  }
}
