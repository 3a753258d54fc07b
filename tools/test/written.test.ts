import { test } from "vitest";
import { checkOurs, devicesOf } from "../conformance/extensions/run.ts";
import { loadWrittenCases } from "../conformance/written/load.ts";

/** These have the code of `dg2` and of `bmg`. */
const repeats = ["mtl", "lnl-m"];

for (const subject of await loadWrittenCases()) {
  for (const device of devicesOf(subject).filter(({ name }) => !repeats.includes(name)))
    test(`${subject.name} ${device.name}`, () => void checkOurs(subject, device));
  test(`${subject.name} -O0`, () => void checkOurs(subject, devicesOf(subject)[0], false));
}
