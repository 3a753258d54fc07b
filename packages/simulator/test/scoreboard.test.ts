import { AddressModel, AddressSize, DataSize, LscOperation, lscDescriptor, lscTransposed } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { lsc, run } from "./assembly.ts";

const block = lscTransposed(lscDescriptor(LscOperation.Load, AddressModel.Flat, AddressSize.A64, DataSize.D32));
const load = (dst: string, token: number, address = "r1") =>
  `(W) ${lsc("ugm", 1, dst, address, "null", block)} {$${token}}`;
const runExplicit = (text: string) => run(text, { waits: "explicit", buffers: [new Int32Array(4)] });
const fillers = (count: number) => "mov (16) r30:d 0:w; ".repeat(count);

// Each passes as written, and faults once the text in square brackets is taken out.
test.each([
  ["I@1", "mov (16) r10:d 1:w; mov (16) r11:d r10:d [{I@1}]"],
  ["I@2", "mov (16) r10:d 1:w; mov (16) r12:f 1:f; mov (16) r13:d 1:w; mov (16) r11:d r10:d [{I@2}]"],
  ["F@1", "mov (16) r10:f 1:f; [(W) sync.nop {F@1}; ]mov (16) r11:d r10:d {I@1}"],
  ["F@1", "mov (16) r10:f 1:f; mov (16) r10:d 1:w [{F@1}]"],
  ["F@1", "mov (16) r10:f r11:f; mov (16) r11:d 1:w [{A@1}]"],
  ["I@1", "mov r10<2>:b r2:b; mov r10.1<2>:b r3:b [{I@1}]"],
  ["M@1", "math.inv (16) r10:f r2:f; mov (16) r11:f r10:f [{M@1}]"],
  ["L@1", "mov (8) r10:df r2:df; mov (8) r11:d r10:d [{L@1}]"],
  ["I@7", `mov (16) r10:d 1:w; ${fillers(9)}[${fillers(1)}]mov (16) r11:d r10:d`],
  ["I@1", "(W) mov a0:uw 640:uw; mov (16) r10:d 1:w; mov (16) r11:d r[a0.0]:d [{I@1}]"],
  ["F@1", "mov (16) r10:f acc0:f; mov (16) acc0:d 1:w [{F@1}]"],
  ["$3.dst", `${load("r10", 3)}; mov (16) r11:d r10:d [{$3.dst}]`],
  ["$3.dst", `${load("r10", 3)}; [(W) sync.allwrite; ]mov (16) r10:d 1:w {$3.src}`],
  ["$3.src", `${load("r10", 3)}; mov (16) r1:d 1:w [{$3.src}]`],
  ["$3.dst", `${load("r10", 3)}; [${load("r12", 3)}; ]mov (16) r11:d r10:d`],
  ["A@1", "mov (16) r10:d 1:w; (W) mov cr0:ud 0:ud [{A@1}]; (W) sync.nop {A@1}"],
  ["A@1", "(W) mov cr0:ud 0:ud {A@1}; mov (16) r10:d 1:w [{A@1}]"],
])("needs %s: %s", (wait, text) => {
  const optional = /\[(?!a0)(.*?)\]/;
  expect(runExplicit(text.replace(optional, "$1")).statistics.instructions).toBeGreaterThan(3);
  expect(() => runExplicit(text.replace(optional, ""))).toThrow(
    new RegExp(`missing scoreboard wait.*${wait.replace("$", "\\$")}`),
  );
});

test.each([
  ["different bytes of one register", "mov (8) r10:d 1:w; mov (8) r11:d r10.8:d"],
  ["a later write in the same pipe", "mov (16) r10:d r11:d; mov (16) r11:d 1:w; mov (16) r10:d 1:w"],
  [
    "a flag or an accumulator that is read",
    "cmp (16) (eq)f0 null:f r2:f r2:f; (f0) mov (16) acc0:d 1:w; mov (16) r10:d acc0:d",
  ],
  ["a taken branch", "mov (16) r10:f 1:f; (W) jmpi end; nop; end:; mov (16) r11:f r10:f"],
  [
    "a later message to the same unit",
    `(W) mov r2:q r1:q; (W) sync.nop {I@1}; ${load("r10", 1, "r2")}; ${load("r11", 2)}; mov (16) r2:d 1:w {$2.src}`,
  ],
])("no wait is needed for %s", (_, text) => {
  expect(() => runExplicit(text)).not.toThrow();
});

test("statistics count registers, and a wait costs cycles", () => {
  const empty = runExplicit("").statistics;
  const extra = (text: string) =>
    Object.fromEntries(Object.entries(runExplicit(text).statistics).map(([key, value]) => [key, value - empty[key]]));
  expect(extra("mov (16) r10:q 1:w; mov (16) r12:w 1:w")).toMatchObject({ instructions: 2, slots: 3, messages: 0 });
  expect(extra(load("r10", 1))).toMatchObject({ instructions: 1, slots: 1, messages: 1 });
  expect(extra(`${load("r10", 1)}; ${load("r11", 1)}`).cycles).toBeGreaterThan(
    1.9 * extra(`${load("r10", 1)}; ${load("r11", 2)}`).cycles,
  );
});
