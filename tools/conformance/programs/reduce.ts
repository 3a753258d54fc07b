/**
 * Shrinks a failing program in place. A step stands if the program is still defined and still fails in the same way, so a
 * step need only keep the types right.
 */
import { Excused } from "../check.ts";
import {
  type Expression,
  type Program,
  type Routine,
  type Statement,
  Undefined,
  bodiesOf,
  constant,
} from "./program.ts";
import { type Case, caseOf } from "./trial.ts";

/** Says what is wrong with a case, if anything. */
export type Judge = (subject: Case) => Promise<string | undefined> | string | undefined;

/** Numbers, ids and the listing after the first line change as a program shrinks. */
const kindOf = (problem: string | undefined): string | undefined =>
  problem?.replace(/^(wrong value).*|\n[^]*|[%\w.]*\d[\w.]*/g, "$1").slice(0, 60);

const operandsOf = (node: Expression | Statement): Expression[] => ("operands" in node ? node.operands : []);
const descendantsOf = (node: Expression): Expression[] =>
  operandsOf(node).flatMap((operand) => [operand, ...descendantsOf(operand)]);

function simplerThan(expression: Expression): Expression[] {
  const { type, kind } = expression;
  if (kind === "constant" || type.kind === "void") return [];
  const constants = type.kind === "pointer" ? [] : [constant(type, 0), constant(type, 1)];
  return [...constants, ...descendantsOf(expression).filter((part) => part.type.name === type.name)];
}

class Reducer {
  readonly #program: Program;
  readonly #judge: Judge;
  readonly #kind: string | undefined;
  readonly #routines = new Set<Routine>();
  #steps = 0;

  constructor(program: Program, judge: Judge, problem: string) {
    this.#program = program;
    this.#judge = judge;
    this.#kind = kindOf(problem);
  }

  async run(): Promise<void> {
    for (let before = -1; before < this.#steps;) {
      before = this.#steps;
      this.#routines.clear();
      for (const { body } of this.#routines.add(this.#program.kernel)) await this.#body(body);
    }
  }

  async #stillFails(): Promise<boolean> {
    try {
      return kindOf(await this.#judge(caseOf(this.#program))) === this.#kind;
    } catch (error) {
      if (error instanceof Undefined || error instanceof Excused) return false;
      throw error;
    }
  }

  async #tries<Item>(list: Item[], start: number, count: number, replacement: readonly Item[] = []): Promise<boolean> {
    const removed = list.splice(start, count, ...replacement);
    const stands = await this.#stillFails();
    if (stands) this.#steps++;
    else list.splice(start, replacement.length, ...removed);
    return stands;
  }

  /** Later items go first, as they use the earlier ones. */
  async #thin(list: unknown[], least = 0): Promise<void> {
    for (let count = list.length; count > 0; count >>= 1)
      for (let start = list.length - count; start >= least; start -= count) await this.#tries(list, start, count);
  }

  async #body(body: Statement[]): Promise<void> {
    await this.#thin(body);
    for (let index = body.length - 1; index >= 0; index--) await this.#statement(body, index);
  }

  async #statement(body: Statement[], index: number): Promise<void> {
    const statement = body[index]!;
    const inside = bodiesOf(statement);
    for (const replacement of inside) if (await this.#tries(body, index, 1, replacement)) return;
    if (statement.kind === "region") await this.#thin(statement.blocks, 1);
    if (statement.kind === "switch") await this.#thin(statement.cases);
    for (const nested of bodiesOf(statement).reverse()) await this.#body(nested);
    await this.#expressions(operandsOf(statement));
  }

  async #expressions(operands: Expression[]): Promise<void> {
    for (let index = 0; index < operands.length; index++) {
      for (const simpler of simplerThan(operands[index]!)) if (await this.#tries(operands, index, 1, [simpler])) break;
      const operand = operands[index]!;
      if (operand.kind === "call") this.#routines.add(operand.callee);
      await this.#expressions(operandsOf(operand));
    }
  }
}

export async function reduce(program: Program, judge: Judge, problem: string): Promise<Case> {
  await new Reducer(program, judge, problem).run();
  return caseOf(program);
}
