import { readFileSync } from "node:fs";
import { OperandKind, enumerants, opcodes } from "@spv2gen/headers";
import { readModule } from "@spv2gen/reader";
import { describeExtensions } from "@spv2gen/translator";
import { describe, expect, test } from "vitest";
import { loadCases } from "../conformance/extensions/load.ts";
import { checkOurs, quickDevicesOf, spirvOf } from "../conformance/extensions/run.ts";
import { extensionsPage, withCurrentTable } from "../docs/extensions-table.ts";

const runs = (await loadCases())
  .filter(({ slow }) => !slow)
  .map((subject) => ({ subject, devices: quickDevicesOf(subject) }));

for (const { subject, devices } of runs)
  for (const device of devices) test(`${subject.name} ${device.name}`, () => void checkOurs(subject, device));

describe.skipIf(process.env.SPV2GEN_CASES)("coverage", () => {
  const modules = runs.flatMap(({ subject, devices }) =>
    devices.slice(0, 1).map((device) => ({ subject, read: () => readModule(spirvOf(subject, device)) })),
  );
  const rows = describeExtensions();

  test("the manual's table is what `npm run generate:extensions` writes", () => {
    const page = readFileSync(extensionsPage, "utf8");
    expect(page).toContain("SPV_KHR_expect_assume` | hint");
    expect(page).toBe(withCurrentTable(page));
  });

  test("every case has a device, and a name of its own", () => {
    expect(runs.filter(({ devices }) => devices.length === 0).map(({ subject }) => subject.name)).toEqual([]);
    expect(new Set(runs.map(({ subject }) => subject.name)).size).toBe(runs.length);
  });

  test("every extension has a case, and one that executes has a launch and all its instructions in one", () => {
    const tested = new Set<string>();
    const executed = new Map<string, Set<number>>();
    for (const { subject, read } of modules) {
      const module = read();
      for (const name of module.extensions.keys()) {
        tested.add(name);
        if (subject.launch === undefined) continue;
        const used = executed.get(name) ?? new Set();
        executed.set(name, used);
        for (let at = 5; at < module.words.length; at = module.next(at)) used.add(module.opcode(at));
      }
    }
    const capabilities = enumerants(OperandKind.Capability).byValue;
    const gaps: string[] = [];
    for (const row of rows) {
      const names = [row.name, ...row.aliases];
      const usedBy = (among: readonly string[]) => among.flatMap((name) => [...(executed.get(name) ?? [])]);
      if (!names.some((name) => tested.has(name))) gaps.push(`${row.name} has no case`);
      if (row.class !== "executes") continue;
      if (usedBy(names).length === 0) gaps.push(`${row.name} has no launch`);
      for (const { value, name, version, extensions, capabilities: enablers } of opcodes().byValue.values()) {
        // What SPIR-V 1.0 has is no extension's, though one may enable its capability.
        if (version === 10) continue;
        const owners = [...extensions, ...enablers.flatMap((each) => capabilities.get(each)!.extensions)];
        if (names.some((each) => owners.includes(each)) && !usedBy([...names, ...owners]).includes(value))
          gaps.push(`no launch runs ${name} of ${row.name}`);
      }
    }
    expect(gaps).toEqual([]);
  });
});
