import {
  FenceFlush,
  FenceScope,
  Opcode,
  decode,
  findDevice,
  lscFenceFlushOf,
  lscFenceScopeOf,
  LscOperation,
  lscOperationOf,
} from "@spv2gen/machine";
import { expect, test } from "vitest";
import { generateCode, kernelOf } from "./run.ts";

// The simulator's memory is always coherent, so only the messages can show this.
test.each([
  ["Device_Acquire", FenceScope.Gpu, FenceFlush.Invalidate],
  ["Device_Acquire_Release", FenceScope.Gpu, FenceFlush.Invalidate],
  ["Device_Release", FenceScope.Gpu, FenceFlush.None],
  ["Workgroup_Acquire_Release", FenceScope.Group, FenceFlush.None],
])("only an acquire from beyond the work-group drops the first-level cache: %s", (order, scope, flush) => {
  const [{ code }] = generateCode(kernelOf(`call void @GenISA_memoryfence.${order}_Global()\nret void`)).kernels;
  const fences = decode(code, findDevice("bmg"))
    .filter(({ opcode, descriptor }) => opcode === Opcode.Send && lscOperationOf(descriptor) === LscOperation.Fence)
    .map(({ descriptor }) => [lscFenceScopeOf(descriptor), lscFenceFlushOf(descriptor)]);
  expect(fences).toEqual([[scope, flush]]);
});
