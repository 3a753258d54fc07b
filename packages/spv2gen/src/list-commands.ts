import { describeExtensions } from "@spv2gen/compiler";
import { describeOpcodes } from "@spv2gen/ir";
import { type Device, devices } from "@spv2gen/machine";
import { printRows } from "./table.ts";

function describeDevice(device: Device): Omit<Device, "layout"> {
  const { layout: _, ...features } = device;
  return features;
}

const flags = ["modifiers", "sat", "pred", "condMod", "mathIntrinsic", "atomicIntrinsic", "regioning"] as const;

export const listCommands: Readonly<Record<"devices" | "extensions" | "opcodes", (json: boolean) => void>> = {
  devices: (json) =>
    printRows(devices.map(describeDevice), ["name", "description", "simdWidths", "registerCounts", "aliases"], json),
  extensions: (json) => printRows(describeExtensions(), ["name", "status", "summary"], json),
  opcodes: (json) => printRows(describeOpcodes(), ["name", ...flags], json),
};
