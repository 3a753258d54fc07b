import { describeExtensions } from "@spv2gen/compiler";
import { describeOpcodes } from "@spv2gen/ir";
import { type Device, devices, findDevice, ipVersionText } from "@spv2gen/machine";
import { kindsOfDevice } from "./device-kinds.ts";
import { type Cell, printRows } from "./table.ts";

/** JSON leaves out the encoding, which is a function. */
function listDevices(json: boolean): void {
  if (json) return printRows(devices, ["name"], json);
  const rows = devices.map(summaryOf);
  printRows(rows, Object.keys(rows[0]!), json);
}

function summaryOf(device: Device): Record<string, Cell> {
  const wideType = (isNative: boolean): string => (isNative ? "native" : "emulated");
  return {
    name: device.name,
    description: device.description,
    ip: ipVersionText(device.ipVersion),
    simd: device.simdWidths,
    registers: device.registerCounts,
    int64: wideType(device.hasInt64),
    double: wideType(device.hasDouble),
    images: device.hasImages,
    dpas: device.hasSystolic,
    group: device.maxGroupSize,
    local: `${device.maxLocalMemoryBytes / 1024}K`,
    aliases: device.aliases,
  };
}

const flags = ["modifiers", "sat", "pred", "condMod", "mathIntrinsic", "atomicIntrinsic", "regioning"] as const;

function listExtensions(json: boolean): void {
  if (json) return printRows(describeExtensions(devices), ["name"], json);
  const rows = describeExtensions(kindsOfDevice.map(findDevice));
  const cells = rows.map(({ name, support }): Record<string, string> => ({ name, ...support }));
  printRows(cells, ["name", ...kindsOfDevice], json);
}

export const listCommands: Readonly<Record<"devices" | "extensions" | "opcodes", (json: boolean) => void>> = {
  devices: listDevices,
  extensions: listExtensions,
  opcodes: (json) => printRows(describeOpcodes(), ["name", ...flags], json),
};
