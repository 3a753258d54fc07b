import { printModule } from "@spv2gen/ir";
import { loadSnapshot, saveSnapshot } from "@spv2gen/ir/snapshot";
import { CompileError, isSnapshot } from "@spv2gen/stage";
import fc from "fast-check";
import { Packr } from "msgpackr";
import { expect, test } from "vitest";
import { samples } from "./samples.ts";

const packr = new Packr({ useRecords: false, mapsAsObjects: true });
const saved = saveSnapshot(samples.edges!());

/** The snapshot with its document edited, under a checksum that is right. */
function edited(edit: (document: ReturnType<typeof packr.unpack>) => void, version = saved[9]): Uint8Array {
  const document = packr.unpack(saved.slice(10));
  edit(document);
  const body = Uint8Array.of(saved[8], version, ...packr.pack(document));
  const checksum = body.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  return Uint8Array.of(...saved.subarray(0, 4), ...new Uint8Array(Int32Array.of(checksum).buffer), ...body);
}

test.each(Object.keys(samples))("the sample of %s loads as it was saved", (name) => {
  const module = samples[name]!();
  const bytes = saveSnapshot(module);
  expect(isSnapshot(bytes)).toBe(true);
  expect(printModule(loadSnapshot(new Uint8Array([0, ...bytes]).subarray(1)))).toBe(printModule(module));
});

test("operations are stored by name", () => {
  const renamed = edited(
    (document) => (document.operations.find(([row]: string[]) => row === "Unreachable")[0] = "Ret"),
  );
  expect(printModule(loadSnapshot(renamed))).toContain("ret void");
  expect(() => loadSnapshot(edited((document) => (document.operations[0][0] = "Novel")))).toThrow(
    /unknown operation: Novel/,
  );
});

test("another version, another shape and other files are refused", () => {
  expect(() => loadSnapshot(edited(() => {}, 99))).toThrow(/version 99/);
  expect(() => loadSnapshot(edited((document) => (document.functions[0].name = 3)))).toThrow(
    /functions.0.name is malformed/,
  );
  expect(() => loadSnapshot(new TextEncoder().encode("define"))).toThrow(/not a snapshot/);
});

test("any flipped bit and any cut is a diagnostic", () => {
  for (let at = 0; at < saved.length; at++) {
    expect(() => loadSnapshot(saved.with(at, saved[at]! ^ (1 << (at % 8))))).toThrow(CompileError);
    expect(() => loadSnapshot(saved.subarray(0, at))).toThrow(CompileError);
  }
});

test("wrong code under a right checksum is a diagnostic, or valid IR", () => {
  const property = fc.property(fc.nat(), fc.oneof(fc.integer({ min: -3, max: 12 }), fc.integer()), (at, word) => {
    const bytes = edited(({ functions: [{ code }] }) =>
      code.set(new Uint8Array(Int32Array.of(word).buffer), (4 * at) % code.length),
    );
    try {
      expect(printModule(loadSnapshot(bytes))).toContain("@edges");
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
