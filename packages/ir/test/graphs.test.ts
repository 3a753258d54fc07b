import {
  type Block,
  Builder,
  Cfg,
  Dominators,
  Func,
  Loops,
  Module,
  Op,
  Type,
  mergeEdges,
  noBlock,
  parseModule,
  printModule,
  splitBlockBefore,
  verifyModule,
} from "@spv2gen/ir";
import fc from "fast-check";
import { expect, test } from "vitest";

/** Any graph in which nothing leads to the entry. */
const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 2, maxLength: 12, size: "max" })
  .map((edges) => {
    const func = new Func("f");
    for (const targets of edges)
      func.setSuccessors(
        func.addBlock(),
        targets.map((target) => (1 + (target % (edges.length - 1))) as Block),
      );
    return func;
  });
const seeded = { seed: 1, numRuns: 500 };

function reach(func: Func, from: Block, avoided: Block): Set<Block> {
  const seen = new Set(from === avoided ? [] : [from]);
  for (const block of seen) for (const next of func.successors(block)) if (next !== avoided) seen.add(next);
  return seen;
}

test("the graph lists reachable blocks and their predecessors", () => {
  const property = fc.property(graphs, (func) => {
    const cfg = new Cfg(func);
    expect(new Set(cfg.order)).toEqual(reach(func, func.entry, noBlock));
    for (const block of cfg.order)
      expect(cfg.predecessors(block)).toEqual(cfg.order.filter((from) => func.successors(from).includes(block)));
  });
  fc.assert(property, seeded);
});

test("a block dominates what cannot be reached without it", () => {
  const property = fc.property(graphs, (func) => {
    const cfg = new Cfg(func);
    const dominators = new Dominators(cfg);
    return cfg.order.every((a) =>
      cfg.order.every((b) => dominators.dominates(a, b) === !reach(func, func.entry, a).has(b)),
    );
  });
  fc.assert(property, seeded);
});

test("a loop holds the blocks that reach its latches without passing its header", () => {
  const property = fc.property(graphs, (func) => {
    const cfg = new Cfg(func);
    const dominators = new Dominators(cfg);
    const loops = new Loops(cfg, dominators);
    const latchesOf = (header: Block) => cfg.predecessors(header).filter((from) => dominators.dominates(header, from));
    expect(new Set(loops.headers)).toEqual(new Set(cfg.order.filter((block) => latchesOf(block).length > 0)));
    for (const block of cfg.order) {
      const around = loops.headers.filter(
        (header) => header === block || latchesOf(header).some((latch) => reach(func, block, header).has(latch)),
      );
      expect(loops.headers.filter((header) => loops.contains(header, block))).toEqual(around);
      expect(loops.depth(block)).toBe(around.length);
    }
  });
  fc.assert(property, seeded);
});

test("equal constants are one value, however many there are", () => {
  const func = new Func("f");
  const make = () =>
    Array.from({ length: 1000 }, (_, index) => func.constant(Type.I64, index % 50, Math.floor(index / 50)));
  expect(new Set([...make(), ...make()]).size).toBe(1000);
  expect(func.constant(Type.I8, -1)).toBe(func.constant(Type.I8, 255));
});

test("uses follow a chain of replacements", () => {
  const module = new Module();
  const func = new Func("f", Type.I32, [Type.I32]);
  module.functions.push(func);
  const builder = new Builder(func).atEndOf(func.addBlock());
  const first = builder.unary(Op.Abs, func.parameters[0]!);
  const second = builder.unary(Op.Abs, first);
  builder.ret(second);
  func.replace(second, first);
  func.replace(first, func.parameters[0]!);
  expect(printModule(module)).toContain("b0:\n  ret i32 %v0\n");
});

test("splitting a block and merging edges keep phis right", () => {
  const module = parseModule(`define i32 @f(i32 %x) {
    a: switch i32 %x, label %end [ i32 1, label %b  i32 2, label %c ]
    b: %y = add i32 %x, 1
       br label %end
    c: br label %end
    end: %r = phi i32 [ 0, %a ], [ %y, %b ], [ 2, %c ]
       ret i32 %r
  }`);
  const func = module.functions[0]!;
  const [, b, c, end] = func.blocks as Block[];
  mergeEdges(func, end!, [splitBlockBefore(func, func.first(b!)), c!]);
  new Builder(func).atEndOf(b!).jump(func.blocks[4]!);
  expect(verifyModule(module)).toEqual([]);
  expect(
    printModule(module)
      .match(/phi.*/g)!
      .map((phi) => phi.split("[").length - 1),
  ).toEqual([2, 2]);
});
