import { type Kernel, findDevice } from "@spv2gen/machine";
import { unpack } from "msgpackr";
import { expect, test } from "vitest";
import { writeZebin } from "../src/index.ts";
import { readSections } from "../src/read-elf.ts";
import { readZebin, shaderSectionSchema } from "../src/read.ts";

const { ipVersion, productFamily } = findDevice("bmg");
const plain = { code: new Uint8Array(192), simdWidth: 16, registerCount: 128, payload: [] };
const fragment: Kernel = {
  ...plain,
  name: "fragment.größe\n",
  scratchBytes: 2048,
  shader: {
    stage: "fragment",
    resources: [{ kind: "uniform-buffer", name: "lights", set: 1, binding: 2, count: 1 }],
    bindingTable: [
      { kind: "render-target", index: 0 },
      { kind: "descriptor", resource: 0, element: 0 },
    ],
    samplerTable: [],
    pushed: [{ resource: 0, element: 0, offset: 32, bytes: 64 }],
    dispatchStart: 3,
    pixel: {
      attributes: [{ varying: 3, flat: true }, { varying: "primitive-id" }],
      barycentrics: ["linear-pixel"],
      kills: true,
    },
  },
};
const binaryOf = (...kernels) => writeZebin({ ipVersion, productFamily, kernels });
const sectionOf = (binary, name) => readSections(binary).find((section) => section.name === name)?.content.bytes;
const changed = (fields) => binaryOf({ ...fragment, shader: { ...fragment.shader, ...fields } });

test("a shader reads back as it was written, beside a kernel", () => {
  const kernel = { ...plain, name: "fill" };
  expect(readZebin(binaryOf(kernel, fragment)).kernels).toEqual([kernel, fragment]);
});

test("the section is plain MessagePack that fits the schema, and the OpenCL driver's metadata leaves the shader out", () => {
  const binary = binaryOf(fragment);
  const section = unpack(sectionOf(binary, ".spv2gen.shaders"));
  expect(shaderSectionSchema.parse(section)).toEqual(section);
  expect(new TextDecoder().decode(sectionOf(binary, ".ze_info"))).not.toContain("fragment");
  expect(sectionOf(binaryOf({ ...plain, name: "fill" }), ".spv2gen.shaders")).toBeUndefined();
});

test.each([
  [{ pixel: undefined }, "the stage's own state is missing"],
  [{ resources: [] }, "names a resource that is not listed"],
  [{ dispatchStart: -1 }, "at shaders.0.shader.dispatchStart"],
])("the reader refuses %j", (fields, message) => {
  expect(() => readZebin(changed(fields))).toThrow(message);
});

test("a later version, and damage, are named", () => {
  const binary = binaryOf(fragment);
  const section = sectionOf(binary, ".spv2gen.shaders");
  section["version".length + 2] = 2;
  expect(() => readZebin(binary)).toThrow("has version 2");
  section[0] = 0xdf;
  expect(() => readZebin(binary)).toThrow("is not MessagePack");
});
