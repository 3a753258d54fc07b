import type {
  BufferArgument,
  ImageArgument,
  Kernel,
  LocalArgument,
  SamplerArgument,
  ValueArgument,
} from "@spv2gen/machine";

export interface ArgumentRow {
  readonly row: ValueArgument | BufferArgument | LocalArgument | ImageArgument | SamplerArgument;
  /** Of a value. */
  readonly size: number;
  readonly typeName: string;
}

/** One row of the payload for each of the kernel's arguments. */
export function argumentRows({ payload, argumentInfo = [] }: Kernel): ArgumentRow[] {
  const rows: ArgumentRow[] = [];
  for (const row of payload) {
    if (
      row.kind !== "value" &&
      row.kind !== "buffer" &&
      row.kind !== "local" &&
      row.kind !== "image" &&
      row.kind !== "sampler"
    )
      continue;
    const info = argumentInfo[row.index];
    const end = row.kind === "value" ? (row.sourceOffset ?? 0) + row.size : 0;
    rows[row.index] = {
      row,
      size: info?.size ?? Math.max(end, rows[row.index]?.size ?? 0),
      typeName: info?.typeName ?? "",
    };
  }
  return rows;
}
