/** Seeded kernels that stress the back end: tangled flow, a mix of uniform and divergent values of each size, calls. */
import {
  Builder,
  type FloatPredicate,
  Func,
  IntPredicate,
  Module,
  Op,
  SystemValue,
  Type,
  type Value,
  type Block,
  byteSizeOf,
  vectorType,
} from "@spv2gen/ir";
import { bufferArgument } from "./run.ts";

export const inputWords = 256;
/** Each work-item owns this many words of the output. */
export const outputWords = 64;

const { I1, I8, I16, I32, I64, F32, F64 } = Type;
const variableTypes = [I32, I32, I32, I32, I64, I64, F32, F64, I1, I16];
const intPredicates = [
  IntPredicate.Eq,
  IntPredicate.Ne,
  IntPredicate.Ult,
  IntPredicate.Uge,
  IntPredicate.Slt,
  IntPredicate.Sgt,
];
const bitOps = [Op.And, Op.Or, Op.Xor];
const intOps = [Op.Add, Op.Add, Op.Sub, Op.Mul, ...bitOps, Op.SMin, Op.UMax];

class Random {
  constructor(private state: number) {}
  below(bound: number) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % bound;
  }
  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)]!;
  }
}

interface Variable {
  readonly type: Type;
  readonly slot: Value;
  /** Only given values that all work-items share; divergent flow may still make it differ. */
  readonly shared: boolean;
}

class Writer {
  readonly builder: Builder;
  readonly variables: Variable[] = [];

  constructor(
    readonly random: Random,
    readonly module: Module,
    readonly func: Func,
    readonly input: Value,
    readonly output: Value,
    readonly own: Value,
    readonly callees: readonly number[],
    builder: Builder,
  ) {
    this.builder = builder;
  }

  read({ type, slot }: Variable) {
    return type === I1
      ? this.builder.icmp(IntPredicate.Ne, this.builder.load(I32, slot, 4), this.builder.integer(I32, 0))
      : this.builder.load(type, slot, byteSizeOf(type));
  }
  write({ type, slot }: Variable, value: Value) {
    this.builder.store(
      type === I1 ? this.builder.cast(Op.ZExt, I32, value) : value,
      slot,
      Math.max(2, type === I1 ? 4 : byteSizeOf(type)),
    );
  }

  address(base: Value, index: Value, count: number, bytes: number) {
    const b = this.builder;
    const bounded = b.binary(Op.And, index, b.integer(I32, count - 1));
    return b.binary(Op.GetElementPtr, base, b.binary(Op.Mul, b.cast(Op.ZExt, I64, bounded), b.integer(I64, bytes)));
  }

  leaf(type: Type, shared: boolean): Value {
    const { builder: b, random } = this;
    const candidates = this.variables.filter((variable) => variable.type === type && (variable.shared || !shared));
    if (candidates.length > 0 && random.below(8) > 0) return this.read(random.pick(candidates));
    if (type === F32 || type === F64) return b.float(type, (random.below(200) - 100) / 4);
    if (type === I32 && !shared && random.below(2) === 0) return this.own;
    return b.integer(
      type,
      random.pick([0, 1, -1, 255, 65535, random.below(100), random.below(2 ** 32), -random.below(2 ** 32) * 77]),
    );
  }

