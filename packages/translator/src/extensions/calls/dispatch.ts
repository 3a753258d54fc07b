/** Calls whose target is known only at run time, as a choice among direct calls. */
import { type Func, IntPredicate, Op, Type, type Value, noValue } from "@spv2gen/ir";
import { Stop } from "@spv2gen/stage";
import { pushLeaves } from "../../instructions/calls.ts";
import type { Definition } from "../../linker.ts";
import { signatureOf } from "../../signature.ts";
import { TermBuilder } from "../../term-builder.ts";
import type { Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";

export interface Callee extends Definition {
  /** Never 0, nor a multiple of 8 as an address of code is. C++ needs bit 0 for its pointers to members. */
  readonly number: number;
  readonly result: SpirvType;
  /** The IR types of its parameters' leaves. */
  readonly parameters: readonly Type[];
}

/** The functions that a program names in some way, numbered in the order in which they are added. */
export class Callees {
  readonly #byUnit = new Map<Unit, Map<number, Callee>>();
  readonly #byParameters = new Map<string, Callee[]>();
  #count = 0;

  add({ unit, id }: Definition): Callee {
    const known = this.#byUnit.get(unit) ?? new Map<number, Callee>();
    this.#byUnit.set(unit, known);
    if (known.has(id)) return known.get(id)!;
    const source = unit.spirv.functions.get(id)!;
    const { result, parameters: declared } = signatureOf(unit, source);
    const parameters = declared.flatMap((each) => unit.types.leavesOf(each, source.start).map(({ type }) => type.ir));
    const callee = { unit, id, number: 8 * this.#count++ + 4, result, parameters };
    known.set(id, callee);
    const alike = this.#byParameters.get(parameters.join()) ?? [];
    this.#byParameters.set(parameters.join(), alike);
    alike.push(callee);
    return callee;
  }

  taking(parameters: readonly Type[]): readonly Callee[] {
    return this.#byParameters.get(parameters.join()) ?? [];
  }
}

/** Each instruction with an opcode, in functions or outside, with the definition of the function that is its operand 0. */
export function namedFunctions(unit: Unit, opcode: number): { at: number; definition: Definition }[] {
  const { spirv, linker } = unit;
  const found = [];
  for (let at = spirv.firstInstruction; at < spirv.words.length; at = spirv.next(at)) {
    if ((spirv.words[at]! & 0xffff) !== opcode || !spirv.functions.has(spirv.words[at + 3]!)) continue;
    const definition = linker.resolve(unit, spirv.words[at + 3]!);
    if (definition !== undefined) found.push({ at, definition });
  }
  return found;
}

/** The function that is operand 0. */
export function functionOperand(translator: Translator): Definition {
  const { unit } = translator;
  const id = translator.word(0);
  if (!unit.spirv.functions.has(id)) translator.invalid("the id is not a function", id);
  return (
    unit.linker.resolve(unit, id) ??
    translator.invalid(`no module exports the function ${unit.linkageOf(id)!.name}`, id)
  );
}

/** The leaves of the operands after the first. */
export function argumentLeaves(translator: Translator): Value[] {
  const leaves: Value[] = [];
  for (let operand = 1; operand < translator.count; operand++)
    pushLeaves(translator, leaves, translator.translated(operand, translator.typeOf(operand)));
  return leaves;
}

/**
 * Writes a function's body, which runs `call` for the callee whose key equals the i32 selector, and stops if there is none.
 * `call` gives what to return.
 */
export function writeDispatch(
  func: Func,
  selector: Value,
  callees: readonly Callee[],
  keyOf: (builder: TermBuilder, callee: Callee) => Value,
  call: (builder: TermBuilder, callee: Callee) => Value,
): void {
  const builder = new TermBuilder(func).atEndOf(func.addBlock());
  const arms = callees.map((callee) => ({ callee, key: keyOf(builder, callee), block: func.addBlock() }));
  for (const { key, block } of arms.filter((arm) => !func.isConstant(arm.key))) {
    const otherwise = func.addBlock();
    builder.branch(builder.icmp(IntPredicate.Eq, selector, key), block, otherwise);
    builder.atEndOf(otherwise);
  }
  const numbered = arms.filter(({ key }) => func.isConstant(key));
  const unknown = func.addBlock();
  builder.switch(
    selector,
    unknown,
    numbered.map(({ key }) => key),
    numbered.map(({ block }) => block),
  );
  builder.atEndOf(unknown);
  stopIf(builder, builder.integer(Type.I1, 1), Stop.UnknownFunction);
  builder.ret(func.returnType === Type.Void ? noValue : func.undef(func.returnType));
  for (const { callee, block } of arms) {
    const result = call(builder.atEndOf(block), callee);
    builder.ret(func.returnType === Type.Void ? noValue : result);
  }
}

export function stopIf(builder: TermBuilder, condition: Value, reason: Stop): void {
  builder.emit(Op.StopIf, Type.Void, condition, noValue, noValue, reason);
}

/** Keeps a function, and gives it a symbol in the binary. Gives that symbol's name. */
export function exportFunction(definition: Definition): string {
  const { linker } = definition.unit;
  const index = linker.indexOf(definition);
  const func = linker.output.functions[index]!;
  func.linkage = "export";
  return func.name;
}
