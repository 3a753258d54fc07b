import { findDevice } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import { expect, test } from "vitest";
import { isArchive, isZebin, writeArchive, writeZebin } from "../src/index.ts";
import { readArchive } from "../src/read.ts";

function memberFor(device: string, extraBytes = 0) {
  const { ipVersion, productFamily } = findDevice(device);
  const code = new Uint8Array(16).fill(1);
  const kernels = [{ name: "k", code, simdWidth: 16, registerCount: 128, payload: [], usesPrintf: true }];
  return { device, zebin: Uint8Array.of(...writeZebin({ ipVersion, productFamily, kernels }), ...Array(extraBytes)) };
}

test("members of any length read back, each on a multiple of 8 bytes", () => {
  const members = ["skl", "tgllp", "dg2", "acm-g11", "0x7d55", "pvc", "BMG", "20.4.4"].map(memberFor);
  const archive = writeArchive(members);
  expect([isArchive(archive), isZebin(archive), isArchive(members[0]!.zebin)]).toEqual([true, false, false]);
  const read = readArchive(archive);
  expect(read.map(({ name }) => name).join(" ")).toBe(
    "64.9.0.9 64.12.0.0 64.dg2 64.12.56.5 64.12.71.4 64.12.60.7 64.bmg 64.20.4.4",
  );
  expect(read.map(({ zebin, ipVersion }) => [zebin, ipVersion, zebin.byteOffset % 8])).toEqual(
    members.map(({ zebin, device }) => [zebin, findDevice(device).ipVersion, 0]),
  );
});

test("the headers are those of ar", () => {
  const member = memberFor("bmg");
  expect(new TextDecoder().decode(writeArchive([member]).subarray(0, 136))).toBe(
    "!<arch>\n" +
      "pad_0/          0           0     0     644     8         `\n        " +
      `64.bmg/         0           0     0     644     ${String(member.zebin.length).padEnd(10)}\`\n`,
  );
});

test("a damaged archive is refused", () => {
  const archive = writeArchive([memberFor("bmg")]);
  for (const length of [0, 7, 9, 70, 100, 140, archive.length - 2])
    expect(() => readArchive(archive.subarray(0, length))).toThrow(CompileError);
  expect(() => readArchive(archive.with(56, 45))).toThrow(/header of an archive's member is damaged/);
});

test.each([
  ["skl", "1.39", 7, false],
  ["bmg", "1.73", 8, true],
])("the metadata for %s is what its driver knows", (device, version, threads, tellsOfPrintf) => {
  const text = new TextDecoder().decode(memberFor(device).zebin);
  expect(text).toContain(`version: '${version}'`);
  expect(text).toContain(`eu_thread_count: ${threads}\n`);
  expect(text.includes("has_printf_calls")).toBe(tellsOfPrintf);
});
