import {
  type Block,
  Builder,
  Cfg,
  Dominators,
  type Func,
  Loops,
  Op,
  type Value,
  isPhi,
  noBlock,
  noValue,
} from "@spv2gen/ir";

/**
 * A lifetime is one stretch of the code. So a phi that is read after a loop which tests first would be alive all through
 * the body, and no `dpas` could accumulate in its registers. This makes such reads go through a phi on the way out.
 *
 * Cost: linear, times the depth of the loops around a `dpas`.
 */
export function closeSystolicLoops(func: Func): void {
  const cfg = new Cfg(func);
  const loops = new Loops(cfg, new Dominators(cfg));
  const builder = new Builder(func);
  const systolic = new Set<Block>();
  /** For each loop, its one exit; `noBlock` if it has several, or others lead there too. */
  const exits = new Map<Block, Block>();
  for (const block of cfg.order) {
    let hasDpas = false;
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      hasDpas ||= func.op(value) === Op.Dpas;
    for (let loop = loops.innermost(block); loop !== noBlock; loop = loops.parent(loop)) {
      if (hasDpas) systolic.add(loop);
      for (const exit of func.successors(block).filter((successor) => !loops.contains(loop, successor)))
        exits.set(loop, exits.has(loop) || cfg.predecessors(exit).length > 1 ? noBlock : exit);
    }
  }
  const closed = new Map<Value, Value>();
  for (const block of cfg.order)
    for (let user = func.first(block); user !== noValue; user = func.next(user))
      for (let index = 0; index < func.argCount(user); index++) {
        const phi = func.arg(user, index);
        const header = func.block(phi);
        const exit = exits.get(header) ?? noBlock;
        if (!isPhi(func, phi) || !systolic.has(header) || exit === noBlock || loops.contains(header, block)) continue;
        if (block === exit && isPhi(func, user)) continue;
        if (!closed.has(phi)) {
          closed.set(phi, builder.phi(func.type(phi), exit));
          func.addIncoming(closed.get(phi)!, phi, cfg.predecessors(exit)[0]!);
        }
        func.setArg(user, index, closed.get(phi)!);
      }
}
