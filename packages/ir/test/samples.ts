/** Modules with what real programs rarely have: every row, every flag, odd names and odd constants. */
import {
  AddressSpace,
  AtomicOperation,
  Builder,
  Flag,
  Func,
  type Global,
  Immediate,
  Module,
  Op,
  Trait,
  Type,
  TypeKind,
  type Value,
  hasTrait,
  immediateKindOf,
  opCount,
  opName,
  vectorType,
} from "@spv2gen/ir";
import { immediateName } from "../src/immediate-names.ts";
import { type TypePattern, signatureFor } from "../src/signature.ts";

const everyFlag = 2 * Flag.Invariant - 1;
const widening = new Set([Op.SExt, Op.ZExt, Op.FPExt]);

function typeFor(op: Op, { variable, kind, fixed, length }: TypePattern): Type {
  if (variable === undefined) return fixed === Type.Void ? fixed : vectorType(fixed, length);
  const isSecond = variable.endsWith("2");
  const isWide = isSecond !== widening.has(op);
  if (kind === TypeKind.Pointer) return isSecond ? Type.GenericPointer : Type.PrivatePointer;
  if (kind === TypeKind.Float) return isWide ? Type.F64 : Type.F32;
  if (kind === TypeKind.Integer) return isWide ? Type.I64 : Type.I32;
  if (op >= Op.LoadStructured && op <= Op.StoreStructured4) return Type.F32;
  if (op === Op.LoadRawVector || op === Op.StoreRawVector) return vectorType(Type.I16, 3);
  return isSecond ? Type.F64 : Type.I64;
}

function immediatesOf(op: Op): number[] {
  const kind = immediateKindOf(op);
  if (kind === Immediate.None) return [0];
  if (kind === Immediate.Alignment || kind === Immediate.Number) return [1, 16];
  const length = op === Op.AtomicRaw || op === Op.AtomicStructured ? AtomicOperation.FAdd : 256;
  return Array.from({ length }, (_, value) => value).filter((value) => immediateName(kind, value) !== undefined);
}

function addFunction(module: Module, name: string): Builder {
  const func = new Func(name);
  module.functions.push(func);
  return new Builder(func).atEndOf(func.addBlock());
}

function everyRow(): Module {
  const module = new Module();
  for (let op = 0 as Op; op < opCount; op++) {
    const builder = addFunction(module, `row ${opName(op)}`);
    for (const immediate of immediatesOf(op)) {
      const signature = signatureFor(op, immediate);
      if (signature === undefined) continue;
      for (const length of hasTrait(op, Trait.Elementwise) ? [1, 3] : [1]) {
        const shaped = (pattern: TypePattern): Type =>
          length === 1 ? typeFor(op, pattern) : vectorType(typeFor(op, pattern), length);
        const args = signature.operands.map((pattern) => builder.func.undef(shaped(pattern)));
        for (const flags of [Flag.None, everyFlag])
          builder.emitList(op, shaped(signature.result), args, immediate, flags);
      }
    }
    builder.ret();
  }
  return module;
}

export const oddNames: readonly string[] = [
  "",
  "same",
  "same",
  "symbol.0",
  "llvm.smin.i32",
  "GenISA_frc",
  "7",
  "a b;c",
  'q"\\41',
  "line\r\nbreak",
  "nul\0",
  "\ufeffé世界🙂",
  "key:",
  "\u001b[31m",
  "__proto__",
];

function names(): Module {
  const module = new Module();
  for (const [index, name] of oddNames.entries()) {
    const space = [AddressSpace.Global, AddressSpace.Constant, AddressSpace.Local][index % 3]!;
    const hasContents = space !== AddressSpace.Local && index % 2 === 0;
    const global: Global = {
      name,
      space,
      bytes: 24,
      alignment: 8,
      linkage: hasContents ? "export" : index % 4 === 1 ? "import" : "internal",
      readOnly: space === AddressSpace.Constant,
      initializer: hasContents ? Uint8Array.from({ length: 24 }, (_, at) => (at >> 3 === 1 ? 0 : at * 17)) : undefined,
      pointers: hasContents ? [{ offset: 8, target: oddNames.length - 2, addend: index - 4 }] : [],
    };
    module.globals.push(global);
    const builder = addFunction(module, name);
    builder.location = module.sourceLines.push({ file: name, line: index, column: 0 });
    builder.func.attributes.set(`fact ${name}`, name);
    builder.func.kernel = {
      arguments: [
        {
          kind: "value",
          name,
          typeName: name,
          bytes: 4,
          alignment: 4,
          access: "read",
          qualifiers: ["const", "volatile"],
        },
      ],
      pieces: [],
      requiredGroupSize: [1, 2, 3],
    };
    builder.emitList(Op.Call, Type.Void, [], oddNames.length);
    builder.ret();
  }
  const imported = new Func("same");
  imported.linkage = "import";
  module.functions.push(imported);
  return module;
}

function constants(): Module {
  const module = new Module();
  const builder = addFunction(module, "constants");
  const { func } = builder;
  const words = [
    0,
    1,
    -1,
    0x7c00,
    0x7c01,
    0x8000,
    0x3555,
    0x3f800001,
    0x7f800000,
    0x7f800001,
    0x7fc00000,
    0x7ff00000,
    0x3ff00000,
    0x4f000000,
    0x3a800000,
    1 << 31,
  ];
  const types = [Type.I1, Type.I8, Type.I16, Type.I32, Type.I64, Type.F16, Type.F32, Type.F64, Type.LocalPointer];
  const values = new Set<Value>(
    types.flatMap((type) => words.flatMap((low) => words.map((high) => func.constant(type, low, high)))),
  );
  for (const value of values) builder.unary(Op.Freeze, value);
  builder.ret();
  return module;
}

function edges(): Module {
  const module = new Module();
  const builder = addFunction(module, "edges");
  const { func } = builder;
  const [twice, join, unreachable] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const label = (value: number): Value => builder.integer(Type.I8, value);
  builder.switch(func.addParameter(Type.I8), join, [label(1), label(-1), label(2)], [twice, join, join]);
  builder.atEndOf(twice).branch(func.undef(Type.I1), join, join);
  const fromNowhere = builder.atEndOf(unreachable).phi(Type.I8);
  builder.jump(join);
  const phi = builder.atEndOf(join).phi(Type.I8);
  func.addIncoming(phi, label(1), func.entry);
  func.addIncoming(phi, label(2), twice);
  func.addIncoming(phi, fromNowhere, unreachable);
  builder.emit(Op.Unreachable, Type.Void);
  return module;
}

export const samples: Readonly<Record<string, () => Module>> = { "every row": everyRow, names, constants, edges };
