import { expect, test } from "vitest";
import { buffer, load, read, readFloat, write, writeFloats } from "./compute-shader.ts";

function run(body: string, input: Float32Array | Int32Array, count: number, declarations = "") {
  const out = input instanceof Float32Array ? new Float32Array(count) : new Int32Array(count);
  load({ body, declarations }).dispatch({ groups: [1], descriptors: [buffer(0, input), buffer(1, out)] });
  return [...out];
}

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 3));

const scalars: [string, number[], number][] = [
  ["Round", [2.7], 3], ["RoundEven", [2.5], 2], ["Trunc", [-2.7], -2], ["Floor", [-2.2], -3], ["Ceil", [2.2], 3],
  ["Fract", [-2.25], 0.75], ["FAbs", [-2], 2], ["FSign", [-2], -1], ["Radians", [180], Math.PI], ["Degrees", [1], 180 / Math.PI],
  ["Sin", [1], Math.sin(1)], ["Cos", [1], Math.cos(1)], ["Tan", [1], Math.tan(1)], ["Asin", [-0.6], Math.asin(-0.6)],
  ["Acos", [-0.6], Math.acos(-0.6)], ["Atan", [3], Math.atan(3)], ["Atan2", [1, -2], Math.atan2(1, -2)],
  ["Sinh", [-1], Math.sinh(-1)], ["Cosh", [1], Math.cosh(1)], ["Tanh", [-0.5], Math.tanh(-0.5)], ["Tanh", [200], 1],
  ["Asinh", [-2], Math.asinh(-2)], ["Acosh", [2], Math.acosh(2)], ["Atanh", [0.5], Math.atanh(0.5)],
  ["Pow", [2, 3], 8], ["Exp", [1], Math.E], ["Log", [10], Math.LN10], ["Exp2", [3], 8], ["Log2", [8], 3],
  ["Sqrt", [9], 3], ["InverseSqrt", [4], 0.5], ["FMin", [1, 2], 1], ["NMax", [NaN, 2], 2], ["NClamp", [NaN, 1, 2], 1],
  ["FClamp", [3, 1, 2], 2], ["FMix", [1, 3, 0.25], 1.5], ["Step", [1, 0.5], 0], ["SmoothStep", [1, 3, 1.5], 0.15625],
  ["Fma", [2, 3, 4], 10], ["Length", [-3], 3], ["Distance", [1, 4], 3], ["Normalize", [-3], -1],
]; // prettier-ignore

test.each(scalars)("%s of %j", (name, operands, expected) => {
  const names = operands.map((_, index) => `%a${index}`).join(" ");
  const body = `${operands.map((_, index) => readFloat(`a${index}`, index)).join("\n")}
    %r = OpExtInst %f32 %glsl ${name} ${names}\n${writeFloats("r", [""])}`;
  expect(run(body, Float32Array.from(operands), 1)).toEqual(near([expected]));
});

const integers: [string, number[], number][] = [
  ["SAbs", [-3], 3], ["SSign", [-3], -1], ["UMin", [-1, 2], 2], ["SMax", [-1, 2], 2], ["SClamp", [-5, -2, 2], -2],
  ["FindILsb", [12], 2], ["FindILsb", [0], -1], ["FindUMsb", [12], 3], ["FindUMsb", [0], -1], ["FindSMsb", [-13], 3], ["FindSMsb", [-1], -1],
]; // prettier-ignore

test.each(integers)("%s of %j", (name, operands, expected) => {
  const body = `${operands.map((_, index) => read(`a${index}`, `%u${index}`)).join("\n")}
    %r = OpExtInst %u32 %glsl ${name} ${operands.map((_, index) => `%a${index}`).join(" ")}\n${write("r", "%u0")}`;
  expect(run(body, Int32Array.from(operands), 1)).toEqual([expected]);
});

const floats = (count: number) => Array.from({ length: count }, (_, index) => readFloat(`a${index}`, index)).join("\n");
const vectors = `${floats(9)}
  %x = OpCompositeConstruct %f32x3 %a0 %a1 %a2
  %y = OpCompositeConstruct %f32x3 %a3 %a4 %a5
  %z = OpCompositeConstruct %f32x3 %a6 %a7 %a8
  %m = OpCompositeConstruct %mat %x %y %z`;
const matrix = "%mat = OpTypeMatrix %f32x3 3";
const xyz = ["0", "1", "2"];
const grid = xyz.flatMap((column) => xyz.map((row) => `${column} ${row}`));
const general = [1, 2, 3, 0, 1, 4, 5, 6, 0];
const slanted = [0.6, -0.8, 0, 0, 1, 0, 0.5, 2, 0];

