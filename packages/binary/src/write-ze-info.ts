import {
  type ArgumentInfo,
  type InlineSampler,
  type Kernel,
  type PayloadArgument,
  type Program,
  type Triple,
  devices,
} from "@spv2gen/machine";
import { checkLimit } from "@spv2gen/stage";
import { localIdsType } from "./format.ts";
import { environmentFlags, environmentNumbers } from "./environment.ts";
import { isPlain, nameScalar, scalar } from "./scalars.ts";

/** Older versions make the driver rebuild a program for Xe3. */
const currentVersion = "1.73";
/** Gen9's drivers end at this version, and warn of a later one and of each key that came with it. */
const legacyVersion = "1.39";
const laterFlags = new Set(["has_printf_calls"]);
const firstCurrentIpVersion = 12 << 22;

const isLegacy = ({ ipVersion }: Program): boolean => ipVersion < firstCurrentIpVersion;
export const zeInfoVersionOf = (program: Program): string => (isLegacy(program) ? legacyVersion : currentVersion);

/** The `.ze_info` section. `kernels` includes the one that stands for the shared functions. */
export function writeZeInfo(program: Program, kernels: readonly Kernel[]): string {
  let text = `---\nversion: '${zeInfoVersionOf(program)}'\nkernels:\n`;
  for (const kernel of kernels) text += kernelEntry(program, kernel);
  const { functions } = program;
  if (functions?.symbols?.length) {
    text += "functions:\n";
    for (const { name } of functions.symbols) {
      text += `  - name: ${nameScalar(name)}\n    execution_env:\n      grf_count: ${functions.registerCount}\n`;
      text += `      simd_size: ${functions.simdWidth}\n      barrier_count: ${functions.barrierCount ?? 0}\n`;
    }
  }
  if (program.hostNames?.length) text += "global_host_access_table:\n";
  for (const { symbol, hostName } of program.hostNames ?? [])
    text += `  - device_name: ${nameScalar(symbol)}\n    host_name: ${nameScalar(hostName)}\n`;
  // The driver matches these names with their quotes on, and fails the whole build if one has no kernel.
  const described = kernels.filter((kernel) => kernel.argumentInfo?.length && isPlain(kernel.name));
  if (described.length > 0) text += "kernels_misc_info:\n";
  for (const { name, argumentInfo } of described)
    text += `  - name: ${name}\n${list("args_info", argumentInfo!.map(argumentInfoEntry))}`;
  return `${text}...\n`;
}

/** Goes between the keys of one entry of a kernel's list. */
const and = "\n        ";

function list(key: string, entries: readonly string[]): string {
  return entries.length === 0 ? "" : `    ${key}:\n      - ${entries.join("\n      - ")}\n`;
}

function setting(key: string, value: number | boolean | Triple | undefined): string {
  if (!value) return "";
  return `      ${key}: ${typeof value === "object" ? `[ ${value.join(", ")} ]` : value}\n`;
}

function kernelEntry(program: Program, kernel: Kernel): string {
  const attributes =
    setting("intel_reqd_sub_group_size", kernel.requiredSubgroupSize) +
    setting("intel_reqd_workgroup_walk_order", kernel.walkOrder) +
    setting("reqd_work_group_size", kernel.requiredGroupSize);
  const localIds = kernel.localIdBytes
    ? [`arg_type: ${localIdsType(kernel.simdWidth)}${and}offset: 0${and}size: ${kernel.localIdBytes}`]
    : [];
  const bindings: string[] = [];
  for (const argument of kernel.payload) {
    if ("offset" in argument) checkLimit("payloadBytes", argument.offset + argument.size, { function: kernel.name });
    if ("index" in argument && "binding" in argument && argument.binding !== undefined)
      bindings.push(`bti_value: ${argument.binding}${and}arg_index: ${argument.index}`);
  }
  return (
    `  - name: ${nameScalar(kernel.name)}\n` +
    (attributes && `    user_attributes:\n${attributes}`) +
    `    execution_env:\n${environment(program, kernel)}` +
    list("payload_arguments", kernel.payload.flatMap(payloadEntries)) +
    list("per_thread_payload_arguments", localIds) +
    list("binding_table_indices", bindings) +
    list("per_thread_memory_buffers", memoryEntries(kernel)) +
    list("inline_samplers", kernel.inlineSamplers?.map(samplerEntry) ?? [])
  );
}

