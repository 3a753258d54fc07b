import type { Survey } from "./survey.ts";

/** The functions that a root calls, itself included, each after its callees unless they call it back. */
export function reachedFrom(root: number, surveys: readonly Survey[]): number[] {
  const order: number[] = [];
  const seen = new Set([root]);
  const path = [{ index: root, callees: surveys[root]!.callees.values() }];
  while (path.length > 0) {
    const { done, value: callee } = path.at(-1)!.callees.next();
    if (done) order.push(path.pop()!.index);
    else if (!seen.has(callee)) {
      seen.add(callee);
      path.push({ index: callee, callees: surveys[callee]!.callees.values() });
    }
  }
  return order;
}
