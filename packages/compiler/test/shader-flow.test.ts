import type { Module } from "@spv2gen/ir";
import { describe, expect, test } from "vitest";
import { moduleText } from "../../translator/test/module-text.ts";
import { compile } from "../src/index.ts";
import { buffer, computeShader, load, write } from "./compute-shader.ts";
import { eachSample, fragmentSource, pixelInput, pixelNumbers, vertexText } from "./fragment-shader.ts";
import { colorsOf } from "./image-shader.ts";
import { shader } from "./stage-shader.ts";

describe.each(["bmg", "dg2", "skl"])("on %s", (device) => {
  test("a subgroup operation before a break has only the lanes that leave in that trip", () => {
    const out = new Uint32Array(8);
    const parts = {
      capabilities: "OpCapability GroupNonUniformBallot\nOpCapability GroupNonUniformArithmetic",
      declarations: "%bool = OpTypeBool",
      body: `%key = OpUMod %u32 %id %u3
        OpBranch %header
        %header = OpLabel
        %trip = OpPhi %u32 %u0 %entry %next %latch
        OpLoopMerge %after %latch None
        OpBranch %test
        %test = OpLabel
        %first = OpGroupNonUniformBroadcastFirst %u32 %u3 %key
        %isOwn = OpIEqual %bool %first %key
        OpBranchConditional %isOwn %leave %latch
        %leave = OpLabel
        %together = OpGroupNonUniformIAdd %u32 %u3 Reduce %id
        OpBranch %after
        %latch = OpLabel
        %next = OpIAdd %u32 %trip %u16
        OpBranch %header
        %after = OpLabel
        %sum = OpIAdd %u32 %together %trip
        ${write("sum", "%id")}`,
      size: 8,
    };
    load(parts, device).dispatch({ groups: [1], descriptors: [buffer(1, out)] });
    expect([...out]).toEqual([9, 28, 39, 9, 28, 39, 9, 28]);
  });

  /** As the inliner leaves a function that is past its budget. */
  const withCall = (body: string) => {
    const callee = `%callee = OpFunction %f32 None %unary
      %given = OpFunctionParameter %f32
      %start = OpLabel
      ${body}
      OpReturnValue %result
      OpFunctionEnd`;
    const source = fragmentSource({
      inputs: pixelInput,
      declarations: "%unary = OpTypeFunction %f32 %f32",
      body: `${pixelNumbers}
        %column = OpConvertUToF %f32 %x
        %row = OpConvertUToF %f32 %y
        %first = OpFunctionCall %f32 %callee %column
        %second = OpFunctionCall %f32 %callee %row
        %slope = OpDPdxFine %f32 %first
        %color = OpCompositeConstruct %f32x4 %first %second %slope %row`,
    });
    const keepCalls = (stage: string, output: unknown) => {
      if (stage === "translator") for (const func of (output as Module).functions) func.inlining = "never";
    };
    const pipeline = [vertexText(), moduleText(`${source}\n${callee}`, [])];
    return compile(pipeline, { device, verify: true, afterStage: keepCalls }).output;
  };

  test("a graphics stage calls a function that only computes", () => {
    expect(colorsOf(withCall("%result = OpFMul %f32 %given %given"))).toEqual(
      eachSample((x, y) => [x * x, y * y, 2 * (x & ~1) + 1, y]),
    );
  });

  test("it cannot call one that needs the stage", () => {
    expect(() => withCall("%result = OpDPdx %f32 %given")).toThrow(/too large to inline, and has GenISA_GradientX/);
  });
});

test.each([
  ["", 1],
  ["OpMemberDecorate %flag 0 Coherent", 2],
  ["OpMemberDecorate %flag 0 Volatile", 2],
])("with '%s', two loads through an address make %i", (decoration, loads) => {
  const text = computeShader({
    capabilities: "OpCapability PhysicalStorageBufferAddresses\nOpCapability Int64",
    decorations: `OpDecorate %flag Block\nOpMemberDecorate %flag 0 Offset 0\n${decoration}`,
    declarations: `%u64 = OpTypeInt 64 0\n%flag = OpTypeStruct %u32
      %pFlag = OpTypePointer PhysicalStorageBuffer %flag\n%pValue = OpTypePointer PhysicalStorageBuffer %u32`,
    body: `%address = OpUConvert %u64 %id\n%whole = OpConvertUToPtr %pFlag %address
      %member = OpAccessChain %pValue %whole %u0
      %before = OpLoad %u32 %member Aligned 4\n%later = OpLoad %u32 %member Aligned 4
      %product = OpIMul %u32 %before %later\n${write("product", "%id")}`,
  });
  const ir = new TextDecoder().decode(compile(text, { device: "bmg", emit: "ir" }).output);
  expect(ir.match(/= load/gi)).toHaveLength(loads);
});

test.each([
  ["IAdd", false],
  ["IMul", true],
])("on tgllp, a graphics stage clears the accumulator only if it changes it: %s", (operation, clears) => {
  const text = shader("Vertex", [], (s) =>
    s.store(
      s.make(operation, "u32", s.builtIn("VertexIndex"), s.builtIn("InstanceIndex")),
      s.output("u32", "Location 0"),
    ),
  );
  const code = new TextDecoder().decode(compile(text, { device: "tgllp", emit: "asm", verify: true }).output);
  expect(/mov \(16\|M0\) +acc0/.test(code)).toBe(clears);
});

test("debug information may refer ahead, and control flow may be promised to meet again", () => {
  const out = new Uint32Array(1);
  const extensions = ["non_semantic_info", "relaxed_extended_instruction", "subgroup_uniform_control_flow"];
  const parts = {
    capabilities: `${extensions.map((name) => `OpExtension "SPV_KHR_${name}"`).join("\n")}
      %notes = OpExtInstImport "NonSemantic.Notes"`,
    decorations: "OpExecutionMode %main SubgroupUniformControlFlowKHR",
    declarations: "%outer = OpExtInstWithForwardRefsKHR %void %notes 1 %last\n%last = OpExtInst %void %notes 2",
    body: `%inner = OpExtInstWithForwardRefsKHR %void %notes 1 %x\n%x = OpIAdd %u32 %id %u7\n${write("x", "%id")}`,
  };
  load(parts).dispatch({ groups: [1], descriptors: [buffer(1, out)] });
  expect([...out]).toEqual([7]);
});
