/** The `metadata` and `ir-only` extensions. */
import assert from "node:assert/strict";
import { readZebin } from "@spv2gen/binary/read";
import { type ExtensionCase, output } from "../case.ts";
import { kernelText } from "../kernel-text.ts";

const writes =
  (value: number): NonNullable<ExtensionCase["launch"]> =>
  () => ({ global: [1], arguments: [output(Uint32Array.of(value))] });

/** The host may write `%read`, which the kernel reads; nothing uses `%idle`. */
function hostAccess(
  extension: string,
  capability: string,
  declarations: string,
  shown: readonly string[] = [],
): ExtensionCase {
  return {
    name: extension,
    source: kernelText({
      extensions: [extension],
      capabilities: [capability],
      declarations: `${declarations}
        OpDecorate %read LinkageAttributes "_ZL4read" Export
        OpDecorate %read Constant
        OpName %idle "idle"
        %read = OpVariable %global_u32 CrossWorkgroup %u32_41
        %idle = OpVariable %global_u32 CrossWorkgroup %u32_5`,
      parameters: { out: "global_u32" },
      body: "%value = OpLoad %u32 %read\nOpStore %out %value",
    }),
    ir: { has: ["load i32, ptr addrspace(1) @_ZL4read", "!host.name", ...shown] },
    inspect(binary) {
      const { hostNames, globals } = readZebin(binary);
      assert.deepEqual(hostNames, [
        { symbol: "_ZL4read", hostName: "limits: read" },
        { symbol: "idle", hostName: "spare" },
      ]);
      assert.deepEqual(
        globals?.symbols?.map(({ name }) => name),
        ["_ZL4read", "idle"],
      );
    },
    launch: writes(41),
  };
}

const definition = (id: string, name: string, value: number): string => `
  OpDecorate %${id} LinkageAttributes "${name}" LinkOnceODR
  %${id} = OpFunction %u32 None %fn_u32
  %${id}Start = OpLabel
  OpReturnValue %u32_${value}
  OpFunctionEnd`;

const pipeTypes = "%reading = OpTypePipe ReadOnly\n%writing = OpTypePipe WriteOnly";

