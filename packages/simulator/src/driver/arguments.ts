/** What `clSetKernelArg` does: checks each argument against the kernel, and gives it a place. */
import {
  type ArgumentProperty,
  type Device,
  type Kernel,
  type PayloadArgument,
  type SamplerState,
  addressingModes,
  filterModes,
} from "@spv2gen/machine";
import { refuse, alignUp } from "@spv2gen/stage";
import { orders } from "../images/formats.ts";
import type { Sampler } from "../images/sampling.ts";
import { Surface } from "../images/surface.ts";
import { type Argument, bytesOf } from "../launch.ts";
import { type AddressSpace, type Region } from "../memory.ts";
import { argumentHandleOf } from "./handles.ts";

export interface BoundArguments {
  /** What the payload holds for the rows that belong to an argument. */
  readonly values: ReadonlyMap<PayloadArgument, bigint | Uint8Array>;
  readonly bindingTable: readonly (Region | Surface | undefined)[];
  readonly samplers: readonly (Sampler | undefined)[];
  readonly localMemoryBytes: number;
}

const kindNames = {
  value: "a value",
  buffer: "a buffer",
  local: "local memory",
  image: "an image",
  sampler: "a sampler",
};
const normalizedCoordinatesCode = 8;

export function propertyOf(
  { kind }: Pick<ArgumentProperty, "kind">,
  argument: Argument,
  surface: Surface | undefined,
): number | undefined {
  if (argument.kind === "buffer")
    return kind === "buffer_size" ? (argument.data?.byteLength ?? 0) : kind === "buffer_offset" ? 0 : undefined;
  if (argument.kind === "sampler") {
    const { addressing, filter, normalized } = argument;
    if (kind === "sampler_address") return addressingModes.indexOf(addressing);
    if (kind === "sampler_normalized") return normalized ? normalizedCoordinatesCode : 0;
    return kind === "sampler_snap_wa" ? -Number(addressing === "clamp_border" && filter === "nearest") : undefined;
  }
  if (argument.kind !== "image" || !surface) return undefined;
  const { size, dimensions, layered } = surface;
  const properties: Partial<Record<ArgumentProperty["kind"], number>> = {
    image_width: size[0]!,
    image_height: dimensions > 1 ? size[1]! : 0,
    image_depth: dimensions > 2 ? size[2]! : 0,
    image_array_size: layered ? size[dimensions]! : 0,
    image_channel_data_type: surface.channel.code,
    image_channel_order: orders[argument.order].code,
    image_num_mip_levels: argument.levels ?? 0,
    image_num_samples: 0,
  };
  return properties[kind];
}

export function bindArguments(
  kernel: Kernel,
  given: readonly Argument[],
  memory: AddressSpace,
  device: Device,
): BoundArguments {
  const invalid = (message: string): never => refuse("invalid", message, { function: kernel.name });
  const rows = kernel.payload.filter((row) => "index" in row).toSorted((a, b) => a.index - b.index);
  const count = Math.max((rows.at(-1)?.index ?? -1) + 1, kernel.argumentInfo?.length ?? 0);
  if (given.length !== count) invalid(`the kernel takes ${count} arguments, and ${given.length} were given`);
  const nameOf = (index: number): string => `argument ${index}`;
  const surfaces = given.map((argument, index) =>
    argument.kind === "image" ? new Surface(argument, nameOf(index)) : undefined,
  );
  const regions = new Map<ArrayBufferView, Region>();

  const values = new Map<PayloadArgument, bigint | Uint8Array>();
  const bindingTable: (Region | Surface | undefined)[] = [];
  const samplers: (SamplerState | undefined)[] = [];
  for (const sampler of kernel.inlineSamplers ?? []) samplers[sampler.samplerIndex] = sampler;
  const staticBytes = kernel.localMemoryBytes ?? 0;
  let localEnd = kernel.driverOffsetsLocalArguments ? staticBytes : 0;

  for (const row of rows) {
    const { index } = row;
    const name = nameOf(index);
    const expected = <Kind extends Argument["kind"]>(kind: Kind): Argument & { kind: Kind } => {
      const argument = given[index]!;
      if (argument.kind !== kind) invalid(`${name} must be ${kindNames[kind]}, not ${kindNames[argument.kind]}`);
      return argument as Argument & { kind: Kind };
    };
    if (row.kind === "value") {
      const bytes = bytesOf(expected("value").data);
      const start = row.sourceOffset ?? 0;
      const size = kernel.argumentInfo?.[index]?.size;
      // The host may leave out the padding of a three-element vector.
      const fits = size
        ? bytes.length === size || (bytes.length * 4 === size * 3 && kernel.argumentInfo[index]!.typeName.endsWith("3"))
        : start < bytes.length;
      if (!fits) invalid(`${name} has ${bytes.length} bytes, and the kernel takes ${size || start + row.size}`);
      values.set(row, bytes.subarray(start, start + row.size));
    } else if (row.kind === "buffer") {
      const { data } = expected("buffer");
      if (data && !regions.has(data)) regions.set(data, memory.map(name, bytesOf(data)));
      const region = data ? regions.get(data) : undefined;
      values.set(row, region?.address ?? 0n);
      if (row.binding !== undefined) bindingTable[row.binding] = region;
    } else if (row.kind === "local") {
      const { size } = expected("local");
      if (!Number.isInteger(size) || size <= 0) invalid(`${name} must have a positive whole size, not ${size}`);
      localEnd = alignUp(localEnd, row.alignment || 1);
      values.set(row, BigInt(localEnd));
      localEnd += size;
    } else if (row.kind === "image") {
      const { type } = expected("image");
      const fits = type === row.imageType || (type === "image_2d" && row.imageType.startsWith("image_2d_media"));
      if (!fits) invalid(`${name} must be an ${row.imageType}, not an ${type}`);
      if (row.binding !== undefined) bindingTable[row.binding] = surfaces[index];
      else values.set(row, BigInt(argumentHandleOf(index)));
    } else if (row.kind === "sampler") {
      const sampler = expected("sampler");
      if (!addressingModes.includes(sampler.addressing) || !filterModes.includes(sampler.filter))
        invalid(`${name} has the unknown mode ${sampler.addressing}, ${sampler.filter}`);
      if (row.samplerIndex >= 0) samplers[row.samplerIndex] = sampler;
    } else {
      values.set(
        row,
        BigInt(
          propertyOf(row, given[index]!, surfaces[index]) ??
            invalid(`${name} is ${kindNames[given[index]!.kind]}, which has no ${row.kind}`),
        ),
      );
    }
  }
  const localMemoryBytes = localEnd + (kernel.driverOffsetsLocalArguments ? 0 : staticBytes);
  if (localMemoryBytes > device.maxLocalMemoryBytes)
    invalid(
      `the launch needs ${localMemoryBytes} bytes of local memory, and ${device.name} has ${device.maxLocalMemoryBytes}`,
    );
  return { values, bindingTable, samplers, localMemoryBytes };
}
