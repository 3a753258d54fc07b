import {
  type ArgumentInfo,
  type Kernel,
  type Linkable,
  type PayloadArgument,
  argumentPropertyKinds,
  implicitArgumentKinds,
} from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { localIdsType } from "./format.ts";
import { environmentFlags, environmentNumbers } from "./environment.ts";
import type { ArgumentInfoEntry, KernelEntry, PayloadRow } from "./ze-info-schema.ts";

/** Leaves out what `Program` treats as absent, so that equal programs are equal objects. */
export function withoutDefaults<Fields extends object>(fields: Fields): Partial<Fields> {
  const present = Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return Object.fromEntries(present) as Partial<Fields>;
}

export function readKernel(
  entry: KernelEntry,
  code: Uint8Array,
  linkable: Linkable,
  argumentInfo: readonly ArgumentInfoEntry[],
): Kernel {
  const { name, execution_env: environment, user_attributes: attributes } = entry;
  const setting = (key: string, type: "number" | "boolean"): unknown => {
    const value = environment[key];
    if (value === undefined || typeof value === type) return value;
    return refuse("invalid", `.ze_info has a wrong value for ${key}`, { function: name });
  };
  const memory = (type: string, slot: number): number | undefined => {
    const buffer = entry.per_thread_memory_buffers.find((row) => row.type === type && row.slot === slot);
    return buffer && buffer.size * (buffer.is_simt_thread ? environment.simd_size : 1);
  };
  const [localIds] = entry.per_thread_payload_arguments;
  if (localIds && localIds.arg_type !== localIdsType(environment.simd_size))
    refuse("unsupported", `the per-thread argument ${localIds.arg_type}`, { function: name });
  const requiredGroupSize = environment.required_work_group_size;
  return {
    name,
    code,
    simdWidth: environment.simd_size,
    registerCount: environment.grf_count,
    payload: readPayload(entry),
    ...linkable,
    ...withoutDefaults({
      ...Object.fromEntries(environmentNumbers.map(([key, field]) => [field, setting(key, "number")])),
      ...Object.fromEntries(environmentFlags.map(([key, field]) => [field, setting(key, "boolean")])),
      driverOffsetsLocalArguments: environment.slm_alloc_mode === 1,
      scratchBytes: memory("scratch", 0),
      secondScratchBytes: memory("scratch", 1),
      privateBytes: memory("global", 0),
      requiredGroupSize: requiredGroupSize?.[0] ? requiredGroupSize : undefined,
      requiredSubgroupSize: attributes?.intel_reqd_sub_group_size,
      // The attribute only says that there is an order; the driver takes the order itself from the environment.
      walkOrder:
        attributes?.intel_reqd_workgroup_walk_order &&
        (environment.work_group_walk_order_dimensions ?? ([0, 1, 2] as const)),
      localIdBytes: localIds?.size,
      inlineSamplers: entry.inline_samplers.map((row) => ({
        samplerIndex: row.sampler_index,
        addressing: row.addrmode,
        filter: row.filtermode,
        normalized: row.normalized,
      })),
      argumentInfo: argumentInfo.toSorted((a, b) => a.index - b.index).map(readArgumentInfo),
    }),
  };
}

function readArgumentInfo(row: ArgumentInfoEntry): ArgumentInfo {
  const [typeName, size] = row.type_name.split(";");
  const qualifier = (text: string): string | undefined => (text === "NONE" ? undefined : text);
  return {
    typeName: typeName!,
    size: Number(size) || 0,
    addressQualifier: row.address_qualifier,
    ...withoutDefaults({
      name: row.name,
      accessQualifier: qualifier(row.access_qualifier),
      typeQualifiers: qualifier(row.type_qualifiers),
    }),
  };
}

function readPayload({
  name,
  payload_arguments: rows,
  binding_table_indices: bindings,
}: KernelEntry): PayloadArgument[] {
  const bindingOf = new Map(bindings.map((row) => [row.arg_index, row.bti_value]));
  // A bound buffer may have a second row, for its address; the two become one argument.
  const addressRows = new Map<number, PayloadRow>();
  for (const row of rows)
    if (row.arg_type === "buffer_address" || (row.arg_type === "arg_bypointer" && row.addrmode === "stateless"))
      addressRows.set(row.arg_index, row);
  const bound = new Set(rows.filter((row) => row.addrmode === "stateful").map((row) => row.arg_index));

  const readRow = (row: PayloadRow): PayloadArgument | undefined => {
    const { arg_type: type, offset, size, arg_index: index, access_type: access } = row;
    const implicit = implicitArgumentKinds.find((kind) => kind === type);
    const isBindless = row.addrmode === "bindless";
    if (offset < 0 || size < 0 || (isBindless && row.addrspace !== "image"))
      refuse("unsupported", `${type} is bindless or has no place in the payload`, { function: name });
    if (implicit) return { kind: implicit, offset, size, ...(row.bti_value >= 0 && { binding: row.bti_value }) };
    const property = argumentPropertyKinds.find((kind) => kind === type);
    if (!property && !["arg_byvalue", "arg_bypointer", "buffer_address"].includes(type))
      refuse("unsupported", `the payload argument ${type}`, { function: name });
    if (index < 0) refuse("invalid", `${type} does not say which argument it is for`, { function: name });
    if (property) return { kind: property, index, offset, size };
    if (type === "arg_byvalue")
      return {
        kind: "value",
        index,
        offset,
        size,
        ...withoutDefaults({ sourceOffset: Math.max(row.source_offset, 0) }),
      };
    if (addressRows.get(index) === row && bound.has(index)) return undefined;
    const binding = bindingOf.has(index) ? { binding: bindingOf.get(index) } : {};
    switch (row.addrspace) {
      case "local":
        return { kind: "local", index, offset, size, alignment: row.slm_alignment };
      case "image":
        return {
          kind: "image",
          index,
          imageType: row.image_type,
          access,
          ...(isBindless ? { offset, size } : binding),
        };
      case "sampler":
        return { kind: "sampler", index, samplerIndex: row.sampler_index };
      default: {
        const address = addressRows.get(index) ?? row;
        const space = row.addrspace === "constant" ? "constant" : "global";
        return { kind: "buffer", index, offset: address.offset, size: address.size, space, access, ...binding };
      }
    }
  };
  return rows.flatMap((row) => readRow(row) ?? []);
}
