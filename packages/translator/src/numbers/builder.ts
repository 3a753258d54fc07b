import {
  Builder,
  type Func,
  Op,
  Term as TermOf,
  Type,
  type Value,
  bitsOf,
  constantFromBits,
  integerType,
  isFloat,
  lengthOf,
} from "@spv2gen/ir";
import type { Linker } from "../linker.ts";
import type { Translator } from "../translator.ts";
import { listOf } from "@spv2gen/stage";

export type Term = TermOf<NumberBuilder>;

export const wordBits = 32;
export const wordCount = (bits: number): number => Math.ceil(bits / wordBits);

/** Never the type of bools. */
export const integerOfWidth = (bits: number): Type => (bits === 1 ? Type.Bit : integerType(bits));

export const argsOf = (func: Func, instruction: Value): Value[] =>
  listOf(func.argCount(instruction), (index) => func.arg(instruction, index));

export const zeroExtend = (x: Term, bits: number): Term => x.resize(integerOfWidth(bits), false);
export const bitAt = (x: Term, place: number): Term => x.lshr(place).and(1).ne(0);
/** A shift by a count of another type. */
export const shiftBy = (x: Term, op: Op, count: Term): Term => x.binary(op, count.resize(x.type, false));
export const negatedIf = (x: Term, condition: Term): Term => x.unless(condition, x.neg());

/** An integer constant of any width. A constant of the IR holds 64 bits, so a larger one is cast from its words. */
export function integerLiteral(builder: Builder, type: Type, value: bigint): Value {
  const signed = BigInt.asIntN(bitsOf(type), value);
  if (signed === BigInt.asIntN(64, signed)) return constantFromBits(builder.func, type, signed);
  const words = listOf(wordCount(bitsOf(type)), (index) =>
    constantFromBits(builder.func, Type.I32, BigInt.asUintN(wordBits, signed >> BigInt(index * wordBits))),
  );
  return builder.emit(Op.BitCast, type, builder.vector(words));
}

/** The bits of a literal of a type, which starts at a word of a module. */
export const literalAt = (words: Uint32Array, start: number, type: Type): bigint =>
  words.subarray(start, start + wordCount(bitsOf(type))).reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);

/** Builds with terms, which may be bfloat16 or integers of any width. */
export class NumberBuilder extends Builder {
  readonly linker: Linker;

  constructor(func: Func, linker: Linker) {
    super(func);
    this.linker = linker;
  }

  term(value: Value): Term {
    return new TermOf<NumberBuilder>(this, value);
  }
  number(type: Type, value: number): Term {
    return this.term(isFloat(type) ? this.float(type, value) : this.integer(type, value));
  }
  literal(type: Type, value: bigint): Term {
    return this.term(integerLiteral(this, type, value));
  }
  flag(holds: boolean): Term {
    return this.number(Type.I1, Number(holds));
  }

  /** A vector whose elements come from those of the operands. A scalar operand serves for each. */
  perElement(type: Type, operands: readonly Value[], compute: (...elements: Term[]) => Term): Value {
    const element = (index: number): Value =>
      compute(...operands.map((operand) => this.term(this.extract(operand, index)))).value;
    return this.vector(listOf(lengthOf(type), (index) => element(index)));
  }

  /** Calls a function that is written once for each name and operand widths. Only such a function may loop. */
  call(name: string, result: Type, operands: readonly Term[], body: (...parameters: Term[]) => Term): Term {
    const fullName = ["spv2gen", name, ...operands.map(({ width }) => `i${width}`)].join(".");
    const index = this.linker.helperIndex(fullName, (func) => {
      const builder = new NumberBuilder(func, this.linker).atEndOf(func.addBlock());
      func.returnType = result;
      builder.ret(body(...operands.map(({ type }) => builder.term(func.addParameter(type)))).value);
    });
    return this.term(
      this.emitList(
        Op.Call,
        result,
        operands.map(({ value }) => value),
        index,
      ),
    );
  }
}

/** A builder at the translator's place. */
export function numberBuilder({ builder, func, unit }: Translator): NumberBuilder {
  const numbers = new NumberBuilder(func, unit.linker).atEndOf(builder.block);
  numbers.before = builder.before;
  numbers.location = builder.location;
  return numbers;
}

/** Runs a body with a counter that falls from `count` to 1, and gives the last state. The count must be positive. */
export function countDown<State extends Term[]>(
  count: Term,
  initial: [...State],
  body: (counter: Term, ...state: State) => [...State],
): State {
  const builder = count.emitter;
  const { func, block: entry } = builder;
  const [header, after] = [func.addBlock(), func.addBlock()];
  builder.jump(header);
  builder.atEndOf(header);
  const first = [count, ...initial];
  const phis = first.map(({ type }) => builder.term(builder.emit(Op.Phi, type)));
  const state = body(phis[0]!, ...(phis.slice(1) as State));
  const next = [phis[0]!.sub(1), ...state];
  builder.branch(next[0]!.ne(0).value, header, after);
  phis.forEach(({ value }, index) => {
    func.addIncoming(value, first[index]!.value, entry);
    func.addIncoming(value, next[index]!.value, header);
  });
  builder.atEndOf(after);
  return state;
}
