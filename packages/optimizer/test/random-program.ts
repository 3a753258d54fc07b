/** Seeded random programs that always end and read no undefined memory. They keep their variables in an alloca, as `clang -O0` does. */
import {
  AddressSpace,
  AtomicOperation,
  type Block,
  Builder,
  Flag,
  Func,
  Module,
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  integerType,
  isFloat,
  isVector,
  lengthOf,
  noValue,
  vectorType,
  withElement,
} from "@spv2gen/ir";

export const bufferBytes = 64;
const frameBytes = 48;
const integers = [Type.I8, Type.I16, Type.I32, Type.I32, Type.I32, Type.I64, Type.I64];
const floats = [Type.F16, Type.F32, Type.F32, Type.F64];
const vectors = [
  vectorType(Type.I8, 4),
  vectorType(Type.I32, 2),
  vectorType(Type.I16, 4),
  vectorType(Type.F32, 4),
  vectorType(Type.I64, 2),
  vectorType(Type.I32, 3),
];
const types = [...integers, ...integers, ...floats, ...vectors];
const integerOps = [
  Op.Add,
  Op.Add,
  Op.Sub,
  Op.Mul,
  Op.And,
  Op.And,
  Op.Or,
  Op.Or,
  Op.Xor,
  Op.Shl,
  Op.LShr,
  Op.AShr,
  Op.UDiv,
  Op.SDiv,
  Op.URem,
  Op.SRem,
  Op.UMin,
  Op.SMax,
];
const integerPredicates = [1, 2, 3, 4, 5, 6, 9, 11, 12, 14];
const interestingIntegers = [
  0,
  0,
  1,
  1,
  -1,
  2,
  3,
  4,
  7,
  8,
  16,
  24,
  31,
  32,
  255,
  0xff00,
  0xffff,
  -256,
  2 ** 31,
  2 ** 32 - 1,
  2 ** 32,
];
const interestingFloats = [0, -0, 1, -1, 2, 0.25, 3, 0.1, Infinity];

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }
  below(bound: number): number {
    let mixed = (this.#state = (this.#state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % bound;
  }
  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }
}

/** Function 0 is exported. Each takes a buffer, an i32, an i64 and a generic pointer to `frameBytes`, and gives an i32. */
export function randomProgram(seed: number): Module {
  const random = new Random(seed);
  const module = new Module();
  const initializer = Uint8Array.from({ length: frameBytes }, () => random.below(256));
  module.globals.push({
    name: "table",
    space: AddressSpace.Constant,
    bytes: frameBytes,
    alignment: 8,
    linkage: "internal",
    readOnly: true,
    initializer,
    pointers: [],
  });
  const count = 1 + random.below(3);
  for (let index = 0; index < count; index++) {
    const func = new Func(`f${index}`, Type.I32, [Type.GlobalPointer, Type.I32, Type.I64, Type.GenericPointer]);
    if (index === 0) func.linkage = "export";
    else if (seed % 5 === 0) func.inlining = "never";
    module.functions.push(func);
    new Writer(func, random, index + 1, count).write();
  }
  return module;
}

class Writer {
  readonly #b: Builder;
  readonly #func: Func;
  readonly #random: Random;
  readonly #callees: number[];
  /** Values that dominate the cursor. */
  #pool: Value[] = [];
  #frame = noValue;
  #array = noValue;
  #holder = noValue;
  #fuel = noValue;
  /** Whether this function may do what keeps its frame in memory. */
  readonly #leaks: boolean;

  constructor(func: Func, random: Random, firstCallee: number, count: number) {
    this.#func = func;
    this.#b = new Builder(func);
    this.#random = random;
    this.#callees = Array.from({ length: count - firstCallee }, (_, index) => firstCallee + index);
    this.#leaks = random.below(4) === 0;
  }

