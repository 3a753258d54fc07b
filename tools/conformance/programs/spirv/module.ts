/** Spells a program as SPIR-V assembly. */
import type { Expression, Program, Routine } from "../program.ts";
import { Declarations } from "./declarations.ts";
import { type ModuleParts, type Parameter, bodyLinesOf } from "./routine.ts";
import { inVulkanTerms, shaderDeclarations, shaderHeading } from "./shader.ts";

export interface Spelled {
  readonly text: string;
  readonly parameters: readonly Parameter[];
}

function functionLines(routine: Routine, module: ModuleParts, takesArguments: boolean): string[] {
  const { declarations, kernelParameters } = module;
  const body = bodyLinesOf(routine, module);
  const parameters = takesArguments
    ? [...kernelParameters].map(([id, { type }]) => ({ id, type: declarations.type(type) }))
    : routine.parameters.map(({ id, type }) => ({ id: `%p${id}`, type: declarations.type(type) }));
  const result = declarations.type(routine.result);
  const signature = declarations.declare(["OpTypeFunction", result, ...parameters.map(({ type }) => type)].join(" "));
  return [
    `%fn${routine.id} = OpFunction ${result} ${routine.control} ${signature}`,
    ...parameters.map(({ id, type }) => `${id} = OpFunctionParameter ${type}`),
    ...body,
    "OpFunctionEnd",
  ];
}

function kernelHeading(
  { kernel, local, declaresLocalSize, subgroupSize }: Program,
  declarations: Declarations,
): string[] {
  const modes = ["ContractionOff"];
  if (declaresLocalSize) modes.push(`LocalSize ${local.join(" ")}`);
  if (subgroupSize !== undefined) {
    modes.push(`SubgroupSize ${subgroupSize}`);
    declarations.capabilities.add("SubgroupDispatch");
  }
  return [
    '%std = OpExtInstImport "OpenCL.std"',
    "OpMemoryModel Physical64 OpenCL",
    `OpEntryPoint Kernel %fn${kernel.id} "generated" ${declarations.interfaces.join(" ")}`,
    ...modes.map((mode) => `OpExecutionMode %fn${kernel.id} ${mode}`),
    "OpSource OpenCL_C 200000",
  ];
}

export function spell(program: Program): Spelled {
  const { kernel, isShader } = program;
  const declarations = isShader ? shaderDeclarations() : new Declarations(["Addresses", "Kernel", "Int64"]);
  const respell = isShader ? (expression: Expression) => inVulkanTerms(expression, program) : undefined;
  const module: ModuleParts = { declarations, respell, routines: new Set([kernel]), kernelParameters: new Map() };
  const functions = [];
  for (const routine of module.routines)
    functions.push(...functionLines(routine, module, routine === kernel && !isShader));
  const heading = isShader ? shaderHeading(program, module) : kernelHeading(program, declarations);
  const lines = [
    "; Version: 1.4",
    ...[...declarations.capabilities].map((capability) => `OpCapability ${capability}`),
    ...heading,
    ...declarations.decorations,
    ...declarations.lines,
    ...functions,
  ];
  return { text: `${lines.join("\n")}\n`, parameters: [...module.kernelParameters.values()] };
}
