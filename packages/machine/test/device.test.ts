import { expect, test } from "vitest";
import { deviceOfIpVersion, devices, findDevice, maxGroupSizeFor, tokensFor } from "../src/index.ts";
import { bmg } from "./samples.ts";

test.each(["bmg", "BMG", "bmg-g21", "bmg_g21_b0"])("%s is Battlemage", (name) => {
  expect(findDevice(name).ipVersion).toBe(0x05004000);
});

test.each(["skl", "tgllp", "dg2", "acm-g10", "pvc", "lnl-m", "ptl-h", "xe3"])(
  "%s is refused as not supported",
  (name) => {
    expect(() => findDevice(name)).toThrow(`unsupported: device "${name}" is not supported yet; the devices are bmg`);
  },
);

test.each(["", "bmgg", "sklx", "constructor"])("there is no device named '%s'", (name) => {
  expect(() => findDevice(name)).toThrow("invalid: there is no device named");
});

test("a device is found by its IP version", () => {
  expect(devices.map(({ ipVersion }) => deviceOfIpVersion(ipVersion))).toEqual(devices);
  expect(() => deviceOfIpVersion(0x05010004)).toThrow("IP version 20.4.4 is not supported");
});

test("more registers mean more tokens and fewer threads", () => {
  expect([128, 256].map((registers) => tokensFor(bmg, registers))).toEqual([16, 32]);
  expect([128, 256].map((registers) => maxGroupSizeFor(bmg, 16, registers))).toEqual([1024, 512]);
  expect(maxGroupSizeFor(bmg, 32, 128)).toBe(1024);
});