  expression(type: Type, shared: boolean, depth: number): Value {
    const { builder: b, random } = this;
    if (depth === 0) return this.leaf(type, shared);
    const next = (of: Type) => this.expression(of, shared || random.below(5) === 0, random.below(depth));
    const choice = random.below(12);
    if (choice === 0) return b.select(next(I1), next(type), next(type));
    if (type === I1) {
      if (choice < 4) return b.binary(random.pick(bitOps), next(I1), next(I1));
      if (choice === 4) return b.not(next(I1));
      const float = random.pick([F32, F64]);
      if (choice < 7) return b.fcmp((1 + random.below(14)) as FloatPredicate, next(float), next(float));
      if (choice < 10)
        return b.icmp(
          IntPredicate.Ne,
          b.binary(Op.And, next(I32), b.integer(I32, 1 << random.below(4))),
          b.integer(I32, 0),
        );
      const compared = random.pick([I32, I32, I64, I16]);
      return b.icmp(random.pick(intPredicates), next(compared), next(compared));
    }
    if (type === F32 || type === F64) {
      if (choice < 3) return b.cast(Op.SIToFP, type, next(random.pick([I32, I64, I16])));
      if (choice === 3) return type === F32 ? b.cast(Op.FPTrunc, F32, next(F64)) : b.cast(Op.FPExt, F64, next(F32));
      if (choice < 6) return b.unary(random.pick([Op.FNeg, Op.FAbs]), next(type));
      if (choice === 6) return b.ternary(Op.Fma, next(type), next(type), next(type));
      return b.binary(random.pick([Op.FAdd, Op.FSub, Op.FMul]), next(type), next(type));
    }
    if (choice === 1) return b.resize(type, next(random.pick([I32, I64, I16, I8, I1])), random.below(2) === 0);
    if (choice === 2) return b.load(type, this.address(this.input, next(I32), 64, 8), byteSizeOf(type));
    if (choice === 3) {
      const count =
        random.below(2) === 0
          ? b.integer(type, random.pick([1, 3, 7]))
          : b.binary(Op.And, next(type), b.integer(type, byteSizeOf(type) * 8 - 1));
      return b.binary(random.pick([Op.Shl, Op.LShr, Op.AShr]), next(type), count);
    }
    if (choice === 4 && type === I32) return b.binary(Op.LShr, next(I32), b.integer(I32, random.pick([8, 16, 24])));
    if (choice === 5 && type === I32) return b.cast(Op.FPToSI, I32, next(random.pick([F32, F64])));
    if (choice === 6) {
      const rotated = next(type);
      return b.ternary(Op.FunnelShiftLeft, rotated, rotated, next(type));
    }
    return b.binary(random.pick(intOps), next(type), next(type));
  }

  statement() {
    const { builder: b, random, variables } = this;
    const target = random.pick(variables);
    const alike = variables.filter(({ type, shared }) => type === target.type && shared === target.shared);
    const isWord = target.type === I32 || target.type === I64;
    const choice = random.below(16);
    const length = 2 + random.below(3);
    if (choice === 0 && isWord) {
      const loaded = b.load(
        vectorType(target.type, length),
        this.address(this.input, this.expression(I32, target.shared, 1), 16, 32),
        8,
      );
      for (let index = 0; index < length; index++) this.write(random.pick(alike), b.extract(loaded, index));
    } else if (choice === 1 && isWord) {
      const stored = b.vector(Array.from({ length }, () => this.expression(target.type, false, random.below(2))));
      b.store(stored, this.address(this.output, this.expression(I32, false, 1), 4, 32), 8);
    } else if (choice === 2) {
      // An exchange gives phis that form a cycle.
      const other = random.pick(alike);
      const [first, second] = [this.read(target), this.read(other)];
      this.write(target, second);
      this.write(other, first);
    } else if (choice === 3 && this.callees.length > 0 && target.type === I32 && !target.shared) {
      const args = [this.input, this.output, this.expression(I32, false, 1), this.expression(I64, false, 1)];
      this.write(target, b.emitList(Op.Call, I32, args, random.pick(this.callees)));
    } else this.write(target, this.expression(target.type, target.shared, random.below(4)));
  }

