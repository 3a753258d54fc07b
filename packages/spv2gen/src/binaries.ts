import { isArchive, isZebin } from "@spv2gen/binary";
import { readArchive } from "@spv2gen/binary/read";
import { devices, findDevice, ipVersionText } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { UsageError } from "./failure.ts";

export const isCompiled = (input: Uint8Array): boolean => isZebin(input) || isArchive(input);

const nameOf = (ipVersion: number): string =>
  devices.find((device) => device.ipVersion === ipVersion)?.name ?? ipVersionText(ipVersion);

/** A zebin itself, or an archive's member for a device. */
export function zebinIn(input: Uint8Array, device: string | undefined): Uint8Array {
  if (!isArchive(input)) return input;
  const members = readArchive(input);
  if (members.length === 0) refuse("invalid", "the archive has no zebin");
  const choices = members.map(({ ipVersion }) => nameOf(ipVersion)).join(", ");
  if (device === undefined && members.length > 1)
    throw new UsageError(`--device is required for this archive, which has ${choices}`);
  const member = members.find(({ ipVersion }) => device === undefined || ipVersion === findDevice(device).ipVersion);
  return member?.zebin ?? refuse("invalid", `the archive has no binary for ${device}; it has ${choices}`);
}

export function checkCompiledFor(ipVersion: number, device: string | undefined): void {
  if (device !== undefined && findDevice(device).ipVersion !== ipVersion)
    refuse("invalid", `the binary is for ${nameOf(ipVersion)}, not ${device}`);
}
