/** The rows that drivers may count on. `required.tsv` fixes each one's flags and devices, apart from the opcode table. */
import { readFileSync } from "node:fs";
import { type Op, describeOpcodes } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";

const deviceClasses = {
  all: (): boolean => true,
  graphics: (device: Device): boolean => device.hasGraphics,
  Gen9: (device: Device): boolean => !device.hasSoftwareScoreboard,
};

export interface RequiredRow {
  /** -1 if the opcode table lacks the row. */
  readonly op: Op;
  readonly name: string;
  readonly flags: readonly string[];
  readonly devices: keyof typeof deviceClasses;
}

const names = describeOpcodes().map(({ name }) => name);

export const requiredRows: readonly RequiredRow[] = readFileSync(new URL("required.tsv", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => {
    const [name, flags, devices] = line.split("\t") as [string, string, RequiredRow["devices"]];
    return { op: names.indexOf(name), name, flags: flags === "-" ? [] : flags.split(" "), devices };
  });

export const allowsRow = (device: Device, op: Op): boolean =>
  deviceClasses[requiredRows.find((row) => row.op === op)?.devices ?? "all"](device);
