import { type Block, Builder, type Func, Type, type Value, isPhi, mergeEdges } from "@spv2gen/ir";
import type { Pass } from "../pass.ts";
import { prune } from "./prune.ts";
import { lowerSwitches } from "./switches.ts";

/**
 * Gives each cycle with several entries one header, which dispatches on the entry that was meant. No code is duplicated.
 *
 * Leaves: reducible flow. If there was anything to do, no Switch.
 * Cost: linear for reducible flow; otherwise linear for each level of nested cycles.
 */
export const makeReducible: Pass = {
  name: "make-reducible",
  run(func, module) {
    const { cfg, loops } = prune(func);
    if (!loops.irreducible) return;
    // Edges to an entry are redirected only once, so the old predecessors of other blocks stay right.
    const regions: Block[][] = [cfg.order];
    while (regions.length > 0) {
      for (const cycle of cyclesIn(func, regions.pop()!)) {
        const inside = new Set(cycle);
        const entries = new Set(cycle.filter((block) => cfg.predecessors(block).some((from) => !inside.has(from))));
        if (entries.size > 1) {
          const gates = [...entries].flatMap((entry, index) =>
            [true, false].map((isInside) => {
              const sources = cfg.predecessors(entry).filter((from) => inside.has(from) === isInside);
              return { index, block: mergeEdges(func, entry, sources) };
            }),
          );
          addDispatch(func, [...entries], gates);
        }
        regions.push(cycle.filter((block) => !entries.has(block)));
      }
    }
    lowerSwitches.run(func, module);
    prune(func);
  },
};

/** The only predecessors of entry `index` are two of these: one for edges from inside the cycle, one from outside. */
interface Gate {
  readonly index: number;
  readonly block: Block;
}

/** The entries' phis move to the new header, where entries share them by type. */
function addDispatch(func: Func, entries: readonly Block[], gates: readonly Gate[]): void {
  const header = func.addBlock();
  const builder = new Builder(func).atEndOf(header);
  const selector = builder.phi(Type.I32);
  for (const { index, block } of gates) {
    func.setSuccessors(block, [header]);
    func.addIncoming(selector, builder.integer(Type.I32, index), block);
  }
  const pools = new Map<Type, Value[]>();
  entries.forEach((entry, index) => {
    const used = new Map<Type, number>();
    for (let phi = func.first(entry); isPhi(func, phi); phi = func.next(phi)) {
      const type = func.type(phi);
      const pool = pools.get(type) ?? [];
      const slot = used.get(type) ?? 0;
      pools.set(type, pool);
      used.set(type, slot + 1);
      if (slot === pool.length) {
        pool.push(builder.phi(type));
        for (const { block } of gates) func.addIncoming(pool[slot]!, func.undef(type), block);
      }
      for (const at of [2 * index, 2 * index + 1])
        func.setArg(pool[slot]!, at, func.arg(phi, func.incomingIndex(phi, gates[at]!.block)));
      func.replace(phi, pool[slot]!);
    }
  });
  const labels = entries.map((_, index) => builder.integer(Type.I32, index));
  builder.switch(selector, entries.at(-1)!, labels.slice(0, -1), entries.slice(0, -1));
}

/** The strongly connected components of more than one block, by Tarjan's method. */
function cyclesIn(func: Func, region: readonly Block[]): Block[][] {
  const unvisited = 0;
  const finished = Infinity;
  const numbers = new Map(region.map((block) => [block, unvisited]));
  const cycles: Block[][] = [];
  const open: Block[] = [];
  const path: { block: Block; edge: number; least: number }[] = [];
  const enter = (block: Block): void => {
    numbers.set(block, open.push(block));
    path.push({ block, edge: 0, least: open.length });
  };
  for (const root of region) {
    if (numbers.get(root) === unvisited) enter(root);
    while (path.length > 0) {
      const step = path.at(-1)!;
      const successor = func.successors(step.block)[step.edge++];
      if (successor !== undefined) {
        const number = numbers.get(successor) ?? finished;
        if (number === unvisited) enter(successor);
        else step.least = Math.min(step.least, number);
        continue;
      }
      path.pop();
      if (step.least < numbers.get(step.block)!) path.at(-1)!.least = Math.min(path.at(-1)!.least, step.least);
      else {
        const component = open.splice(step.least - 1);
        for (const block of component) numbers.set(block, finished);
        if (component.length > 1) cycles.push(component);
      }
    }
  }
  return cycles;
}