function environment(program: Program, kernel: Kernel): string {
  let text = "";
  for (const [key, field] of environmentNumbers) text += setting(key, kernel[field]);
  for (const [key, field] of environmentFlags)
    if (!isLegacy(program) || !laterFlags.has(key)) text += setting(key, kernel[field]);
  const device = devices.find(({ ipVersion }) => ipVersion === program.ipVersion);
  const bindsBuffers = kernel.payload.some((argument) => argument.kind === "buffer" && argument.binding !== undefined);
  return (
    text +
    setting("eu_thread_count", device?.threadsPerUnit[device.registerCounts.indexOf(kernel.registerCount)]) +
    setting("disable_mid_thread_preemption", true) +
    setting("subgroup_independent_forward_progress", true) +
    setting("has_4gb_buffers", !bindsBuffers) +
    setting("slm_alloc_mode", Number(kernel.driverOffsetsLocalArguments)) +
    setting("required_work_group_size", kernel.requiredGroupSize) +
    setting("work_group_walk_order_dimensions", kernel.walkOrder) +
    setting("spill_size", kernel.scratchBytes) +
    setting("private_size", kernel.secondScratchBytes)
  );
}

function payloadEntries(argument: PayloadArgument): string | string[] {
  const row = (type: string, offset: number, size: number): string =>
    `arg_type: ${type}${and}offset: ${offset}${and}size: ${size}` +
    ("index" in argument ? `${and}arg_index: ${argument.index}` : "");
  const pointer = (offset: number, size: number, mode: string, space: string, access: string): string =>
    `${row("arg_bypointer", offset, size)}${and}addrmode: ${mode}${and}addrspace: ${space}${and}access_type: ${access}`;
  switch (argument.kind) {
    case "value":
      return `${row("arg_byvalue", argument.offset, argument.size)}${and}source_offset: ${argument.sourceOffset ?? 0}`;
    case "buffer": {
      const { offset, size, space, access, binding } = argument;
      const stateless = size > 0 || binding === undefined ? [pointer(offset, size, "stateless", space, access)] : [];
      return binding === undefined ? stateless : [pointer(0, 0, "stateful", space, access), ...stateless];
    }
    case "local":
      return `${pointer(argument.offset, argument.size, "slm", "local", "readwrite")}${and}slm_alignment: ${argument.alignment}`;
    case "image": {
      const { access, imageType } = argument;
      const { offset, size } = "offset" in argument ? argument : { offset: 0, size: 0 };
      return `${pointer(offset, size, size > 0 ? "bindless" : "stateful", "image", access)}${and}image_type: ${imageType}`;
    }
    case "sampler":
      return `${pointer(0, 0, "stateful", "sampler", "readwrite")}${and}sampler_index: ${argument.samplerIndex}${and}sampler_type: texture`;
    default: {
      const binding = "binding" in argument ? argument.binding : undefined;
      return (
        row(argument.kind, argument.offset, argument.size) +
        (binding === undefined ? "" : `${and}bti_value: ${binding}`)
      );
    }
  }
}

function memoryEntries({ scratchBytes, secondScratchBytes, privateBytes }: Kernel): string[] {
  const entries: string[] = [];
  if (scratchBytes) entries.push(`type: scratch${and}usage: spill_fill_space${and}size: ${scratchBytes}`);
  if (secondScratchBytes)
    entries.push(`type: scratch${and}usage: private_space${and}size: ${secondScratchBytes}${and}slot: 1`);
  if (privateBytes) entries.push(`type: global${and}usage: private_space${and}size: ${privateBytes}`);
  return entries;
}

function samplerEntry({ samplerIndex, addressing, filter, normalized }: InlineSampler): string {
  return `sampler_index: ${samplerIndex}${and}addrmode: ${addressing}${and}filtermode: ${filter}${and}normalized: ${normalized}`;
}

/** Argument information only describes, so what the driver cannot read is left out and not refused. */
function argumentInfoEntry(info: ArgumentInfo, index: number): string {
  const qualifier = (text = ""): string => (isPlain(text) ? text : "NONE");
  const type =
    (info.typeName.includes(";") ? undefined : scalar(`${info.typeName};${info.size}`)) ?? `'__opaque;${info.size}'`;
  return (
    `index: ${index}` +
    (isPlain(info.name ?? "") ? `${and}name: ${info.name}` : "") +
    `${and}address_qualifier: ${qualifier(info.addressQualifier)}${and}access_qualifier: ${qualifier(info.accessQualifier)}` +
    `${and}type_name: ${type}${and}type_qualifiers: ${qualifier(info.typeQualifiers)}`
  );
}
