import {
  type Block,
  Builder,
  type Func,
  IntPredicate,
  Op,
  type Value,
  constantBits,
  constantFromBits,
  isPhi,
} from "@spv2gen/ir";
import type { Pass } from "../pass.ts";

/** Consecutive cases with one target. */
interface Range {
  readonly low: bigint;
  high: bigint;
  readonly target: Block;
}

/** Up to this many ranges are tested one after another. */
const longestChain = 3;

/** Gives, for each target, the blocks that now branch to it. */
function lowerSwitch(func: Func, block: Block): Map<Block, Block[]> {
  const terminator = func.last(block);
  const selector = func.arg(terminator, 0);
  const type = func.type(selector);
  const otherwise = func.successors(block)[0]!;
  const ranges = rangesOf(func, block);
  const builder = new Builder(func).at(terminator);
  const sources = new Map(func.successors(block).map((target) => [target, [] as Block[]]));
  func.remove(terminator);

  const constant = (bits: bigint): Value => constantFromBits(func, type, bits);
  const leave = (...targets: Block[]): void => targets.forEach((target) => sources.get(target)?.push(builder.block));

  function isIn({ low, high }: Range, least: bigint, most: bigint): Value {
    if (low === high) return builder.icmp(IntPredicate.Eq, selector, constant(low));
    if (high === most) return builder.icmp(IntPredicate.Uge, selector, constant(low));
    if (low === least) return builder.icmp(IntPredicate.Ule, selector, constant(high));
    return builder.icmp(IntPredicate.Ule, builder.binary(Op.Sub, selector, constant(low)), constant(high - low));
  }

  /** The one place that a selector from `least` to `most` can go, if there is only one. */
  function soleTarget(start: number, end: number, least: bigint, most: bigint): Block | undefined {
    if (start === end) return otherwise;
    const { low, high, target } = ranges[start]!;
    return low === least && high === most ? target : undefined;
  }

  /** Decides among `ranges[start..end)`. It recurses to the logarithm of their number. */
  function decide(at: Block, start: number, end: number, least: bigint, most: bigint): void {
    const first = ranges[start]!;
    const isChain = end - start <= longestChain;
    const middle = isChain ? start + 1 : (start + end) >> 1;
    const pivot = !isChain ? ranges[middle]!.low : first.low === least ? first.high + 1n : least;
    const yes = isChain ? first.target : func.addBlock();
    const sole = soleTarget(middle, end, pivot, most);
    const no = sole ?? func.addBlock();
    builder.atEndOf(at);
    builder.branch(
      isChain ? isIn(first, least, most) : builder.icmp(IntPredicate.Ult, selector, constant(pivot)),
      yes,
      no,
    );
    leave(yes, no);
    if (!isChain) decide(yes, start, middle, least, pivot - 1n);
    if (sole === undefined) decide(no, middle, end, pivot, most);
  }

  const most = constantBits(func, func.constant(type, -1, -1));
  const sole = soleTarget(0, ranges.length, 0n, most);
  if (sole === undefined) decide(block, 0, ranges.length, 0n, most);
  else {
    builder.atEndOf(block).jump(sole);
    leave(sole);
  }
  return sources;
}

function rangesOf(func: Func, block: Block): Range[] {
  const successors = func.successors(block);
  const cases: Range[] = [];
  for (let index = 1; index < successors.length; index++) {
    const bits = constantBits(func, func.arg(func.last(block), index));
    if (successors[index] !== successors[0]) cases.push({ low: bits, high: bits, target: successors[index]! });
  }
  const ranges: Range[] = [];
  for (const next of cases.sort((a, b) => (a.low < b.low ? -1 : 1))) {
    const last = ranges.at(-1);
    if (last?.target === next.target && last.high + 1n === next.low) last.high = next.high;
    else ranges.push(next);
  }
  return ranges;
}

/**
 * Turns each switch into a balanced tree of branches over its ranges of cases.
 *
 * Leaves: no Switch. A default that the cases leave no room for may become unreachable.
 * Cost: n log n in cases.
 */
export const lowerSwitches: Pass = {
  name: "lower-switches",
  run(func) {
    const switches = func.blocks.filter((block) => func.op(func.last(block)) === Op.Switch);
    if (switches.length === 0) return;
    const lowered = new Map(switches.map((block) => [block, lowerSwitch(func, block)]));
    for (const block of func.blocks)
      for (let phi = func.first(block); isPhi(func, phi); phi = func.next(phi))
        for (let index = func.argCount(phi) - 1; index >= 0; index--) {
          const sources = lowered.get(func.incomingBlock(phi, index))?.get(block);
          if (sources === undefined) continue;
          const value = func.arg(phi, index);
          func.removeIncoming(phi, index);
          for (const source of sources) func.addIncoming(phi, value, source);
        }
  },
};
