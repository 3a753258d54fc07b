import assert from "node:assert/strict";
import type { Device } from "@spv2gen/machine";
import { type ExtensionCase, input } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import {
  type Exact,
  type Format,
  bfloat,
  decode,
  double,
  encode,
  exactOf,
  expectFloat,
  half,
  isNaN,
  order,
  sampleFloat,
  single,
  sum,
} from "../numbers/exact.ts";
import { keepsNaN, takenForHalf } from "../numbers/older-igc.ts";
import { type Expected, bytesOf, tableCase } from "../numbers/table.ts";

type Operation = "Add" | "Min" | "Max";

const formats = { f16: half, b16: bfloat, f32: single, f64: double } satisfies Record<string, Format>;
type FloatType = keyof typeof formats;

function declared(
  type: FloatType,
  operations: readonly Operation[],
): { extensions: string[]; capabilities: string[]; declarations: string } {
  const adds = operations.includes("Add");
  const family = `SPV_EXT_shader_atomic_float_${adds ? "add" : "min_max"}`;
  const kind = adds ? "Add" : "MinMax";
  if (type === "b16")
    return {
      extensions: [family, "SPV_KHR_bfloat16", "SPV_INTEL_shader_atomic_bfloat16"],
      capabilities: ["BFloat16TypeKHR", `AtomicBFloat16${kind}INTEL`],
      declarations: "%b16 = OpTypeFloat 16 BFloat16KHR",
    };
  const extensions = type === "f16" && adds ? [family, "SPV_EXT_shader_atomic_float16_add"] : [family];
  return { extensions, capabilities: [`AtomicFloat${type.slice(1)}${kind}EXT`], declarations: "" };
}

/** A quiet NaN is passed over, and either zero may be chosen. */
function updated(format: Format, operation: Operation, old: Exact, given: Exact): Expected {
  if (operation === "Add") return expectFloat(format, sum(old, given));
  if (order(old, given) === 0) return (actual) => order(decode(format, actual), old) === 0;
  return expectFloat(format, isNaN(given) || order(old, given) === (operation === "Min" ? -1 : 1) ? old : given);
}

function isOneMessage(device: Device, type: FloatType, operation: Operation): boolean {
  if (operation !== "Add") return type === "f32" || (type === "f16" && device.hasHalfAtomicMinMax);
  return type === "f32" ? device.hasFloatAtomicAdd : type === "f64" && device.hasDoubleAtomicAdd;
}

/** Each work-item has a place of its own, next to those of others, in global and in local memory. */
function valuesCase(type: FloatType, operations: readonly Operation[]): ExtensionCase {
  const format = formats[type];
  const rows = 64;
  const [a, b] = [1, 2].map((seed) => (row: number) => sampleFloat(format, seed, row, 10)) as [
    (row: number) => bigint,
    (row: number) => bigint,
  ];
  const { declarations, ...rest } = declared(type, operations);
  const places = operations.flatMap((operation) =>
    ["global", "local"].map((space) => ({ operation, space, name: space + operation })),
  );
  return tableCase({
    ...rest,
    name: `${operations.join(" and ")} of ${type}`,
    hardware: (device) => isOneMessage(device, type, operations[0]!),
    igcDiffers: (device) =>
      operations.includes("Add")
        ? undefined
        : type === "b16"
          ? takenForHalf(device)
          : type === "f64"
            ? keepsNaN(device)
            : undefined,
    rows,
    declarations: `${declarations}\n%slots = OpTypeArray %${type} %u32_${rows}\n%shared = OpVariable %local_slots Workgroup`,
    inputs: { a: { type, cell: a }, b: { type, cell: b } },
    outputs: Object.fromEntries(
      places.flatMap(({ operation, name }) => [
        [
          name,
          { type, cell: (row: number) => updated(format, operation, decode(format, a(row)), decode(format, b(row))) },
        ],
        [`${name}Old`, { type, cell: (row: number) => expectFloat(format, decode(format, a(row))) }],
      ]),
    ),
    body: `%slot = OpInBoundsAccessChain %local_${type} %shared %id
      ${places
        .map(({ operation, space, name }) => {
          const pointer = space === "local" ? "%slot" : `%${name}Address`;
          return `OpStore ${pointer} %a
            OpControlBarrier %u32_2 %u32_1 %u32_784
            %${name}Old = OpAtomicF${operation}EXT %${type} ${pointer} %u32_1 %u32_0 %b
            OpControlBarrier %u32_2 %u32_1 %u32_784
            %${name} = OpLoad %${type} ${pointer}
            OpControlBarrier %u32_2 %u32_1 %u32_784`;
        })
        .join("\n")}`,
  });
}

/** Work-items add 1 to two neighbours through a generic pointer, and each must see a count that no other does. */
function contendedCase(type: FloatType): ExtensionCase {
  const items = 96;
  const { declarations, ...rest } = declared(type, ["Add"]);
  const bits = (count: number): bigint => encode(formats[type], exactOf(BigInt(count)));
  return {
    name: `contended sums of ${type}`,
    hardware: (device) => isOneMessage(device, type, "Add"),
    source: kernelText({
      ...rest,
      declarations: `${declarations}\n%one = OpConstant %${type} 1`,
      parameters: { totals: `global_${type}`, seen: `global_${type}` },
      body: `%parity = OpBitwiseAnd %u64 %id %u64_1
        %which = OpIAdd %u64 %parity %u64_1
        %total = OpInBoundsPtrAccessChain %global_${type} %totals %which
        %generic = OpPtrCastToGeneric %generic_${type} %total
        %old = OpAtomicFAddEXT %${type} %generic %u32_1 %u32_0 %one
        %own = OpInBoundsPtrAccessChain %global_${type} %seen %id
        OpStore %own %old`,
    }),
    launch() {
      const totals = bytesOf(type, [7, 0, 100, 9].map(bits));
      const seen = bytesOf(
        type,
        Array.from({ length: items }, () => 0n),
      );
      const sorted = (bytes: Uint8Array): string[] =>
        Array.from({ length: items }, (_, item) =>
          bytes.subarray((item * bytes.length) / items, ((item + 1) * bytes.length) / items).join(),
        ).toSorted();
      const counts = Array.from({ length: items }, (_, item) => bits((item >> 1) + 100 * (item & 1)));
      const verify = (): void => {
        assert.deepEqual(totals, bytesOf(type, [7, items / 2, 100 + items / 2, 9].map(bits)));
        assert.deepEqual(sorted(seen), sorted(bytesOf(type, counts)));
      };
      return { global: [items], local: [32], arguments: [input(totals), input(seen)], verify };
    },
  };
}

export const cases: readonly ExtensionCase[] = (Object.keys(formats) as FloatType[]).flatMap((type) => [
  valuesCase(type, ["Add"]),
  valuesCase(type, ["Min", "Max"]),
  contendedCase(type),
]);
