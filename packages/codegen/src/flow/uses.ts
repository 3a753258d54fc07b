import { type Block, type Func, type Value, noValue } from "@spv2gen/ir";
import { newTable } from "@spv2gen/stage";

/** Who uses each value, as the function stood when this was made. */
export class Uses {
  readonly instructionCount: number;
  readonly #starts: Int32Array;
  readonly #users: Int32Array;
  /** Each instruction's place in the order of the code. */
  readonly #positions: Int32Array;

  constructor(func: Func, blocks: readonly Block[]) {
    const bound = func.valueBound;
    const starts = (this.#starts = newTable(bound + 1));
    const positions = (this.#positions = newTable(bound));
    let position = 0;
    for (const block of blocks) {
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        positions[value] = position++;
        for (let index = func.argCount(value) - 1; index >= 0; index--) starts[func.arg(value, index)]!++;
      }
    }
    this.instructionCount = position;
    for (let value = 1; value <= bound; value++) starts[value]! += starts[value - 1]!;
    const users = (this.#users = newTable(starts[bound]!));
    for (const block of blocks) {
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        for (let index = func.argCount(value) - 1; index >= 0; index--)
          users[--starts[func.arg(value, index)]!] = value;
      }
    }
  }

  count(value: Value): number {
    return this.#starts[value + 1]! - this.#starts[value]!;
  }
  /** User 0 is the last in the order of the code. An instruction that uses a value twice is listed twice. */
  user(value: Value, index: number): Value {
    return this.#users[this.#starts[value]! + index]! as Value;
  }
  /** How many instructions after a value its last user comes. */
  reach(value: Value): number {
    return this.count(value) === 0 ? 0 : this.#positions[this.user(value, 0)]! - this.#positions[value]!;
  }
}
