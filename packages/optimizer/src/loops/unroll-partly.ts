/** Unrolls a loop in part, which only a hint asks for. */
import { type Block, Builder, type Func, type Loops, type Value, isPhi, noBlock, noValue, retarget } from "@spv2gen/ir";
import { type CopiedLoop, TripCopier, headerPhis } from "./trip-copier.ts";

/** Sends every use after a loop of a value from within it through a phi in `exit`, which only `exiting` leads to. */
export function closeLoop(func: Func, loops: Loops, header: Block, exiting: Block, exit: Block): void {
  const builder = new Builder(func);
  const phis = new Map<Value, Value>();
  const isInside = (block: Block): boolean => block !== noBlock && loops.contains(header, block);
  for (const block of func.blocks.filter((each) => !isInside(each)))
    for (let user = func.first(block); user !== noValue; user = func.next(user))
      for (let index = 0; index < func.argCount(user); index++) {
        const value = func.arg(user, index);
        if (!isInside(func.block(value)) || (block === exit && isPhi(func, user))) continue;
        if (!phis.has(value)) {
          phis.set(value, builder.phi(func.type(value), exit));
          func.addIncoming(phis.get(value)!, value, exiting);
        }
        func.setArg(user, index, phis.get(value)!);
      }
}

/** The copies run before the original within each trip, behind a new header. */
export function unrollPartly(func: Func, loop: CopiedLoop, count: number): void {
  const { header, preheader, latch } = loop;
  const builder = new Builder(func);
  const phis = headerPhis(func, header);
  const top = func.addBlock();
  const topPhis = phis.map((phi) => {
    const outer = builder.phi(func.type(phi), top);
    for (const from of [preheader, latch]) func.addIncoming(outer, func.arg(phi, func.incomingIndex(phi, from)), from);
    return outer;
  });
  builder.atEndOf(top).jump(header);
  const { entering, last } = new TripCopier(func, loop).copyBefore(top, topPhis, count - 1);
  for (const from of [preheader, latch]) retarget(func, from, header, top);
  phis.forEach((phi, index) => {
    while (func.argCount(phi) > 0) func.removeIncoming(phi, 0);
    func.addIncoming(phi, entering[index]!, last);
  });
}
