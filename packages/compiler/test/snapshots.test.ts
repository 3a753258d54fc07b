import { readFileSync } from "node:fs";
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { loadSnapshot, saveSnapshot } from "@spv2gen/codegen/snapshot";
import { snapshotStageOf, snapshotStages } from "@spv2gen/stage";
import { expect, test } from "vitest";
import { compile } from "../src/index.ts";

const example = (name: string) => readFileSync(new URL(`../../../examples/${name}.spvasm`, import.meta.url));
const [saxpy, fragment] = [example("saxpy"), example("rings/frag")];
const stopped = (input, stopAfter) => compile(input, { device: "bmg", emit: "snapshot", stopAfter }).output;

test.each([saxpy, fragment, example("rings/vert")])(
  "input %# gives the same bytes with a stop after every stage",
  (input) => {
    const snapshot = snapshotStages.reduce((last, stage) => stopped(last, stage), input);
    expect(snapshotStageOf(snapshot)).toBe("codegen");
    expect(compile(snapshot, { device: "bmg" })).toEqual(compile(input, { device: "bmg" }));
  },
);

test.each([
  ["reader", "translator optimizer genisa codegen binary"],
  ["translator", "optimizer genisa codegen binary"],
  ["optimizer", "genisa codegen binary"],
  ["codegen", "binary"],
])("after the %s come: %s", (stage, rest) => {
  const stages: string[] = [];
  compile(stopped(saxpy, stage), { device: "bmg", afterStage: (name) => stages.push(name) });
  expect(stages.join(" ")).toBe(rest);
});

test("the reader's snapshots link", () => {
  const stages = [example("rings/vert"), example("rings/tesc"), example("rings/tese"), fragment];
  const snapshots = stages.map((stage) => stopped(stage, "reader"));
  expect(compile(snapshots, { device: "dg2" })).toEqual(compile(stages, { device: "dg2" }));
});

test.each([
  ["codegen", { device: "dg2" }, "holds code for bmg, not dg2"],
  ["codegen", { device: "bmg", emit: "ir" }, "codegen, which comes after optimizer"],
  ["genisa", { device: "dg2" }, "not lowered for dg2"],
  ["reader", { device: "bmg", stopAfter: "genisa" }, "stopAfter goes with a snapshot"],
])("a snapshot of %s is refused with %o", (stage, options, message) => {
  expect(() => compile(stopped(saxpy, stage), options)).toThrow(message);
});

test.each([
  [{ simdWidth: 7 }, "kernels.0.simdWidth is malformed"],
  [{ relocations: [{ offset: 1 << 20, kind: 1, symbol: "x" }] }, "kernels.0 is malformed"],
  [{ lines: [{ offset: 16 }, { offset: 0 }] }, "kernels.0 is malformed"],
])("a program with %j is refused", (fields, message) => {
  const program = loadSnapshot(stopped(saxpy, "codegen"));
  const snapshot = saveSnapshot({ ...program, kernels: [{ ...program.kernels[0], ...fields }] });
  expect(() => loadSnapshot(snapshot)).toThrow(message);
});

test.each([saxpy, fragment, example("rings/vert")])(
  "the zebin of input %# is written again as it was read",
  (input) => {
    for (const device of ["skl", "bmg"]) {
      const { output } = compile(input, { device });
      expect(writeZebin(readZebin(output))).toEqual(output);
    }
  },
);

test("IR serves another device, unless its translation asked about the device", () => {
  const asking = saxpy
    .toString()
    .replace("OpCapability Kernel", '$&\nOpCapability FunctionVariantsINTEL\nOpExtension "SPV_INTEL_function_variants"')
    .replace(/.*OpTypeFloat.*/, "$&\n%truth = OpTypeBool\n%isOld = OpSpecConstantArchitectureINTEL %truth 2 1 176 21");
  expect(compile(stopped(saxpy, "optimizer"), { device: "dg2" })).toEqual(compile(saxpy, { device: "dg2" }));
  expect(compile(stopped(asking, "optimizer"), { device: "bmg" })).toEqual(compile(asking, { device: "bmg" }));
  expect(() => compile(stopped(asking, "optimizer"), { device: "dg2" })).toThrow("translated for bmg, not dg2");
});
