import type { Routine } from "./select/select.ts";
import { Pseudo } from "./virtual/step.ts";

export interface CallGraph {
  /** For each routine, those that it calls. */
  readonly callees: readonly (readonly number[])[];
  /** Callees before their callers, but for recursive calls. */
  readonly order: readonly number[];
  readonly isRecursive: boolean;
}

export function findCalls(routines: readonly Routine[]): CallGraph {
  const callees = routines.map(({ code }) => {
    const calls = routines.length === 1 ? [] : code.sequence.filter((step) => code.operation(step) === Pseudo.Call);
    return [...new Set(calls.map((call) => code.detail(call)))];
  });
  const order: number[] = [];
  const visitedCallees = new Int32Array(routines.length).fill(-1);
  const finished = new Uint8Array(routines.length);
  let isRecursive = false;
  for (const root of routines.keys()) {
    if (finished[root]) continue;
    visitedCallees[root] = 0;
    for (const path = [root]; path.length > 0;) {
      const caller = path.at(-1)!;
      const callee = callees[caller]![visitedCallees[caller]!++];
      if (callee === undefined) {
        finished[caller] = 1;
        order.push(path.pop()!);
      } else if (visitedCallees[callee] === -1) {
        visitedCallees[callee] = 0;
        path.push(callee);
      } else isRecursive ||= finished[callee] === 0;
    }
  }
  return { callees, order, isRecursive };
}
