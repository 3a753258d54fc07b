import { readFileSync } from "node:fs";
import { compile, describeExtensions } from "@spv2gen/compiler";
import { findDevice } from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import { compileForAcme, pixels } from "../../examples/driver-extension.ts";

const text = readFileSync(new URL("../../examples/driver-extension.spvasm", import.meta.url), "utf8");

test("the example's extension runs", () => {
  const data = Uint8Array.of(0, 255, 10, 7, 255, 255, 20, 8);
  loadProgram(compileForAcme(text, "bmg").output).run({ global: [1], arguments: [{ kind: "buffer", data }] });
  expect([...data.subarray(0, 4)]).toEqual([127, 255, 15, 7]);
});

test("it is known only to those who add it, and can be listed and forbidden like any other", () => {
  const options = { device: "bmg", extraExtensions: [pixels] };
  expect(() => compile(text, { device: "bmg" })).toThrow("SPV_ACME_pixels is unknown");
  expect(() => compile(text, { ...options, extensions: ["-SPV_ACME_pixels"] })).toThrow("forbidden");
  expect(() => compile(text.replace(/OpExtension.*/, ""), options)).toThrow("Acme.Pixels");
  expect(describeExtensions([findDevice("bmg")], options)).toContainEqual(
    expect.objectContaining({ name: "SPV_ACME_pixels", support: { bmg: "emulated" } }),
  );
});

test.each([
  ["%acme 1 %a %b", "%acme 1 %a", "two operands"],
  ["%acme 1 %a %b", "%acme 1 %a %first", "wrong type"],
  ["%acme 1 %a %b", "%acme 1 %a !9999", "not a value"],
  ["%acme 1", "%acme 2", "instruction 2 of Acme.Pixels"],
])("misuse is refused: %s as %s", (right, wrong, message) => {
  expect(() => compileForAcme(text.replace(right, wrong), "bmg")).toThrow(message);
});
