/** A side table that a pass reuses from one function to the next. What the last caller took from it is lost. */
export class Scratch {
  #array = new Int32Array(0);

  /** The first `length` entries are set to `initial`. */
  take(length: number, initial = 0): Int32Array {
    return this.borrow(length).fill(initial, 0, length);
  }

  /** For a caller that sets each entry before it reads it. */
  borrow(length: number): Int32Array {
    if (length > this.#array.length) this.#array = new Int32Array(Math.max(256, length + (length >> 1)));
    return this.#array;
  }
}
