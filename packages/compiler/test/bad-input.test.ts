/** One case of each kind that mutated inputs have found. */
import { readFileSync } from "node:fs";
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { parseModule } from "@spv2gen/ir";
import { saveSnapshot } from "@spv2gen/ir/snapshot";
import { loadProgram, newTarget } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { expect, test } from "vitest";
import { compile } from "../src/index.ts";
import { computeShader } from "./compute-shader.ts";

const example = (name) => readFileSync(new URL(`../../../examples/${name}.spvasm`, import.meta.url), "utf8");
const copying = computeShader({
  body: `%p = OpAccessChain %pWord %in %u0 %id
    %x = OpLoad %u32 %p
    %q = OpAccessChain %pWord %out %u0 %id
    OpStore %q %x`,
});
const sources = {
  saxpy: example("saxpy"),
  vertex: example("rings/vert"),
  fragment: example("rings/frag"),
  compute: copying,
};

function edited(source, emit, from, to) {
  const text = new TextDecoder().decode(compile(sources[source], { device: "bmg", emit }).output);
  const changed = text.replaceAll(new RegExp(from, "g"), to);
  expect(changed).not.toBe(text);
  return changed;
}

test.each([
  ["fragment", "ir", '"modes:"', '"nodes:"', "shader.graphics.modes is missing or wrong"],
  ["fragment", "ir", '"resources:", !\\{\\}', '"resources:", i64 1', "shader.resources is missing or wrong"],
  ["fragment", "ir", '!"fragment"', '!"compute"', "shader.graphics is missing or wrong"],
  ["fragment", "ir", '!"fragment"', '!"vertex"', "only a fragment shader can have it"],
  ["fragment", "ir", /OUTPUT\.20\b/, "OUTPUT.2000", "cannot have this immediate"],
  ["compute", "ir", /GetBufferPtr\.1\b/, "GetBufferPtr.9", "cannot have this immediate"],
  ["fragment", "genisa", /"spv2gen-lowered-for"/, '"other"', "only lowered IR can have it"],
  ["fragment", "genisa", '"layout:"', '"other:"', "tables or inputs are not described"],
  ["fragment", "genisa", /pixelWord\.65620/, "pixelWord.99620", "pixelWord does not fit"],
  ["fragment", "genisa", /RTWrite\.8\./, "RTWrite.0.", "RTWrite does not fit"],
  ["fragment", "genisa", /RTWrite\.8\./, "RTWrite.136.", "RTWrite does not fit"],
  ["vertex", "genisa", '"elements:"', '"other:"', "state.vertex.elements is missing or wrong"],
  ["vertex", "genisa", /payloadLanes\.1\b/, "payloadLanes.100", "payloadLanes does not fit"],
  ["vertex", "genisa", /(URBWrite\S*)\(i1 true/, "$1(i1 false", "URBWrite does not fit"],
  ["saxpy", "ir", /addrspace\(1\)/, "addrspace(4)", "generic pointer"],
  ["saxpy", "ir", /GlobalId\.i64/, "PrivateBase.i64", "cannot have this immediate"],
])("a %s's %s with %s changed is refused", (source, emit, from, to, message) => {
  expect(() => compile(edited(source, emit, from, to), { device: "bmg" })).toThrow(message);
});

test("lowered IR cannot call a kernel", () => {
  const text = edited("compute", "genisa", /ret void/, "call void @compute.main()\n  ret void");
  expect(() => compile(text, { device: "bmg" })).toThrow("it calls a kernel");
});

test("a shader's variable must be in its type's storage class", () => {
  const text = copying.replace(/(%in = OpVariable \S+) StorageBuffer/, "$1 Input");
  expect(() => compile(text, { device: "bmg" })).toThrow("differ in storage class");
});

test("a component past the end of an input is undefined", () => {
  const text = new TextDecoder().decode(compile(example("rings/tese"), { device: "bmg", emit: "ir" }).output);
  const changed = text.replace(/(InputVec.*\n.*extractelement <4 x i32> %\w+, i32) \d/i, "$1 21");
  expect(changed).not.toBe(text);
  // The optimizer would fold it.
  const snapshot = saveSnapshot(parseModule(changed), "optimizer");
  expect(compile(snapshot, { device: "bmg", verify: true }).kernels).toHaveLength(1);
});

test.each(["tgllp", "mtl"])("a kernel may end in an endless loop on %s", (device) => {
  const text = "define spir_kernel void @k() {\nentry:\n  br label %top\ntop:\n  br label %top\n}";
  const loaded = loadProgram(compile(text, { device, verify: true }).output);
  expect(() => loaded.run({ global: [1], arguments: [], instructionBudget: 100 })).toThrow("has not ended");
});

test("a shader cannot use an image on a device that has none", () => {
  const text = computeShader({
    decorations: "OpDecorate %image DescriptorSet 0\nOpDecorate %image Binding 2",
    declarations: `%imageType = OpTypeImage %u32 1D 0 0 0 2 R32ui
      %imagePointer = OpTypePointer UniformConstant %imageType
      %image = OpVariable %imagePointer UniformConstant`,
    capabilities: "OpCapability Image1D",
    body: "%loaded = OpLoad %imageType %image\nOpImageWrite %loaded %id %id",
  });
  expect(compile(text, { device: "bmg" }).kernels).toHaveLength(1);
  expect(() => compile(text, { device: "pvc" })).toThrow("pvc has no images");
});

test("a binary's shader cannot ask for more local memory than there is", () => {
  const program = readZebin(compile(copying, { device: "bmg" }).output);
  const kernels = [{ ...program.kernels[0], localMemoryBytes: 2 ** 31 - 1 }];
  expect(() => loadProgram({ ...program, kernels }).dispatch({ groups: [1] })).toThrow("bytes of local memory");
});

test("a name that is not UTF-8 is refused", () => {
  const bytes = Buffer.from(edited("saxpy", "ir", "@saxpy", '@"größe"'), "latin1");
  expect(() => compile(bytes, { device: "bmg" })).toThrow("is not valid UTF-8");
});

test.each([0, 1 << 28])("a built-in input cannot have %i elements", (count) => {
  const text = `OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %mask
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %mask BuiltIn SampleMask
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %u32 = OpTypeInt 32 0
    %count = OpConstant %u32 ${count}
    %array = OpTypeArray %u32 %count
    %pArray = OpTypePointer Input %array
    %pWord = OpTypePointer Input %u32
    %mask = OpVariable %pArray Input
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %index = OpUndef %u32
    %p = OpAccessChain %pWord %mask %index
    %x = OpLoad %u32 %p
    OpReturn
    OpFunctionEnd`;
  expect(() => compile(text, { device: "bmg" })).toThrow(CompileError);
});

test("an integer of an odd width is refused as a parameter too", () => {
  const text = `define spir_kernel void @k(i33 %x, ptr addrspace(1) %p) {
    %wide = zext i33 %x to i64
    store i64 %wide, ptr addrspace(1) %p
    ret void
  }`;
  expect(() => compile(text, { device: "bmg" })).toThrow("i33 cannot be compiled");
});

test("a write to the URB may have its own address among its data", () => {
  const text = new TextDecoder().decode(compile(sources.vertex, { device: "skl", emit: "genisa" }).output);
  const changed = text.replace(
    /( *call void @GenISA_URBWrite\S*\(i1 true, i32 )(%\w+)/,
    "$1$2, i32 0, i32 0, i32 $2)\n$&",
  );
  expect(changed).not.toBe(text);
  expect(compile(changed, { device: "skl", verify: true }).kernels).toHaveLength(1);
});

test("alignment cannot make a small module's data huge", () => {
  const text = "@a = addrspace(1) global i32 1\n@b = addrspace(1) global i32 2, align 1073741824";
  expect(() => compile(text, { device: "bmg" })).toThrow("bytes in the initializers");
});

test("a lowered bindless handle must be the same in all lanes", () => {
  const handle = "%lane = call i32 @GenISA_simdLaneId()\n  %handle = call i64 @GenISA_bindlessHandle(i32 %lane)";
  const text = edited("saxpy", "genisa", /ret void/, `${handle}\n  ret void`);
  expect(() => compile(text, { device: "bmg" })).toThrow("may differ between lanes");
});

test("a lowered 2D block read must have such a descriptor", () => {
  const surface = "%s = call <8 x i32> @GenISA_block2dSurface.0(i64 0, i32 63, i32 0, i32 63)";
  const read = "%r = call i32 @GenISA_block2dRead.15(<8 x i32> %s, i32 0, i32 0, i64 0)";
  const text = edited("saxpy", "genisa", /ret void/, `${surface}\n${read}\nret void`);
  expect(() => compile(text, { device: "bmg" })).toThrow(/block2dRead.* is not lowered/);
});

test("a binary's tile image may claim any number of attachments", () => {
  const stages = [sources.vertex, example("rings/tesc"), example("rings/tese"), sources.fragment];
  const program = readZebin(compile(stages, { device: "bmg" }).output);
  const { shader } = program.kernels.at(-1);
  const resource =
    shader.resources.push({ kind: "color-attachment", name: "", set: 0, binding: 0, count: 2 ** 31 }) - 1;
  shader.bindingTable.push({ kind: "descriptor", resource, element: 0 });
  const target = newTarget({ width: 2, height: 2 });
  expect(loadProgram(program).draw({ target, vertexCount: 0, patchVertices: 1 }).statistics).toHaveProperty("fragment");
});

test("a binary's binding table has at most 256 entries", () => {
  const program = readZebin(compile(sources.saxpy, { device: "bmg" }).output);
  const [kernel] = program.kernels;
  const payload = kernel.payload.map((row) => (row.kind === "buffer" ? { ...row, binding: 2 ** 28 } : row));
  expect(() => readZebin(writeZebin({ ...program, kernels: [{ ...kernel, payload }] }))).toThrow("bti_value");
});
