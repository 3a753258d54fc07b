import { expect, test } from "vitest";
import { deviceOfIpVersion, devices, findDevice, maxGroupSizeFor, tokensFor } from "../src/index.ts";
import { bmg } from "./samples.ts";

test.each(["bmg", "BMG", "bmg-g21", "bmg_g21_b0"])("%s is Battlemage", (name) => {
  expect(findDevice(name).ipVersion).toBe(0x05004000);
});

test.each([
  ["12.55.8", "dg2"],
  ["51232776", "dg2"],
  ["0x56A0", "dg2"],
  ["acm_g10", "dg2"],
  ["0xbd5", "pvc"],
  ["rpl-s", "adl-s"],
  ["9.0.9", "skl"],
])("%s is %s", (typed, name) => {
  expect(findDevice(typed).name).toBe(name);
});

test.each([
  ["icllp", "is Gen11"],
  ["0x8a52", "is Gen11"],
  ["11.2.0", "is Gen11"],
  ["cri", "is Xe3P"],
  ["35.10.4", "is Xe3P"],
  ["dg2-g10-a0", "is a stepping from before production"],
  ["12.55.0", "IP version 12.55.0 is not supported"],
  ["xe2", "names a family"],
  ["0x1234", "no device with PCI id 0x1234"],
])("%s is refused: %s", (typed, reason) => {
  expect(() => findDevice(typed)).toThrow(reason);
});

test("no two devices share a name, an IP version or a PCI id", () => {
  const keys = devices.flatMap(({ name, aliases, ipVersion, pciIds }) => [name, ...aliases, ipVersion, ...pciIds]);
  expect(new Set(keys).size).toBe(keys.length);
});

test.each(devices)("$name has a figure for each size of register file", (device) => {
  expect(device.registerCounts).toContain(128);
  for (const figures of [device.threadsPerUnit, device.tokenCounts, device.accumulatorCounts])
    expect(figures).toHaveLength(device.registerCounts.length);
});

test.each(["", "bmgg", "sklx", "constructor", "12.311.8", "12.55"])("there is no device named '%s'", (name) => {
  expect(() => findDevice(name)).toThrow("invalid: there is no device named");
});

test("a device is found by its IP version", () => {
  expect(devices.map(({ ipVersion }) => deviceOfIpVersion(ipVersion))).toEqual(devices);
  expect(() => deviceOfIpVersion(0x05010000)).toThrow("IP version 20.4.0 is not supported");
});

test("more registers mean more tokens and fewer threads", () => {
  expect([128, 256].map((registers) => tokensFor(bmg, registers))).toEqual([16, 32]);
  expect([128, 256].map((registers) => maxGroupSizeFor(bmg, 16, registers))).toEqual([1024, 512]);
  expect(maxGroupSizeFor(bmg, 32, 128)).toBe(1024);
});
