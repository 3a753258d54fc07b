/** A side table that a pass reuses from one function to the next. */
export class Scratch {
  #array = new Int32Array(0);

  /** The first `length` entries are set to `initial`. What the last caller took is lost. */
  take(length: number, initial = 0): Int32Array {
    if (length > this.#array.length) this.#array = new Int32Array(Math.max(256, length + (length >> 1)));
    return this.#array.fill(initial, 0, length);
  }
}
