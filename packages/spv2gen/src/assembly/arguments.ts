import type { ArgumentInfo, PayloadArgument } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { type Directive, reject } from "./directives.ts";

const pointerBytes = 8;
const dwordBytes = 4;
const scalarBytes: Readonly<Record<string, number>> = {
  char: 1,
  short: 2,
  half: 2,
  int: 4,
  float: 4,
  long: 8,
  double: 8,
};
const declaration = /^(?:(?:__)?(global|constant|local) )?(\w+)(?: ?(\*) ?| )(\w+)$/;

function bytesOf(typeName: string): number | undefined {
  const [, scalar, length = 1] = /^u?(char|short|half|int|float|long|double)(2|3|4|8|16)?$/.exec(typeName) ?? [];
  return scalar === undefined ? undefined : scalarBytes[scalar]! * (length === "3" ? 4 : Number(length));
}

/** Places an argument, declared as in OpenCL C, after the rows so far: aligned to its size, and at least to a dword. */
export function declaredArgument(
  directive: Directive,
  index: number,
  rows: readonly PayloadArgument[],
): [ArgumentInfo, PayloadArgument] {
  const [, space, type = "", star = "", name] = declaration.exec(directive.text.replaceAll(/\s+/g, " ")) ?? [];
  const size = star ? pointerBytes : bytesOf(type);
  if (size === undefined || Boolean(space) !== Boolean(star))
    return reject(directive, 'write a value as in "float4 scale", and a pointer as in "global int* data"');
  const info = { name, typeName: type + star, size, addressQualifier: `__${space ?? "private"}` };
  const end = rows.reduce((most, row) => ("offset" in row ? Math.max(most, row.offset + row.size) : most), 0);
  const place = { index, offset: alignUp(end, Math.max(size, dwordBytes)), size };
  if (space === "global" || space === "constant")
    return [info, { kind: "buffer", ...place, space, access: space === "global" ? "readwrite" : "readonly" }];
  return [
    info,
    space ? { kind: "local", ...place, alignment: bytesOf(type) ?? pointerBytes } : { kind: "value", ...place },
  ];
}