  /** Any block may jump to any other. Jumps backward spend fuel, so every run ends. */
  body(size: number) {
    const { builder: b, random, func } = this;
    const fuel: Variable = { type: I32, slot: b.alloca(8, 8), shared: true };
    const count = 2 + random.below(size * 4);
    for (let index = 0; index < count; index++)
      this.variables.push({
        type: index === 0 ? I32 : random.pick(variableTypes),
        slot: b.alloca(8, 8),
        shared: random.below(3) === 0,
      });
    this.write(fuel, b.integer(I32, 3 + random.below(6)));
    this.variables.forEach((variable, index) => {
      const word = b.load(
        I32,
        this.address(
          this.input,
          variable.shared ? b.integer(I32, index) : b.binary(Op.Add, this.own, b.integer(I32, index)),
          inputWords,
          4,
        ),
        4,
      );
      const { type } = variable;
      this.write(variable, type === F32 || type === F64 ? b.cast(Op.SIToFP, type, word) : b.resize(type, word, true));
    });
    const blocks: Block[] = Array.from({ length: 1 + random.below(size * 2) }, () => func.addBlock());
    const exit = func.addBlock();
    const sharedOdds = random.below(4);
    b.jump(blocks[0]!);
    blocks.forEach((block, index) => {
      b.atEndOf(block);
      for (let left = random.below(size); left > 0; left--) this.statement();
      const next = blocks[index + 1] ?? exit;
      const ahead = () => blocks[index + 1 + random.below(random.pick([3, 3, blocks.length]))] ?? exit;
      const condition = () => this.expression(I1, random.below(4) < sharedOdds, 2);
      const choice = random.below(8);
      if (choice === 0) b.jump(random.below(3) === 0 ? ahead() : next);
      else if (choice < 5)
        b.branch(condition(), ...((choice & 1 ? [next, ahead()] : [ahead(), next]) as [Block, Block]));
      else {
        const left = b.binary(Op.Sub, this.read(fuel), b.integer(I32, 1));
        this.write(fuel, left);
        const hasFuel = b.icmp(IntPredicate.Sgt, left, b.integer(I32, 0));
        const back = blocks[index - random.below(Math.min(index + 1, random.pick([3, 99])))]!;
        b.branch(
          choice === 5 ? hasFuel : b.binary(Op.And, hasFuel, condition()),
          back,
          random.below(4) === 0 ? ahead() : next,
        );
      }
    });
    b.atEndOf(exit);
    return this.variables.reduce(
      (digest, variable) => {
        const value = this.read(variable);
        const isFloat = variable.type === F32 || variable.type === F64;
        const wide = isFloat ? b.cast(Op.FPToSI, I64, value) : b.resize(I64, value, false);
        const folded = b.binary(
          Op.Xor,
          b.resize(I32, wide, false),
          b.resize(I32, b.binary(Op.LShr, wide, b.integer(I64, 32)), false),
        );
        return b.binary(Op.Add, b.binary(Op.Mul, digest, b.integer(I32, 31)), folded);
      },
      b.integer(I32, 0),
    );
  }
}

/** The last function is the kernel `(input, output)`. Its variables are in private memory until they are promoted. */
export function randomKernel(seed: number, size: number): Module {
  const random = new Random(seed);
  const module = new Module();
  const global = Type.GlobalPointer;
  for (let left = random.pick([0, 0, 1, 2]); left > 0; left--) {
    const func = new Func(`helper${left}`, I32, [global, global, I32, I64]);
    func.inlining = "never";
    const [input, output, own, wide] = func.parameters as [Value, Value, Value, Value];
    const builder = new Builder(func).atEndOf(func.addBlock());
    const digest = new Writer(random, module, func, input, output, own, [...module.functions.keys()], builder).body(3);
    builder.ret(
      builder.binary(
        Op.Add,
        digest,
        builder.resize(I32, builder.binary(Op.LShr, wide, builder.integer(I64, 20)), false),
      ),
    );
    module.functions.push(func);
  }
  const func = new Func("random", Type.Void, [global, global]);
  func.kernel = {
    arguments: [bufferArgument("input"), bufferArgument("output")],
    pieces: [
      { argument: 0, offset: 0 },
      { argument: 1, offset: 0 },
    ],
  };
  const builder = new Builder(func).atEndOf(func.addBlock());
  const own = builder.nullary(Op.SystemValue, I32, SystemValue.LocalId);
  const output = builder.binary(
    Op.GetElementPtr,
    func.parameters[1]!,
    builder.binary(Op.Mul, own, builder.integer(I32, outputWords * 4)),
  );
  const digest = new Writer(
    random,
    module,
    func,
    func.parameters[0]!,
    output,
    own,
    [...module.functions.keys()],
    builder,
  ).body(size);
  builder.store(digest, builder.offset(output, (outputWords - 1) * 4), 4);
  builder.ret();
  module.functions.push(func);
  return module;
}