  write(): void {
    const b = this.#b;
    const func = this.#func;
    const [buffer, word, long] = func.parameters as Value[];
    b.atEndOf(func.addBlock());
    this.#frame = b.alloca(frameBytes, 16);
    this.#array = b.alloca(16, 16);
    this.#holder = b.alloca(8, 8);
    this.#fuel = b.alloca(4, 4);
    b.emit(Op.MemoryCopy, Type.Void, this.#frame, buffer, b.integer(Type.I64, frameBytes), 8);
    b.emit(Op.MemorySet, Type.Void, this.#array, b.integer(Type.I8, 1), b.integer(Type.I64, 16), 8);
    b.store(b.cast(Op.AddrSpaceCast, Type.GenericPointer, this.#random.pick([this.#frame, buffer!])), this.#holder, 8);
    b.store(b.integer(Type.I32, 12), this.#fuel, 4);
    this.#pool = [word!, long!];
    const shape = this.#random.below(3);
    if (shape === 0) this.#structured(3);
    else if (shape === 1) this.#tangled();
    else b.store(this.#expressions(), buffer!, 8);
    b.emit(
      Op.MemoryCopy,
      Type.Void,
      b.offset(buffer!, 16),
      this.#frame,
      b.integer(Type.I32, this.#random.pick([frameBytes, 21])),
      8,
    );
    b.ret(this.#value(Type.I32, 2));
  }

  /** Straight-line arithmetic, and a hash that shows every step of it. */
  #expressions(): Value {
    const b = this.#b;
    const random = this.#random;
    for (let count = 0; count < 40; count++) {
      if (random.below(4) === 0) this.#pool.push(this.#condition(2));
      else this.#value(random.pick([Type.I32, Type.I64, random.pick(integers), random.pick(floats)]), 3);
    }
    return this.#pool.reduce(
      (hash, value) => {
        const type = this.#func.type(value);
        if (isVector(type)) return hash;
        const bits = b.resize(Type.I64, b.cast(Op.BitCast, integerType(bitsOf(type)), this.#withoutNaN(value)), false);
        return b.binary(Op.Add, b.binary(Op.Mul, hash, b.integer(Type.I64, 1_000_003)), bits);
      },
      b.integer(Type.I64, 0),
    );
  }

  #scoped(block: Block, body: () => void): void {
    const { length } = this.#pool;
    this.#b.atEndOf(block);
    body();
    this.#pool.length = length;
  }

  /** Any block may lead to any other, until the fuel runs out. */
  #tangled(): void {
    const b = this.#b;
    const random = this.#random;
    const blocks = Array.from({ length: 1 + random.below(7) }, () => this.#func.addBlock());
    const exit = this.#func.addBlock();
    const leave = (): void => {
      const target = (): Block => random.pick(blocks);
      const kind = random.below(4);
      if (kind === 0) b.jump(target());
      else if (kind < 3) b.branch(this.#condition(2), target(), target());
      else {
        const type = random.pick(integers);
        const labels = [0, 1, 2, 3, 4, 5, 6, 7, -1]
          .filter(() => random.below(3) > 0)
          .map((label) => b.integer(type, label));
        b.switch(
          b.binary(Op.And, this.#value(type, 1), b.integer(type, random.pick([7, 7, -1]))),
          target(),
          labels,
          labels.map(target),
        );
      }
    };
    this.#statements(2);
    leave();
    for (const block of blocks)
      this.#scoped(block, () => {
        this.#statements(random.below(4));
        const fuel = b.binary(Op.Sub, b.load(Type.I32, this.#fuel, 4), b.integer(Type.I32, 1));
        b.store(fuel, this.#fuel, 4);
        const next = this.#func.addBlock();
        b.branch(b.icmp(12, fuel, b.integer(Type.I32, 0)), next, exit);
        b.atEndOf(next);
        leave();
      });
    b.atEndOf(exit);
  }

  #structured(depth: number): void {
    const b = this.#b;
    const random = this.#random;
    const block = (): Block => this.#func.addBlock();
    const arm = (start: Block, end: Block): void =>
      this.#scoped(start, () => {
        if (random.below(2) === 0) this.#structured(depth - 1);
        else if (random.below(3) > 0) b.store(this.#value(Type.I32, 0), b.offset(this.#frame, 4 * random.below(3)), 4);
        b.jump(end);
      });
    for (let count = 1 + random.below(3); count > 0; count--) {
      const kind = depth === 0 ? 0 : random.below(5);
      if (kind === 0) this.#statements(1 + random.below(4));
      else if (kind === 1) this.#countedLoop(depth);
      else {
        const [yes, no, join] = [block(), block(), block()];
        if (kind === 2) {
          const second = block();
          const shared = random.pick([yes, no]);
          b.branch(
            this.#condition(1),
            ...(random.pick([
              [second, shared],
              [shared, second],
            ]) as [Block, Block]),
          );
          this.#scoped(second, () => b.branch(this.#condition(0), yes, no));
        } else b.branch(this.#condition(2), yes, no);
        arm(yes, join);
        arm(no, join);
        b.atEndOf(join);
      }
    }
  }

  #countedLoop(depth: number): void {
    const b = this.#b;
    const func = this.#func;
    const random = this.#random;
    const type = random.pick([Type.I32, Type.I64]);
    const bound =
      random.below(3) > 0
        ? b.integer(type, random.below(5))
        : b.binary(Op.And, this.#value(type, 1), b.integer(type, 3));
    const [before, header, body, exit] = [b.block, func.addBlock(), func.addBlock(), func.addBlock()];
    const testsFirst = random.below(2) === 0;
    b.jump(header);
    const counter = b.atEndOf(header).phi(type);
    func.addIncoming(counter, b.integer(type, 0), before);
    this.#pool.push(counter);
    if (testsFirst) b.branch(b.icmp(9, counter, bound), body, exit);
    else b.jump(body);
    this.#scoped(body, () => {
      const element = b.binary(Op.GetElementPtr, this.#frame, b.binary(Op.Shl, counter, b.integer(type, 2)));
      if (func.isConstant(bound))
        b.store(b.binary(Op.Add, b.load(Type.I32, element, 4), this.#value(Type.I32, 1)), element, 4);
      if (random.below(4) === 0) {
        const rest = func.addBlock();
        b.branch(this.#condition(1), rest, exit);
        b.atEndOf(rest);
      }
      this.#structured(depth - 1);
      const next = b.binary(Op.Add, counter, b.integer(type, 1), Flag.NoSignedWrap);
      func.addIncoming(counter, next, b.block);
      if (testsFirst) b.jump(header);
      else b.branch(b.icmp(9, next, bound), header, exit);
    });
    b.atEndOf(exit);
  }

  /** A pointer to so many bytes, and its alignment. */
  #place(bytes: number, writes: boolean): [Value, number] {
    const b = this.#b;
    const random = this.#random;
    const [buffer, , , given] = this.#func.parameters as Value[];
    const unit = random.below(8) === 0 ? 1 : Math.min(8, bytes & -bytes);
    const offset = unit * random.below(Math.floor((Math.min(frameBytes, Math.max(24, bytes)) - bytes) / unit) + 1);
    const index = (mask: number): Value =>
      b.resize(Type.I64, b.binary(Op.And, this.#value(Type.I32, 0), b.integer(Type.I32, mask)), random.below(2) === 0);
    switch (random.below(12)) {
      case 0:
      case 1:
        return [b.offset(buffer!, offset), unit];
      case 2:
        return [b.offset(given!, offset), unit];
      case 3:
        return [b.offset(b.load(Type.GenericPointer, this.#holder, 8), offset), unit];
      case 4: {
        if (bytes > 16) break;
        const base = this.#leaks ? random.pick([this.#frame, buffer!]) : buffer!;
        const element = b.binary(random.pick([Op.Add, Op.Or]), index(2), b.integer(Type.I64, random.below(2)));
        return [b.binary(Op.GetElementPtr, base, b.binary(Op.Mul, element, b.integer(Type.I64, 8))), 8];
      }
      case 5:
        if (bytes > 4) break;
        return [b.binary(Op.GetElementPtr, this.#array, b.binary(Op.Shl, index(3), b.integer(Type.I64, 2))), 4];
      case 6:
        if (writes) break;
        return [b.offset(this.#func.globalAddress(Type.ConstantPointer, 0), offset), unit];
      case 7:
        if (bytes > 8) break;
        return [b.select(this.#condition(0), b.offset(this.#array, 8), this.#leaks ? this.#frame : this.#array), 8];
    }
    return [b.offset(this.#frame, offset), unit];
  }

  #statements(count: number): void {
    const b = this.#b;
    const random = this.#random;
    const [buffer, , , given] = this.#func.parameters as Value[];
    const generic = (pointer: Value): Value => b.cast(Op.AddrSpaceCast, Type.GenericPointer, pointer);
    for (let done = 0; done < count; done++) {
      const kind = random.below(16);
      const bytes = random.pick([1, 3, 4, 8, 12, 16]);
      if (kind === 0) {
        const [[target, first], [source, second]] = [this.#place(bytes, true), this.#place(bytes, false)];
        b.emit(Op.MemoryCopy, Type.Void, target, source, b.integer(Type.I64, bytes), Math.min(first, second));
      } else if (kind === 1) {
        const [target, alignment] = this.#place(bytes, true);
        b.emit(Op.MemorySet, Type.Void, target, this.#value(Type.I8, 0), b.integer(Type.I64, bytes), alignment);
      } else if (kind === 2)
        b.store(
          generic(b.offset(random.pick([buffer!, this.#leaks ? this.#frame : buffer!]), 8 * random.below(2))),
          this.#holder,
          8,
        );
      else if (kind === 3)
        this.#pool.push(b.emit(Op.Atomic, Type.I32, buffer, this.#value(Type.I32, 1), noValue, AtomicOperation.Add));
      else if (kind < 6 && this.#callees.length > 0) {
        const args = [
          buffer!,
          this.#value(Type.I32, 1),
          this.#value(Type.I64, 1),
          random.pick([given!, generic(this.#frame)]),
        ];
        this.#pool.push(b.emitList(Op.Call, Type.I32, args, random.pick(this.#callees)));
      } else if (kind < 8) {
        const start = 4 * random.below(4);
        for (let word = 0; word < 4; word++) {
          const pointer = b.offset(buffer!, start + 4 * (random.below(4) === 0 ? random.below(4) : word));
          if (random.below(8) === 0 ? kind === 6 : kind === 7) this.#pool.push(b.load(Type.I32, pointer, 4));
          else b.store(this.#value(Type.I32, 1), pointer, 4);
        }
      } else {
        const type = random.pick(types);
        b.store(this.#withoutNaN(this.#value(type, 3)), ...this.#place(byteSizeOf(type), true));
      }
    }
  }

  /** A NaN's payload is not defined, so it must not be seen. */
  #withoutNaN(value: Value): Value {
    const type = this.#func.type(value);
    return isFloat(type) ? this.#b.select(this.#b.fcmp(7, value, value), value, this.#b.float(type, 5)) : value;
  }

  #condition(depth: number, shape: Type = Type.I1): Value {
    const b = this.#b;
    const random = this.#random;
    const kind = random.below(depth === 0 ? 4 : 7);
    const inner = (): Value => this.#condition(depth - 1, shape);
    if (kind === 4) return b.binary(random.pick([Op.And, Op.Or, Op.Xor]), inner(), inner());
    if (kind === 5) return b.not(inner());
    if (kind === 6)
      return b.select(
        inner(),
        ...(random.pick([
          [inner(), b.integer(shape, random.below(2))],
          [b.integer(shape, random.below(2)), inner()],
        ]) as [Value, Value]),
      );
    const type = withElement(shape, random.pick(kind === 0 ? floats : integers));
    const extended = bitsOf(type) === 64 && kind === 1;
    const signed = random.below(2) === 0;
    const operand = (levels: number): Value =>
      extended ? b.resize(type, this.#value(withElement(shape, Type.I32), levels), signed) : this.#value(type, levels);
    const [x, y] = [operand(depth), random.below(4) === 0 ? this.#constant(type) : operand(0)];
    return kind === 0 ? b.fcmp(random.below(16), x, y) : b.icmp(random.pick(integerPredicates), x, y);
  }

  #value(type: Type, depth: number): Value {
    const value = depth === 0 ? this.#leaf(type) : this.#operation(type, depth - 1);
    if (!this.#func.isConstant(value)) this.#pool.push(value);
    return value;
  }

  #constant(type: Type): Value {
    return isFloat(type)
      ? this.#b.float(type, this.#random.pick(interestingFloats))
      : this.#b.integer(type, this.#random.pick(interestingIntegers));
  }

  #leaf(type: Type): Value {
    const known = this.#pool.filter((value) => this.#func.type(value) === type).slice(-4);
    const kind = this.#random.below(5);
    if (kind === 0) return this.#constant(type);
    return kind < 4 && known.length > 0
      ? this.#random.pick(known)
      : this.#b.load(type, ...this.#place(byteSizeOf(type), false));
  }

  #operation(type: Type, depth: number): Value {
    const b = this.#b;
    const random = this.#random;
    const operand = (of: Type = type): Value => this.#value(of, random.below(depth + 1));
    const orConstant = (): Value => (random.below(2) === 0 ? this.#constant(type) : operand());
    const lane = (vector: Type): Value =>
      random.below(2) === 0
        ? b.integer(Type.I32, random.below(lengthOf(vector)))
        : b.binary(Op.And, operand(Type.I32), b.integer(Type.I32, 1));
    const kind = random.below(16);
    if (kind === 0)
      return b.select(
        this.#condition(depth, withElement(random.pick([type, Type.I1]), Type.I1)),
        orConstant(),
        orConstant(),
      );
    if (kind === 1) {
      const source = random.pick([type, ...types].filter((other) => byteSizeOf(other) === byteSizeOf(type)));
      return b.emit(Op.BitCast, type, this.#withoutNaN(operand(source)));
    }
    if (kind === 2 && isVector(type))
      return b.emit(Op.InsertElement, type, operand(), operand(elementType(type)), lane(type));
    if (kind === 2) return b.emit(Op.ExtractElement, type, operand(vectorType(type, 2)), lane(vectorType(type, 2)));
    if (isFloat(type)) {
      const other = withElement(type, random.pick(floats));
      if (kind === 3) return b.emit(Op.SIToFP, type, operand(withElement(type, Type.I32)));
      if (kind === 4) return b.cast(bitsOf(other) < bitsOf(type) ? Op.FPExt : Op.FPTrunc, type, operand(other));
      if (kind < 7) return b.unary(random.pick([Op.FNeg, Op.FAbs, Op.Floor]), operand());
      if (kind === 7) return b.ternary(Op.Fma, orConstant(), orConstant(), operand());
      return b.binary(random.pick([Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FMin]), orConstant(), orConstant());
    }
    const width = bitsOf(type);
    if (kind < 6)
      return b.resize(
        type,
        operand(withElement(type, integerType(random.pick([8, 16, 32, 64])))),
        random.below(2) === 0,
      );
    if (kind === 6) return b.resize(type, this.#condition(depth, withElement(type, Type.I1)), random.below(2) === 0);
    if (kind === 7) {
      const [x, count] = [operand(), random.pick([1, width / 2, width - 1])];
      const shift = (op: Op, value: Value, by: number): Value => b.binary(op, value, b.integer(type, by));
      const choices = [
        () => b.binary(Op.Or, shift(Op.Shl, x, count), shift(Op.LShr, x, width - count)),
        () => shift(random.pick([Op.LShr, Op.AShr]), shift(Op.Shl, x, count), count),
        () => shift(Op.Shl, shift(Op.LShr, x, count), count),
        () => b.ternary(Op.FunnelShiftLeft, orConstant(), orConstant(), this.#constant(type)),
        () =>
          b.select(
            b.icmp(random.pick(integerPredicates), x, b.integer(type, -random.below(2))),
            ...(random.pick([
              [x, b.binary(Op.Sub, b.integer(type, 0), x)],
              [b.binary(Op.Sub, b.integer(type, 0), x), x],
            ]) as [Value, Value]),
          ),
      ];
      return random.pick(choices)();
    }
    const [x, y] = random.below(6) === 0 ? [this.#constant(type), operand()] : [operand(), orConstant()];
    if (kind === 8)
      return b.select(
        b.icmp(random.pick(integerPredicates), x, y),
        ...(random.pick([
          [x, y],
          [y, x],
        ]) as [Value, Value]),
      );
    return b.binary(random.pick(integerOps), x, y);
  }
}
