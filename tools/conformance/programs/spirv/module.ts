/** Spells a program as SPIR-V assembly. */
import type { Program, Routine } from "../program.ts";
import { Declarations } from "./declarations.ts";
import { type ModuleParts, type Parameter, bodyLinesOf } from "./routine.ts";

export interface Spelled {
  readonly text: string;
  readonly parameters: readonly Parameter[];
}

function functionLines(routine: Routine, module: ModuleParts, isKernel: boolean): string[] {
  const { declarations, kernelParameters } = module;
  const body = bodyLinesOf(routine, module);
  const parameters = isKernel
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

export function spell({ kernel, local, declaresLocalSize, subgroupSize }: Program): Spelled {
  const declarations = new Declarations();
  const module: ModuleParts = { declarations, routines: new Set([kernel]), kernelParameters: new Map() };
  const functions: string[] = [];
  for (const routine of module.routines) functions.push(...functionLines(routine, module, routine === kernel));
  const modes = ["ContractionOff"];
  if (declaresLocalSize) modes.push(`LocalSize ${local.join(" ")}`);
  if (subgroupSize !== undefined) {
    modes.push(`SubgroupSize ${subgroupSize}`);
    declarations.capabilities.add("SubgroupDispatch");
  }
  const lines = [
    "; Version: 1.4",
    ...[...declarations.capabilities].map((capability) => `OpCapability ${capability}`),
    '%std = OpExtInstImport "OpenCL.std"',
    "OpMemoryModel Physical64 OpenCL",
    `OpEntryPoint Kernel %fn${kernel.id} "generated" ${declarations.interfaces.join(" ")}`,
    ...modes.map((mode) => `OpExecutionMode %fn${kernel.id} ${mode}`),
    "OpSource OpenCL_C 200000",
    ...declarations.decorations,
    ...declarations.lines,
    ...functions,
  ];
  return { text: `${lines.join("\n")}\n`, parameters: [...module.kernelParameters.values()] };
}
