import { readFileSync } from "node:fs";
import { zebinStage } from "@spv2gen/binary";
import { generate } from "@spv2gen/codegen";
import * as programSnapshots from "@spv2gen/codegen/snapshot";
import { compile } from "@spv2gen/compiler";
import { lower } from "@spv2gen/genisa";
import * as irSnapshots from "@spv2gen/ir/snapshot";
import { findDevice } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { assemble, reader } from "@spv2gen/reader";
import * as spirvSnapshots from "@spv2gen/reader/snapshot";
import { loadProgram } from "@spv2gen/simulator";
import { snapshotStages } from "@spv2gen/stage";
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

const inputs = ["saxpy.spvasm", "rings/frag.spvasm"];

test.each(
  snapshotStages.flatMap((stop) => inputs.flatMap((input) => ["bmg", "skl"].map((name) => [stop, input, name]))),
)("a snapshot after the %s resumes to the same bytes: %s on %s", (stop, input, name) => {
  const [spirv, device] = [example(input), findDevice(name)];
  const after = (stage: string, { saveSnapshot, loadSnapshot }, output) =>
    stage === stop ? loadSnapshot(saveSnapshot(output)) : output;
  const read = after("reader", spirvSnapshots, reader.run(spirv));
  const translated = after("translator", irSnapshots, translate({ target: device }).run(read));
  const optimized = after("optimizer", irSnapshots, optimize({ level: 1 }).run(translated));
  const lowered = after("genisa", irSnapshots, lower(device).run(optimized).module);
  const program = after("codegen", programSnapshots, generate().run(lower(device).run(lowered)));
  expect(zebinStage.run(program)).toEqual(compile(spirv, { device: name }).output);
});
