import { type Device, findDevice } from "@spv2gen/machine";

/** One device of each kind. The first is the one that every case runs on, if it can. */
const names = ["bmg"];

/** `SPV2GEN_DEVICES` lists others, with commas between. */
export const testedDevices = (): Device[] => (process.env.SPV2GEN_DEVICES?.split(",") ?? names).map(findDevice);
