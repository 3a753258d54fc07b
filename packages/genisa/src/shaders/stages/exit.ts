/** A thread ends in one place, with all its lanes. */
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import { deadCode, promoteAllocas } from "@spv2gen/optimizer";
import { type Stage, wordBytes } from "./stage.ts";

/** Gives the function's one return. If it has none, nothing reaches the new one. */
export function singleExit(stage: Stage): Value {
  const { func } = stage;
  const exits = func.blocks.filter((block) => func.successors(block).length === 0);
  if (exits.length === 1 && func.op(func.last(exits[0]!)) === Op.Ret) return func.last(exits[0]!);
  const exit = func.addBlock();
  for (const block of exits) {
    func.remove(func.last(block));
    stage.atEndOf(block).jump(exit);
  }
  stage.atEndOf(exit).ret();
  return func.last(exit);
}

/** A private word, which `promoteAllocas` is to make into values. */
export class Cell {
  readonly #stage: Stage;
  readonly #address: Value;

  /** It leaves the builder at the start of the function, after the word. */
  constructor(stage: Stage) {
    this.#stage = stage;
    this.#address = stage.at(stage.func.first(stage.func.entry)).alloca(wordBytes, wordBytes);
  }
  load(): Value {
    return this.#stage.load(Type.I32, this.#address, wordBytes);
  }
  store(value: Value): void {
    this.#stage.store(value, this.#address, wordBytes);
  }
}

/** Leaves the `Output` rows in the block of the function's one return, which it gives. */
export function gatherOutputs(stage: Stage): Value {
  const { func } = stage;
  const ret = singleExit(stage);
  const rows = stage.find((op) => op === Op.Output);
  if (rows.every((row) => func.block(row) === func.block(ret))) return ret;
  const cells = new Map<number, Cell>();
  for (const row of rows) {
    const word = func.immediate(row);
    if (!cells.has(word)) cells.set(word, new Cell(stage));
    stage.at(row);
    cells.get(word)!.store(func.arg(row, 0));
    func.remove(row);
  }
  stage.at(ret);
  for (const [word, cell] of cells) stage.emit(Op.Output, Type.Void, cell.load(), noValue, noValue, word);
  stage.run(promoteAllocas, deadCode);
  return ret;
}

/** Removes the `Output` rows, and gives each word that has a value. The builder is left at the function's one return. */
export function takeOutputs(stage: Stage): { ret: Value; words: Map<number, Value> } {
  const { func } = stage;
  const ret = gatherOutputs(stage);
  const words = new Map<number, Value>();
  for (const row of stage.find((op) => op === Op.Output)) {
    if (func.op(func.arg(row, 0)) !== Op.Undef) words.set(func.immediate(row), func.arg(row, 0));
    func.remove(row);
  }
  stage.at(ret);
  return { ret, words };
}
