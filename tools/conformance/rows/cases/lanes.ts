/** The subgroup's shuffles and blocks, and the clock. All but the bindless buffers come from the extensions' cases. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import { bindlessHandleOf, loadProgram } from "@spv2gen/simulator";
import { kernelText } from "../../../../packages/compiler/test/ir-kernel.ts";
import { cases as blocks } from "../../extensions/cases/lanes-blocks.ts";
import { cases as groups } from "../../extensions/cases/lanes-groups.ts";
import { cases as shuffles } from "../../extensions/cases/lanes-shuffles.ts";
import { checkLaunches, spirvOf } from "../../extensions/run.ts";
import type { RowCase } from "../case.ts";

function fromExtension(name: string, rows: readonly Op[]): RowCase {
  const subject = [...blocks, ...groups, ...shuffles].find((each) => each.name === name)!;
  return {
    name,
    rows,
    source: (device) => spirvOf(subject, device),
    evidence: "values",
    restsOn: "IGC's binary of the same module",
    check: (binary, device) => checkLaunches(subject, device, binary),
  };
}

const bindlessBuffers: RowCase = {
  name: "blocks of bindless buffers",
  rows: [Op.SimdBlockReadBindless, Op.SimdBlockWriteBindless],
  source: kernelText(
    {},
    `%from = call i64 @GenISA_bindlessHandle.i64(i32 ${bindlessHandleOf(0)})
    %to = call i64 @GenISA_bindlessHandle.i64(i32 ${bindlessHandleOf(1)})
    %block = call <2 x i32> @GenISA_simdBlockReadBindless.v2i32(i64 %from, i32 4)
    call void @GenISA_simdBlockWriteBindless(i64 %to, i32 16, <2 x i32> %block)`,
  ),
  evidence: "values",
  check(binary) {
    const program = loadProgram(binary);
    const { simdWidth } = program.kernel();
    const from = Uint32Array.from({ length: 2 * simdWidth + 1 }, (_, index) => index + 1);
    const to = new Uint32Array(2 * simdWidth + 5);
    const bindless = [from, to].map((data) => ({ kind: "buffer" as const, data }));
    program.run({ global: [simdWidth], local: [simdWidth], arguments: [], bindless });
    assert.deepEqual([...to], [0, 0, 0, 0, ...from.subarray(1), 0]);
  },
};

export const cases: readonly RowCase[] = [
  fromExtension("four shuffles in 16 lanes", [Op.SimdShuffleDown, Op.SimdShuffleXor]),
  fromExtension("blocks of buffers in 16 lanes", [Op.SimdBlockRead, Op.SimdBlockWrite]),
  fromExtension("rows of an image in 16 lanes", [Op.SimdMediaBlockRead, Op.SimdMediaBlockWrite]),
  fromExtension("a clock that runs", [Op.CycleCounter]),
  bindlessBuffers,
];
