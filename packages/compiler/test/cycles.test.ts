import { readFileSync } from "node:fs";
import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import { compile } from "../src/index.ts";

const saxpy = readFileSync(new URL("../../../examples/saxpy.spvasm", import.meta.url));

test("cycles are estimated only on request, and the code stays the same", () => {
  const [plain, estimated] = [false, true].map((estimateCycles) => compile(saxpy, { device: "bmg", estimateCycles }));
  expect(plain.kernels[0]).not.toHaveProperty("estimatedCycles");
  expect(estimated.output).toEqual(plain.output);
});

test("for one thread of code with no branch, the estimate is near the simulator's", () => {
  const { output, kernels } = compile(saxpy, { device: "bmg", estimateCycles: true });
  const buffer = () => ({ kind: "buffer", data: new Float32Array(4) });
  const { statistics } = loadProgram(output).run({
    global: [4],
    arguments: [{ kind: "value", data: new Float32Array([2]) }, buffer(), buffer()],
  });
  expect(kernels[0].estimatedCycles / statistics.cycles).toBeCloseTo(1, 1);
});