test.each([
  ["OpExtInst %f32x3 %glsl Cross %x %y", general, xyz, [5, -4, 1]],
  ["OpExtInst %f32x3 %glsl Normalize %y", general, xyz, [0, 1 / Math.sqrt(17), 4 / Math.sqrt(17)]],
  ["OpExtInst %f32x3 %glsl Reflect %x %y", slanted, xyz, [0.6, 0.8, 0]],
  ["OpExtInst %f32x3 %glsl Refract %x %y %a6", slanted, xyz, [0.3, -Math.sqrt(0.91), 0]],
  ["OpExtInst %f32x3 %glsl Refract %x %y %a7", slanted, xyz, [0, 0, 0]],
  ["OpExtInst %f32x3 %glsl FaceForward %z %x %x", slanted, xyz, [-0.5, -2, 0]],
  ["OpExtInst %f32 %glsl Determinant %m", general, [""], [1]],
  ["OpExtInst %mat %glsl MatrixInverse %m", general, grid, [-24, 18, 5, 20, -15, -4, -5, 4, 1]],
  ["OpTranspose %mat %m", general, grid, [1, 0, 5, 2, 1, 6, 3, 4, 0]],
  ["OpMatrixTimesVector %f32x3 %m %x", general, xyz, [16, 22, 11]],
  ["OpVectorTimesMatrix %f32x3 %x %m", general, xyz, [14, 14, 17]],
  ["OpMatrixTimesMatrix %mat %m %m", general, grid, [16, 22, 11, 20, 25, 4, 5, 16, 39]],
  ["OpOuterProduct %mat %x %y", general, grid, [0, 0, 0, 1, 2, 3, 4, 8, 12]],
  ["OpFMod %f32 %a1 %a7", slanted, [""], [1.2]],
  ["OpFRem %f32 %a1 %a6", slanted, [""], [-0.3]],
  ["OpQuantizeToF16 %f32 %a0", [1000.3], [""], [1000.5]],
])("%s", (instruction, input, paths, expected) => {
  const body = `${vectors}\n%r = ${instruction}\n${writeFloats("r", paths)}`;
  expect(run(body, Float32Array.from(input), paths.length, matrix)).toEqual(near(expected));
});

test.each([
  ["Snorm4x8", [1, -1, 0.5, 0], 0x0040817f, [1, -1, 64 / 127, 0]],
  ["Unorm4x8", [2, 0.2, 0, 1], 0xff0033ff, [1, 0.2, 0, 1]],
  ["Snorm2x16", [-2, 1], 0x7fff8001, [-1, 1]],
  ["Unorm2x16", [0.2, 1], 0xffff3333, [0.2, 1]],
  ["Half2x16", [1, -2], 0xc0003c00, [1, -2]],
])("Pack and Unpack%s", (name, input, word, unpacked) => {
  const type = `%f32x${input.length}`;
  const body = `${floats(input.length)}
    %v = OpCompositeConstruct ${type} ${input.map((_, index) => `%a${index}`).join(" ")}
    %word = OpExtInst %u32 %glsl Pack${name} %v
    %r = OpExtInst ${type} %glsl Unpack${name} %word
    ${writeFloats(
      "r",
      input.map((_, index) => `${index}`),
    )}\n${write("word", "%u4")}`;
  const out = new Float32Array(5);
  load({ body }).dispatch({ groups: [1], descriptors: [buffer(0, Float32Array.from(input)), buffer(1, out)] });
  expect([new Uint32Array(out.buffer)[4], ...out.subarray(0, input.length)]).toEqual([word, ...near(unpacked)]);
});

test("Frexp and Ldexp undo each other, and Modf splits a number", () => {
  const body = `${floats(1)}
    %parts = OpExtInst %split %glsl FrexpStruct %a0
    %mantissa = OpCompositeExtract %f32 %parts 0
    %exponent = OpCompositeExtract %u32 %parts 1
    %again = OpExtInst %f32 %glsl Ldexp %mantissa %exponent
    %halves = OpExtInst %pair %glsl ModfStruct %a0
    %r = OpCompositeConstruct %all %mantissa %again %halves
    ${writeFloats("r", ["0", "1", "2 0", "2 1"])}`;
  const types = "%split = OpTypeStruct %f32 %u32\n%pair = OpTypeStruct %f32 %f32\n%all = OpTypeStruct %f32 %f32 %pair";
  expect(run(body, Float32Array.of(-6.5), 4, types)).toEqual([-0.8125, -6.5, -0.5, -6]);
});
