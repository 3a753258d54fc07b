/** Which lanes still count. A helper, or a lane that was discarded, may run on, but must change nothing. */
import { type Block, type Func, Op, Type, type Value, isPhi, isPure, noValue, splitBlockBefore } from "@spv2gen/ir";
import { Cell } from "../stages/exit.ts";
import type { Stage } from "../stages/stage.ts";
import { isSideEffect } from "./survey.ts";
import { listOf } from "@spv2gen/stage";

const { I1 } = Type;

export class Discards {
  readonly #func: Func;
  readonly #builder: Stage;
  /** All ones until the lane is discarded. */
  readonly #kept: Cell | undefined;
  readonly #runsHelpers: boolean;

  constructor(stage: Stage, discards: boolean, runsHelpers: boolean) {
    this.#func = stage.func;
    this.#builder = stage;
    this.#runsHelpers = runsHelpers;
    this.#kept = discards ? new Cell(stage) : undefined;
    this.#kept?.store(stage.word(-1).value);
  }

  /** 0 if the lane has been discarded. */
  keptWord(): Value {
    return this.#kept?.load() ?? this.#builder.word(-1).value;
  }

  #isKept(): Value {
    return this.#builder.term(this.keptWord()).ne(0).value;
  }

  #isLive(builder: Stage): Value {
    if (!this.#runsHelpers) return this.#isKept();
    const covered = builder.nullary(Op.InitDiscardMask, I1);
    return this.#kept ? builder.binary(Op.And, covered, this.#isKept()) : covered;
  }

  answer(maskRead: Value): void {
    this.#func.replace(maskRead, this.#isLive(this.#builder.at(maskRead)));
  }

  /** The lanes go on as helpers. */
  demote(discard: Value): void {
    const builder = this.#builder.at(discard);
    const kept = builder.binary(Op.UpdateDiscardMask, this.#isKept(), this.#func.arg(discard, 0));
    this.#kept!.store(builder.cast(Op.SExt, Type.I32, kept));
    this.#func.remove(discard);
  }

  /** The lanes go to a new block, which ends the shader. */
  terminate(discard: Value): void {
    const func = this.#func;
    const head = func.block(discard);
    const rest = splitBlockBefore(func, func.next(discard));
    const end = func.addBlock();
    const condition = func.arg(discard, 0);
    const builder = this.#builder.at(discard).atEndOf(head);
    func.remove(discard);
    builder.branch(condition, end, rest);
    builder.atEndOf(end);
    this.#kept!.store(builder.word(0).value);
    builder.emit(Op.Unreachable, Type.Void);
  }

  /** Puts each run of side effects under a branch that only live lanes take. */
  guardSideEffects(): void {
    const func = this.#func;
    for (const block of func.blocks.slice())
      for (let value = func.last(block); value !== noValue; value = func.previous(value)) {
        if (!isSideEffect(func, value)) continue;
        this.#guard(block, runEndingAt(func, value));
        value = func.last(block);
      }
  }

  #guard(head: Block, run: readonly Value[]): void {
    const func = this.#func;
    const last = run.at(-1)!;
    const builder = this.#builder.at(last).atEndOf(head);
    const rest = splitBlockBefore(func, func.next(last));
    const body = func.addBlock();
    for (const effect of run) {
      func.remove(effect);
      func.insert(effect, body, noValue);
    }
    builder.branch(this.#isLive(builder), body, rest);
    builder.atEndOf(body).jump(rest);
    const type = func.type(last);
    if (type === Type.Void) return;
    const operands = listOf(func.argCount(last), (index) => func.arg(last, index));
    const result = builder.at(last).emitList(func.op(last), type, operands, func.immediate(last), func.flags(last));
    const merged = builder.phi(type, rest);
    func.addIncoming(merged, result, body);
    func.addIncoming(merged, func.constant(type, 0), head);
    func.replace(last, merged);
  }
}

/** The effects without results before one can wait for it, as long as nothing between them touches memory. */
function runEndingAt(func: Func, last: Value): Value[] {
  const run = [last];
  for (let value = func.previous(last); value !== noValue && !isPhi(func, value); value = func.previous(value)) {
    if (func.type(value) === Type.Void && isSideEffect(func, value)) run.push(value);
    else if (!isPure(func.op(value))) break;
  }
  return run.reverse();
}
