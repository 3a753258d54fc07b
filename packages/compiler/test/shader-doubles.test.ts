import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import { compile } from "../src/index.ts";
import { buffer, computeShader, read, write } from "./compute-shader.ts";

const operands = [
  [1, 3],
  [6.25, -2.5],
  [7e300, 7e300],
  [2e-300, 3e-10],
  [5e-324, 0.5],
  [3, 1.7e308],
  [1, 0],
  [0, 7],
  [Infinity, 2],
  [2, -Infinity],
  [-1, NaN],
] as const;

const word = (index: number) => `%at${index} = OpIAdd %u32 %first %u${index}\n${read(`w${index}`, `%at${index}`)}`;
const double = (name: string, index: number) => `${word(index)}\n${word(index + 1)}
  %${name}Pair = OpCompositeConstruct %u32x2 %w${index} %w${index + 1}
  %${name} = OpBitcast %f64 %${name}Pair`;
const result = (name: string, index: number) =>
  [0, 1]
    .map(
      (half) =>
        `%${name}${half} = OpCompositeExtract %u32 %${name} ${half}\n${write(`${name}${half}`, `%at${index + half}`)}`,
    )
    .join("\n");

const source = computeShader({
  capabilities: "OpCapability Float64",
  declarations: "%f64 = OpTypeFloat 64\n%u32x2 = OpTypeVector %u32 2",
  body: `%first = OpIMul %u32 %id %u4
    ${double("x", 0)}
    ${double("y", 2)}
    %q = OpFDiv %f64 %x %y
    %r = OpExtInst %f64 %glsl Sqrt %x
    %quotient = OpBitcast %u32x2 %q
    %root = OpBitcast %u32x2 %r
    ${result("quotient", 0)}
    ${result("root", 2)}`,
});

test.each(["bmg", "dg2", "skl"])("quotients and roots of doubles are within an ulp on %s", (device) => {
  const input = Float64Array.from(operands.flat());
  const output = new Float64Array(input.length);
  const descriptors = [input, output].map((array, binding) => buffer(binding, new Int32Array(array.buffer)));
  loadProgram(compile(source, { device, verify: true }).output).dispatch({ groups: [operands.length], descriptors });
  const exact = operands.flatMap(([x, y]) => [x / y, Math.sqrt(x)]);
  const isNear = (value: number, index: number) =>
    Math.abs(value - exact[index]!) <= Math.max(Math.abs(value) * 2 ** -52, 5e-324);
  expect(
    Array.from(output, (value, index) => (Number.isFinite(value) && isNear(value, index) ? exact[index] : value)),
  ).toEqual(exact);
});
