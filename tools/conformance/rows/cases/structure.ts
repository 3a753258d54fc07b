/** Control flow, memory and vectors. */
import { Func, IntPredicate, Op, RowBuilder, Type, type Value, printModule, vectorType } from "@spv2gen/ir";
import type { RowCase } from "../case.ts";
import { CellKernel, checkCells } from "../cells.ts";

const { I32, I64 } = Type;

type Body = (kernel: CellKernel, a: Value, b: Value) => Value;

function cellCase(name: string, rows: Op[], body: Body): RowCase {
  const source = (): string => {
    const kernel = new CellKernel();
    return printModule(kernel.finish(body(kernel, kernel.read(I32, 1), kernel.read(I32, 2))));
  };
  const check = (binary: Uint8Array): void =>
    checkCells(binary, source(), { inputs: [I32, I32, I64, I64], result: I32 });
  return { name, rows, source, options: { optimize: false }, evidence: "interpreter", check };
}

const twoBits = (kernel: CellKernel, word: Value): Value => kernel.row(Op.And, [word, kernel.integer(I32, 3)]);

export const cases: RowCase[] = [
  cellCase("a loop that lanes leave apart", [Op.Br, Op.Phi, Op.Ret, Op.Load, Op.Store], (kernel, a) => {
    const { func, block: entry } = kernel;
    const [loop, after] = [func.addBlock(), func.addBlock()];
    kernel.row(Op.Br, [], { targets: [loop] });
    const rest = kernel.atEndOf(loop).row(Op.Phi, [], { type: I32 });
    const next = kernel.row(Op.LShr, [rest, kernel.integer(I32, 3)]);
    func.addIncoming(rest, a, entry);
    func.addIncoming(rest, next, loop);
    const again = kernel.row(Op.ICmp, [next, kernel.integer(I32, 0)], { immediate: IntPredicate.Ne });
    kernel.row(Op.Br, [again], { targets: [loop, after] });
    kernel.atEndOf(after);
    return rest;
  }),
  cellCase("a call", [Op.Call, Op.Ret], (kernel, a, b) => {
    const callee = new Func("difference", I32, [I32, I32]);
    callee.inlining = "never";
    const body = new RowBuilder(callee).atEndOf(callee.addBlock());
    body.row(Op.Ret, [body.row(Op.Sub, [callee.parameters[0]!, callee.parameters[1]!])]);
    return kernel.row(Op.Call, [a, b], { immediate: kernel.module.functions.push(callee) - 1 });
  }),
  cellCase("a private array", [Op.Alloca, Op.GetElementPtr], (kernel, a, b) => {
    const array = kernel.row(Op.Alloca, [kernel.integer(I32, 16)], { type: Type.PrivatePointer, immediate: 16 });
    kernel.store(kernel.read(vectorType(I32, 4), 3), array, 16);
    const element = (index: Value): Value =>
      kernel.row(Op.GetElementPtr, [array, kernel.row(Op.Mul, [twoBits(kernel, index), kernel.integer(I32, 4)])]);
    kernel.store(b, element(a), 4);
    return kernel.load(I32, element(b), 4);
  }),
  cellCase("elements by index", [Op.InsertElement, Op.ExtractElement], (kernel, a, b) => {
    const changed = kernel.row(Op.InsertElement, [kernel.read(vectorType(I32, 4), 3), b, twoBits(kernel, a)]);
    return kernel.row(Op.ExtractElement, [changed, twoBits(kernel, b)]);
  }),
  cellCase("an address as an integer", [Op.PtrToInt, Op.IntToPtr], (kernel, a) => {
    const address = kernel.row(Op.PtrToInt, [kernel.address(3)], { type: I64 });
    const offset = kernel.resize(I64, kernel.row(Op.And, [a, kernel.integer(I32, 12)]), false);
    return kernel.load(
      I32,
      kernel.row(Op.IntToPtr, [kernel.row(Op.Add, [address, offset])], { type: Type.GlobalPointer }),
      4,
    );
  }),
  cellCase("an address as a pair", [Op.SplitPair, Op.AddPair, Op.JoinPair], (kernel, a) => {
    const halves = kernel.row(Op.SplitPair, [kernel.address(3)]);
    const offset = [kernel.row(Op.And, [a, kernel.integer(I32, 12)]), kernel.integer(I32, 0)] as const;
    const sum = kernel.row(Op.AddPair, [kernel.extract(halves, 0), kernel.extract(halves, 1), ...offset]);
    const pointer = kernel.row(Op.JoinPair, [kernel.extract(sum, 0), kernel.extract(sum, 1)], {
      type: Type.GlobalPointer,
    });
    return kernel.load(I32, pointer, 4);
  }),
];
