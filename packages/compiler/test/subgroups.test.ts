import { describe, expect, test } from "vitest";
import { buffer, load, write } from "./compute-shader.ts";

const lanes = 8;
const extension = (name: string, capability: string) => `OpCapability ${capability}\nOpExtension "${name}"`;

/** Each invocation's `%y`, in one subgroup of 8 lanes. */
function results(device: string, capabilities: string, body: string, declarations = "") {
  const out = new Uint32Array(lanes);
  const parts = {
    capabilities,
    declarations: `%bool = OpTypeBool\n%u32x4 = OpTypeVector %u32 4\n${declarations}`,
    body: `%isHigh = OpUGreaterThan %bool %id %u4\n${body}\n${write("y", "%id")}`,
    size: lanes,
  };
  load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out)] });
  return [...out];
}

describe.each(["bmg", "dg2", "tgllp", "skl"])("on %s", (device) => {
  test("a shader's ballot, and its reads of other invocations", () => {
    const body = `%ballot = OpSubgroupBallotKHR %u32x4 %isHigh
      %bits = OpCompositeExtract %u32 %ballot 0
      %next = OpIAdd %u32 %id %u1
      %first = OpSubgroupFirstInvocationKHR %u32 %next
      %sixth = OpSubgroupReadInvocationKHR %u32 %next %u5
      %both = OpIAdd %u32 %first %sixth
      %y = OpIAdd %u32 %bits %both`;
    const capabilities = extension("SPV_KHR_shader_ballot", "SubgroupBallotKHR");
    expect(results(device, capabilities, body)).toEqual(Array.from({ length: lanes }, () => 0xe0 + 1 + 6));
  });

  test.each([
    ["All", "%isHigh", 0],
    ["All", "%isLane", 1],
    ["Any", "%isHigh", 1],
    ["Any", "%isPast", 0],
    ["AllEqual", "%isHigh", 0],
    ["AllEqual", "%isPast", 1],
  ])("a shader's vote %s of %s is %i", (vote, operand, expected) => {
    const body = `%isLane = OpULessThan %bool %id %u8
      %isPast = OpLogicalNot %bool %isLane
      %holds = OpSubgroup${vote}KHR %bool ${operand}
      %y = OpSelect %u32 %holds %u1 %u0`;
    const capabilities = extension("SPV_KHR_subgroup_vote", "SubgroupVoteKHR");
    expect(results(device, capabilities, body)).toEqual(Array.from({ length: lanes }, () => expected));
  });

  test("a shader takes AMD's scan, swizzle and count of a 64-bit mask", () => {
    const capabilities = `OpCapability Int64\n${extension("SPV_AMD_shader_ballot", "Groups")}
      %amd = OpExtInstImport "SPV_AMD_shader_ballot"`;
    const declarations = `%u64 = OpTypeInt 64 0\n%evens = OpConstant %u64 0x5555555555555555
      %reversed = OpConstantComposite %u32x4 %u3 %u2 %u1 %u0`;
    const body = `%count = OpExtInst %u32 %amd MbcntAMD %evens
      %sum = OpGroupIAddNonUniformAMD %u32 %u3 InclusiveScan %count
      %y = OpExtInst %u32 %amd SwizzleInvocationsAMD %sum %reversed`;
    expect(results(device, capabilities, body, declarations)).toEqual([4, 2, 1, 0, 16, 12, 9, 6]);
  });
});
