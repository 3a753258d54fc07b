import type { Flow } from "../flow/flow.ts";
import type { Layout } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { Pseudo, type Step } from "../virtual/step.ts";
import { Intervals } from "./intervals.ts";

/**
 * Joins each phi with those of its inputs that are never alive at the same time, into one variable with one register.
 * Inner loops choose first, as their copies would cost most. Returns the variable of each temp, named by a member.
 */
export function coalesce(code: VirtualCode, flow: Flow): Int32Array {
  const variableOf = new Int32Array(code.tempCount);
  for (let temp = 0; temp < variableOf.length; temp++) variableOf[temp] = temp;
  const edges = edgesByDepth(code, flow.layout);
  if (edges.length === 0) return variableOf;
  const members = new Members(new Intervals(code, flow), variableOf);
  for (const edge of edges) {
    for (let index = 0; index < code.resultCount(edge); index++) {
      const phi = find(variableOf, code.tempAt(code.resultSlot(edge) + index));
      const input = find(variableOf, code.tempAt(code.sourceSlot(edge) + index));
      if (phi !== input && members.mergeIfDisjoint(phi, input)) variableOf[input] = phi;
    }
  }
  for (let temp = 0; temp < variableOf.length; temp++) variableOf[temp] = find(variableOf, temp);
  return variableOf;
}

function edgesByDepth(code: VirtualCode, layout: Layout): Step[] {
  const depths = new Int32Array(layout.blocks.length);
  const edges: { readonly step: Step; readonly depth: number }[] = [];
  let block = 0;
  for (const step of code.sequence) {
    const operation = code.operation(step);
    if (operation === Pseudo.Edge) edges.push({ step, depth: depths[block]! });
    if (operation !== Pseudo.Label) continue;
    block = code.detail(step);
    const around = layout.isHeader(block) ? layout.parentLoop[block]! : layout.loopOf[block]!;
    depths[block] = (depths[around] ?? 0) + Number(layout.isHeader(block));
  }
  return edges.sort((a, b) => b.depth - a.depth).map((edge) => edge.step);
}

function find(variableOf: Int32Array, temp: number): number {
  let variable = temp;
  while (variableOf[variable] !== variable) variable = variableOf[variable] = variableOf[variableOf[variable]!]!;
  return variable;
}

const noMember = 0;

/** The members of each variable, as a list that runs back from the last in the order of the code. */
class Members {
  readonly #intervals: Intervals;
  readonly #firsts: Int32Array;
  readonly #lasts: Int32Array;
  readonly #previous: Int32Array;

  constructor(intervals: Intervals, identity: Int32Array) {
    this.#intervals = intervals;
    this.#firsts = identity.slice();
    this.#lasts = identity.slice();
    this.#previous = new Int32Array(identity.length);
  }

  /** Adds one variable's members to another's, unless two overlap. Adding them before or after all the others is quick. */
  mergeIfDisjoint(into: number, from: number): boolean {
    const { start, end } = this.#intervals;
    const firsts = this.#firsts;
    const lasts = this.#lasts;
    const previous = this.#previous;
    const [early, late] = start[firsts[into]!]! < start[firsts[from]!]! ? [into, from] : [from, into];
    // The members that lie among the other variable's, the last first.
    const mixed: number[] = [];
    let a = lasts[early]!;
    let b = end[a]! < start[firsts[late]!]! ? firsts[late]! : lasts[late]!;
    while (b !== noMember) {
      if (end[a]! >= start[b]! && end[b]! >= start[a]!) return false;
      const takesEarly = start[a]! > start[b]!;
      mixed.push(takesEarly ? a : b);
      if (takesEarly) a = previous[a]!;
      else b = previous[b]!;
    }
    mixed.forEach((member, index) => (previous[member] = mixed[index + 1] ?? a));
    lasts[into] = start[lasts[into]!]! > start[lasts[from]!]! ? lasts[into]! : lasts[from]!;
    firsts[into] = firsts[early]!;
    return true;
  }
}
