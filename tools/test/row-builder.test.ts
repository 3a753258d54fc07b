import { compile } from "@spv2gen/compiler";
import {
  Func,
  Immediate,
  Module,
  Op,
  RowBuilder,
  Type,
  immediateKindOf,
  opName,
  parseModule,
  printModule,
  signatureFor,
  vectorType,
} from "@spv2gen/ir";
import { describe, expect, test } from "vitest";
import { scaleAndClamp } from "../../examples/build-kernel.ts";
import { formOf } from "../conformance/rows/forms.ts";
import { requiredRows } from "../conformance/rows/required.ts";
import { wordsText } from "../conformance/rows/words.ts";
import { readFileSync } from "node:fs";

function builderWith(types: readonly Type[]) {
  const module = new Module();
  const func = new Func("f", Type.Void, types);
  module.functions.push(func);
  return { module, operands: func.parameters, builder: new RowBuilder(func, module).atEndOf(func.addBlock()) };
}

describe.each(requiredRows.filter(({ op }) => signatureFor(op, 0)))("$name", ({ op }) => {
  const { inputs, result, immediate } = formOf(op, 32);
  const details = { type: op === Op.Alloca ? Type.PrivatePointer : result, immediate };

  test("is built, printed and parsed back", () => {
    const { module, builder, operands } = builderWith(inputs);
    builder.anyRow(op, operands, details);
    builder.ret();
    const text = printModule(module);
    const [parsed] = parseModule(text).functions;
    const row = parsed!.first(parsed!.entry);
    expect([parsed!.op(row), parsed!.argCount(row)]).toEqual([op, inputs.length]);
    if (immediateKindOf(op) !== Immediate.None) expect(parsed!.immediate(row)).toBe(immediate);
  });

  // Any operands fit a row that has no fixed ones.
  test.skipIf(signatureFor(op, 0)!.text.endsWith("(...)"))(
    "is refused with a wrong number of operands, and leaves nothing behind",
    () => {
      const { builder, operands } = builderWith(inputs.length === 0 ? [Type.I32] : inputs.slice(1));
      expect(() => builder.anyRow(op, operands, details)).toThrow(`${opName(op)}: `);
      expect(builder.func.first(builder.block)).toBe(0);
    },
  );
});

test("a result's type follows from the signature", () => {
  const floats = vectorType(Type.F32, 3);
  const { builder, operands } = builderWith([floats, Type.I32]);
  const [vector, word] = operands;
  const less = builder.row(Op.FCmp, [vector, vector], { immediate: 1 });
  const results = [less, builder.row(Op.Select, [less, vector, vector]), builder.row(Op.AddCarry, [word, word])];
  expect(results.map((value) => builder.func.type(value))).toEqual([
    vectorType(Type.I1, 3),
    floats,
    vectorType(Type.I32, 2),
  ]);
});

const region = (body: string) =>
  `call void @GenISA_UnmaskedRegionBegin()\n${body}\ncall void @GenISA_UnmaskedRegionEnd()`;

test.each([
  ["%x = call <2 x i32> @GenISA_ldraw_indexed.4(PTR %data, i32 0)", "bmg", "moves a scalar"],
  ["%x = call i64 @GenISA_ldstructured(PTR %data, i32 0, i32 0, i32 8)", "bmg", "32-bit numbers"],
  ["%x = call i32 @GenISA_intatomicraw.FAdd(PTR %data, i32 0, i32 1)", "bmg", "one on integers"],
  ["call void @GenISA_flushsampler()", "pvc", "pvc has no images"],
  ["call void @GenISA_uavSerializeAll()", "pvc", "pvc has no pixels"],
  ["call void @GenISA_UnmaskedRegionEnd()", "bmg", "begin and end in one block"],
  ["call void @GenISA_UnmaskedRegionBegin()", "bmg", "cannot hold a branch"],
  [region("call void @GenISA_threadgroupbarrier()"), "bmg", "cannot hold GenISA_threadgroupbarrier"],
])("%s is refused on %s", (body, device, message) => {
  expect(() => compile(wordsText("kernel", 1, body), { device })).toThrow(message);
});

test.each(["bmg", "skl"])("the example builds a kernel and runs it on %s", (device) => {
  expect([...scaleAndClamp(Float32Array.of(-1, 0.125, 0.25, 3), 2, device)]).toEqual([0, 0.25, 0.5, 1]);
});

test("the example reaches neither the reader nor the translator", () => {
  const text = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const packagesIn = (source: string) => Array.from(source.matchAll(/"@spv2gen\/(\w+)/g), ([, name]) => name!);
  const reached = new Set(packagesIn(text("examples/build-kernel.ts")));
  for (const name of reached) for (const other of packagesIn(text(`packages/${name}/package.json`))) reached.add(other);
  expect([...reached].sort()).toEqual([
    "binary",
    "codegen",
    "genisa",
    "ir",
    "machine",
    "optimizer",
    "simulator",
    "stage",
  ]);
});
