import { expect, test } from "vitest";
import { summarize } from "../bench/summary.ts";

const cost = (wallMs, cpuMs, peakMb = 50) => ({ wallMs, cpuMs, peakMb });
const warm = (reader, codegen) => ({ cpuMs: reader + codegen, stageMs: { reader, codegen } });

test("the measures are sums, geometric means and maxima, with ocloc's start taken out of the warm one", () => {
  const tables = summarize({
    empty: { ours: cost(40, 40), ocloc: cost(30, 30), node: cost(25, 25) },
    batch: cost(90, 109),
    modules: [
      { name: "small", ours: cost(50, 50, 60), ocloc: cost(100, 130, 70), warm: warm(1, 1) },
      { name: "large", ours: cost(200, 200, 80), ocloc: cost(900, 930, 240), warm: warm(10, 40) },
      { name: "noise", ours: cost(100, 100), ocloc: cost(300, 30), warm: warm(1, 1) },
    ],
  });
  const [measures, stages, worst] = Object.values(tables);
  expect(measures).toMatchObject({
    batch: { spv2gen: 109, ocloc: 1090, "ocloc / spv2gen": 10 },
    warm: { spv2gen: 10, ocloc: 300, what: "CPU ms, geometric mean of 2" },
    cold: { spv2gen: 100, ocloc: 300 },
    memory: { spv2gen: 80, ocloc: 240 },
  });
  expect(stages).toEqual({ reader: { "wall ms": 12, "%": 22 }, codegen: { "wall ms": 42, "%": 78 } });
  expect(Object.keys(worst)).toEqual(["large", "small"]);
  expect(worst.large["slowest stage"]).toBe("codegen");
});
