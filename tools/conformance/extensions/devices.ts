import { type Device, findDevice } from "@spv2gen/machine";
import { kindsOfDevice } from "../../../packages/spv2gen/src/device-kinds.ts";

/** Every case runs on this one, if it can. */
const first = "bmg";

/** One device of each kind. `SPV2GEN_DEVICES` lists others, with commas between. */
export function testedDevices(): Device[] {
  return (process.env.SPV2GEN_DEVICES?.split(",") ?? [...new Set([first, ...kindsOfDevice])]).map(findDevice);
}
