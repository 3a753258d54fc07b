import { temporaryTable } from "@spv2gen/stage";
import type { Flow } from "../flow/flow.ts";
import type { Layout } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { rowStart } from "../virtual/rows.ts";
import { Pseudo, type Step } from "../virtual/step.ts";
import { Intervals, writeTime } from "./intervals.ts";

/**
 * Joins each phi with those of its inputs that are never alive at the same time, into one variable with one register.
 * Inner loops choose first, as their copies would cost most. Returns the variable of each temp, named by a member.
 */
export function coalesce(code: VirtualCode, flow: Flow): Int32Array {
  const variableOf = temporaryTable(code.tempCount);
  for (let temp = 0; temp < variableOf.length; temp++) variableOf[temp] = temp;
  const sends: number[] = [];
  const edges = edgesByDepth(code, flow.layout, sends);
  if (edges.length === 0 && sends.every((position) => code.operation(code.sequence[position]!) !== Pseudo.Dpas))
    return variableOf;
  const intervals = new Intervals(code, flow);
  const members = new Members(intervals, variableOf);
  const accumulations = sends.flatMap((position) => keepSources(code, intervals, position));
  for (const edge of [...accumulations, ...edges]) {
    for (let index = 0; index < code.resultCount(edge); index++) {
      const phi = find(variableOf, code.tempAt(code.resultSlot(edge) + index));
      const input = find(variableOf, code.tempAt(code.sourceSlot(edge) + index));
      if (phi !== input && members.mergeIfDisjoint(phi, input)) variableOf[input] = phi;
    }
  }
  for (let temp = 0; temp < variableOf.length; temp++) variableOf[temp] = find(variableOf, temp);
  return variableOf;
}

/**
 * The result of a message may lie on none of its sources, and that of a `dpas` only on its addend, which it joins as a
 * phi would. So the others live until it is written. Gives the step if it can accumulate in place.
 */
function keepSources(code: VirtualCode, { end }: Intervals, position: number): Step[] {
  const step = code.sequence[position]!;
  const accumulates = code.operation(step) === Pseudo.Dpas && code.addressCount(step) === code.resultCount(step);
  for (let slot = rowStart(code, step, Number(accumulates)); slot < code.endSlot(step); slot++)
    end[code.tempAt(slot)] = Math.max(end[code.tempAt(slot)]!, writeTime(position));
  return accumulates ? [step] : [];
}

/** Also lists the position of each `dpas` and message. */
function edgesByDepth(code: VirtualCode, layout: Layout, sends: number[]): Step[] {
  const depths = temporaryTable(layout.blocks.length);
  const edges: { readonly step: Step; readonly depth: number }[] = [];
  let block = 0;
  for (let position = 0; position < code.sequence.length; position++) {
    const step = code.sequence[position]!;
    const operation = code.operation(step);
    if (operation === Pseudo.Dpas || operation === Pseudo.Message) sends.push(position);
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
  readonly #mixed: number[] = [];

  constructor(intervals: Intervals, identity: Int32Array) {
    this.#intervals = intervals;
    this.#firsts = temporaryTable(identity.length);
    this.#lasts = temporaryTable(identity.length);
    this.#firsts.set(identity);
    this.#lasts.set(identity);
    this.#previous = temporaryTable(identity.length);
  }

  /** Adds one variable's members to another's, unless two overlap. Adding them before or after all the others is quick. */
  mergeIfDisjoint(into: number, from: number): boolean {
    const { start, end } = this.#intervals;
    const firsts = this.#firsts;
    const lasts = this.#lasts;
    const previous = this.#previous;
    const early = start[firsts[into]!]! < start[firsts[from]!]! ? into : from;
    const late = early === into ? from : into;
    // The members that lie among the other variable's, the last first.
    const mixed = this.#mixed;
    let count = 0;
    let a = lasts[early]!;
    let b = end[a]! < start[firsts[late]!]! ? firsts[late]! : lasts[late]!;
    while (b !== noMember) {
      if (end[a]! >= start[b]! && end[b]! >= start[a]!) return false;
      const takesEarly = start[a]! > start[b]!;
      mixed[count++] = takesEarly ? a : b;
      if (takesEarly) a = previous[a]!;
      else b = previous[b]!;
    }
    for (let index = 0; index < count; index++) previous[mixed[index]!] = index + 1 < count ? mixed[index + 1]! : a;
    lasts[into] = start[lasts[into]!]! > start[lasts[from]!]! ? lasts[into]! : lasts[from]!;
    firsts[into] = firsts[early]!;
    return true;
  }
}
