import { clearStatusLine, showStatusLine } from "../terminal.ts";

const barCells = 24;

/** A bar that fills with the bytes of input, which tell the time left better than the count of files does. */
export class Progress {
  readonly #files: number;
  readonly #bytes: number;
  #filesDone = 0;
  #bytesDone = 0;

  constructor(files: number, bytes: number) {
    this.#files = files;
    this.#bytes = bytes;
    this.#draw();
  }

  advance(bytes: number): void {
    this.#filesDone++;
    this.#bytesDone += bytes;
    if (this.#filesDone < this.#files) this.#draw();
    else clearStatusLine();
  }

  #draw(): void {
    const filled = "#".repeat(Math.floor((barCells * this.#bytesDone) / Math.max(this.#bytes, 1)));
    showStatusLine(`[${filled.padEnd(barCells, "-")}] ${this.#filesDone}/${this.#files} files`);
  }
}
