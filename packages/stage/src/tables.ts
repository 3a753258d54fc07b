/** Zeroed tables of integers, for less than the cost of `new Int32Array`, which asks the system for memory each time. */

/** V8 keeps an array of up to this length on its own heap, which is cheaper still. */
const inlineLength = 16;
const slabLength = 1 << 14;
const longestInSlab = slabLength / 16;
const intBytes = 4;

let slab = new ArrayBuffer(0);
let slabUsed = slabLength;

/** A table that lives as long as any object. Short ones share a buffer. */
export function newTable(length: number): Int32Array {
  if (length <= inlineLength || length > longestInSlab) return new Int32Array(length);
  if (slabUsed + length > slabLength) {
    slab = new ArrayBuffer(slabLength * intBytes);
    slabUsed = 0;
  }
  slabUsed += length;
  return new Int32Array(slab, (slabUsed - length) * intBytes, length);
}

interface Chunk {
  readonly buffer: ArrayBuffer;
  readonly length: number;
  used: number;
  /** Past this, it has never been handed out, so it holds zeros and need not be in memory. */
  dirty: number;
}

/** The chunks of the current `withTemporaryTables`. */
let chunks: Chunk[] | undefined = undefined;
/** Those of the last, until the garbage collector wants their memory. */
let idleChunks: WeakRef<Chunk[]> | undefined = undefined;

/** Runs work that makes temporary tables. The next such work reuses their memory, so its result must hold none. */
export function withTemporaryTables<Result>(work: () => Result): Result {
  if (chunks) return work();
  const own = (chunks = idleChunks?.deref() ?? []);
  if (own.length === 0) idleChunks = new WeakRef(own);
  try {
    return work();
  } finally {
    for (const chunk of own) chunk.used = 0;
    chunks = undefined;
  }
}

/** A table that lives until `withTemporaryTables` returns; outside that, as long as any object. */
export function temporaryTable(length: number): Int32Array {
  if (chunks === undefined || length <= inlineLength) return newTable(length);
  let index = 0;
  while (index < chunks.length && chunks[index]!.used + length > chunks[index]!.length) index++;
  if (index === chunks.length) {
    const room = Math.max(length, (2 * slabLength) << Math.min(index, 8));
    chunks.push({ buffer: new ArrayBuffer(room * intBytes), length: room, used: 0, dirty: 0 });
  }
  const chunk = chunks[index]!;
  const table = new Int32Array(chunk.buffer, chunk.used * intBytes, length);
  if (chunk.dirty > chunk.used) table.fill(0, 0, chunk.dirty - chunk.used);
  chunk.used += length;
  chunk.dirty = Math.max(chunk.dirty, chunk.used);
  return table;
}
