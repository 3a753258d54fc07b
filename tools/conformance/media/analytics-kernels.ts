/** A kernel for each row of video analytics, as IR and as the OpenCL C that makes Gen9's IGC send the same message. */
import { Op, opName, takesFilter } from "@spv2gen/ir";
import type { Argument } from "@spv2gen/simulator";
import { kernelText } from "../../../packages/compiler/test/ir-kernel.ts";
import { type MediaLaunch, image, lanes } from "./builder.ts";

export interface AnalyticsRow {
  readonly op: Op;
  /** IGC's built-in function, after `__builtin_IB_va_`. */
  readonly builtin: string;
  /** What IGC sends: the descriptor, and the last dword less the thread's number. */
  readonly descriptor: number;
  readonly mode: number;
  readonly sizes?: number;
  /** How many numbers each lane gets, if the reply does not go to local memory. */
  readonly rows?: number;
}

export const analyticsRows: readonly AnalyticsRow[] = [
  { op: Op.VaErode, builtin: "erode_64x4", descriptor: 0x41eb000, mode: 0x41800000 },
  { op: Op.VaDilate, builtin: "dilate_64x4", descriptor: 0x41eb000, mode: 0x51800000 },
  { op: Op.VaMinMaxFilter, builtin: "minmaxfilter_16x4_SLM", descriptor: 0x48eb000, mode: 0x30000000 },
  { op: Op.VaConvolve, builtin: "convolve_16x4_SLM", descriptor: 0x44eb000, mode: 0x10800000 },
  { op: Op.VaConvolveGRF16x1, builtin: "convolve_16x1", descriptor: 0x41eb000, mode: 0x14800000, rows: 1 },
  { op: Op.VaConvolveGRF16x4, builtin: "convolve_16x4", descriptor: 0x44eb000, mode: 0x10800000, rows: 4 },
  { op: Op.VaMinMax, builtin: "minmax", descriptor: 0x41eb000, mode: 0x24000000 },
  { op: Op.VaCentroid, builtin: "centroid", descriptor: 0x44eb000, mode: 0x75800000, sizes: 1 },
  { op: Op.VaBoolCentroid, builtin: "boolcentroid", descriptor: 0x42eb000, mode: 0x65800000, sizes: 2 },
  { op: Op.VaBoolSum, builtin: "boolsum", descriptor: 0x42eb000, mode: 0x65800000, sizes: 2 },
];

/** Each lane stores four dwords: its rows, or its share of 256 bytes of local memory that start as zeros. */
export function analyticsIr({ op, sizes = 0, rows }: AnalyticsRow): string {
  const operands = ["i64 %image", ...(takesFilter(op) ? ["i64 %filter"] : []), "float %u", "float %v"];
  operands.push(...["i32 %rows", "i32 %columns"].slice(0, sizes), ...(rows ? [] : ["ptr addrspace(3) @reply"]));
  const call = (type: string): string => `call ${type} @${opName(op)}.Plane(${operands.join(", ")})`;
  const inputs = ["float %u", "float %v", "i32 %rows", "i32 %columns"].map((input, index) => {
    const [type, name] = input.split(" ");
    return `${name}At = getelementptr i8, ptr addrspace(1) %in, i64 ${4 * index}
      ${name} = load ${type}, ptr addrspace(1) ${name}At, align 4`;
  });
  const type = rows === 1 ? "i32" : "<4 x i32>";
  const barrier =
    "call void @GenISA_memoryfence.Workgroup_Acquire_Release_Local()\ncall void @GenISA_threadgroupbarrier()";
  const throughMemory = `%share = getelementptr i8, ptr addrspace(3) @reply, i64 %offset
    store <4 x i32> zeroinitializer, ptr addrspace(3) %share, align 4
    ${barrier}
    ${call("void")}
    ${barrier}
    %result = load <4 x i32>, ptr addrspace(3) %share, align 4`;
  const body = `${inputs.join("\n")}
    %id64 = zext i32 %id to i64
    %offset = shl i64 %id64, 4
    ${rows ? `%result = ${call(type)}` : throughMemory}
    %mine = getelementptr i8, ptr addrspace(1) %out, i64 %offset
    store ${type} %result, ptr addrspace(1) %mine, align 4`;
  const parameters = { "%image": "image2d_t", "%filter": "sampler_t", "%in": "int*", "%out": "int*" };
  return `@reply = internal addrspace(3) global [256 x i8] undef, align 4\n${kernelText(parameters, body)}`;
}

/** IGC always uses the first image and sampler, and the start of local memory. */
export function analyticsC({ builtin, sizes, rows }: AnalyticsRow): string {
  const name = `__builtin_IB_va_${builtin}`;
  const type = rows === undefined ? "void" : rows > 1 ? `short${rows}` : "short";
  const parameters = [!rows && "local uchar *", "float2", sizes && "int2", "int", "int"].filter(Boolean);
  const operands = [!rows && "(local uchar *)reply", "as_float2(in[0])", sizes && "in[1]", "0", "0"].filter(Boolean);
  const call = `${name}(${operands.join(", ")})`;
  const throughMemory = `local int4 reply[16];
    reply[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ${call};
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = reply[id];`;
  return `${type} ${name}(${parameters.join(", ")});
    __attribute__((intel_reqd_sub_group_size(16)))
    kernel void k0(read_only image2d_t image, sampler_t filter, global int2 *in, global int4 *out) {
      int id = get_global_id(0);
      if (in[2].x) out[id] = read_imagei(image, filter, in[0]);
      ${rows === undefined ? throughMemory : rows > 1 ? `out[id] = convert_int4(${call});` : `out[id].x = ${call};`}
    }`;
}

export function analyticsLaunch(seed: number): MediaLaunch {
  const input = new Int32Array([0, 0, 1 + (seed % 8), 1 + ((seed * 5) % 15), 0, 0]);
  new Float32Array(input.buffer).set([(seed + 1) / 64, 0.75 - seed / 128]);
  const output = new Int32Array(4 * lanes);
  const sampler: Argument = { kind: "sampler", addressing: "clamp_edge", filter: "nearest", normalized: true };
  const buffers = [input, output].map((data): Argument => ({ kind: "buffer", data }));
  return { global: [lanes], local: [lanes], arguments: [image(), sampler, ...buffers], results: () => output };
}
