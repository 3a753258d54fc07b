import { findDevice, maxGroupSizeFor } from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import { generateCode, kernelOf } from "./run.ts";

const writesItsIds = `
  %x = call i32 @GenISA_DCL_SystemValue.LocalId()
  %y = call i32 @GenISA_DCL_SystemValue.LocalId_1()
  %z = call i32 @GenISA_DCL_SystemValue.LocalId_2()
  %linear = call i32 @GenISA_DCL_SystemValue.LocalLinearId()
  %y1 = mul i32 %y, 1024
  %z1 = mul i32 %z, 1048576
  %xy = add i32 %x, %y1
  %xyz = add i32 %xy, %z1
  %offset = mul i32 %linear, 4
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  store i32 %xyz, ptr addrspace(1) %at, align 4
  ret void`;

const groups = [
  [64, 1, 1],
  [5, 3, 2],
  [8, 2, 2],
  [1, 1, 1023],
  [1, 1024, 1],
  [7, 11, 13],
  [341, 3, 1],
];

const launches = ["skl", "tgllp", "dg2", "pvc", "bmg"].flatMap((device) =>
  findDevice(device).simdWidths.flatMap((simd) =>
    groups
      .filter(([x, y, z]) => x * y * z <= maxGroupSizeFor(findDevice(device), simd, 128) && x * y * z <= 64 * simd)
      .map((local) => ({ device, simd, local })),
  ),
);

test.each(launches)("local ids of $local at SIMD$simd on $device", ({ device, simd, local }) => {
  const [x, y, z] = local;
  const out = new Uint32Array(x * y * z);
  loadProgram(generateCode(kernelOf(writesItsIds), { simd }, true, device)).run({
    global: local,
    local,
    arguments: [{ kind: "buffer", data: out }],
  });
  expect(out).toEqual(
    out.map((_, id) => (id % x) + (Math.floor(id / x) % y) * 1024 + Math.floor(id / (x * y)) * 1048576),
  );
});

test("a SIMD16 kernel asks the driver for at most one dimension of local ids", () => {
  const idBytes = (simd) => generateCode(kernelOf(writesItsIds), { simd }).kernels[0].localIdBytes;
  expect([idBytes(16), idBytes(32)]).toEqual([0, 192]);
});