export const cases: readonly ExtensionCase[] = [
  hostAccess(
    "SPV_INTEL_global_variable_host_access",
    "GlobalVariableHostAccessINTEL",
    'OpDecorate %read HostAccessINTEL WriteINTEL "limits: read"\nOpDecorate %idle HostAccessINTEL ReadINTEL "spare"',
  ),
  hostAccess(
    "SPV_INTEL_global_variable_decorations",
    "GlobalVariableDecorationsINTEL",
    `OpDecorate %read HostAccessPreviewINTEL 1 "limits: read"
    OpDecorate %idle HostAccessPreviewINTEL 0 "spare"
    OpDecorate %idle InitModePreviewINTEL 1
    OpDecorate %idle ImplementInCSRINTEL 1`,
    ['"InitModePreviewINTEL", i64 1', '"ImplementInCSRINTEL", i64 1'],
  ),
  {
    name: "SPV_KHR_linkonce_odr",
    source: kernelText({
      extensions: ["SPV_KHR_linkonce_odr"],
      declarations:
        definition("first", "seven", 7) + definition("second", "seven", 7) + definition("third", "unused", 1),
      parameters: { out: "global_u32" },
      body: `%a = OpFunctionCall %u32 %first
        %b = OpFunctionCall %u32 %second
        %sum = OpIAdd %u32 %a %b
        OpStore %out %sum`,
    }),
    translated: { has: ["@seven("], lacks: ["@seven.1", "@unused"] },
    launch: writes(14),
  },
  {
    name: "SPV_KHR_non_semantic_info",
    source: kernelText({
      extensions: ["SPV_KHR_non_semantic_info"],
      declarations: `%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %unknown = OpExtInstImport "NonSemantic.Acme.Notes"
        %file = OpString "main.cl"
        %source = OpExtInst %void %debug DebugSource %file
        %remark = OpExtInst %void %unknown 9 %file`,
      parameters: { out: "global_u32" },
      body: `%line = OpExtInst %void %debug DebugLine %source %u32_12 %u32_12 %u32_3 %u32_3
        %note = OpExtInst %void %unknown 1 %id %out
        OpStore %out %u32_3`,
    }),
    ir: { has: ['!"main.cl", i64 12, i64 3'] },
    launch: writes(3),
  },
  {
    name: "SPV_INTEL_debug_module",
    source: kernelText({
      extensions: ["SPV_INTEL_debug_module"],
      capabilities: ["DebugInfoModuleINTEL"],
      declarations: `%debug = OpExtInstImport "OpenCL.DebugInfo.100"
        %file = OpString "shapes.f90"
        %name = OpString "geometry"
        %macros = OpString "-DFAST"
        %path = OpString "include/shapes"
        %none = OpExtInst %void %debug DebugInfoNone
        %source = OpExtInst %void %debug DebugSource %file
        %unit = OpExtInst %void %debug DebugCompilationUnit 65536 4 %source OpenCL_C
        %module = OpExtInst %void %debug DebugModuleINTEL %name %source !7 %unit %macros %path %none !0
        %described = OpExtInst %void %debug DebugFunction %name %none %source 9 1 %module %name FlagIsDefinition 9 %k`,
      parameters: { out: "global_u32" },
      body: "OpLine %file 10 1\nOpStore %out %u32_3",
    }),
    options: { lineTable: true },
    ir: { has: ['"DebugModuleINTEL", !"geometry", i64 7, !"-DFAST", !"include/shapes", i64 0, i64 1'] },
    inspect(binary) {
      // The module's entry, and within it the kernel's.
      assert(Buffer.from(binary).includes("\x03geometry\0\x07\0\0\0-DFAST\0include/shapes\0\0\x02k\0"));
      assert.equal(
        readZebin(binary, { lineTable: true }).kernels[0]!.lines?.some(({ source }) => source?.line === 10),
        true,
      );
    },
    launch: writes(3),
  },
  {
    name: "SPV_INTEL_blocking_pipes",
    source: kernelText({
      extensions: ["SPV_INTEL_blocking_pipes"],
      capabilities: ["Pipes", "BlockingPipesALTERA"],
      declarations: pipeTypes,
      parameters: { source: "reading", sink: "writing", packet: "global_u32" },
      body: `%place = OpPtrCastToGeneric %generic_u32 %packet
        OpReadPipeBlockingALTERA %source %place %u32_4 %u32_4
        OpWritePipeBlockingALTERA %sink %place %u32_4 %u32_4`,
    }),
    ir: { has: [/GenISA_pipe\.5946.*i32 4, i32 4/, /GenISA_pipe\.5947/] },
    refusal: /a blocking pipe of SPV_INTEL_blocking_pipes needs an FPGA/,
  },
  ...Object.entries({
    constant: [
      "%storage = OpConstantPipeStorage %storageType 4 4 8",
      "%pipe = OpCreatePipeFromPipeStorage %reading %storage",
    ],
    variable: ["%storage = OpVariable %global_u32 CrossWorkgroup", "%size = OpLoad %u32 %storage\nOpStore %out %size"],
  }).map(([kind, [declaration, body]]) => ({
    name: `SPV_INTEL_io_pipes on a ${kind}`,
    source: kernelText({
      extensions: ["SPV_INTEL_io_pipes"],
      capabilities: ["PipeStorage", "IOPipesALTERA"],
      declarations: `${pipeTypes}\n%storageType = OpTypePipeStorage\nOpDecorate %storage IOPipeStorageALTERA 3\n${declaration}`,
      parameters: { out: "global_u32" },
      body: body!,
    }),
    ir: { has: ['"IOPipeStorageALTERA", i64 3'] },
    refusal: /an I\/O pipe of SPV_INTEL_io_pipes needs an FPGA/,
  })),
];
