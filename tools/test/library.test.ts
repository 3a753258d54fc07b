import { readFileSync } from "node:fs";
import { zebinStage } from "@spv2gen/binary";
import { generate } from "@spv2gen/codegen";
import { compile } from "@spv2gen/compiler";
import { lower } from "@spv2gen/genisa";
import type { Module } from "@spv2gen/ir";
import { loadSnapshot, saveSnapshot } from "@spv2gen/ir/snapshot";
import { findDevice } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { assemble, reader } from "@spv2gen/reader";
import { loadProgram } from "@spv2gen/simulator";
import { translate } from "@spv2gen/translator";
import { expect, test } from "vitest";
import { compileWithOwnPass } from "../../examples/own-pass.ts";

const example = (name: string) => assemble(readFileSync(new URL(`../../examples/${name}`, import.meta.url)));

test("the example's pass rounds the product", () => {
  const near = 1 + 2 ** -12;
  const resultOf = (binary: Uint8Array) => {
    const y = Float32Array.of(-1 - 2 ** -11);
    const x = { kind: "buffer", data: Float32Array.of(near) } as const;
    loadProgram(binary).run({ global: [1], arguments: [{ ...x, kind: "value" }, x, { kind: "buffer", data: y }] });
    return y[0];
  };
  expect(resultOf(compile(example("saxpy.spvasm"), { device: "bmg" }).output)).toBe(2 ** -24);
  expect(resultOf(compileWithOwnPass(example("saxpy.spvasm"), "bmg"))).toBe(0);
});

const stops = ["translator", "optimizer", "genisa"];
const inputs = ["saxpy.spvasm", "rings/frag.spvasm"];

test.each(stops.flatMap((stop) => inputs.flatMap((input) => ["bmg", "skl"].map((name) => [stop, input, name]))))(
  "a snapshot after the %s resumes to the same bytes: %s on %s",
  (stop, input, name) => {
    const [spirv, device] = [example(input), findDevice(name)];
    const after = (stage: string, module: Module) => (stage === stop ? loadSnapshot(saveSnapshot(module)) : module);
    const translated = after("translator", translate({ target: device }).run(reader.run(spirv)));
    const optimized = after("optimizer", optimize({ level: 1 }).run(translated));
    const lowered = after("genisa", lower(device).run(optimized).module);
    const output = zebinStage.run(generate().run(lower(device).run(lowered)));
    expect(output).toEqual(compile(spirv, { device: name }).output);
  },
);
