import type { Layout } from "../flow/layout.ts";
import type { VirtualCode } from "../virtual/code.ts";
import { Pseudo, type Step } from "../virtual/step.ts";
import { Intervals } from "./intervals.ts";

/**
 * Joins each phi with those of its inputs that are never alive at the same time, into one variable with one register.
 * Inner loops choose first, as their copies would cost most. Returns the variable of each temp, named by a member.
 */
export function coalesce(code: VirtualCode, layout: Layout): Int32Array {
  const variableOf = new Int32Array(code.tempCount);
  for (let temp = 0; temp < variableOf.length; temp++) variableOf[temp] = temp;
  const edges = edgesByDepth(code, layout);
  if (edges.length === 0) return variableOf;
  const intervals = new Intervals(code, layout);
  /** The members of each variable that has several, in the order of the code. */
  const members = new Map<number, number[]>();
  for (const edge of edges) {
    for (let index = 0; index < code.resultCount(edge); index++) {
      const phi = find(variableOf, code.tempAt(code.resultSlot(edge) + index));
      const input = find(variableOf, code.tempAt(code.sourceSlot(edge) + index));
      if (phi === input) continue;
      const merged = mergeIfDisjoint(intervals, members.get(phi) ?? [phi], members.get(input) ?? [input]);
      if (merged === undefined) continue;
      variableOf[input] = phi;
      members.set(phi, merged);
      members.delete(input);
    }
  }
  for (const [variable, temps] of members) for (const temp of temps) variableOf[temp] = variable;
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

/** Works from the end, so that adding a late member to a long list is quick. */
function mergeIfDisjoint({ start, end }: Intervals, first: number[], second: number[]): number[] | undefined {
  const tail: number[] = [];
  let firstLeft = first.length;
  let secondLeft = second.length;
  while (firstLeft > 0 && secondLeft > 0) {
    const a = first[firstLeft - 1]!;
    const b = second[secondLeft - 1]!;
    if (end[a]! >= start[b]! && end[b]! >= start[a]!) return undefined;
    if (start[a]! > start[b]!) tail.push(first[--firstLeft]!);
    else tail.push(second[--secondLeft]!);
  }
  const merged = firstLeft > 0 ? first : second;
  merged.length = firstLeft + secondLeft;
  while (tail.length > 0) merged.push(tail.pop()!);
  return merged;
}
