import { accessModes, addressingModes, filterModes, imageTypes } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { parseDocument } from "yaml";
import * as z from "zod/mini";

// Every value is parsed as text, as the driver does: a kernel may be called `null` or `true`.
const integer = z.pipe(
  z.string().check(z.regex(/^(-1|\d{1,10})$/, "expected a whole number")),
  z.transform((text) => Number(text)),
);
const amount = integer.check(z.refine((value) => value >= 0 && value < 2 ** 31, "expected a 31-bit size"));
/** The driver keeps payload offsets and argument numbers in 16 bits. */
const short = integer.check(z.refine((value) => value < 2 ** 16, "expected a 16-bit number"));
const flag = z.stringbool();
const triple = z.tuple([amount, amount, amount]);
const listOf = <Entry extends z.ZodMiniType>(entry: Entry): z.ZodMiniType<z.output<Entry>[]> =>
  z.prefault(
    z.pipe(
      z.transform((value: unknown) => (value === "" ? [] : value)),
      z.array(entry),
    ),
    [],
  );

const payloadRow = z.object({
  arg_type: z.string(),
  offset: z.prefault(short, "-1"),
  size: z.prefault(short, "0"),
  arg_index: z.prefault(short, "-1"),
  addrmode: z.optional(z.string()),
  addrspace: z.optional(z.string()),
  access_type: z.prefault(z.enum(accessModes), "readwrite"),
  sampler_index: z.prefault(short, "-1"),
  bti_value: z.prefault(short, "-1"),
  source_offset: z.prefault(short, "0"),
  slm_alignment: z.prefault(amount, "16"),
  image_type: z.prefault(z.enum(imageTypes), "image_2d"),
});

const kernel = z.object({
  name: z.string(),
  user_attributes: z.optional(
    z.object({ intel_reqd_sub_group_size: z.optional(amount), intel_reqd_workgroup_walk_order: z.optional(triple) }),
  ),
  execution_env: z.catchall(
    z.object({
      simd_size: amount,
      grf_count: amount,
      slm_alloc_mode: z.optional(amount),
      required_work_group_size: z.optional(triple),
      work_group_walk_order_dimensions: z.optional(triple),
    }),
    z.union([amount, flag, z.unknown()]),
  ),
  payload_arguments: listOf(payloadRow),
  per_thread_payload_arguments: listOf(z.object({ arg_type: z.string(), size: amount })),
  binding_table_indices: listOf(
    z.object({
      bti_value: amount.check(z.refine((entry) => entry < 2 ** 8, "expected an 8-bit number")),
      arg_index: amount,
    }),
  ),
  per_thread_memory_buffers: listOf(
    z.object({
      type: z.enum(["global", "scratch"]),
      size: amount,
      slot: z.prefault(amount, "0"),
      is_simt_thread: z.optional(flag),
    }),
  ),
  inline_samplers: listOf(
    z.object({
      sampler_index: amount,
      addrmode: z.enum(addressingModes),
      filtermode: z.enum(filterModes),
      normalized: z.prefault(flag, "false"),
    }),
  ),
});

const argumentInfo = z.object({
  index: amount,
  name: z.optional(z.string()),
  address_qualifier: z.string(),
  access_qualifier: z.string(),
  type_name: z.string(),
  type_qualifiers: z.string(),
});

const zeInfo = z.object({
  kernels: listOf(kernel),
  functions: listOf(z.object({ execution_env: z.object({ barrier_count: z.prefault(amount, "0") }) })),
  global_host_access_table: listOf(z.object({ device_name: z.string(), host_name: z.string() })),
  kernels_misc_info: listOf(z.object({ name: z.string(), args_info: listOf(argumentInfo) })),
});

export type ZeInfo = z.infer<typeof zeInfo>;
export type KernelEntry = z.infer<typeof kernel>;
export type PayloadRow = z.infer<typeof payloadRow>;
export type ArgumentInfoEntry = z.infer<typeof argumentInfo>;

export function parseZeInfo(text: string): ZeInfo {
  // The search for repeated keys takes quadratic time.
  const document = parseDocument(text, {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  const [error] = document.errors;
  if (error) refuse("invalid", `.ze_info is not YAML: ${error.message}`);
  let content: unknown;
  try {
    content = document.toJS({ maxAliasCount: 0 });
  } catch {
    refuse("invalid", ".ze_info uses YAML aliases, which the driver cannot read");
  }
  const result = zeInfo.safeParse(content);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  return refuse("invalid", `.ze_info has a wrong or missing value at ${path.join(".") || "its top"}: ${message}`);
}
