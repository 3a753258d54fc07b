import { type Block, Func, type Value, noBlock, noValue } from "./func.ts";
import { type Domains, addHints, hintsOf, wholeFunction } from "./hints.ts";
import { Op } from "./op.ts";

/** In `func`, the constant, undef or global address that a value of `source` is. */
function copyLeaf(func: Func, source: Func, leaf: Value): Value {
  const type = source.type(leaf);
  if (source.op(leaf) === Op.Constant) return func.constant(type, source.immediate(leaf), source.highBits(leaf));
  return source.op(leaf) === Op.Undef ? func.undef(type) : func.globalAddress(type, source.immediate(leaf));
}

/** An internal function with the same body, which is no kernel. */
export function copyFunction(source: Func, name: string): Func {
  const func = new Func(name, source.returnType);
  func.inlining = source.inlining;
  for (const [key, value] of source.attributes) func.attributes.set(key, value);
  const copies = new Int32Array(source.valueBound);
  for (const parameter of source.parameters) copies[parameter] = func.addParameter(source.type(parameter));
  for (const value of [wholeFunction, ...source.parameters])
    addHints(func, copies[value] as Value, hintsOf(source, value));
  const blocks: Block[] = [];
  for (const block of source.blocks) blocks[block] = func.addBlock();
  const originals: Value[] = [];
  const domains: Domains = new Map();
  for (const block of source.blocks) {
    for (const successor of source.successors(block)) func.successors(blocks[block]!).push(blocks[successor]!);
    for (let value = source.first(block); value !== noValue; value = source.next(value)) {
      func.insert((copies[value] = func.createLike(source, value, domains)), blocks[block]!, noValue);
      originals.push(value);
    }
  }
  for (const original of originals)
    for (let index = 0; index < source.argCount(original); index++) {
      const copy = copies[original] as Value;
      const arg = source.arg(original, index);
      const isLeaf = source.block(arg) === noBlock && source.op(arg) !== Op.Parameter;
      func.setArg(copy, index, isLeaf ? copyLeaf(func, source, arg) : (copies[arg] as Value));
      if (source.op(original) === Op.Phi)
        func.setIncomingBlock(copy, index, blocks[source.incomingBlock(original, index)]!);
    }
  return func;
}
